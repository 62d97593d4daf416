import { isUtf8 } from 'node:buffer';
import { type Batch, takeBatchRows } from './batch.js';
import { NO_ROW, rowsWhere, takeRows } from './column-rows.js';
import { bytesAt, type BytesColumn, sameCell, wordsOf } from './column.js';
import { compareDevices, type DeviceKey, idOf } from './device-order.js';
import { tagIndexes } from './entity.js';
import { compareTimes, deviceStarts } from './row-key.js';

/** Whether, within each run, every time is later than the one before. */
export function timesAscend(times: BigInt64Array, starts: Int32Array): boolean {
  const words = wordsOf(times);
  for (let run = 1; run < starts.length; run++) {
    for (let row = starts[run - 1] + 1; row < starts[run]; row++) {
      if (compareTimes(words, row - 1, words, row) >= 0) return false;
    }
  }
  return true;
}

/** Rows with those of each device together and in time order. Rows of one time keep their order. */
export interface DeviceRows {
  readonly batch: Batch;
  /** Device `i` has the tags `keys[i]`, and the rows from `starts[i]` up to `starts[i + 1]`. */
  readonly keys: readonly DeviceKey[];
  readonly starts: Int32Array;
  /** The number of each device, by `idOf`. */
  readonly numbers: ReadonlyMap<string, number>;
  /** Where each row was before. Absent if none moved and none is repeated. */
  readonly origins?: Int32Array;
}

export function groupByDevice(batch: Batch, order: 'as met' | 'by tags' = 'as met'): DeviceRows {
  const runs = deviceStarts(batch);
  const tags = tagIndexes(batch.entity).map((index) => batch.columns[index] as BytesColumn);
  const met = new Map<string, DeviceKey>();
  const ids = Array.from(runs.subarray(0, -1), (start) => {
    const key = tags.map((column) => tagAt(column, start));
    const id = idOf(key);
    met.set(id, key);
    return id;
  });
  const listed = [...met];
  if (order === 'by tags') listed.sort(([, left], [, right]) => compareDevices(left, right));
  const keys = listed.map(([, key]) => key);
  const numbers = new Map(listed.map(([id], number) => [id, number]));
  const owners = ids.map((id) => numbers.get(id) as number);
  if (owners.every((device, run) => device === run) && timesAscend(batch.times, runs))
    return { batch, keys, starts: runs, numbers };

  const devices = new Int32Array(batch.times.length);
  const starts = new Int32Array(keys.length + 1);
  owners.forEach((device, run) => {
    devices.fill(device, runs[run], runs[run + 1]);
    starts[device + 1] += runs[run + 1] - runs[run];
  });
  for (let device = 0; device < keys.length; device++) starts[device + 1] += starts[device];
  const words = wordsOf(batch.times);
  const origins = devices
    .map((_, row) => row)
    .sort((left, right) => devices[left] - devices[right] || compareTimes(words, left, words, right) || left - right);
  return { batch: takeBatchRows(batch, origins), keys, starts, numbers, origins };
}

/** Bytes that are not UTF-8 would all read alike, so those become a text that no UTF-8 gives. */
function tagAt(column: BytesColumn, row: number): string | null {
  if (column.nulls?.[row]) return null;
  const bytes = bytesAt(column, row);
  const text = bytes.toString();
  return text.includes('\ufffd') && !isUtf8(bytes) ? `\ud800${bytes.toString('latin1')}` : text;
}

/** The rows of these devices. */
export function rowsOfDevices({ starts }: DeviceRows, devices: readonly number[]): Int32Array {
  const rows = new Int32Array(devices.reduce((sum, device) => sum + starts[device + 1] - starts[device], 0));
  let at = 0;
  for (const device of devices) for (let row = starts[device]; row < starts[device + 1]; row++) rows[at++] = row;
  return rows;
}

/**
 * What to do when two rows of one key have different values in a column: keep the first value, keep the last, or leave
 * out the whole of the later row and tell this function. It gets rows of the batch as that was given.
 */
export type OnContradiction = 'first' | 'last' | ((row: number, earlierRow: number, column: number) => void);

/** Sorts rows by tags and time, and makes one row of those that have the same key. */
export function sortAndMerge(given: Batch, onContradiction: OnContradiction): Batch {
  const { batch, starts, origins } = groupByDevice(given, 'by tags');
  if (!origins) return batch;
  const words = wordsOf(batch.times);
  const beginsDevice = new Uint8Array(origins.length + 1);
  for (const start of starts) beginsDevice[start] = 1;
  const isFirst = (at: number): boolean => beginsDevice[at] === 1 || compareTimes(words, at - 1, words, at) !== 0;
  const firsts = rowsWhere(origins.length, isFirst);
  if (firsts.length === origins.length) return batch;

  // For each column and merged row, the given row that has its value.
  const picks = given.columns.map(() => new Int32Array(firsts.length).fill(NO_ROW));
  let merged = -1;
  origins.forEach((row, at) => {
    if (isFirst(at)) merged++;
    else if (typeof onContradiction === 'function') {
      const index = given.columns.findIndex((column, each) => {
        const earlier = picks[each][merged];
        return earlier !== NO_ROW && !column.nulls?.[row] && !sameCell(column, earlier, column, row);
      });
      if (index !== -1) {
        onContradiction(row, picks[index][merged], index);
        return;
      }
    }
    for (let index = 0; index < picks.length; index++) {
      const isOpen = onContradiction === 'last' || picks[index][merged] === NO_ROW;
      if (isOpen && !given.columns[index].nulls?.[row]) picks[index][merged] = row;
    }
  });
  const columns = given.columns.map((column, index) => takeRows(column, picks[index]));
  return { ...takeBatchRows({ ...batch, columns: [] }, firsts), columns };
}
