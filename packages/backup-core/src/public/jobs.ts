import { defer, type Observable } from 'rxjs';
import type { DiffItem } from '../jobs/diff.js';
import type { ListItem } from '../jobs/list.js';
import { checkOptions } from '../jobs/options/check.js';
import { RUN } from '../jobs/options/groups.js';
import type { RepositoryListItem } from '../jobs/repository/list-repository.js';
import type { PruneEvent } from '../jobs/repository/prune.js';
import type { StatusItem } from '../jobs/repository/status-item.js';
import type { CheckedItem } from '../jobs/repository/verify-repository.js';
import type { JobEvent, WarningEvent } from '../pipeline/events.js';
import { usage } from '../util/errors.js';
import * as jobs from '../with-flags.js';
import { forPrograms } from './for-programs.js';
import type {
  BackupOptions,
  ConvertOptions,
  CopyOptions,
  DiffOptions,
  ExportOptions,
  ImportOptions,
  ListOptions,
  ListRepositoryOptions,
  PruneOptions,
  RestoreOptions,
  StatusOptions,
  VerifyOptions,
  VerifyRepositoryOptions,
  WorkerOptions,
} from './options.js';

/**
 * Backs up a server, or brings in a backup folder, to a repository. With `every` it gives a summary for each round, until
 * its signal is aborted.
 *
 * Like every job, it does nothing until it is subscribed to, as by `summaryOf`, and each subscription runs it again.
 */
export function backupData(options: BackupOptions): Observable<JobEvent> {
  return jobOf(jobs.backupData, options);
}

/** Restores a backup of a repository into a server: the latest, unless `backup` or `asOf` chooses another. */
export function restoreData(options: RestoreOptions): Observable<JobEvent> {
  return jobOf(jobs.restoreData, options);
}

/**
 * Lists the jobs and backups of a repository, or what the one of `backup` or `asOf` holds. Given a choice of devices or
 * times, it lists only the backups that hold some of it.
 */
export function listRepository(options: ListRepositoryOptions): Observable<RepositoryListItem> {
  return jobOf(jobs.listRepository, options);
}

/** Describes the health of a repository, and then fails with DAMAGED or OVERDUE unless that is good. */
export function repositoryStatus(options: StatusOptions): Observable<StatusItem | WarningEvent> {
  return jobOf(jobs.repositoryStatus, options);
}

/** Removes the backups that no rule keeps, and frees the space that nothing uses. It needs no key. */
export function pruneRepository(options: PruneOptions): Observable<PruneEvent> {
  return jobOf(jobs.pruneRepository, options);
}

/** Checks the stored bytes of a repository. Given a backup, a choice of devices or a server, it checks one backup's values. */
export function verifyRepository(options: VerifyRepositoryOptions): Observable<JobEvent | CheckedItem> {
  return jobOf(jobs.verifyRepository, options);
}

/**
 * Backs up a server into a folder, or writes its rows to one plain file.
 *
 * Like every job, it does nothing until it is subscribed to, as by `summaryOf`, and each subscription runs it again.
 */
export function exportData(options: ExportOptions): Observable<JobEvent> {
  return jobOf(jobs.exportData, options);
}

/** Restores a backup folder, or loads files, into a server. */
export function importData(options: ImportOptions): Observable<JobEvent> {
  return jobOf(jobs.importData, options);
}

/** Streams from one server to another. */
export function copyData(options: CopyOptions): Observable<JobEvent> {
  return jobOf(jobs.copyData, options);
}

/** Rewrites a backup, or loose files, as a backup folder in any format or as one plain file. It needs no server. */
export function convertBackup(options: ConvertOptions): Observable<JobEvent> {
  return jobOf(jobs.convertBackup, options);
}

/** Checks the files and blocks of a backup folder and, given a server, compares the two value for value. */
export function verifyBackup(options: VerifyOptions): Observable<JobEvent> {
  return jobOf(jobs.verifyBackup, options);
}

/** Describes what a backup folder holds. It fails at the end if its chain is broken, or a file is missing or short. */
export function listBackup(options: ListOptions): Observable<ListItem> {
  return jobOf(jobs.listBackup, options);
}

/** Gives what was added, removed and changed from one backup to another. A difference is no failure. */
export function diffBackups(options: DiffOptions): Observable<DiffItem> {
  return jobOf(jobs.diffBackups, options);
}

/** Does shards of queued jobs, one at a time, until its signal is aborted or it is unsubscribed from. */
export function runWorker(options: WorkerOptions): Observable<JobEvent> {
  return jobOf(jobs.runWorker, options);
}

/** A job checks its options itself, but listens to its signal before that. */
function jobOf<Options extends { readonly signal?: AbortSignal | undefined }, Item extends object>(
  run: (options: Options) => Observable<Item>,
  options: Options | undefined,
): Observable<Item> {
  const checkedJob = (): Observable<Item> => {
    if (!options) throw usage('no options were given', 'Give the job one object of options.');
    checkOptions(RUN, { signal: options.signal });
    return run(options);
  };
  return forPrograms(defer(checkedJob));
}
