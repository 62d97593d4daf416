import type { Readable } from 'node:stream';
import { defer, finalize, type Observable, switchMap } from 'rxjs';
import { deferErrors, isPipe } from '../stores/pipes.js';
import { type Store, withChanges } from '../stores/store.js';
import { interrupted } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import type { Checked } from './options/check.js';
import type { FolderOptions } from './options/options.js';
import { handOver, openFolder } from './resources.js';

/** What comes through a pipe, as a store of one file. */
async function openPipe(pipe: string | Readable, signal: AbortSignal): Promise<Store> {
  deferErrors(pipe);
  return (await import('../importers/folder/spool.js')).spool(pipe, signal);
}

/** The folder, file or pipe that a source reads. */
export async function openInput(options: Checked<FolderOptions>, signal: AbortSignal, warn?: Warn): Promise<Store> {
  if (!isPipe(options.folder)) return openFolder(options, signal, warn);
  return handOver(await openPipe(options.folder, signal), async (copy) =>
    withChanges(await openFolder({ ...options, folder: copy }, signal, warn), { close: () => copy.close?.() }),
  );
}

/**
 * A pipe can be read only once, and a job may open its source several times. So this reads it first, and gives the job
 * the copy as its `folder`. `check` comes before that, so that a mistake does not cost the input.
 */
export function withPipedInput<Options extends FolderOptions & { readonly signal?: AbortSignal }, Event>(
  given: Options,
  check: (signal: AbortSignal) => unknown,
  job: (options: Options) => Observable<Event>,
): Observable<Event> {
  return defer(() => {
    const { folder } = given;
    if (!isPipe(folder)) return job(given);
    deferErrors(folder);
    const ended = new AbortController();
    const signal = AbortSignal.any(given.signal ? [ended.signal, given.signal] : [ended.signal]);
    const opening = Promise.resolve(signal)
      .then(check)
      .then(() => openPipe(folder, signal))
      .catch((error: unknown) => {
        throw signal.aborted ? interrupted() : error;
      });
    return defer(() => opening).pipe(
      switchMap((copy) => job({ ...given, folder: copy })),
      finalize(() => {
        ended.abort();
        opening.then(
          (copy) => copy.close?.(),
          () => undefined,
        );
      }),
    );
  });
}
