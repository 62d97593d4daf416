import { perObject } from '../util/remember.js';
import { type Batch, countPoints } from './batch.js';
import { cellsOf } from './column-rows.js';
import { type Column, nullCount } from './column.js';
import type { Entity } from './entity.js';
import { isSparse, isWide } from './sparse-cells.js';

/** A batch's values in the order in which a format of rows writes them, so that a null costs next to nothing. */
export interface CellsByRow {
  /** Each column without its nulls. Its values are met in their order. */
  readonly filled: readonly Column[];
  /** The columns that have a value in a row are `indexes` from `starts[row]` up to `ends[row]`, ascending. */
  readonly indexes: Int32Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

export function cellsByRow({ entity, times, columns }: Batch): CellsByRow {
  const rows = times.length;
  const starts = new Int32Array(rows);
  if (columns.every((column) => nullCount(column) === 0))
    return {
      filled: columns,
      indexes: Int32Array.from(columns.keys()),
      starts,
      ends: new Int32Array(rows).fill(columns.length),
    };
  // The columns without a value are mostly one object.
  const cells = columns.map(isWide(entity) ? perObject(cellsOf) : cellsOf);
  const counts = new Int32Array(rows);
  for (const { places } of cells) for (let at = 0; at < places.length; at++) counts[places[at]]++;
  for (let row = 1; row < rows; row++) starts[row] = starts[row - 1] + counts[row - 1];
  const [indexes, ends] = [new Int32Array(starts[rows - 1] + counts[rows - 1]), starts.slice()];
  cells.forEach(({ places }, index) => {
    for (let at = 0; at < places.length; at++) indexes[ends[places[at]]++] = index;
  });
  return { filled: cells.map(({ filled }) => filled), indexes, starts, ends };
}

/** Whether it is of a wide device and mostly null. A format that names its columns then leaves the nulls out. */
export function isSparseBatch(batch: Batch): boolean {
  return mayBeSparse(batch.entity) && isSparse(countPoints(batch), batch.times.length * batch.columns.length);
}

export function mayBeSparse(entity: Entity): boolean {
  return entity.kind === 'device' && isWide(entity);
}
