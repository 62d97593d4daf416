import type { Observable } from 'rxjs';
import { parseDuration } from '../../model/duration.js';
import type { Emit, JobEvent } from '../../pipeline/events.js';
import { hasCode, messageOf, usage } from '../../util/errors.js';
import { pauseUntil } from '../../util/retry.js';
import { checkOptions } from '../options/check.js';
import { BACKUP_OPTIONS, type BackupOptions } from '../options/options.js';

/** Runs a backup again and again, one round at a time. Only a wrong option, login or key in the first round ends it. */
export async function repeat(
  round: (signal: AbortSignal) => Observable<JobEvent>,
  options: BackupOptions,
  emit: Emit,
  signal: AbortSignal,
): Promise<void> {
  const { every = '', from, backup, dryRun } = checkOptions(BACKUP_OPTIONS, options);
  const everyMs = parseDuration(every, '--every');
  if (from !== undefined) throw usage('--every does not go with --from', 'A folder is brought in once.');
  if (backup !== undefined) throw usage('--every does not go with --backup', 'A backup is removed once.');
  const isStopped = (): boolean => signal.aborted;
  for (let isFirst = true; !isStopped(); isFirst = false) {
    const nextMs = performance.now() + everyMs;
    try {
      await round(signal).forEach(emit);
    } catch (error) {
      if (hasCode(error, 'INTERRUPTED') || dryRun || (isFirst && (hasCode(error, 'USAGE') || hasCode(error, 'ACCESS'))))
        throw error;
      emit({
        type: 'warning',
        code: 'ROUND_FAILED',
        message: `this round failed, and the next begins on time: ${messageOf(error)}`,
      });
    }
    if (dryRun) return;
    await pauseUntil(nextMs, [signal]);
  }
}
