import { allDone } from '../util/async.js';
import type { Batch } from './batch.js';
import { NO_ROW, takeRows } from './column-rows.js';
import { bytesOf, type Column, nullColumn, wordsOf } from './column.js';
import type { Entity } from './entity.js';
import { compareTimes } from './row-key.js';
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
      const times = heads.reduce((united, own) => uniteTimes(united, own, mostRows));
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

function startsWith(times: BigInt64Array, start: BigInt64Array): boolean {
  if (times === start || start.length === 0) return true;
  return start.length <= times.length && bytesOf(start).equals(bytesOf(times.subarray(0, start.length)));
}

/** The times of both, ascending and each once, up to the `most` earliest. */
export function uniteTimes(one: BigInt64Array, other: BigInt64Array, most: number): BigInt64Array {
  const [longer, shorter] = one.length >= other.length ? [one, other] : [other, one];
  if (startsWith(longer, shorter)) return longer.length > most ? longer.subarray(0, most) : longer;
  const times = new BigInt64Array(Math.min(most, one.length + other.length));
  const [left, right, united] = [wordsOf(one), wordsOf(other), wordsOf(times)];
  let row = 0;
  for (let leftRow = 0, rightRow = 0; row < times.length && (leftRow < one.length || rightRow < other.length); row++) {
    const order =
      leftRow === one.length ? 1 : rightRow === other.length ? -1 : compareTimes(left, leftRow, right, rightRow);
    united[2 * row] = order < 0 ? left[2 * leftRow] : right[2 * rightRow];
    united[2 * row + 1] = order < 0 ? left[2 * leftRow + 1] : right[2 * rightRow + 1];
    if (order <= 0) leftRow++;
    if (order >= 0) rightRow++;
  }
  return times.subarray(0, row);
}

/** The batch's columns with a row for each of `times`, null where it has none. Both ascend. */
export function columnsAt(batch: Batch, times: BigInt64Array): readonly Column[] {
  if (batch.times.length === times.length && startsWith(batch.times, times)) return batch.columns;
  const rows = new Int32Array(times.length).fill(NO_ROW);
  for (let at = 0, own = 0; at < times.length && own < batch.times.length;) {
    if (batch.times[own] < times[at]) own++;
    else if (batch.times[own] > times[at]) at++;
    else rows[at++] = own++;
  }
  return batch.columns.map((column) => takeRows(column, rows));
}
