import { type Batch, countPoints, lowerBound, sliceBatch, takeBatchRows } from '../../../model/batch.js';
import { filledFlags, filledRows, NO_ROW, rowsFlagged, sliceColumn, takeRows } from '../../../model/column-rows.js';
import { isNullColumn, wordsOf } from '../../../model/column.js';
import { gathered } from '../../../model/gather.js';
import { spreadTo } from '../../../model/join.js';
import { compareTimes } from '../../../model/row-key.js';
import { isWide, SPARSE_CELLS } from '../../../model/sparse-cells.js';
import type { TimeSet } from '../../../model/time-set.js';
import { countBelow } from '../../../util/collections.js';
import type { Rows } from '../../compare/compare-device.js';
import type { ReplacedEntity } from './replacement.js';

export const STRETCH = { rows: Infinity, bytes: 1 << 20 };

/** Some consecutive rows that the server has for one device, and which of their points the source lacks. */
export class Stretch {
  /** For each column that may lose points: 1 in each row where it does. */
  readonly stale: (Uint8Array | undefined)[];
  readonly isInSource: Uint8Array;
  private readonly filled: (Uint8Array | undefined)[] = [];

  constructor(
    readonly rows: Batch,
    removable: ReadonlySet<string>,
  ) {
    this.isInSource = new Uint8Array(rows.times.length);
    this.stale = rows.entity.columns.map(({ name }, index) =>
      removable.has(name) ? filledFlags(rows.columns[index]) : undefined,
    );
  }

  /** 1 in each row where a column has a value. */
  filledOf(index: number): Uint8Array {
    return (this.filled[index] ??= filledFlags(this.rows.columns[index]));
  }

  /** Takes rows of the source, none later than the last here. False if the server lacks any of their points. */
  meet(source: Batch): boolean {
    const { times } = this.rows;
    const [own, other] = [wordsOf(times), wordsOf(source.times)];
    const partners = new Int32Array(source.times.length).fill(NO_ROW);
    for (let row = 0, at = lowerBound(times, source.times[0]); row < partners.length; row++) {
      while (compareTimes(own, at, other, row) < 0) at++;
      if (compareTimes(own, at, other, row) !== 0) continue;
      partners[row] = at;
      this.isInSource[at] = 1;
    }
    let hasAll = source.entity.kind === 'device' || !partners.includes(NO_ROW);
    for (const [index, stale] of this.stale.entries()) {
      const column = source.columns[index];
      if (!stale || isNullColumn(column)) continue;
      // Of a sparse column, only the rows with a value are looked at.
      const { places, filled: { nulls } = column } = SPARSE_CELLS.get(column) ?? {};
      for (let cell = 0; cell < (places ?? partners).length; cell++) {
        if (nulls?.[cell]) continue;
        const partner = partners[places ? places[cell] : cell];
        if (partner === NO_ROW || stale[partner] === 0) hasAll = false;
        else stale[partner] = 0;
      }
    }
    return hasAll;
  }

  /** The rows from `start` up to `end` as they are to be, with these columns and the tags. Undefined if none is left. */
  survivors(start: number, end: number, columns: readonly number[]): Batch | undefined {
    const { entity, times, columns: all } = this.rows;
    const wanted = new Set(columns);
    const indexes = entity.columns.flatMap(({ role }, index) => (role || wanted.has(index) ? [index] : []));
    const staying = indexes.map((index) => {
      const [column, stale] = [sliceColumn(all[index], start, end), this.stale[index]];
      return { column, rows: filledRows(column).filter((row) => !stale?.[start + row]) };
    });
    const isKept = entity.kind === 'table' ? this.isInSource.slice(start, end) : new Uint8Array(end - start);
    if (entity.kind !== 'table') for (const { rows } of staying) for (const row of rows) isKept[row] = 1;
    const kept = rowsFlagged(isKept, 1);
    if (kept.length === 0) return undefined;
    return {
      ...takeBatchRows({ entity, times: times.subarray(start, end), columns: [] }, kept),
      entity: { ...entity, columns: indexes.map((index) => entity.columns[index]) },
      columns: staying.map(({ column, rows }) => {
        const own = rows.filter((row) => isKept[row] === 1);
        const places = own.map((row) => countBelow(kept, row));
        return spreadTo(takeRows(column, own), places, kept.length, isWide(entity));
      }),
    };
  }
}

/**
 * Walks both sides of one device to their ends, and gives `take` each stretch of the server's rows within the replaced
 * times. Returns whether the server has every point that the source has there.
 */
export async function findStalePoints(
  { times, removable }: ReplacedEntity,
  source: Rows,
  server: Rows,
  take: (stretch: Stretch) => Promise<void>,
): Promise<boolean> {
  const ours = during(source, times);
  let hasAll = true;
  let next = (await ours.next()).value;
  for await (const rows of during(gathered(server, STRETCH), times)) {
    const stretch = new Stretch(rows, removable);
    const last = rows.times[rows.times.length - 1];
    while (next && next.times[0] <= last) {
      const end = lowerBound(next.times, last + 1n);
      if (!stretch.meet(sliceBatch(next, 0, end))) hasAll = false;
      next = end < next.times.length ? sliceBatch(next, end) : (await ours.next()).value;
    }
    await take(stretch);
  }
  for (; next; next = (await ours.next()).value) if (hasPoints(next)) hasAll = false;
  return hasAll;
}

/** No batch that it gives spans a gap in the times. */
export async function* during(rows: Rows, times: TimeSet): AsyncGenerator<Batch, undefined> {
  for await (const batch of rows) {
    for (const { first, last } of times) {
      const [start, end] = [lowerBound(batch.times, first), lowerBound(batch.times, last + 1n)];
      if (start < end) yield sliceBatch(batch, start, end);
    }
  }
}

function hasPoints(batch: Batch): boolean {
  return batch.entity.kind === 'table' || countPoints(batch) > 0;
}
