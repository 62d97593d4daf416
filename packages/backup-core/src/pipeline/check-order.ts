import { type Batch, lowerBound, sliceBatch } from '../model/batch.js';
import { type BytesColumn, bytesOf, columnOf, wordsOf } from '../model/column.js';
import { type Entity, tagIndexes } from '../model/entity.js';
import { compareTimes, deviceStarts, keyAt, type RowKey } from '../model/row-key.js';
import { badBatch } from './check-batch.js';

/** Bounds the memory for a huge table. Past it, a device is still held against the one before it. */
const MOST_DEVICES_REMEMBERED = 100_000;

/** Follows one entity of an ordered slice, in which each device's times must ascend from batch to batch. */
export class OrderCheck {
  private readonly tags: readonly number[];
  private readonly lastTimes: Map<string, bigint> = new Map();
  private device: string | undefined;
  private lastTime: bigint | undefined;

  /** `after` is the row after which the sink asked to begin. */
  constructor(
    readonly entity: Entity,
    private readonly after: RowKey | undefined,
  ) {
    this.tags = entity.kind === 'device' ? [] : tagIndexes(entity);
    if (!after) return;
    const columns = this.tags.map((_, place) => columnOf('STRING', [after.tags?.[place] ?? null]) as BytesColumn);
    this.lastTimes.set(namerOf(columns)(0), after.time);
  }

  /** The rows that the sink asked for, if there are any. */
  follow(given: Batch): Batch | undefined {
    // A roster's rows all have the time 0.
    if (this.entity.kind === 'roster') return given;
    const batch = this.withoutEarlierRows(given);
    if (!batch) return undefined;
    const { times } = batch;
    const words = wordsOf(times);
    const nameAt = namerOf(this.tags.map((index) => batch.columns[index] as BytesColumn));
    const starts = deviceStarts(batch);
    for (let run = 1; run < starts.length; run++) {
      const [start, end] = [starts[run - 1], starts[run]];
      this.turnTo(nameAt(start));
      if (this.lastTime !== undefined && times[start] <= this.lastTime) throw disorder(batch, start, this.lastTime);
      for (let row = start + 1; row < end; row++)
        if (compareTimes(words, row - 1, words, row) >= 0) throw disorder(batch, row, times[row - 1]);
      this.lastTime = times[end - 1];
    }
    return batch;
  }

  /** A source that cannot seek gives again what the sink has. Without tags, the time alone tells which rows. */
  private withoutEarlierRows(batch: Batch): Batch | undefined {
    if (!this.after || this.tags.length > 0 || this.device !== undefined) return batch;
    const from = lowerBound(batch.times, this.after.time + 1n);
    return from < batch.times.length ? sliceBatch(batch, from) : undefined;
  }

  private turnTo(device: string): void {
    if (device === this.device) return;
    const { lastTimes, lastTime } = this;
    if (this.device !== undefined && lastTime !== undefined && lastTimes.size < MOST_DEVICES_REMEMBERED)
      lastTimes.set(this.device, lastTime);
    this.device = device;
    this.lastTime = lastTimes.get(device);
  }
}

/** Gives a text for the tags of a row, which is equal only for equal tags. */
function namerOf(tags: readonly BytesColumn[]): (row: number) => string {
  const buffers = tags.map(({ bytes }) => bytesOf(bytes));
  return (row) => {
    let name = '';
    tags.forEach(({ nulls, offsets }, place) => {
      const [start, end] = [offsets[row], offsets[row + 1]];
      name += nulls?.[row] ? '-' : `${end - start}:${buffers[place].toString('latin1', start, end)}`;
    });
    return name;
  };
}

function disorder(batch: Batch, row: number, before: bigint): Error {
  const { time, tags = [] } = keyAt(batch, row);
  const device = tags.length > 0 ? ` of the device ${JSON.stringify(tags)}` : '';
  const fault = time === before ? 'is repeated' : `is out of order, after one at ${before}`;
  return badBatch(batch.entity, `the row${device} at time ${time} ${fault}`);
}
