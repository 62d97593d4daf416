import { MAX_TIME, MIN_TIME, type Precision, ticksPerSecond } from '../model/precision.js';
import { isAllTime, type TimeRange, type TimeSet, unite } from '../model/time-set.js';

const CENTURY_SECONDS = 100n * 365n * 86_400n;

/** The planner lists every time partition between two bounds, which fills its memory if they are ages apart. */
export function spansAges({ first, last }: TimeRange, precision: Precision): boolean {
  return first > MIN_TIME && last < MAX_TIME && last - first > CENTURY_SECONDS * ticksPerSecond(precision);
}

function condition(times: TimeSet, column: string, endOf: (range: TimeRange) => string): string | undefined {
  if (isAllTime(times)) return undefined;
  const ranges = times.map((range) => {
    const bounds = [
      range.first > MIN_TIME && `${column} >= ${range.first}`,
      range.last < MAX_TIME && `${endOf(range)} <= ${range.last}`,
    ];
    return `(${bounds.filter(Boolean).join(' and ')})`;
  });
  return ranges.length === 1 ? ranges[0] : `(${ranges.join(' or ')})`;
}

/** For these times, of which there are some; undefined for all times. A cast hides a far end from the planner. */
export function tableTimeCondition(times: TimeSet, column: string, precision: Precision): string | undefined {
  return condition(times, column, (range) => (spansAges(range, precision) ? `cast(${column} as INT64)` : column));
}

/** As for a table, but a far end is left off, since this dialect has no exact cast: the caller drops what is too late. */
export function treeTimeCondition(times: TimeSet, precision: Precision): string | undefined {
  const open = times.filter((range) => spansAges(range, precision)).map(({ first }) => ({ first, last: MAX_TIME }));
  return condition(unite(times, open), 'time', () => 'time');
}

/** A `where` clause of the conditions that are there, with a space before it. */
export function whereClause(...conditions: (string | undefined)[]): string {
  const present = conditions.filter((each) => each !== undefined);
  return present.length > 0 ? ` where ${present.join(' and ')}` : '';
}
