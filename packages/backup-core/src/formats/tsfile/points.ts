import { timeColumn } from '../../model/batch.js';
import { cellsOf, concatColumns, NO_ROW, sliceColumn, takeRows } from '../../model/column-rows.js';
import { type Column, columnBytes, type Int64Column, nullColumn, nullCount, wordsOf } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import { placesAmong, spreadTo } from '../../model/join.js';
import { compareTimes } from '../../model/row-key.js';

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
  if (!points.column || nullCount(points.column) === 0) return points;
  const { places, filled } = cellsOf(points.column);
  return { times: takePoints({ times: points.times }, places).times, column: filled };
}

export function concatPoints(pieces: readonly Points[]): Points {
  if (pieces.length === 1) return pieces[0];
  const columns = pieces.flatMap(({ column }) => column ?? []);
  return {
    times: (concatColumns(pieces.map(({ times }) => timeColumn(times))) as Int64Column).values,
    column: columns.length > 0 ? concatColumns(columns) : undefined,
  };
}

export function isAscending(times: BigInt64Array): boolean {
  const words = wordsOf(times);
  for (let row = 1; row < times.length; row++) if (compareTimes(words, row - 1, words, row) >= 0) return false;
  return true;
}

/** A column with a row for each of `times`, which include all of the layers'. A later layer's value wins. */
export function spread(type: DataType, layers: readonly Points[], times: BigInt64Array, isWide: boolean): Column {
  const columns = layers.flatMap(({ column }) => column ?? []);
  if (columns.length === 0) return nullColumn(type, times.length);
  if (columns.length === 1 && layers[0].times.length === times.length) return columns[0];
  if (columns.length === 1) return spreadTo(columns[0], placesAmong(times, layers[0].times), times.length, isWide);
  const rows = new Int32Array(times.length).fill(NO_ROW);
  let source = 0;
  for (const layer of layers) {
    const nulls = layer.column?.nulls;
    const places = placesAmong(times, layer.times);
    for (let at = 0; at < places.length; at++, source++) if (!nulls?.[at]) rows[places[at]] = source;
  }
  return takeRows(concatColumns(columns), rows);
}
