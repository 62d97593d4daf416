import { copyBytes } from '../util/bytes.js';
import { countBelow, sumOf } from '../util/collections.js';
import {
  bytesAt,
  type BytesColumn,
  bytesOf,
  countFlags,
  isNullColumn,
  nullCount,
  type Column,
  type FixedColumn,
  fixedColumn,
  isBytesColumn,
  nullColumn,
  rowsOf,
  widthOf,
  wordsOf,
} from './column.js';
import { isSparse, SPARSE_CELLS, type SparseCells } from './sparse-cells.js';
import { denseColumn, sparseColumn } from './spread-column.js';

/** In a list of rows to take: a null. */
export const NO_ROW = -1;

const NO_ROWS = new Int32Array(0);

/** Rows `start` up to `end`, sharing memory. */
export function sliceColumn(column: Column, start: number, end: number): Column {
  const cells = SPARSE_CELLS.get(column);
  if (cells) return sparseColumn(sliceCells(cells, start, end));
  const nulls = column.nulls?.subarray(start, end);
  return isBytesColumn(column)
    ? { type: column.type, offsets: column.offsets.subarray(start, end + 1), bytes: column.bytes, nulls }
    : ({ type: column.type, values: column.values.subarray(start, end), nulls } as FixedColumn);
}

function sliceCells({ places, filled }: SparseCells, start: number, end: number): SparseCells {
  const [from, to] = [countBelow(places, start), countBelow(places, end)];
  const moved = new Int32Array(to - from);
  for (let at = from; at < to; at++) moved[at - from] = places[at] - start;
  return {
    rows: end - start,
    places: moved,
    filled: to - from === places.length ? filled : sliceColumn(filled, from, to),
  };
}

/** How many of the rows `start` up to `end` have a value. */
export function valuesBetween(column: Column, start: number, end: number): number {
  if (isNullColumn(column)) return 0;
  const cells = SPARSE_CELLS.get(column);
  if (cells) return countBelow(cells.places, end) - countBelow(cells.places, start);
  return end - start - nullCount(sliceColumn(column, start, end));
}

/** 1 for each row that has a value. The arrays of a sparse column are not made for it. */
export function filledFlags(column: Column): Uint8Array {
  const cells = SPARSE_CELLS.get(column);
  const flags = new Uint8Array(rowsOf(column));
  if (cells) for (const row of cells.places) flags[row] = 1;
  else if (!isNullColumn(column)) {
    const { nulls } = column;
    for (let row = 0; row < flags.length; row++) flags[row] = nulls?.[row] ? 0 : 1;
  }
  return flags;
}

/** The size of the texts in those rows. */
export function bytesBetween(column: BytesColumn, start: number, end: number): number {
  const cells = SPARSE_CELLS.get(column);
  if (!cells) return column.offsets[end] - column.offsets[start];
  return bytesBetween(cells.filled as BytesColumn, countBelow(cells.places, start), countBelow(cells.places, end));
}

/** One or more columns of one type, end to end. */
export function concatColumns(pieces: readonly Column[]): Column {
  const [first] = pieces;
  if (pieces.length === 1) return first;
  if (pieces.some((piece) => SPARSE_CELLS.has(piece))) return sparseColumn(concatCells(pieces));
  const rows = pieces.reduce((sum, piece) => sum + rowsOf(piece), 0);
  const nulls = pieces.some((piece) => piece.nulls) ? new Uint8Array(rows) : undefined;
  let row = 0;
  if (nulls) {
    for (const piece of pieces) {
      if (piece.nulls) nulls.set(piece.nulls, row);
      row += rowsOf(piece);
    }
  }
  if (isBytesColumn(first)) return { type: first.type, ...concatBytes(pieces as BytesColumn[], rows), nulls };
  const joined = fixedColumn(first.type, rows, nulls);
  row = 0;
  for (const { values } of pieces as FixedColumn[]) {
    (joined.values as Uint8Array).set(values as Uint8Array, row);
    row += values.length;
  }
  return joined;
}

function concatCells(pieces: readonly Column[]): SparseCells {
  const places = new Int32Array(sumOf(pieces, (piece) => rowsOf(piece) - nullCount(piece)));
  const filled: Column[] = [];
  let [rows, count] = [0, 0];
  for (const piece of pieces) {
    if (!isNullColumn(piece)) {
      const cells = cellsOf(piece);
      for (let at = 0; at < cells.places.length; at++) places[count++] = rows + cells.places[at];
      filled.push(cells.filled);
    }
    rows += rowsOf(piece);
  }
  return { rows, places, filled: concatColumns(filled) };
}

function concatBytes(pieces: readonly BytesColumn[], rows: number): Pick<BytesColumn, 'offsets' | 'bytes'> {
  const offsets = new Uint32Array(rows + 1);
  let row = 0;
  for (const piece of pieces) {
    const shift = offsets[row] - piece.offsets[0];
    for (let at = 1; at < piece.offsets.length; at++) offsets[++row] = piece.offsets[at] + shift;
  }
  const used = pieces.map((piece) => piece.bytes.subarray(piece.offsets[0], piece.offsets[piece.offsets.length - 1]));
  return { offsets, bytes: Buffer.concat(used) };
}

