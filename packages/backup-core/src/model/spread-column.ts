import {
  type Column,
  fixedColumn,
  isBytesColumn,
  isNullColumn,
  nullColumn,
  rowsOf,
  widthOf,
  wordsOf,
} from './column.js';
import { isSparse, SPARSE_CELLS, type SparseCells } from './sparse-cells.js';

/** A column of `rows` rows that has the cells of `column` at `places`, which ascend, and is null elsewhere. */
export function spreadColumn(column: Column, places: Int32Array, rows: number): Column {
  const nulls = new Uint8Array(rows).fill(1);
  for (let at = 0; at < places.length; at++) nulls[places[at]] = column.nulls?.[at] ?? 0;
  if (isBytesColumn(column)) {
    const offsets = new Uint32Array(rows + 1);
    let row = 0;
    for (let at = 0; at < places.length; at++) while (row <= places[at]) offsets[row++] = column.offsets[at];
    return { type: column.type, offsets: offsets.fill(column.offsets[places.length], row), bytes: column.bytes, nulls };
  }
  const spread = fixedColumn(column.type, rows, nulls);
  if (column.type === 'BOOLEAN') {
    for (let at = 0; at < places.length; at++) spread.values[places[at]] = column.values[at];
    return spread;
  }
  const from = wordsOf(column.values);
  const to = wordsOf(spread.values as Int32Array);
  const words = widthOf(column.type) / 4;
  for (let at = 0; at < places.length; at++)
    for (let word = 0; word < words; word++) to[places[at] * words + word] = from[at * words + word];
  return spread;
}

/** The arrays of the sparse columns that have been read. */
const MADE: WeakMap<Column, Column> = new WeakMap();

function madeDense(column: Column): Column {
  const dense = MADE.get(column) ?? denseColumn(column);
  MADE.set(column, dense);
  // Whoever has the arrays may change them, so from now on they alone count.
  SPARSE_CELLS.delete(column);
  return dense;
}

/** Own and enumerable, so that a spread copies them. All columns share them, or V8 would give each a class of its own. */
function gettersOf(...keys: string[]): PropertyDescriptorMap {
  const getterOf = (key: string): PropertyDescriptor => ({
    enumerable: true,
    get(this: Column): unknown {
      return Reflect.get(madeDense(this), key);
    },
  });
  return Object.fromEntries(keys.map((key) => [key, getterOf(key)]));
}

const FIXED_GETTERS = gettersOf('nulls', 'values');
const BYTES_GETTERS = gettersOf('nulls', 'offsets', 'bytes');

/** The same as `spreadColumn` gives, but its arrays are made only when they are first read. */
export function sparseColumn(cells: SparseCells): Column {
  const { filled } = cells;
  const getters = isBytesColumn(filled) ? BYTES_GETTERS : FIXED_GETTERS;
  const column = Object.defineProperties({ type: filled.type }, getters) as Column;
  SPARSE_CELLS.set(column, cells);
  return column;
}

/** The column of some cells. In a wide entity, one that is mostly null is kept by its values alone. */
export function columnOfCells(cells: SparseCells, isWide: boolean): Column {
  const { rows, places, filled } = cells;
  if (places.length === rows) return filled;
  return isWide && isSparse(places.length, rows) ? sparseColumn(cells) : spreadColumn(filled, places, rows);
}

/** Changes each value of a column, and keeps a sparse one so. */
export function mapValues(column: Column, change: (column: Column) => Column): Column {
  const cells = SPARSE_CELLS.get(column);
  if (!cells) return change(column);
  const filled = change(cells.filled);
  return filled === cells.filled ? column : sparseColumn({ ...cells, filled });
}

/** For one look at all its cells: the arrays of a sparse column are not kept. */
export function denseColumn(column: Column): Column {
  const cells = SPARSE_CELLS.get(column);
  return cells ? spreadColumn(cells.filled, cells.places, cells.rows) : column;
}

/** The same cells in arrays that no other column of the batch shares, so that they may be changed in place. */
export function ownColumn(column: Column): Column {
  if (!isNullColumn(column)) return denseColumn(column);
  return spreadColumn(nullColumn(column.type, 0), new Int32Array(0), rowsOf(column));
}
