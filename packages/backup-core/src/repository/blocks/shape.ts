import { wordsOf } from '../../model/column.js';
import { compareTimes } from '../../model/row-key.js';
import type { TimeRange } from '../../model/time-set.js';

const BUCKETS = 32;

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

/** How rows spread over their range, for `list`: a hex digit for each 32nd of it, f for the fullest. */
export function shapeOf(times: BigInt64Array, { first, last }: TimeRange): string {
  const words = wordsOf(times);
  const [low, high] = wordsOf(BigInt64Array.of(first));
  const scale = BUCKETS / Number(last - first + 1n);
  const counts = new Array<number>(BUCKETS).fill(0);
  for (let at = 0; at < words.length; at += 2) {
    const distance = (words[at + 1] - high) * 2 ** 32 + ((words[at] >>> 0) - (low >>> 0));
    counts[Math.min(BUCKETS - 1, Math.floor(distance * scale))]++;
  }
  const fullest = Math.max(...counts);
  return counts.map((count) => Math.ceil((15 * count) / fullest).toString(16)).join('');
}

/** The points of some blocks, spread over `width` equal steps of `whole`. */
export function histogramOf(
  blocks: readonly (TimeRange & { points: number; shape: string })[],
  whole: TimeRange,
  width: number,
): number[] {
  const histogram = new Array<number>(width).fill(0);
  const scale = width / Number(whole.last - whole.first + 1n);
  for (const { first, last, points, shape } of blocks) {
    const weights = Array.from(shape, (digit) => parseInt(digit, 16));
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    const step = (Number(last - first + 1n) * scale) / weights.length;
    weights.forEach((weight, index) => {
      const bucket = Math.floor(Number(first - whole.first) * scale + (index + 0.5) * step);
      histogram[Math.max(0, Math.min(width - 1, bucket))] += (points * weight) / total;
    });
  }
  return histogram.map(Math.round);
}
