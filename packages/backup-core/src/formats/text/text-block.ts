import { isUtf8 } from 'node:buffer';
import type { Batch } from '../../model/batch.js';
import { mayBeSparse } from '../../model/cells-by-row.js';
import type { Int64Column } from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import { isWide } from '../../model/sparse-cells.js';
import { type BackupError, damaged } from '../../util/errors.js';
import { checkBlockShape } from '../block-limits.js';
import type { StoredBlock } from '../format.js';
import type { ColumnBuilder } from './column-builder.js';

const HINT = 'The file has changed since it was written; restore it from another copy.';

export function damagedBlock({ offset }: StoredBlock, cause: string): BackupError {
  return damaged(`the block at byte ${offset} ${cause}`, HINT);
}

/** `cell` 0 is the time. */
export function damagedCell(block: StoredBlock, row: number, cell: number): BackupError {
  const { name, type } = cell === 0 ? { name: 'time', type: 'TIMESTAMP' } : block.entity.columns[cell - 1];
  return damagedBlock(block, `has no ${type} for ${JSON.stringify(name)} in its row ${row + 1}`);
}

/** Comes before any column is made. A cell takes a byte or more unless it is left out, which bounds memory by the block's real size. */
export function checkTextBlock(block: StoredBlock): void {
  const { bytes, entity, rows } = block;
  if (mayBeSparse(entity)) checkBlockShape(block);
  const leastCells = mayBeSparse(entity) ? 1 : entity.columns.length + 1;
  if (rows * leastCells > bytes.length) throw damagedBlock(block, `is too short for ${rows} rows`);
  if (!isUtf8(bytes)) throw damagedBlock(block, 'is not UTF-8');
}

/** `builders` are the time's, then each column's. */
export function finishBatch(entity: Entity, builders: readonly ColumnBuilder[]): Batch {
  const [times, ...columns] = builders.map((builder) => builder.finish(isWide(entity)));
  return { entity, times: (times as Int64Column).values, columns };
}
