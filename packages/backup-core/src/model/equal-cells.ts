import { cellsOf, sliceColumn } from './column-rows.js';
import {
  type BytesColumn,
  type Column,
  type FixedColumn,
  isBytesColumn,
  isNullColumn,
  sameCell,
  wordsOf,
} from './column.js';
import { SPARSE_CELLS } from './sparse-cells.js';

/** How many cells, of at most `rows`, are equal in two columns of one type. It makes nothing for a cell. */
export function countEqual(left: Column, leftRow: number, right: Column, rightRow: number, rows: number): number {
  const most = countEqualNulls(left.nulls, leftRow, right.nulls, rightRow, rows);
  if (isBytesColumn(left) || left.type === 'BOOLEAN') {
    let count = 0;
    while (count < most && sameCell(left, leftRow + count, right, rightRow + count)) count++;
    return count;
  }
  const [ours, theirs] = [left.values, (right as Exclude<Column, BytesColumn>).values as typeof left.values];
  for (let count = 0; ; count++) {
    count += countEqualBits(ours, leftRow + count, theirs, rightRow + count, most - count);
    if (count === most) return count;
    // Two NaNs, or the slots of two nulls, may differ in their bits.
    if (!left.nulls?.[leftRow + count] && !sameCell(left, leftRow + count, right, rightRow + count)) return count;
  }
}

/**
 * How many values `rows` cells of two columns hold, if those cells are all equal. Undefined if they are not, and also
 * if neither column is sparse: this spares making the arrays of one that is, which `countEqual` would.
 */
export function valuesIfSparseAndEqual(
  left: Column,
  leftRow: number,
  right: Column,
  rightRow: number,
  rows: number,
): number | undefined {
  if (!isSparseOrNull(left) && !isSparseOrNull(right)) return undefined;
  const ours = cellsOf(sliceColumn(left, leftRow, leftRow + rows));
  const theirs = cellsOf(sliceColumn(right, rightRow, rightRow + rows));
  const count = ours.places.length;
  if (count !== theirs.places.length || countEqualBits(ours.places, 0, theirs.places, 0, count) < count)
    return undefined;
  return count === 0 || countEqual(ours.filled, 0, theirs.filled, 0, count) === count ? count : undefined;
}

function isSparseOrNull(column: Column): boolean {
  return SPARSE_CELLS.has(column) || isNullColumn(column);
}

type Values = Exclude<FixedColumn['values'], Uint8Array>;

/** How many values, of at most `rows`, have the same bits. */
export function countEqualBits(left: Values, leftRow: number, right: Values, rightRow: number, rows: number): number {
  const width = left.BYTES_PER_ELEMENT / 4;
  const [ours, theirs] = [wordsOf(left), wordsOf(right)];
  const [from, otherFrom, words] = [leftRow * width, rightRow * width, rows * width];
  let at = 0;
  while (at < words && ours[from + at] === theirs[otherFrom + at]) at++;
  return Math.floor(at / width);
}

function countEqualNulls(
  left: Uint8Array | undefined,
  leftRow: number,
  right: Uint8Array | undefined,
  rightRow: number,
  rows: number,
): number {
  if (!left && !right) return rows;
  let count = 0;
  while (count < rows && (left?.[leftRow + count] ?? 0) === (right?.[rightRow + count] ?? 0)) count++;
  return count;
}
