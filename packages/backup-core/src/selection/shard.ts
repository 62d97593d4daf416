import { hash } from 'node:crypto';
import type { DeviceKey } from '../model/device-order.js';
import { type Entity, tagIndexes } from '../model/entity.js';
import { usage } from '../util/errors.js';

/** Whoever reads a table back in order holds a block of each piece. */
const MOST_PIECES_OF_A_TABLE = 32;

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

export function parseShard(text: string): Shard {
  const [, index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.map(Number) ?? [];
  if (index < 1 || index > count)
    throw usage(`--shard ${text} is not a shard`, 'Write 2/8 for the second of eight; the first is 1.');
  return { index, count };
}

export function shardsOf<T extends Pick<Shard, 'count'>>(job: T): (T & Shard)[] {
  return Array.from({ length: job.count }, (_, at) => ({ ...job, index: at + 1 }));
}

/** Whether the device or table of this name belongs to the shard. */
export function holdsName({ index, count }: Shard, name: string): boolean {
  return numberOf(name) % count === index - 1;
}

/** Tells which devices of a table belong to the shard. A tag that is added to the table moves none. */
export function deviceTestOf({ index, count }: Shard, table: Entity): (device: DeviceKey) => boolean {
  const first = numberOf(table.name);
  const tags = tagIndexes(table).map((column) => table.columns[column].name);
  return (device) => {
    const pairs = tags.flatMap((tag, at) => (device[at] === null ? [] : `${tag}=${device[at]}`));
    const own = numberOf(pairs.sort().join());
    return (first + (count > MOST_PIECES_OF_A_TABLE ? own % MOST_PIECES_OF_A_TABLE : own)) % count === index - 1;
  };
}

/** Whether two shards, of counts that may differ, can have a device of one table in common. */
export function mayOverlap(one: Shard, other: Shard): boolean {
  if (one.count > MOST_PIECES_OF_A_TABLE !== other.count > MOST_PIECES_OF_A_TABLE) return true;
  return (one.index - other.index) % greatestDivisor(one.count, other.count) === 0;
}

function greatestDivisor(one: number, other: number): number {
  return other === 0 ? one : greatestDivisor(other, one % other);
}

function numberOf(text: string): number {
  return Number.parseInt(hash('sha256', text).slice(0, 8), 16);
}
