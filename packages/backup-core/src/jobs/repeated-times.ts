import type { RepeatedTimes } from '../model/sort-rows.js';
import type { RepeatsOptions } from './options/options.js';

const RULES = { check: 'refuse', fail: 'refuse', keep: 'first', overwrite: 'last', replace: 'last' } as const;

/** What `--if-exists` means for two rows of a source that have one time. */
export function repeatedTimesOf({ ifExists = 'check' }: RepeatsOptions): RepeatedTimes {
  return RULES[ifExists];
}
