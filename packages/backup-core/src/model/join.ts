import { allDone } from './async.js';
import type { Batch } from './batch.js';
import { NO_ROW, takeRows } from './column-rows.js';
import { bytesOf, type Column, nullColumn } from './column.js';
import type { Entity } from './entity.js';
import { RowQueue } from './row-queue.js';
import { earlier } from './time-set.js';

const CELLS_AT_ONCE = 1 << 20;

/** Some of a device's columns, ascending by time. */
export interface ColumnStream {
  readonly entity: Entity;
  readonly batches: AsyncIterator<Batch>;
}

/** Puts streams side by side as rows of `entity`, whose columns are theirs in order. Holds one batch of each. */
export async function* joinByTime(entity: Entity, streams: readonly ColumnStream[]): AsyncGenerator<Batch> {
  const sides = streams.map((stream) => ({ ...stream, queue: new RowQueue(), hasEnded: false }));
  const mostRows = Math.max(1, Math.floor(CELLS_AT_ONCE / entity.columns.length));
  try {
    for (;;) {
      const dry = sides.filter((side) => side.queue.rows === 0 && !side.hasEnded);
      await allDone(
        dry.map(async (side) => {
          const next = await side.batches.next();
          if (next.done) side.hasEnded = true;
          else side.queue.push(next.value);
        }),
      );
      const live = sides.map((side) => side.queue).filter((queue) => queue.rows > 0);
      if (live.length === 0) return;
      const known = live.map((queue) => queue.timeAt(Math.min(queue.rows, mostRows) - 1)).reduce(earlier);
      const heads = live.map((queue) => queue.locate(0)[0].times.subarray(0, queue.countThrough(known)));
      const times = unionOf(heads).subarray(0, mostRows);
      const columns = sides.flatMap(({ queue, entity: own }) => {
        const rows = queue.countThrough(times[times.length - 1]);
        return rows > 0
          ? columnsAt(queue.take(rows), times)
          : own.columns.map(({ type }) => nullColumn(type, times.length));
      });
      yield { entity, times, columns };
    }
  } finally {
    for (const { batches } of streams) await batches.return?.();
  }
}

function sameTimes(left: BigInt64Array, right: BigInt64Array): boolean {
  return bytesOf(left).equals(bytesOf(right));
}

function unionOf(lists: readonly BigInt64Array[]): BigInt64Array {
  if (lists.every((times) => sameTimes(times, lists[0]))) return lists[0];
  const all = new BigInt64Array(lists.reduce((sum, times) => sum + times.length, 0));
  let count = 0;
  for (const times of lists) all.set(times, (count += times.length) - times.length);
  all.sort();
  count = 1;
  for (let at = 1; at < all.length; at++) if (all[at] !== all[count - 1]) all[count++] = all[at];
  return all.subarray(0, count);
}

/** The batch's columns with a row for each of `times`, null where it has none. Both ascend. */
export function columnsAt(batch: Batch, times: BigInt64Array): readonly Column[] {
  if (sameTimes(batch.times, times)) return batch.columns;
  const rows = new Int32Array(times.length).fill(NO_ROW);
  for (let at = 0, own = 0; at < times.length && own < batch.times.length;) {
    if (batch.times[own] < times[at]) own++;
    else if (batch.times[own] > times[at]) at++;
    else rows[at++] = own++;
  }
  return batch.columns.map((column) => takeRows(column, rows));
}
