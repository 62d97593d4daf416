import { timeColumn } from '../../model/batch.js';
import { concatColumns, NO_ROW, rowsWhere, sliceColumn, takeRows } from '../../model/column-rows.js';
import { bytesOf, type Column, columnBytes, type Int64Column, nullColumn, wordsOf } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';

/** Some of one series, ascending by time. The times of an aligned device have no column. */
export interface Points {
  readonly times: BigInt64Array;
  readonly column?: Column | undefined;
}

export const NO_TIMES: BigInt64Array = new BigInt64Array(0);

export function pointsBytes({ times, column }: Points): number {
  return times.byteLength + (column ? columnBytes(column) : 0);
}

export function slicePoints(points: Points, start: number, end: number = points.times.length): Points {
  if (start === 0 && end === points.times.length) return points;
  return { times: points.times.subarray(start, end), column: points.column && sliceColumn(points.column, start, end) };
}

/** A copy of the listed rows. */
export function takePoints({ times, column }: Points, rows: Int32Array): Points {
  return { times: (takeRows(timeColumn(times), rows) as Int64Column).values, column: column && takeRows(column, rows) };
}

export function withoutNulls(points: Points): Points {
  const nulls = points.column?.nulls;
  if (!nulls?.includes(1)) return points;
  return takePoints(
    points,
    rowsWhere(nulls.length, (row) => nulls[row] === 0),
  );
}

export function concatPoints(pieces: readonly Points[]): Points {
  if (pieces.length === 1) return pieces[0];
  const columns = pieces.flatMap(({ column }) => column ?? []);
  return {
    times: (concatColumns(pieces.map(({ times }) => timeColumn(times))) as Int64Column).values,
    column: columns.length > 0 ? concatColumns(columns) : undefined,
  };
}

/** Compares two times that are given as the place of their low word. */
function compareTimes(left: Int32Array, leftAt: number, right: Int32Array, rightAt: number): number {
  return left[leftAt + 1] - right[rightAt + 1] || (left[leftAt] >>> 0) - (right[rightAt] >>> 0);
}

export function isAscending(times: BigInt64Array): boolean {
  const words = wordsOf(times);
  for (let at = 2; at < words.length; at += 2) if (compareTimes(words, at - 2, words, at) >= 0) return false;
  return true;
}

function startsWith(times: BigInt64Array, start: BigInt64Array): boolean {
  if (times === start || start.length === 0) return true;
  return start.length <= times.length && bytesOf(start).equals(bytesOf(times.subarray(0, start.length)));
}

/** The times of both, ascending and each once, up to the `most` earliest. */
export function uniteTimes(one: BigInt64Array, other: BigInt64Array, most: number): BigInt64Array {
  const [longer, shorter] = one.length >= other.length ? [one, other] : [other, one];
  if (startsWith(longer, shorter)) return longer.length > most ? longer.subarray(0, most) : longer;
  const times = new BigInt64Array(Math.min(most, one.length + other.length));
  const [left, right, united] = [wordsOf(one), wordsOf(other), wordsOf(times)];
  let at = 0;
  for (let leftAt = 0, rightAt = 0; at < united.length && (leftAt < left.length || rightAt < right.length); at += 2) {
    const order =
      leftAt === left.length ? 1 : rightAt === right.length ? -1 : compareTimes(left, leftAt, right, rightAt);
    united[at] = order < 0 ? left[leftAt] : right[rightAt];
    united[at + 1] = order < 0 ? left[leftAt + 1] : right[rightAt + 1];
    if (order <= 0) leftAt += 2;
    if (order >= 0) rightAt += 2;
  }
  return times.subarray(0, at / 2);
}

/** A column with a row for each of `times`, which include all of the layers'. A later layer's value wins. */
export function spread(type: DataType, layers: readonly Points[], times: BigInt64Array): Column {
  const columns = layers.flatMap(({ column }) => column ?? []);
  if (columns.length === 0) return nullColumn(type, times.length);
  if (columns.length === 1 && layers[0].times.length === times.length) return columns[0];
  const all = wordsOf(times);
  const rows = new Int32Array(times.length).fill(NO_ROW);
  let source = 0;
  for (const layer of layers) {
    const own = wordsOf(layer.times);
    const nulls = layer.column?.nulls;
    for (let row = 0, at = 0; at < layer.times.length; row++) {
      if (compareTimes(all, row * 2, own, at * 2) < 0) continue;
      if (!nulls?.[at]) rows[row] = source;
      at++;
      source++;
    }
  }
  return takeRows(concatColumns(columns), rows);
}

/** The rows in which no column has a value. */
export function emptyRows(columns: readonly Column[], rows: number): Int32Array {
  const empty = new Uint8Array(rows).fill(1);
  for (const { nulls } of columns) {
    if (!nulls) return new Int32Array(0);
    for (let row = 0; row < rows; row++) empty[row] &= nulls[row];
  }
  return rowsWhere(rows, (row) => empty[row] === 1);
}
