import { addIfNew } from '../../../util/collections.js';
import type { StoredBackup } from '../stored-backups.js';

const DAY_MS = 86_400_000;
/** 1 January 1970 was a Thursday, and a week begins on Monday. */
const DAYS_AFTER_MONDAY = 3;

export interface Rules {
  readonly keepLast?: number | undefined;
  readonly keepWithinMs?: number | undefined;
  readonly keepDaily?: number | undefined;
  readonly keepWeekly?: number | undefined;
  readonly keepMonthly?: number | undefined;
  /** Gives the offset of the zone in which days begin. */
  readonly offsetAt: (instantMs: number) => number;
  readonly nowMs: number;
}

export type KeepReason =
  | 'last'
  | 'within'
  | 'daily'
  | 'weekly'
  | 'monthly'
  | 'last good'
  | 'last with points'
  | 'just taken'
  | 'being read'
  | 'unfinished';

/**
 * Why each backup of one job stays. Those that are not in the map go. A damaged backup stays as long as a good one would,
 * but takes no good one's place.
 */
export function reasonsToKeep(
  backups: readonly StoredBackup[],
  rules: Rules,
  isDamaged: (backup: StoredBackup) => boolean,
): Map<StoredBackup, Set<KeepReason>> {
  const reasons = new Map<StoredBackup, Set<KeepReason>>();
  const keep = (backup: StoredBackup | undefined, reason: KeepReason): unknown =>
    backup && reasons.set(backup, (reasons.get(backup) ?? new Set()).add(reason));
  const whole = backups.filter(({ isWhole }) => isWhole).reverse();
  const good = whole.filter((backup) => !isDamaged(backup));
  for (const latestFirst of [whole, good])
    for (const [reason, kept] of keptByRules(latestFirst, rules)) for (const backup of kept) keep(backup, reason);
  const lastGood = good.at(0) ?? whole.at(0);
  if (lastGood && !reasons.has(lastGood)) keep(lastGood, 'last good');
  // A server that has lost its data must not push out the backups that have it.
  const lastWithPoints = good.find(({ hasPoints }) => hasPoints);
  if (lastWithPoints && !reasons.has(lastWithPoints)) keep(lastWithPoints, 'last with points');
  return reasons;
}

function keptByRules(latestFirst: readonly StoredBackup[], rules: Rules): [KeepReason, StoredBackup[]][] {
  const { keepLast = 0, keepWithinMs, keepDaily = 0, keepWeekly = 0, keepMonthly = 0, offsetAt, nowMs } = rules;
  const lastOfEach = (count: number, periodOf: (wallClockMs: number) => unknown): StoredBackup[] => {
    const periods = new Set<unknown>();
    return latestFirst.filter(
      ({ finishedMs }) => periods.size < count && addIfNew(periods, periodOf(finishedMs + offsetAt(finishedMs))),
    );
  };
  return [
    ['last', latestFirst.slice(0, keepLast)],
    [
      'within',
      latestFirst.filter(({ finishedMs }) => keepWithinMs !== undefined && nowMs - finishedMs <= keepWithinMs),
    ],
    ['daily', lastOfEach(keepDaily, (ms) => Math.floor(ms / DAY_MS))],
    ['weekly', lastOfEach(keepWeekly, (ms) => Math.floor((ms / DAY_MS + DAYS_AFTER_MONDAY) / 7))],
    ['monthly', lastOfEach(keepMonthly, (ms) => new Date(ms).toISOString().slice(0, 7))],
  ];
}
