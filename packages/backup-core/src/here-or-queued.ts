import { defer, Observable } from 'rxjs';
import { resumedBackupOf } from './jobs/import.js';
import {
  type BackupOptions,
  type CopyOptions,
  type ExportOptions,
  IMPORT_OPTIONS,
  type ImportOptions,
  type WorkerOptions,
} from './jobs/options/options.js';
import { withChosenBackup } from './jobs/repository/from-repository.js';
import { noRepository } from './jobs/repository/open-repository.js';
import { type AnyJobOptions, type JobKind, SHARDABLE_JOBS } from './jobs/shardable.js';
import { eventsOf } from './pipeline/events-of.js';
import type { JobEvent } from './pipeline/events.js';
import { usage } from './util/errors.js';

/** The jobs that run here unless a queue is named. Nothing of the queue is loaded until then. */

/** Server to folder. */
export function exportData(options: ExportOptions): Observable<JobEvent> {
  return hereOrQueued('export', options);
}

/** Folder, or file, to server. */
export function importData(options: ImportOptions): Observable<JobEvent> {
  return withChosenBackup(
    IMPORT_OPTIONS,
    options,
    (chosen) => hereOrQueued('import', chosen),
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

/** Server to server. */
export function copyData(options: CopyOptions): Observable<JobEvent> {
  return hereOrQueued('copy', options);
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
