import { MAX_TIME, MIN_TIME } from '../model/precision.js';
import { isAllTime, type TimeSet } from '../model/time-set.js';

/** A condition of either dialect that holds for these times, of which there are some; undefined for all times. */
export function timeCondition(times: TimeSet, column: string = 'time'): string | undefined {
  if (isAllTime(times)) return undefined;
  const ranges = times.map(({ first, last }) => {
    const bounds = [first > MIN_TIME && `${column} >= ${first}`, last < MAX_TIME && `${column} <= ${last}`];
    return `(${bounds.filter(Boolean).join(' and ')})`;
  });
  return ranges.length === 1 ? ranges[0] : `(${ranges.join(' or ')})`;
}

/** A `where` clause of the conditions that are there, with a space before it. */
export function whereClause(...conditions: (string | undefined)[]): string {
  const present = conditions.filter((condition) => condition !== undefined);
  return present.length > 0 ? ` where ${present.join(' and ')}` : '';
}
