import path from 'node:path';
import { defer, Observable } from 'rxjs';
import { REFUSED_PREFIX, shareFolder } from '../repository/folder/names.js';
import { usage } from '../util/errors.js';
import { parseShard } from '../selection/selection.js';
import type { JobEvent } from '../pipeline/events.js';
import { followingTypes } from '../jobs/follow-types.js';
import * as alone from '../jobs/transfers.js';
import type { AnyJobOptions, CopyOptions, ExportOptions, ImportOptions, JobKind, WorkerOptions } from './options.js';

/** The jobs that workers can do. Nothing of the queue is loaded until one is named. */

export type Emit = (event: JobEvent) => void;

/** Server to folder. */
export function exportData(options: ExportOptions): Observable<JobEvent> {
  return hereOrQueued('export', options, (own) => followingTypes(alone.exportData, own));
}

/** Folder, or file, to server. */
export function importData(options: ImportOptions): Observable<JobEvent> {
  return hereOrQueued('import', options, alone.importData);
}

/** Server to server. */
export function copyData(options: CopyOptions): Observable<JobEvent> {
  return hereOrQueued('copy', options, alone.copyData);
}

/** Does shares of queued jobs, one at a time, until its signal is aborted or it is unsubscribed from. */
export function runWorker(options: WorkerOptions): Observable<JobEvent> {
  return eventsOf(options.signal, async (emit, signal) => (await import('./worker.js')).work(options, emit, signal));
}

function hereOrQueued(
  kind: JobKind,
  options: AnyJobOptions,
  here: (options: AnyJobOptions) => Observable<JobEvent>,
): Observable<JobEvent> {
  return defer(() => {
    const { queue, shards, ...own } = options;
    if (queue !== undefined)
      return eventsOf(own.signal, async (emit, signal) =>
        (await import('./submit.js')).submit(kind, options, emit, signal),
      );
    if (shards !== undefined) throw usage('--shards is for --queue', 'Without workers, run each share with --shard.');
    const { shard, errorOutput } = own;
    if (typeof shard !== 'string' || typeof errorOutput !== 'string') return here(own);
    // Shares that run side by side must not write to the same files.
    return here({ ...own, errorOutput: path.join(errorOutput, REFUSED_PREFIX + shareFolder(parseShard(shard))) });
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
