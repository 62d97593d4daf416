import { later, type TimeRange } from './time-set.js';

/** Ranges that overlap, directly or through others. The groups ascend by time; each keeps the order given. */
export function overlappingGroups<T extends TimeRange>(ranges: readonly T[]): T[][] {
  const groups: number[][] = [];
  let reached: bigint | undefined;
  for (const at of [...ranges.keys()].sort((left, right) => Number(ranges[left].first - ranges[right].first))) {
    const { first, last } = ranges[at];
    if (reached === undefined || first > reached) groups.push([]);
    groups[groups.length - 1].push(at);
    reached = later(reached ?? last, last);
  }
  return groups.map((group) => group.sort((left, right) => left - right).map((at) => ranges[at]));
}

/** The most ranges that hold one and the same time. */
export function deepestOverlap(ranges: readonly TimeRange[]): number {
  const firsts = BigInt64Array.from(ranges, ({ first }) => first).sort();
  const lasts = BigInt64Array.from(ranges, ({ last }) => last).sort();
  let [ended, deepest] = [0, 0];
  firsts.forEach((first, at) => {
    while (lasts[ended] < first) ended++;
    deepest = Math.max(deepest, at + 1 - ended);
  });
  return deepest;
}
