import { systemCodeOf } from '../util/errors.js';
import { retrying, type RetryPolicy } from '../util/retry.js';

/**
 * On Windows and on shares, a file that a virus scanner or an indexer has open cannot be renamed or deleted.
 * The wait is well short of the minute after which a lock that is not renewed lapses.
 */
export const WHILE_HELD: RetryPolicy = {
  patienceMs: 20_000,
  isPassing: (error) => ['EPERM', 'EBUSY'].includes(systemCodeOf(error) ?? ''),
};

/** Repeats `action` while another program holds its file. */
export function onceFree<T>(action: () => T | Promise<T>): Promise<T> {
  return retrying(WHILE_HELD, async () => action());
}
