import { defer, type Observable } from 'rxjs';
import { valueBytes } from '../model/batch.js';
import type { JobEvent } from '../pipeline/events.js';
import { fromSource } from '../pipeline/from-source.js';
import type { Sink, SinkContext } from '../pipeline/sink.js';
import { toSink } from '../pipeline/to-sink.js';
import type { Backup } from '../repository/read/backup.js';
import { compareWithServer } from './compare-with-server.js';
import { countRows } from './dry-run.js';
import { splitsTablesIn, stagesOf } from './job.js';
import { backupIn, noBackup, sourceOfHeld } from './open-backup.js';
import { checkOptions, only } from './options/check.js';
import { COMPARE, FROM_FOLDER, VERIFY_OPTIONS, type VerifyOptions } from './options/options.js';
import { withPipedInput } from './piped-input.js';
import { withChosenBackup } from './repository/from-repository.js';
import { handOver, lanesOf, openFolder } from './resources.js';
import { fromFolder } from './sources.js';
import { thenCheck, withoutDone } from './then-check.js';

/** Checks the files and blocks of a backup and, given a server, compares the two value for value. */
export function verifyBackup(given: VerifyOptions): Observable<JobEvent> {
  const check = (): unknown => checkOptions(VERIFY_OPTIONS, given);
  return withChosenBackup(VERIFY_OPTIONS, given, (chosen) => withPipedInput(chosen, check, verifyChosen));
}

function verifyChosen(given: VerifyOptions): Observable<JobEvent> {
  return defer(() => {
    const options = checkOptions(VERIFY_OPTIONS, given);
    const choice = only(FROM_FOLDER, options);
    const settings = { nowMs: Date.now(), splitsTables: splitsTablesIn(options) };
    let wholeSnapshot: Backup | undefined;
    const files = fromSource(async (signal, warn) =>
      handOver(await openFolder(options, signal, warn), async (store) => {
        const { openPartToVerify } = await import('./verify-part.js');
        const held = await backupIn(store, options.backup);
        if (!held) throw noBackup(store);
        const source = await sourceOfHeld(held, store, () =>
          openPartToVerify(held.backup, choice, settings, { signal, warn }),
        );
        if (held.backup.header.snapshot && !source.files) wholeSnapshot = held.backup;
        return source;
      }),
    );
    const reading = toSink((_, context) => Promise.resolve(readingSink(context, wholeSnapshot)), {
      parallel: lanesOf(options),
      signal: options.signal,
    });
    if (options.host === undefined && options.port === undefined)
      return files.pipe(stagesOf({ maxRate: options.maxRate }), reading);
    const comparing = fromFolder(choice, { ...settings, withExpired: options.ttl === 'skip' }).pipe(
      stagesOf(options),
      compareWithServer(only(COMPARE, options)),
    );
    return thenCheck(
      files.pipe(reading, withoutDone),
      () => comparing,
      (_, compared) => compared,
    );
  });
}

/** The files of a `wholeSnapshot` are checked as they are, so its points are those that its manifest gives. */
function readingSink(context: SinkContext, wholeSnapshot: Backup | undefined): Sink {
  return {
    write: (slice) => countRows(slice, context, valueBytes, (entity) => wholeSnapshot && entity.extent?.points),
    finish() {
      const { points, bytes } = wholeSnapshot?.totals ?? {};
      return Promise.resolve(wholeSnapshot ? { points, bytes } : {});
    },
    close: () => Promise.resolve(),
  };
}
