import { sumOf } from '../util/collections.js';
import { perObject } from '../util/remember.js';
import { type Batch, concatBatches, lowerBound, sliceBatch } from './batch.js';
import { bytesBetween, valuesBetween } from './column-rows.js';
import type { BytesColumn } from './column.js';
import { isBytesType } from './data-type.js';
import type { Entity } from './entity.js';

const textIndexes = perObject((columns: Entity['columns']): readonly number[] =>
  columns.flatMap(({ type }, index) => (isBytesType(type) ? [index] : [])),
);

/** Rows of one entity that wait to be taken from the front, in other portions than they came in. */
export class RowQueue {
  rows: number = 0;
  private readonly pieces: Batch[] = [];
  /** The rows of the first piece that have been taken. To slice off its rest each time would cost a step a column. */
  private gone: number = 0;

  push(batch: Batch): void {
    if (batch.times.length > 0) this.pieces.push(batch);
    this.rows += batch.times.length;
  }

  /** The batch that holds a row, and the row's place in it. */
  locate(row: number): [batch: Batch, row: number] {
    for (let index = this.pieces.length - 1, start = this.rows; ; index--) {
      start -= this.pieces[index].times.length;
      if (row >= start) return [this.pieces[index], row - start];
    }
  }

  timeAt(row: number): bigint {
    const [batch, place] = this.locate(row);
    return batch.times[place];
  }

  /** How many of the rows from `start` up to `end`, which ascend, have a time of `time` or less. */
  countThrough(time: bigint, start: number = 0, end: number = this.rows): number {
    return this.sum(start, end, ({ times }, from, to) => lowerBound(times, time + 1n, from, to) - from);
  }

  points(start: number, end: number): number {
    return this.sum(start, end, ({ columns }, from, to) => sumOf(columns, (column) => valuesBetween(column, from, to)));
  }

  /** The size of the texts and blobs in these rows. */
  textBytes(start: number, end: number): number {
    return this.sum(start, end, ({ entity, columns }, from, to) => {
      let bytes = 0;
      for (const index of textIndexes(entity.columns)) bytes += bytesBetween(columns[index] as BytesColumn, from, to);
      return bytes;
    });
  }

  /** Takes one or more rows. */
  take(rows: number): Batch {
    const taken: Batch[] = [];
    this.rows -= rows;
    let index = 0;
    while (rows > 0) {
      const piece = this.pieces[index];
      const end = Math.min(piece.times.length, this.gone + rows);
      taken.push(sliceBatch(piece, this.gone, end));
      rows -= end - this.gone;
      this.gone = end % piece.times.length;
      if (this.gone === 0) index++;
    }
    this.pieces.splice(0, index);
    return concatBatches(taken);
  }

  private sum(start: number, end: number, measure: (batch: Batch, from: number, to: number) => number): number {
    let total = 0;
    for (let index = this.pieces.length - 1, limit = this.rows; limit > start; index--) {
      const base = limit - this.pieces[index].times.length;
      if (base < end) total += measure(this.pieces[index], Math.max(start - base, 0), Math.min(end, limit) - base);
      limit = base;
    }
    return total;
  }
}
