import { defer, Observable, switchAll } from 'rxjs';
import { exportToFile } from './jobs/export.js';
import { resumedBackupOf } from './jobs/import.js';
import { checkOptions } from './jobs/options/check.js';
import {
  type BackupOptions,
  type CopyOptions,
  EXPORT_OPTIONS,
  type ExportOptions,
  IMPORT_OPTIONS,
  type ImportOptions,
  type WorkerOptions,
} from './jobs/options/options.js';
import { plainFileOf } from './jobs/plain-target.js';
import { withChosenBackup } from './jobs/repository/from-repository.js';
import { noRepository } from './jobs/repository/open-repository.js';
import { type AnyJobOptions, type JobKind, SHARDABLE_JOBS } from './jobs/shardable.js';
import { eventsOf } from './pipeline/events-of.js';
import type { JobEvent } from './pipeline/events.js';
import { usage } from './util/errors.js';

/** The jobs that run here unless a queue is named. Nothing of the queue is loaded until then. */

/** Server to folder, or to one plain file. */
export function exportData(options: ExportOptions): Observable<JobEvent> {
  return defer(async () => {
    const checked = checkOptions(EXPORT_OPTIONS, options);
    const file = await plainFileOf(checked.folder, checked);
    return file ? exportToFile(checked, file) : hereOrQueued('export', options as AnyJobOptions);
  }).pipe(switchAll());
}

/** Folder, or file, to server. */
export function importData(options: ImportOptions): Observable<JobEvent> {
  return withChosenBackup(
    IMPORT_OPTIONS,
    options,
    (chosen) => hereOrQueued('import', chosen as AnyJobOptions),
    () => resumedBackupOf(options),
  );
}

/** Server, or backup folder, to repository. With `every` it gives a summary for each round, until its signal is aborted. */
export function backupData({ every, ...options }: BackupOptions): Observable<JobEvent> {
  if (every === undefined) return hereOrQueued('backup', options);
  const round = (signal: AbortSignal): Observable<JobEvent> => hereOrQueued('backup', { ...options, signal });
  return eventsOf<JobEvent>(options.signal, async (emit, signal) =>
    (await import('./jobs/repository/every.js')).repeat(round, { ...options, every }, emit, signal),
  );
}

/** Repository to server. */
export function restoreData(options: ImportOptions): Observable<JobEvent> {
  return defer(() => {
    if (options.repo === undefined) throw noRepository();
    return importData(options);
  });
}

/** Server to server. With `follow` it goes on in rounds, until `lastRound` is aborted. */
export function copyData(options: CopyOptions): Observable<JobEvent> {
  if (!options.follow || options.dryRun) return hereOrQueued('copy', options);
  return eventsOf<JobEvent>(options.signal, async (emit, signal) =>
    (await import('./jobs/follow/follow.js')).follow(options, emit, signal),
  );
}

/** Does shards of queued jobs, one at a time, until its signal is aborted or it is unsubscribed from. */
export function runWorker(options: WorkerOptions): Observable<JobEvent> {
  return eventsOf<JobEvent>(options.signal, async (emit, signal) =>
    (await import('./queue/worker.js')).work(options, emit, signal),
  );
}

function hereOrQueued(kind: JobKind, options: AnyJobOptions): Observable<JobEvent> {
  return defer(() => {
    if (options.queue !== undefined)
      return eventsOf<JobEvent>(options.signal, async (emit, signal) =>
        (await import('./queue/submit.js')).submit(kind, options, emit, signal),
      );
    if (options.shards !== undefined)
      throw usage('--shards is for --queue', 'Without workers, run each shard with --shard.');
    return SHARDABLE_JOBS[kind].run(options);
  });
}
