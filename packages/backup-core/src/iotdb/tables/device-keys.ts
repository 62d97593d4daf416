import { type Batch, takeBatchRows } from '../../model/batch.js';
import { wordsOf } from '../../model/column.js';
import type { DeviceKey } from '../../model/device-order.js';
import { compareTimes, deviceAt, deviceStarts } from '../../model/row-key.js';

/** A key as a `Map` or `Set` can hold it. */
export function idOf(key: DeviceKey): string {
  return JSON.stringify(key);
}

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
  /** Where each row was before. Absent if none moved. */
  readonly origins?: Int32Array;
}

export function groupByDevice(batch: Batch): DeviceRows {
  const runs = deviceStarts(batch);
  const keys: DeviceKey[] = [];
  const numbers = new Map<string, number>();
  const owners = runs.subarray(0, -1).map((start) => {
    const key = deviceAt(batch, start);
    const id = idOf(key);
    const number = numbers.get(id) ?? keys.push(key) - 1;
    numbers.set(id, number);
    return number;
  });
  if (keys.length === owners.length && timesAscend(batch.times, runs)) return { batch, keys, starts: runs, numbers };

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

/** The rows of these devices. */
export function rowsOfDevices({ starts }: DeviceRows, devices: readonly number[]): Int32Array {
  const rows = new Int32Array(devices.reduce((sum, device) => sum + starts[device + 1] - starts[device], 0));
  let at = 0;
  for (const device of devices) for (let row = starts[device]; row < starts[device + 1]; row++) rows[at++] = row;
  return rows;
}
