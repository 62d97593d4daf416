import { defer, Observable } from 'rxjs';
import type { CopyOptions, ExportOptions, ImportOptions, WorkerOptions } from './jobs/options/options.js';
import { type AnyJobOptions, type JobKind, SHARDABLE_JOBS } from './jobs/shardable.js';
import type { Emit, JobEvent } from './pipeline/events.js';
import { usage } from './util/errors.js';

/** The jobs that run here unless a queue is named. Nothing of the queue is loaded until then. */

/** Server to folder. */
export function exportData(options: ExportOptions): Observable<JobEvent> {
  return hereOrQueued('export', options);
}

/** Folder, or file, to server. */
export function importData(options: ImportOptions): Observable<JobEvent> {
  return hereOrQueued('import', options);
}

/** Server to server. */
export function copyData(options: CopyOptions): Observable<JobEvent> {
  return hereOrQueued('copy', options);
}

/** Does shards of queued jobs, one at a time, until its signal is aborted or it is unsubscribed from. */
export function runWorker(options: WorkerOptions): Observable<JobEvent> {
  return eventsOf(options.signal, async (emit, signal) =>
    (await import('./queue/worker.js')).work(options, emit, signal),
  );
}

function hereOrQueued(kind: JobKind, options: AnyJobOptions): Observable<JobEvent> {
  return defer(() => {
    if (options.queue !== undefined)
      return eventsOf(options.signal, async (emit, signal) =>
        (await import('./queue/submit.js')).submit(kind, options, emit, signal),
      );
    if (options.shards !== undefined)
      throw usage('--shards is for --queue', 'Without workers, run each shard with --shard.');
    return SHARDABLE_JOBS[kind].run(options);
  });
}

function eventsOf(
  given: AbortSignal | undefined,
  run: (emit: Emit, signal: AbortSignal) => Promise<void>,
): Observable<JobEvent> {
  return new Observable((subscriber) => {
    const left = new AbortController();
    run((event) => subscriber.next(event), given ? AbortSignal.any([given, left.signal]) : left.signal).then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
    return () => left.abort();
  });
}
