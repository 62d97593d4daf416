import type { Column } from './column.js';
import type { Entity } from './entity.js';

/** Rows with fewer of their cells filled than one in so many are sparse. */
export const CELLS_A_POINT = 16;
/** Up to this width, an entity's empty cells cost too little to be worth leaving out. */
const NARROW_COLUMNS = 128;
/** Of a sparse batch or block. Whoever reads all its columns in the usual way pays for each. */
export const MOST_SPARSE_CELLS = 1 << 22;

/** A column by its values alone. */
export interface SparseCells {
  readonly rows: number;
  /** The rows that have a value, ascending. */
  readonly places: Int32Array;
  /** Their values, with no null. */
  readonly filled: Column;
}

/** The columns whose arrays are made only if someone asks for them. Code that looks here first never does. */
export const SPARSE_CELLS: WeakMap<Column, SparseCells> = new WeakMap();

export function isWide({ columns }: Pick<Entity, 'columns'>): boolean {
  return columns.length > NARROW_COLUMNS;
}

export function isSparse(points: number, cells: number): boolean {
  return points * CELLS_A_POINT <= cells;
}
