import { type BytesType, type DataType, type FixedType, isBytesType } from './data-type.js';
import { SPARSE_CELLS } from './sparse-cells.js';

interface Nullable {
  /** One byte a row, 1 where the row is null. Absent when no row is. A null row's slot is zero, or empty. */
  readonly nulls?: Uint8Array | undefined;
}

export interface BooleanColumn extends Nullable {
  readonly type: 'BOOLEAN';
  /** 0 or 1. */
  readonly values: Uint8Array;
}

export interface Int32Column extends Nullable {
  /** A DATE is the number yyyymmdd. */
  readonly type: 'INT32' | 'DATE';
  readonly values: Int32Array;
}

export interface Int64Column extends Nullable {
  readonly type: 'INT64' | 'TIMESTAMP';
  readonly values: BigInt64Array;
}

export interface FloatColumn extends Nullable {
  readonly type: 'FLOAT';
  readonly values: Float32Array;
}

export interface DoubleColumn extends Nullable {
  readonly type: 'DOUBLE';
  readonly values: Float64Array;
}

export interface BytesColumn extends Nullable {
  readonly type: BytesType;
  /** Row `i` is `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`. The first offset need not be zero. */
  readonly offsets: Uint32Array;
  /** Text is usually UTF-8, but the server does not insist. */
  readonly bytes: Uint8Array;
}

export type FixedColumn = BooleanColumn | Int32Column | Int64Column | FloatColumn | DoubleColumn;

/** The values of one series, a slot for each row. Columns share memory, so nobody changes one that they were given. */
export type Column = FixedColumn | BytesColumn;

/** One cell, for code off the fast path. */
export type Value = boolean | number | bigint | string | Uint8Array | null;

const ARRAYS = {
  BOOLEAN: Uint8Array,
  INT32: Int32Array,
  DATE: Int32Array,
  INT64: BigInt64Array,
  TIMESTAMP: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
} as const;

export function isBytesColumn(column: Column): column is BytesColumn {
  return isBytesType(column.type);
}

/** Bytes in one slot. */
export function widthOf(type: FixedType): number {
  return ARRAYS[type].BYTES_PER_ELEMENT;
}

/** A column of zeros, for its maker to fill. */
export function fixedColumn(type: FixedType, rows: number, nulls?: Uint8Array): FixedColumn {
  return { type, values: new ARRAYS[type](rows), nulls } as FixedColumn;
}

/** The memory of the nulls that `nullColumn` has made, by which such a column and its slices are known at once. */
const ONLY_NULLS = new WeakSet<ArrayBufferLike>();

export function nullColumn(type: DataType, rows: number): Column {
  const nulls = new Uint8Array(new ArrayBuffer(rows)).fill(1);
  ONLY_NULLS.add(nulls.buffer);
  return isBytesType(type)
    ? { type, offsets: new Uint32Array(rows + 1), bytes: new Uint8Array(0), nulls }
    : fixedColumn(type, rows, nulls);
}

/** Makes the null columns of one batch, which share their memory. Most columns of a sparse device are such. */
export function nullColumnsOf(rows: number): (type: DataType) => Column {
  const made: Partial<Record<DataType, Column>> = {};
  return (type) => (made[type] ??= nullColumn(type, rows));
}

/** A sparse batch has one null column thousands of times, and a look at an array's buffer is slow. */
let lastNullColumn: Column | undefined;

/** Whether `nullColumn` made it. Another may still be all null. */
export function isNullColumn(column: Column): boolean {
  if (column === lastNullColumn) return true;
  if (SPARSE_CELLS.has(column) || column.nulls === undefined || !ONLY_NULLS.has(column.nulls.buffer)) return false;
  lastNullColumn = column;
  return true;
}

/** The same memory as a Buffer. */
export function bytesOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** The same memory as 32-bit words; a 64-bit value is its low word, then its high one. Saves making bigints. */
export function wordsOf(view: Int32Array | BigInt64Array | Float32Array | Float64Array): Int32Array {
  return new Int32Array(view.buffer, view.byteOffset, view.byteLength >>> 2);
}

export function rowsOf(column: Column): number {
  return SPARSE_CELLS.get(column)?.rows ?? (isBytesColumn(column) ? column.offsets.length - 1 : column.values.length);
}

