import { type Batch, batchBytes } from '../model/batch.js';
import { damaged, refused } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { StoredBlock } from './format.js';

function isWithinLimits(rows: number, columns: number): boolean {
  return rows >= 1 && rows <= LIMITS.blockRows && rows * columns <= LIMITS.blockCells;
}

/** Before encoding: a block that no reader would take must not be written. */
export function checkBlockFits(batch: Batch): void {
  if (isWithinLimits(batch.times.length, batch.columns.length) && batchBytes(batch) <= LIMITS.blockBytes) return;
  throw refused(
    `${batch.entity.name}: ${batch.times.length} rows of ${batchBytes(batch)} bytes are past the limits of a block`,
    'Leave out the series with the largest values.',
  );
}

/** Before decoding, which allocates by these figures. */
export function checkBlockShape({ rows, entity }: StoredBlock): void {
  if (Number.isInteger(rows) && isWithinLimits(rows, entity.columns.length)) return;
  throw damaged(
    `a block of ${rows} rows and ${entity.columns.length} columns is past the limits`,
    'The backup is damaged; use another copy of it.',
  );
}
