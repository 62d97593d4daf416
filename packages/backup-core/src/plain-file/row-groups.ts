import { type Batch, concatBatches, valueBytes } from '../model/batch.js';
import { bytesBetween } from '../model/column-rows.js';
import { type Column, hasValues, isBytesColumn } from '../model/column.js';
import { refused } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';

const MOST_ROWS = 1 << 17;
/** Of the columns that have a value in the group, since each of those takes a slot for every row. */
const MOST_CELLS = 1 << 21;
const MOST_BYTES = 16 << 20;
/** A column is one page, which is copied several times as it is written and read. */
const MOST_PAGE_BYTES = 6 << 20;
/** About what a column takes beside its values. Those without any share one object, and take a pointer each. */
export const COLUMN_OBJECT_BYTES = 300;
const POINTER_BYTES = 8;
/** A footer stays in memory until its file ends, with some 40 bytes for each column of each group. */
const MOST_FOOTER_ENTRIES = 2_500_000;

/** Joins the rows of small devices, for a format whose footer lists every block. */
export class RowGroups {
  private batches: Batch[] = [];
  /** By the index of each column that has a value: the size of its texts. */
  private readonly filled: Map<number, number> = new Map();
  private rows: number = 0;
  private bytes: number = 0;
  private footerEntries: number = 0;

  /** Gives the group before this batch, if that has no room for it. */
  add(batch: Batch): Batch | undefined {
    const { times, columns } = batch;
    const filled = [...columns.keys()].filter((index) => hasValues(columns[index]));
    const rows = this.rows + times.length;
    const width = this.filled.size + filled.filter((index) => !this.filled.has(index)).length;
    const textWith = (index: number): number =>
      (this.filled.get(index) ?? 0) + textBytesOf(columns[index], times.length);
    const hasRoom =
      rows <= MOST_ROWS &&
      rows * width <= MOST_CELLS &&
      rows * columns.length <= LIMITS.blockCells &&
      this.bytes < MOST_BYTES &&
      filled.every((index) => textWith(index) <= MOST_PAGE_BYTES);
    const full = hasRoom ? undefined : this.take();
    this.batches.push(batch);
    for (const index of filled) this.filled.set(index, textWith(index));
    this.rows += times.length;
    this.bytes += valueBytes(batch) + columns.length * POINTER_BYTES + filled.length * COLUMN_OBJECT_BYTES;
    return full;
  }

  /** The rows that have gathered, if there are any. */
  take(): Batch | undefined {
    if (this.batches.length === 0) return undefined;
    const group = concatBatches(this.batches);
    this.batches = [];
    this.filled.clear();
    this.rows = this.bytes = 0;
    this.footerEntries += group.columns.length;
    if (this.footerEntries <= MOST_FOOTER_ENTRIES) return group;
    throw refused(
      `so many rows of ${group.columns.length} columns are too much for one file of this format`,
      'Choose less with -i or -w, or write a folder.',
    );
  }
}

function textBytesOf(column: Column, rows: number): number {
  return isBytesColumn(column) ? bytesBetween(column, 0, rows) : 0;
}
