import { MAX_TIME, MIN_TIME } from './precision.js';

/** Both ends belong to it. */
export interface TimeRange {
  readonly first: bigint;
  readonly last: bigint;
}

/** Ranges that ascend and do not touch. */
export type TimeSet = readonly TimeRange[];

export const ALL_TIME: TimeSet = [{ first: MIN_TIME, last: MAX_TIME }];

export const earlier = (left: bigint, right: bigint): bigint => (left < right ? left : right);
export const later = (left: bigint, right: bigint): bigint => (left > right ? left : right);

/** The times from `first` to `last` that a server can hold. */
export function between(first: bigint, last: bigint): TimeSet {
  const range = { first: later(first, MIN_TIME), last: earlier(last, MAX_TIME) };
  return range.first <= range.last ? [range] : [];
}

export function isAllTime(times: TimeSet): boolean {
  return times.length === 1 && times[0].first === MIN_TIME && times[0].last === MAX_TIME;
}

export function intersect(left: TimeSet, right: TimeSet): TimeSet {
  return left.flatMap((one) =>
    right.flatMap((other) => between(later(one.first, other.first), earlier(one.last, other.last))),
  );
}

export function unite(left: TimeSet, right: TimeSet): TimeSet {
  const united: TimeRange[] = [];
  for (const range of [...left, ...right].sort((one, other) => Number(one.first - other.first))) {
    const previous = united.at(-1);
    if (!previous || range.first > previous.last + 1n) united.push(range);
    else united[united.length - 1] = { first: previous.first, last: later(previous.last, range.last) };
  }
  return united;
}

export function timesAfter(times: TimeSet, time: bigint | undefined): TimeSet {
  return time === undefined ? times : intersect(times, between(time + 1n, MAX_TIME));
}

export function overlaps(times: TimeSet, { first, last }: TimeRange): boolean {
  return times.some((range) => range.first <= last && range.last >= first);
}

export function contains(times: TimeSet, time: bigint): boolean {
  return times.some((range) => range.first <= time && range.last >= time);
}

/** All other times. */
export function complement(times: TimeSet): TimeSet {
  const firsts = [MIN_TIME, ...times.map(({ last }) => last + 1n)];
  return firsts.flatMap((first, at) => between(first, (times.at(at)?.first ?? MAX_TIME + 1n) - 1n));
}

/** Whether all of a range is among the times. */
export function covers(times: readonly TimeRange[], { first, last }: TimeRange): boolean {
  return times.some((range) => range.first <= first && range.last >= last);
}

/** Any ranges, and the narrowest gaps between them, as no more than `most`. */
export function joinNearest(ranges: readonly TimeRange[], most: number): TimeSet {
  const times = unite(ranges, []);
  if (times.length <= most) return times;
  const gaps = complement(times).filter(
    ({ first, last }) => first > times[0].first && last < times[times.length - 1].last,
  );
  gaps.sort((one, other) => Number(one.last - one.first - (other.last - other.first)));
  return unite(times, gaps.slice(0, times.length - most));
}

/** Times as JSON, which has no bigint. */
export type StoredTimes = readonly (readonly [first: string, last: string])[];

export function storeTimes(times: TimeSet): StoredTimes {
  return times.map(({ first, last }) => [String(first), String(last)]);
}

export function restoreTimes(stored: StoredTimes): TimeSet {
  return stored.map(([first, last]) => ({ first: BigInt(first), last: BigInt(last) }));
}
