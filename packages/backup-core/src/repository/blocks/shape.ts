import { wordsOf } from '../../model/column.js';
import type { TimeRange } from '../../model/time-set.js';
import { type Cluster, intervalOf, Steps } from './steps.js';

const PARTS = 32;
const SAMPLED_SPACES = 31;
export const FULLEST = 15;
export const EVEN = 'f';

/** How rows spread over their range, for `list`: a hex digit for each 32nd of it, f for the fullest. One f if evenly. */
export function shapeOf(times: BigInt64Array, { first, last }: TimeRange): string {
  if (first === last) return EVEN;
  const span = Number(last - first);
  const steps = new Steps(span, PARTS);
  steps.spreadClusters(clustersOf(times, first, span), intervalOf(sampleSpaces(times)));
  const fullest = Math.max(...steps.counts);
  const digits = steps.counts.map((count) => (count === 0 ? 0 : Math.max(1, Math.round((FULLEST * count) / fullest))));
  return digits.every((digit) => digit >= FULLEST - 1) ? EVEN : digits.map((digit) => digit.toString(16)).join('');
}

/** The rows of each part that has any. */
function clustersOf(times: BigInt64Array, first: bigint, span: number): Cluster[] {
  const words = wordsOf(times);
  const [low, high] = wordsOf(BigInt64Array.of(first));
  const distanceAt = (row: number): number =>
    (words[2 * row + 1] - high) * 2 ** 32 + ((words[2 * row] >>> 0) - (low >>> 0));
  const byPart = new Array<Cluster | undefined>(PARTS);
  for (let row = 0; row < times.length;) {
    // A run of rows whose times rise within one part.
    const start = row;
    const from = distanceAt(row);
    const part = Math.min(PARTS - 1, Math.floor((from * PARTS) / span));
    const end = part === PARTS - 1 ? Infinity : ((part + 1) * span) / PARTS;
    let to = from;
    while (++row < times.length) {
      const next = distanceAt(row);
      if (next < to || next >= end) break;
      to = next;
    }
    const known = byPart[part];
    if (known === undefined) byPart[part] = { from, to, count: row - start };
    else {
      known.from = Math.min(known.from, from);
      known.to = Math.max(known.to, to);
      known.count += row - start;
    }
  }
  return byPart.filter((cluster) => cluster !== undefined);
}

/** A table's rows are in the order of their devices, so these are nearly all between two rows of one device. */
function sampleSpaces(times: BigInt64Array): number[] {
  const spaces: number[] = [];
  const stride = Math.ceil(times.length / SAMPLED_SPACES);
  for (let row = 1; row < times.length; row += stride) {
    const next = times[row] > times[row - 1] ? row : row + 1;
    if (next < times.length && times[next] > times[next - 1]) spaces.push(Number(times[next] - times[next - 1]));
  }
  return spaces;
}
