import { type BytesColumn, type Column, type FixedColumn, isBytesColumn, sameCell, wordsOf } from './column.js';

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
