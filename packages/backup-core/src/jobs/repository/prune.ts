import { catchError, filter, map, type Observable, of, throwError } from 'rxjs';
import { parseDuration } from '../../model/duration.js';
import { offsetsOf } from '../../model/time-zone.js';
import { eventsOf, warnBy } from '../../pipeline/events-of.js';
import type { JobEvent, SummaryEvent, WarningEvent } from '../../pipeline/events.js';
import type { Pruned, PruneRequest } from '../../repository/packed/prune/prune.js';
import type { KeepReason, Rules } from '../../repository/packed/prune/retention.js';
import { NOT_TAKEN } from '../../repository/packed/stored-backups.js';
import { usage, withPlace } from '../../util/errors.js';
import { checkOptions, only } from '../options/check.js';
import { type BackupOptions, PRUNE_OPTIONS, type PruneOptions, type RetentionOptions } from '../options/options.js';
import { describeRecords, type StoredBackupItem } from './describe.js';
import { NO_KEYS, usingRepository } from './open-repository.js';

/** What a prune does with one backup. */
export interface DecisionItem extends Omit<StoredBackupItem, 'type' | 'state'> {
  readonly type: 'decision';
  /** Why it stays. Empty if it goes. */
  readonly reasons: readonly KeepReason[];
}

/** The last item of a prune. */
export interface PrunedItem extends Pruned {
  readonly type: 'pruned';
  readonly dryRun: boolean;
}

export type PruneEvent = DecisionItem | PrunedItem | WarningEvent;

/** Undefined if no rule was given. */
export function rulesOf(options: RetentionOptions & Pick<PruneOptions, 'timeZone'>): Rules | undefined {
  const { keepLast, keepWithin, keepDaily, keepWeekly, keepMonthly } = options;
  if ((keepLast ?? keepWithin ?? keepDaily ?? keepWeekly ?? keepMonthly) === undefined) return undefined;
  const keepWithinMs = keepWithin === undefined ? undefined : parseDuration(keepWithin, '--keep-within');
  return {
    keepLast,
    keepWithinMs,
    keepDaily,
    keepWeekly,
    keepMonthly,
    offsetAt: offsetsOf(options.timeZone),
    nowMs: Date.now(),
  };
}

/** Removes the backups that no rule keeps, and frees the space that nothing uses. Needs no key. */
export function pruneRepository(given: PruneOptions): Observable<PruneEvent> {
  return pruneAfter(given, undefined);
}

function pruneAfter(given: PruneOptions, after: string | undefined): Observable<PruneEvent> {
  return eventsOf(given.signal, async (emit, signal) => {
    const options = checkOptions(PRUNE_OPTIONS, given);
    const { backup: ids = [], job, dryRun = false } = options;
    const rules = rulesOf(options);
    if (!rules && ids.length === 0)
      throw usage(
        'prune needs a rule',
        'Give --keep-last, --keep-within, --keep-daily, --keep-weekly, --keep-monthly or --backup.',
      );
    const context = { signal, warn: warnBy(emit) };
    const { prune } = await import('../../repository/packed/prune/prune.js');
    const onDecided: PruneRequest['onDecided'] = (backup, reasons) =>
      emit({ ...describeRecords(backup), type: 'decision', reasons });
    const pruned = await usingRepository({ ...options, ...NO_KEYS }, context, (repository) =>
      prune(repository, { ...context, rules, ids, job, after, dryRun, onDecided }),
    );
    emit({ type: 'pruned', ...pruned, dryRun });
  });
}

/** Applies a backup's rules to its own job, and adds the outcome to its summary. */
export function thenPrune(options: BackupOptions, summary: SummaryEvent): Observable<JobEvent> {
  // A backup that is named stays until the one that takes its place is whole.
  const backup = summary.missingShards ? undefined : options.backup;
  if (summary.job === undefined || (!rulesOf(options) && backup === undefined)) return of(summary);
  const startedMs = performance.now();
  const after = summary.dryRun ? NOT_TAKEN : summary.backup;
  return pruneAfter({ ...only(PRUNE_OPTIONS, options), backup, job: summary.job }, after).pipe(
    filter((event) => event.type !== 'decision'),
    map((event): JobEvent => {
      if (event.type === 'warning') return event;
      const { removedBackups, freedBytes } = event;
      return {
        ...summary,
        removedBackups,
        ...(!summary.dryRun && { freedBytes }),
        seconds: summary.seconds + (performance.now() - startedMs) / 1000,
      };
    }),
    catchError((error: unknown) =>
      throwError(() =>
        summary.dryRun ? error : withPlace(`backup ${String(after)} is whole, but pruning failed`, error),
      ),
    ),
  );
}
