import { firstPassing, sumOf } from '../util/collections.js';
import type { ByteRange } from './store.js';

/** Ascending, and with a gap between any two. */
export type ByteRanges = readonly ByteRange[];

export const ALL_BYTES: ByteRanges = [{ start: 0, end: Number.MAX_SAFE_INTEGER }];

export function uniteRanges(ranges: readonly ByteRange[]): ByteRange[] {
  const united: ByteRange[] = [];
  for (const range of ranges.toSorted((one, other) => one.start - other.start)) {
    const last = united.at(-1);
    if (!last || range.start > last.end) united.push(range);
    else united[united.length - 1] = { start: last.start, end: Math.max(last.end, range.end) };
  }
  return united;
}

export function commonRanges(left: ByteRanges, right: ByteRanges): ByteRange[] {
  const common: ByteRange[] = [];
  for (let one = 0, other = 0; one < left.length && other < right.length;) {
    const start = Math.max(left[one].start, right[other].start);
    const end = Math.min(left[one].end, right[other].end);
    if (start < end) common.push({ start, end });
    if (left[one].end < right[other].end) one++;
    else other++;
  }
  return common;
}

export function bytesIn(ranges: ByteRanges): number {
  return sumOf(ranges, ({ start, end }) => end - start);
}

export function holdsRange(ranges: ByteRanges, { start, end }: ByteRange): boolean {
  const at = firstPassing(0, ranges.length, (index) => ranges[index].end >= end);
  return start === end || (at < ranges.length && ranges[at].start <= start);
}
