import type { Observable } from 'rxjs';
import { parseDuration } from '../../model/duration.js';
import { eventsOf, warnBy } from '../../pipeline/events-of.js';
import type { WarningEvent } from '../../pipeline/events.js';
import { damageTest, listDamage } from '../../repository/packed/damage-notes.js';
import { killedRuns, listFailures } from '../../repository/packed/failures.js';
import { isTakenForDead, listLeases } from '../../repository/packed/leases.js';
import { type FailedRun, type LeaseName, NO_JOB, startOfRun } from '../../repository/packed/names.js';
import type { PackedRepository } from '../../repository/packed/packed-repository.js';
import { byJob, listBackups, ofJob, type StoredBackup } from '../../repository/packed/stored-backups.js';
import { sumOf } from '../../util/collections.js';
import { BackupError, damaged, someOf } from '../../util/errors.js';
import { checkOptions } from '../options/check.js';
import { STATUS_OPTIONS, type StatusOptions } from '../options/options.js';
import { describeJob, describeStored } from './describe.js';
import { writeMetrics } from './metrics.js';
import { usingRepository } from './open-repository.js';
import type { JobStatus, RunItem, StatusItem } from './status-item.js';

/** How many runs of each job the timeline has. */
const TIMELINE_RUNS = 60;
/** A backup that is dated further ahead than this would never look old. */
const CLOCKS_APART_MS = 3_600_000;

/** How a repository is doing, from the names of its files. Then fails with DAMAGED or OVERDUE unless it is healthy. */
export function repositoryStatus(given: StatusOptions): Observable<StatusItem | WarningEvent> {
  return eventsOf(given.signal, async (emit, signal) => {
    const options = checkOptions(STATUS_OPTIONS, given);
    const { metricsFile, maxAge, repo = '' } = options;
    const maxAgeMs = maxAge === undefined ? Infinity : parseDuration(maxAge, '--max-age');
    let status: StatusItem | undefined;
    try {
      status = await usingRepository(options, { signal, warn: warnBy(emit) }, (repository) =>
        statusOf(repository, options.job, maxAgeMs),
      );
      emit(status);
    } finally {
      if (metricsFile !== undefined)
        await writeMetrics(metricsFile, typeof repo === 'string' ? repo : repo.location, status);
    }
    if (!status.isHealthy) throw complaintAbout(status, maxAge);
  });
}

async function statusOf(repository: PackedRepository, job: string | undefined, maxAgeMs: number): Promise<StatusItem> {
  const { root, location } = repository;
  // Leases first, so that a backup which ends meanwhile is not missed.
  const leases = await listLeases(root);
  const [all, noted, notes] = await Promise.all([listBackups(root), listFailures(root), listDamage(root)]);
  const ended = [...all.flatMap(({ records }) => records), ...noted];
  const endedRuns = new Set(ended.map(({ run }) => run));
  const history: RunHistory = {
    failures: [...noted, ...killedRuns(leases, ended)],
    running: leases.filter((lease) => lease.kind === 'backup' && !isTakenForDead(lease) && !endedRuns.has(lease.run)),
    isDamaged: damageTest(notes),
  };
  const backups = ofJob(all, job, location);
  const jobs: JobStatus[] = [];
  for (const own of byJob(backups).values()) {
    const { server, selection } = await describeJob(repository, own);
    jobs.push({ ...jobStatusOf(own[0].job, own, history, maxAgeMs), server, selection });
  }
  // A job that has never succeeded is overdue too, until its failures are so old that it must have been given up.
  const sinceMs = Math.min(all.at(-1)?.finishedMs ?? 0, maxAgeMs === Infinity ? Infinity : Date.now() - maxAgeMs);
  const untried = history.failures.filter(
    ({ endedMs, job: own, cause }) =>
      endedMs > sinceMs && (all.length === 0 || (own !== NO_JOB && cause !== 'INTERRUPTED')),
  );
  for (const name of job === undefined ? byJob([...untried, ...history.running]).keys() : [])
    if (!jobs.some((each) => each.job === name)) jobs.push(jobStatusOf(name, [], history, maxAgeMs));
  const runs = new Set(backups.flatMap(({ parts }) => parts).map(({ run }) => run));
  const damagedFiles = new Set(
    notes.filter((note) => note.runs.some((run) => runs.has(run))).map(({ subject }) => subject),
  ).size;
  const isHealthy =
    damagedFiles === 0 && jobs.some(({ lastGood }) => lastGood) && !jobs.some(({ isOverdue }) => isOverdue);
  const storedBytes = sumOf(
    byJob(backups).values(),
    ([oldest, ...later]) => oldest.bytes + sumOf(later, ({ addedBytes }) => addedBytes),
  );
  return { type: 'status', repo: location, isHealthy, damagedFiles, storedBytes, jobs };
}

