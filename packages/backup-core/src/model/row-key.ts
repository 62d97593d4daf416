import { type Batch, lowerBound, sliceBatch } from './batch.js';
import { sameCell, valueAt } from './column.js';
import { tagIndexes } from './entity.js';
import type { RowKey, Start } from './slice.js';

export function keyAt(batch: Batch, row: number): RowKey {
  const time = batch.times[row];
  if (batch.entity.kind === 'device') return { time };
  return { time, tags: tagIndexes(batch.entity).map((index) => valueAt(batch.columns[index], row) as string | null) };
}

export function lastKey(batch: Batch): RowKey {
  return keyAt(batch, batch.times.length - 1);
}

/** A key as JSON, which has no bigint. */
export type StoredKey = readonly [time: string, tags?: readonly (string | null)[]];

export function storeKey({ time, tags }: RowKey): StoredKey {
  return tags ? [String(time), tags] : [String(time)];
}

export function restoreKey([time, tags]: StoredKey): RowKey {
  return { time: BigInt(time), tags };
}

/** The end of the run of rows, from `start`, that belong to one device. */
export function endOfDevice(batch: Batch, start: number): number {
  let end = batch.times.length;
  for (const index of tagIndexes(batch.entity)) {
    const column = batch.columns[index];
    let row = start + 1;
    while (row < end && sameCell(column, start, column, row)) row++;
    end = row;
  }
  return end;
}

/** Whether two rows of one entity belong to one device. */
export function sameDevice(left: Batch, leftRow: number, right: Batch, rightRow: number): boolean {
  return tagIndexes(left.entity).every((index) =>
    sameCell(left.columns[index], leftRow, right.columns[index], rightRow),
  );
}

/** For a source that cannot seek: drops the rows of one entity up to where `start` says. Its rows must not change. */
export async function* startingAt(batches: AsyncIterable<Batch>, start: Start): AsyncGenerator<Batch> {
  if (start === 'skip') return;
  let pending = start;
  for await (const batch of batches) {
    const from = pending ? rowAfter(batch, pending) : 0;
    if (from === undefined) continue;
    pending = undefined;
    if (from < batch.times.length) yield sliceBatch(batch, from);
  }
}

function rowAfter(batch: Batch, key: RowKey): number | undefined {
  const wanted = JSON.stringify(key.tags);
  for (let start = 0, end; start < batch.times.length; start = end) {
    end = endOfDevice(batch, start);
    if (batch.times[end - 1] >= key.time && JSON.stringify(keyAt(batch, start).tags) === wanted) {
      return lowerBound(batch.times, key.time + 1n, start, end);
    }
  }
  return undefined;
}
