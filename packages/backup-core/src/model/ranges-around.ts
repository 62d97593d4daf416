import { lowerBound } from './batch.js';
import type { TimeRange } from './time-set.js';

/** A gap is wide if fewer than so many of it fill the whole span. */
const WIDE_GAP_PARTS = 16n;

/** From the first of some ascending times to the last, less the wide gaps, as between a late point and the new ones. */
export function rangesAround(times: BigInt64Array): TimeRange[] {
  const widestKept = (times[times.length - 1] - times[0]) / WIDE_GAP_PARTS + 1n;
  const ranges: TimeRange[] = [];
  for (let start = 0, row = 0; row < times.length;) {
    const reached = lowerBound(times, times[row] + widestKept + 1n, row) - 1;
    if (reached > row) row = reached;
    else {
      ranges.push({ first: times[start], last: times[row] });
      start = ++row;
    }
  }
  return ranges;
}
