import { MAX_TIME, MIN_TIME, NANOS_PER_TICK, type Precision, ticksPerSecond } from '../model/precision.js';
import { isAllTime, type TimeRange, type TimeSet } from '../model/time-set.js';

const NEAR_SECONDS = 60n * 365n * 86_400n;

/**
 * A condition of either dialect for these times, of which there are some; undefined for all times.
 * In the tree dialect it may let through a few times just outside a very long range.
 */
export function timeCondition(times: TimeSet, column: string, precision: Precision): string | undefined {
  if (isAllTime(times)) return undefined;
  const ranges = times.map((range) => `(${boundsOf(range, column, precision).join(' and ')})`);
  return ranges.length === 1 ? ranges[0] : `(${ranges.join(' or ')})`;
}

/** The planner lists every time partition between two bounds, which can fill its memory. A cast hides a far one from it. */
function boundsOf({ first, last }: TimeRange, column: string, precision: Precision): string[] {
  const near = NEAR_SECONDS * ticksPerSecond(precision);
  const now = (BigInt(Date.now()) * 1_000_000n) / NANOS_PER_TICK[precision];
  const isLong = first > MIN_TIME && last < MAX_TIME && last - first > 2n * near;
  const side = (time: bigint): string =>
    isLong && (time > now + near || time < now - near) ? `cast(${column} as INT64)` : column;
  return [first > MIN_TIME && `${side(first)} >= ${first}`, last < MAX_TIME && `${side(last)} <= ${last}`].filter(
    (bound) => bound !== false,
  );
}

/** A `where` clause of the conditions that are there, with a space before it. */
export function whereClause(...conditions: (string | undefined)[]): string {
  const present = conditions.filter((condition) => condition !== undefined);
  return present.length > 0 ? ` where ${present.join(' and ')}` : '';
}