interface RunHistory {
  readonly failures: readonly FailedRun[];
  readonly running: readonly LeaseName[];
  readonly isDamaged: (backup: StoredBackup) => boolean;
}

function jobStatusOf(job: string, backups: readonly StoredBackup[], history: RunHistory, maxAgeMs: number): JobStatus {
  const { isDamaged } = history;
  const good = backups.findLast((backup) => backup.isWhole && !isDamaged(backup));
  const failures = history.failures.filter((failure) => failure.job === job || failure.job === NO_JOB);
  const running = history.running.filter((lease) => lease.job === job);
  const iso = (ms: number): string => new Date(ms).toISOString();
  const runs: RunItem[] = [
    ...backups.slice(-TIMELINE_RUNS).map((backup): RunItem => {
      const { id, started, finished, state } = describeStored(backup, isDamaged(backup));
      return { started, ended: finished, state, id };
    }),
    ...failures.map(({ run, endedMs, cause }): RunItem => ({
      started: iso(startOfRun(run)),
      ended: iso(endedMs),
      state: 'failed',
      cause,
    })),
    ...running.map(({ run }): RunItem => ({ started: iso(startOfRun(run)), state: 'running' })),
  ];
  const ageMs = good && Date.now() - good.finishedMs;
  const isFirstRun = backups.length + failures.filter((failure) => failure.job === job).length === 0;
  return {
    job,
    backups: backups.filter(({ isWhole }) => isWhole).length,
    damagedBackups: backups.filter(isDamaged).map(({ id }) => id),
    lastGood: good && describeStored(good, false),
    ageSeconds: ageMs === undefined ? undefined : ageMs / 1000,
    isOverdue:
      ageMs === undefined ? !isFirstRun : ageMs > maxAgeMs || (maxAgeMs < Infinity && ageMs < -CLOCKS_APART_MS),
    failuresSinceSuccess: failures.filter(({ endedMs }) => endedMs > (good?.finishedMs ?? 0)).length,
    runs: runs.sort((one, other) => (one.started < other.started ? -1 : 1)).slice(-TIMELINE_RUNS),
  };
}

function complaintAbout({ repo, jobs }: StatusItem, maxAge: string | undefined): BackupError {
  const spoilt = jobs.flatMap(({ damagedBackups }) => damagedBackups);
  if (spoilt.length > 0)
    return damaged(
      `${repo} has damaged backups: ${someOf(spoilt)}`,
      'Take a new backup, and remove those with prune --backup once you can do without them. If you put the files back, run verify.',
    );
  const late = jobs.find(({ isOverdue }) => isOverdue);
  const whose = late && jobs.length > 1 ? ` of the job ${late.job}` : '';
  const message = late?.lastGood
    ? `the last good backup${whose} finished at ${late.lastGood.finished}, ${Number(late.ageSeconds) < 0 ? 'which is yet to come by this clock' : `more than ${String(maxAge)} ago`}`
    : `${repo} has no good backup${whose}`;
  return new BackupError('OVERDUE', message, {
    hint: 'Look at the log of the last run. --job asks about one job alone.',
  });
}