export function nullCount(column: Column): number {
  if (column === lastNullColumn) return column.nulls?.length ?? 0;
  const cells = SPARSE_CELLS.get(column);
  if (cells) return cells.rows - cells.places.length;
  const { nulls } = column;
  if (!nulls) return 0;
  return isNullColumn(column) ? nulls.length : countFlags(nulls);
}

/** How many are 1, where each is 0 or 1. */
export function countFlags(flags: Uint8Array): number {
  // Four flags at a time: the product adds them up in its highest byte.
  const view = new DataView(flags.buffer, flags.byteOffset, flags.length);
  let [count, row] = [0, 0];
  for (; row + 4 <= flags.length; row += 4) count += Math.imul(view.getInt32(row, true), 0x01010101) >>> 24;
  for (; row < flags.length; row++) count += flags[row];
  return count;
}

export function hasValues(column: Column): boolean {
  if (column === lastNullColumn) return false;
  const cells = SPARSE_CELLS.get(column);
  if (cells) return cells.places.length > 0;
  return !column.nulls || (!isNullColumn(column) && bytesOf(column.nulls).includes(0));
}

/** With a slot for each null. */
export function columnBytes(column: Column): number {
  const cells = column === lastNullColumn ? undefined : SPARSE_CELLS.get(column);
  if (cells)
    return (
      columnBytes(cells.filled) +
      (cells.rows - cells.places.length) * (isBytesColumn(column) ? 4 : widthOf(column.type))
    );
  if (!isBytesColumn(column)) return column.values.byteLength;
  const { offsets } = column;
  return offsets.byteLength - 4 + offsets[offsets.length - 1] - offsets[0];
}

export function bytesAt(column: BytesColumn, row: number): Buffer {
  return bytesOf(column.bytes.subarray(column.offsets[row], column.offsets[row + 1]));
}

/** TEXT and STRING come as strings, so bytes that are not UTF-8 need `bytesAt`. */
export function valueAt(column: Column, row: number): Value {
  if (column.nulls?.[row]) return null;
  if (isBytesColumn(column)) return column.type === 'BLOB' ? bytesAt(column, row) : bytesAt(column, row).toString();
  return column.type === 'BOOLEAN' ? column.values[row] === 1 : column.values[row];
}

/** The column of some cells: booleans, numbers, bigints for INT64 and TIMESTAMP, strings or bytes for the rest. */
export function columnOf(type: DataType, cells: readonly Value[]): Column {
  const nulls = cells.includes(null) ? Uint8Array.from(cells, (cell) => Number(cell === null)) : undefined;
  if (isBytesType(type)) {
    const pieces = cells.map((cell) => (cell instanceof Uint8Array ? cell : Buffer.from(String(cell ?? ''))));
    const offsets = new Uint32Array(cells.length + 1);
    pieces.forEach((piece, row) => (offsets[row + 1] = offsets[row] + piece.length));
    return { type, offsets, bytes: Buffer.concat(pieces), nulls };
  }
  const column = fixedColumn(type, cells.length, nulls);
  const isLong = widthOf(type) === 8 && type !== 'DOUBLE';
  cells.forEach((cell, row) => {
    if (cell !== null) column.values[row] = isLong ? BigInt(cell as bigint | number) : Number(cell);
  });
  return column;
}

/** Whether two cells of one type are both null, or equal bit for bit (any NaN equals any other, as on the server). */
export function sameCell(left: Column, leftRow: number, right: Column, rightRow: number): boolean {
  if ((left.nulls?.[leftRow] ?? 0) !== (right.nulls?.[rightRow] ?? 0)) return false;
  if (!isBytesColumn(left)) return Object.is(left.values[leftRow], (right as FixedColumn).values[rightRow]);
  const { offsets, bytes } = right as BytesColumn;
  const start = left.offsets[leftRow];
  const length = left.offsets[leftRow + 1] - start;
  if (length !== offsets[rightRow + 1] - offsets[rightRow]) return false;
  for (let at = 0; at < length; at++) if (left.bytes[start + at] !== bytes[offsets[rightRow] + at]) return false;
  return true;
}
