import { wordsOf } from '../../model/column.js';
import type { TimeRange } from '../../model/time-set.js';

const BUCKETS = 32;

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
