import { sumOf } from '../util/collections.js';
import { perObject } from '../util/remember.js';
import { concatColumns, emptyRows, rowsWhere, sliceColumn, takeRows, valuesBetween } from './column-rows.js';
import {
  type Column,
  columnBytes,
  type Int32Column,
  type Int64Column,
  hasValues,
  isBytesColumn,
  isNullColumn,
  nullColumnsOf,
  nullCount,
  widthOf,
} from './column.js';
import type { Entity } from './entity.js';
import { SPARSE_CELLS } from './sparse-cells.js';

/** Some rows of one entity. Everything that the tool moves has this shape. */
export interface Batch {
  readonly entity: Entity;
  readonly times: BigInt64Array;
  /** One for each of `entity.columns`, in that order. */
  readonly columns: readonly Column[];
  /** For rows read from a file that the user can mend: its name, and the line of each row, or 0 if it has no lines. */
  readonly readFrom?: { readonly file: string; readonly lines: Int32Array };
}

export function timeColumn(times: BigInt64Array): Int64Column {
  return { type: 'INT64', values: times };
}

/** The values in a batch. Tags and attributes are not points. */
export function countPoints({ entity, times, columns }: Batch): number {
  let points = 0;
  columns.forEach((column, index) => {
    if (!entity.columns[index].role) points += times.length - nullCount(column);
  });
  return points;
}

export function batchBytes(batch: Batch): number {
  return batch.columns.reduce((sum, column) => sum + columnBytes(column), batch.times.byteLength);
}

/** As `batchBytes`, without the room that nulls take. */
export function valueBytes(batch: Batch): number {
  const slotBytes = (column: Column): number => (isBytesColumn(column) ? 4 : widthOf(column.type));
  return batchBytes(batch) - sumOf(batch.columns, (column) => nullCount(column) * slotBytes(column));
}

/** Rows `start` up to `end`, sharing memory. */
export function sliceBatch(batch: Batch, start: number, end: number = batch.times.length): Batch {
  if (start === 0 && end === batch.times.length) return batch;
  const { entity, times, columns, readFrom } = batch;
  return {
    entity,
    times: times.subarray(start, end),
    columns: sliceColumns(columns, start, end),
    readFrom: readFrom && { file: readFrom.file, lines: readFrom.lines.subarray(start, end) },
  };
}

function sliceColumns(columns: readonly Column[], start: number, end: number): Column[] {
  const nullOf = nullColumnsOf(end - start);
  return columns.map((column) => {
    const isEmpty = isNullColumn(column) || (SPARSE_CELLS.has(column) && valuesBetween(column, start, end) === 0);
    return isEmpty ? nullOf(column.type) : sliceColumn(column, start, end);
  });
}

/** The listed rows, in the order given. */
export function takeBatchRows({ entity, times, columns, readFrom }: Batch, rows: Int32Array): Batch {
  return {
    entity,
    times: (takeRows(timeColumn(times), rows) as Int64Column).values,
    columns: columns.map((column) => takeRows(column, rows)),
    readFrom: readFrom && { file: readFrom.file, lines: rows.map((row) => readFrom.lines[row]) },
  };
}

/** One or more batches of one entity, end to end. */
export function concatBatches(batches: readonly Batch[]): Batch {
  const [first] = batches;
  if (batches.length === 1) return first;
  const nullOf = nullColumnsOf(sumOf(batches, ({ times }) => times.length));
  // The null columns of a batch are mostly one object.
  const empty = batches.map(({ columns }) => columns.find(isNullColumn));
  return {
    entity: first.entity,
    times: (concatColumns(batches.map((batch) => timeColumn(batch.times))) as Int64Column).values,
    columns: first.columns.map(({ type }, index) => {
      const held = batches.some((batch, at) => batch.columns[index] !== empty[at] && hasValues(batch.columns[index]));
      return held ? concatColumns(batches.map((batch) => batch.columns[index])) : nullOf(type);
    }),
    readFrom: joinLines(batches),
  };
}

function joinLines(batches: readonly Batch[]): Batch['readFrom'] {
  const file = batches[0].readFrom?.file;
  const pieces = batches.flatMap(({ readFrom }): Column[] =>
    readFrom && readFrom.file === file ? [{ type: 'INT32', values: readFrom.lines }] : [],
  );
  if (file === undefined || pieces.length < batches.length) return undefined;
  return { file, lines: (concatColumns(pieces) as Int32Column).values };
}

export const placesByName = perObject(
  (columns: Entity['columns']): ReadonlyMap<string, number> => new Map(columns.map(({ name }, index) => [name, index])),
);

/** The same rows under another entity's columns, matched by name and type; a column that the batch lacks is null. */
export function projectBatch(batch: Batch, entity: Entity): Batch {
  const held = batch.entity.columns;
  if (held === entity.columns) return { ...batch, entity };
  const places = placesByName(held);
  const nullOf = nullColumnsOf(batch.times.length);
  const columns = entity.columns.map(({ name, type }) => {
    const column = batch.columns.at(places.get(name) ?? held.length);
    return column?.type === type ? column : nullOf(type);
  });
  return { ...batch, entity, columns };
}

/** Without the rows, and so the times, at which a device has no value; undefined if none is left. */
export function withoutEmptyRows(batch: Batch): Batch | undefined {
  const rows = batch.times.length;
  const empty = emptyRows(batch.columns, rows);
  if (empty.length === 0) return batch;
  const isEmpty = new Uint8Array(rows);
  for (const row of empty) isEmpty[row] = 1;
  const filled = rowsWhere(rows, (row) => !isEmpty[row]);
  return filled.length > 0 ? takeBatchRows(batch, filled) : undefined;
}

/** The first row from `start` up to `end` of ascending times whose time is `time` or later. */
export function lowerBound(times: BigInt64Array, time: bigint, start: number = 0, end: number = times.length): number {
  while (start < end) {
    const middle = (start + end) >>> 1;
    if (times[middle] < time) start = middle + 1;
    else end = middle;
  }
  return start;
}