/** The listed rows, in the order given. */
export function takeRows(column: Column, rows: Int32Array): Column {
  const cells = SPARSE_CELLS.get(column);
  // A search for each of a few rows costs less than making the column's arrays.
  if (cells && isSparse(rows.length, cells.rows))
    return takeRows(
      cells.filled,
      rows.map((row) => cellAt(cells, row)),
    );
  if (cells) return takeRows(denseColumn(column), rows);
  let nulls: Uint8Array | undefined;
  for (let at = 0; at < rows.length; at++) {
    if (rows[at] === NO_ROW || column.nulls?.[rows[at]]) (nulls ??= new Uint8Array(rows.length))[at] = 1;
  }
  if (isBytesColumn(column)) return { type: column.type, ...takeBytes(column, rows), nulls };
  const taken = fixedColumn(column.type, rows.length, nulls);
  if (column.type === 'BOOLEAN') {
    for (let at = 0; at < rows.length; at++) if (rows[at] !== NO_ROW) taken.values[at] = column.values[rows[at]];
    return taken;
  }
  const from = wordsOf(column.values);
  const to = wordsOf(taken.values as Int32Array);
  const words = widthOf(column.type) / 4;
  for (let at = 0; at < rows.length; at++) {
    if (rows[at] === NO_ROW) continue;
    for (let word = 0; word < words; word++) to[at * words + word] = from[rows[at] * words + word];
  }
  return taken;
}

/** Which of the cells is in that row, if any. */
function cellAt({ places }: SparseCells, row: number): number {
  const cell = countBelow(places, row);
  return places[cell] === row ? cell : NO_ROW;
}

function takeBytes(column: BytesColumn, rows: Int32Array): Pick<BytesColumn, 'offsets' | 'bytes'> {
  const offsets = new Uint32Array(rows.length + 1);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    offsets[at + 1] = offsets[at] + (row === NO_ROW ? 0 : column.offsets[row + 1] - column.offsets[row]);
  }
  const bytes = new Uint8Array(offsets[rows.length]);
  for (let at = 0; at < rows.length; at++) {
    if (rows[at] !== NO_ROW)
      copyBytes(column.bytes, column.offsets[rows[at]], bytes, offsets[at], offsets[at + 1] - offsets[at]);
  }
  return { offsets, bytes };
}

/** Below one value in so many rows, a native search finds them faster than a loop. */
const SEARCH_PAYS = 32;

/** Any column by its values alone. */
export function cellsOf(column: Column): SparseCells {
  const known = SPARSE_CELLS.get(column);
  if (known) return known;
  const [rows, places] = [rowsOf(column), filledRows(column)];
  return { rows, places, filled: column.nulls ? takeRows(column, places) : column };
}

/** The rows that have a value. */
export function filledRows(column: Column): Int32Array {
  const known = SPARSE_CELLS.get(column);
  if (known) return known.places;
  if (isNullColumn(column)) return NO_ROWS;
  return column.nulls ? rowsFlagged(column.nulls, 0) : rowsWhere(rowsOf(column), () => true);
}

/** The rows whose flag, which is 0 or 1, has this value. */
export function rowsFlagged(flags: Uint8Array, value: 0 | 1): Int32Array {
  const set = countFlags(flags);
  return rowsWithByte(flags, value, value === 1 ? set : flags.length - set);
}

/** The rows whose byte has this value, where their number is known. */
export function rowsWithByte(flags: Uint8Array, value: number, total: number): Int32Array {
  const rows = new Int32Array(total);
  if (rows.length * SEARCH_PAYS < flags.length) {
    const bytes = bytesOf(flags);
    for (let count = 0, row = -1; count < rows.length; count++) rows[count] = row = bytes.indexOf(value, row + 1);
  } else for (let row = 0, count = 0; row < flags.length; row++) if (flags[row] === value) rows[count++] = row;
  return rows;
}

/** A column's first cell, in every row. */
export function repeatCell(column: Column, rows: number): Column {
  if (column.nulls?.[0]) return nullColumn(column.type, rows);
  if (!isBytesColumn(column)) return takeRows(column, new Int32Array(rows));
  const cell = bytesAt(column, 0);
  const offsets = new Uint32Array(rows + 1);
  for (let row = 1; row <= rows; row++) offsets[row] = row * cell.length;
  return { type: column.type, offsets, bytes: Buffer.alloc(offsets[rows], cell) };
}

/** The rows from 0 up to `rows` that pass a test. */
export function rowsWhere(rows: number, keep: (row: number) => boolean): Int32Array {
  const kept = new Int32Array(rows);
  let count = 0;
  for (let row = 0; row < rows; row++) if (keep(row)) kept[count++] = row;
  return kept.subarray(0, count);
}

/** The rows in which no column has a value. */
export function emptyRows(columns: readonly Column[], rows: number): Int32Array {
  if (columns.some((column) => nullCount(column) === 0)) return NO_ROWS;
  const empty = new Uint8Array(rows).fill(1);
  for (const column of columns) if (!isNullColumn(column)) for (const row of filledRows(column)) empty[row] = 0;
  return rowsWhere(rows, (row) => empty[row] === 1);
}
