import { MAX_TIME, MIN_TIME, type Precision, ticksPerSecond } from '../../model/precision.js';
import { earlier, later, type TimeRange } from '../../model/time-set.js';

/** Which of `groups` files an entity goes to, by Java's hash of its name. With 0 or 1 groups, that number. */
export function groupOf(entityName: string, groups: number): number {
  if (groups <= 1) return groups;
  let hash = 0;
  for (let at = 0; at < entityName.length; at++) hash = (Math.imul(hash, 31) + entityName.charCodeAt(at)) | 0;
  return Math.abs(hash % groups);
}

/** Rounds toward zero, so partition 0 reaches to both sides of 1970. With 0 seconds it is the only one. */
export function partitionOf(time: bigint, seconds: number, precision: Precision): bigint {
  return seconds === 0 ? 0n : time / (BigInt(seconds) * ticksPerSecond(precision));
}

/** The first and the last time of a partition, both inside it. */
export function partitionBounds(partition: bigint, seconds: number, precision: Precision): TimeRange {
  if (seconds === 0) return { first: MIN_TIME, last: MAX_TIME };
  const width = BigInt(seconds) * ticksPerSecond(precision);
  const first = partition > 0n ? partition * width : (partition - 1n) * width + 1n;
  const last = partition < 0n ? partition * width : (partition + 1n) * width - 1n;
  return { first: later(first, MIN_TIME), last: earlier(last, MAX_TIME) };
}
