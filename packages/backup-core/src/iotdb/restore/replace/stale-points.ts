import { type Batch, countPoints, lowerBound, sliceBatch, takeBatchRows } from '../../../model/batch.js';
import { NO_ROW, rowsWhere, takeRows } from '../../../model/column-rows.js';
import { wordsOf } from '../../../model/column.js';
import { gathered } from '../../../model/gather.js';
import { compareTimes } from '../../../model/row-key.js';
import type { TimeSet } from '../../../model/time-set.js';
import type { Rows } from '../../compare/compare-device.js';
import type { ReplacedEntity } from './replacement.js';

export const STRETCH = { rows: Infinity, bytes: 1 << 20 };

/** Some consecutive rows that the server has for one device, and which of their points the source lacks. */
export class Stretch {
  /** For each column that may lose points: 1 in each row where it does. */
  readonly stale: (Uint8Array | undefined)[];
  readonly isInSource: Uint8Array;

  constructor(
    readonly rows: Batch,
    removable: ReadonlySet<string>,
  ) {
    const count = rows.times.length;
    this.isInSource = new Uint8Array(count);
    this.stale = rows.entity.columns.map(({ name }, index) => {
      if (!removable.has(name)) return undefined;
      return rows.columns[index].nulls?.map((isNull) => isNull ^ 1) ?? new Uint8Array(count).fill(1);
    });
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
      const { nulls } = source.columns[index];
      for (let row = 0; stale && row < partners.length; row++) {
        if (nulls?.[row]) continue;
        if (partners[row] === NO_ROW || stale[partners[row]] === 0) hasAll = false;
        else stale[partners[row]] = 0;
      }
    }
    return hasAll;
  }

  /** The rows from `start` up to `end` as they are to be, with these columns and the tags. Undefined if none is left. */
  survivors(start: number, end: number, columns: readonly number[]): Batch | undefined {
    const { rows, stale, isInSource } = this;
    const stays = (index: number, row: number): boolean => !rows.columns[index].nulls?.[row] && !stale[index]?.[row];
    const isKept = (row: number): boolean =>
      rows.entity.kind === 'table' ? isInSource[row] === 1 : columns.some((index) => stays(index, row));
    const kept = rowsWhere(end - start, (at) => isKept(start + at)).map((at) => start + at);
    if (kept.length === 0) return undefined;
    const wanted = new Set(columns);
    const indexes = rows.entity.columns.flatMap(({ role }, index) => (role || wanted.has(index) ? [index] : []));
    return {
      ...takeBatchRows({ ...rows, columns: [] }, kept),
      entity: { ...rows.entity, columns: indexes.map((index) => rows.entity.columns[index]) },
      columns: indexes.map((index) =>
        takeRows(
          rows.columns[index],
          kept.map((row) => (stays(index, row) ? row : NO_ROW)),
        ),
      ),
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
