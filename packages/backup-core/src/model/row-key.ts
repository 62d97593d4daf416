import { refused } from '../util/errors.js';
import { type Batch, lowerBound, sliceBatch, takeBatchRows } from './batch.js';
import { rowsFlagged, rowsWhere } from './column-rows.js';
import { type BytesColumn, sameCell, valueAt, wordsOf } from './column.js';
import type { DeviceKey } from './device-order.js';
import { tagIndexes } from './entity.js';
import type { TimeRange } from './time-set.js';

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

/** Names a row: by its time and, in a table, its tags. */
export interface RowKey {
  readonly time: bigint;
  readonly tags?: readonly (string | null)[];
}

/** Where to begin reading an entity: at its first row (undefined), after a row, or not at all. */
export type Start = RowKey | 'skip' | undefined;

export function deviceAt(batch: Batch, row: number): DeviceKey {
  return keyAt(batch, row).tags ?? [];
}

/** Compares two times, each given as a row of `wordsOf(times)`. */
export function compareTimes(left: Int32Array, leftRow: number, right: Int32Array, rightRow: number): number {
  return left[2 * leftRow + 1] - right[2 * rightRow + 1] || (left[2 * leftRow] >>> 0) - (right[2 * rightRow] >>> 0);
}

/** The earliest and latest time of rows that ascend. */
export function endsOf({ times }: Batch): TimeRange {
  return { first: times[0], last: times[times.length - 1] };
}

/** The earliest and latest of times in any order. */
export function rangeOf(times: BigInt64Array): TimeRange {
  const words = wordsOf(times);
  const isBefore = (left: number, right: number): boolean => compareTimes(words, left, words, right) < 0;
  let [first, last] = [0, 0];
  for (let row = 1; row < times.length; row++) {
    if (isBefore(last, row)) last = row;
    else if (isBefore(row, first)) first = row;
  }
  return { first: times[first], last: times[last] };
}

/** The first row of each run of rows with equal tags, and then the number of rows. */
export function deviceStarts(batch: Batch): Int32Array {
  const rows = batch.times.length;
  if (batch.entity.kind === 'device') return Int32Array.of(0, rows);
  return runStarts(
    tagIndexes(batch.entity).map((index) => batch.columns[index] as BytesColumn),
    rows,
  );
}

/** The rows of the devices that pass; undefined if there are none. */
export function rowsOfDevices(batch: Batch, isWanted: (device: DeviceKey) => boolean): Batch | undefined {
  const isKept = new Uint8Array(batch.times.length);
  const starts = deviceStarts(batch);
  for (let run = 1; run < starts.length; run++)
    if (isWanted(deviceAt(batch, starts[run - 1]))) isKept.fill(1, starts[run - 1], starts[run]);
  if (!isKept.includes(0)) return batch;
  return isKept.includes(1) ? takeBatchRows(batch, rowsFlagged(isKept, 1)) : undefined;
}

/** The first row of each run of rows that are equal in these columns, and then the number of rows. */
export function runStarts(columns: readonly BytesColumn[], rows: number): Int32Array {
  const isStart = new Uint8Array(rows + 1);
  isStart[0] = isStart[rows] = 1;
  for (const column of columns) markChanges(column, rows, isStart);
  return rowsWhere(rows + 1, (row) => isStart[row] === 1);
}

/** Rows `start` up to `end` of a batch. */
export interface DeviceRun {
  readonly start: number;
  readonly end: number;
}

/** The rows of each device of an ordered batch, by its key as JSON. */
export function runsByDevice(batch: Batch): Map<string, DeviceRun> {
  const starts = deviceStarts(batch);
  const runs = new Map<string, DeviceRun>();
  for (let run = 1; run < starts.length; run++)
    runs.set(JSON.stringify(deviceAt(batch, starts[run - 1])), { start: starts[run - 1], end: starts[run] });
  return runs;
}

function markChanges({ offsets, bytes, nulls }: BytesColumn, rows: number, changes: Uint8Array): void {
  for (let row = 1; row < rows; row++) {
    const end = offsets[row + 1];
    const length = end - offsets[row];
    let at = offsets[row];
    if (length !== at - offsets[row - 1] || (nulls && nulls[row] !== nulls[row - 1])) changes[row] = 1;
    else {
      while (at < end && bytes[at] === bytes[at - length]) at++;
      if (at < end) changes[row] = 1;
    }
  }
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
  let name: string | undefined;
  for await (const batch of batches) {
    name = batch.entity.name;
    const from = pending ? rowAfter(batch, pending) : 0;
    if (from === undefined) continue;
    pending = undefined;
    if (from < batch.times.length) yield sliceBatch(batch, from);
  }
  // Only that row tells which of a table's devices came before it.
  if (name === undefined || !pending?.tags?.length) return;
  throw refused(
    `${name} no longer has the row at which the job stopped, of ${JSON.stringify(pending.tags)}`,
    'Run the job again from the start.',
  );
}

/** The row that follows a key in an ordered batch. Undefined if the batch does not reach that key. */
function rowAfter(batch: Batch, key: RowKey): number | undefined {
  const wanted = JSON.stringify(key.tags);
  const starts = deviceStarts(batch);
  for (let run = 1; run < starts.length; run++) {
    const [start, end] = [starts[run - 1], starts[run]];
    if (batch.times[end - 1] >= key.time && JSON.stringify(keyAt(batch, start).tags) === wanted) {
      return lowerBound(batch.times, key.time + 1n, start, end);
    }
  }
  return undefined;
}
