import { isUtf8 } from 'node:buffer';
import { type Batch, takeBatchRows } from './batch.js';
import { bytesAt, type BytesColumn, wordsOf } from './column.js';
import { BYTE_RANKS, type DeviceKey, idOf } from './device-order.js';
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

/** An order of rows in which those of each device stand together, by time. Rows of one time keep their order. */
export interface RowsByDevice {
  /** Device `i` has the rows from `starts[i]` up to `starts[i + 1]`. */
  readonly starts: Int32Array;
  /** Where each row was before. Absent if none moved and none is repeated. */
  readonly origins?: Int32Array;
}

/** Rows in that order. */
export interface DeviceRows extends RowsByDevice {
  readonly batch: Batch;
  /** The tags of each device. */
  readonly keys: readonly DeviceKey[];
  /** The number of each device, by `idOf`. */
  readonly numbers: ReadonlyMap<string, number>;
}

/** The devices stand as they were met. Their keys become strings only if someone asks for them. */
export function groupByDevice(given: Batch): DeviceRows {
  const { starts, origins } = orderOfRows(given, 'as met');
  const batch = origins ? takeBatchRows(given, origins) : given;
  const tags = tagsOf(batch);
  let keys: DeviceKey[] | undefined;
  let numbers: Map<string, number> | undefined;
  return {
    batch,
    starts,
    origins,
    get keys() {
      return (keys ??= Array.from(starts.subarray(0, -1), (row) => tags.map((column) => tagAt(column, row))));
    },
    get numbers() {
      return (numbers ??= new Map(this.keys.map((key, number) => [idOf(key), number])));
    },
  };
}

export function orderOfRows(batch: Batch, devicesStand: 'as met' | 'by tags'): RowsByDevice {
  const runs = deviceStarts(batch);
  const tags = tagsOf(batch);
  const { owners, firstRows } = numberDevices(tags, runs);
  if (devicesStand === 'by tags') renumberByTags(tags, owners, firstRows);
  if (owners.every((device, run) => device === run) && timesAscend(batch.times, runs)) return { starts: runs };

  const starts = new Int32Array(firstRows.length + 1);
  for (let run = 0; run < owners.length; run++) starts[owners[run] + 1] += runs[run + 1] - runs[run];
  for (let device = 0; device < firstRows.length; device++) starts[device + 1] += starts[device];
  const next = starts.slice();
  const origins = new Int32Array(batch.times.length);
  for (let run = 0; run < owners.length; run++)
    for (let row = runs[run]; row < runs[run + 1]; row++) origins[next[owners[run]]++] = row;
  const words = wordsOf(batch.times);
  for (let device = 0; device < firstRows.length; device++)
    sortByTime(origins, starts[device], starts[device + 1], words);
  return { starts, origins };
}

function tagsOf({ entity, columns }: Batch): BytesColumn[] {
  return tagIndexes(entity).map((index) => columns[index] as BytesColumn);
}

/** The number of each run's device, and a row of each device. It hashes bytes, since each row may be a run. */
function numberDevices(tags: readonly BytesColumn[], runs: Int32Array): { owners: Int32Array; firstRows: number[] } {
  const owners = new Int32Array(runs.length - 1);
  const firstRows: number[] = [];
  const slots = new Int32Array(2 ** (33 - Math.clz32(owners.length))).fill(-1);
  const mask = slots.length - 1;
  for (let run = 0; run < owners.length; run++) {
    const row = runs[run];
    let slot = hashOf(tags, row) & mask;
    while (slots[slot] !== -1 && compareTags(tags, firstRows[slots[slot]], row) !== 0) slot = (slot + 1) & mask;
    if (slots[slot] === -1) slots[slot] = firstRows.push(row) - 1;
    owners[run] = slots[slot];
  }
  return { owners, firstRows };
}

function renumberByTags(tags: readonly BytesColumn[], owners: Int32Array, firstRows: readonly number[]): void {
  const devices = [...firstRows.keys()].sort((left, right) => compareTags(tags, firstRows[left], firstRows[right]));
  const ranks = new Int32Array(devices.length);
  devices.forEach((device, rank) => (ranks[device] = rank));
  for (let run = 0; run < owners.length; run++) owners[run] = ranks[owners[run]];
}

/** FNV-1a. */
function hashOf(tags: readonly BytesColumn[], row: number): number {
  let hash = 0x811c9dc5 | 0;
  for (const { offsets, bytes } of tags) {
    for (let at = offsets[row]; at < offsets[row + 1]; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
    hash = Math.imul(hash, 0x01000193);
  }
  return hash ^ (hash >>> 15);
}

/** As `compareDevices`, for two rows. */
function compareTags(tags: readonly BytesColumn[], left: number, right: number): number {
  for (const { offsets, bytes, nulls } of tags) {
    if (nulls && nulls[left] !== nulls[right]) return nulls[left] - nulls[right];
    let one = offsets[left];
    let other = offsets[right];
    for (; one < offsets[left + 1] && other < offsets[right + 1]; one++, other++)
      if (bytes[one] !== bytes[other]) return BYTE_RANKS[bytes[one]] - BYTE_RANKS[bytes[other]];
    const longer = offsets[left + 1] - one - (offsets[right + 1] - other);
    if (longer !== 0) return longer;
  }
  return 0;
}

function sortByTime(rows: Int32Array, start: number, end: number, times: Int32Array): void {
  let at = start + 1;
  while (at < end && compareTimes(times, rows[at - 1], times, rows[at]) <= 0) at++;
  if (at >= end) return;
  // Unlike a typed array's sort, this one is quick for stretches that ascend or descend.
  const own: number[] = [];
  for (at = start; at < end; at++) own.push(rows[at]);
  own.sort((left, right) => compareTimes(times, left, times, right));
  rows.set(own, start);
}

/** Bytes that are not UTF-8 would all read alike, so those become a text that no UTF-8 gives. */
function tagAt(column: BytesColumn, row: number): string | null {
  if (column.nulls?.[row]) return null;
  const bytes = bytesAt(column, row);
  const text = bytes.toString();
  return text.includes('\ufffd') && !isUtf8(bytes) ? `\ud800${bytes.toString('latin1')}` : text;
}

/** The rows of these devices. */
export function rowNumbersOf({ starts }: DeviceRows, devices: readonly number[]): Int32Array {
  const rows = new Int32Array(devices.reduce((sum, device) => sum + starts[device + 1] - starts[device], 0));
  let at = 0;
  for (const device of devices) for (let row = starts[device]; row < starts[device + 1]; row++) rows[at++] = row;
  return rows;
}
