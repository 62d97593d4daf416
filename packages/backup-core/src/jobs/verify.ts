import { defer, identity, type Observable } from 'rxjs';
import type { Backup } from '../repository/read/backup.js';
import { openParts } from '../repository/folder/shards.js';
import { batchBytes, countPoints } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import { damaged } from '../util/errors.js';
import type { Outcome, Sink, SinkContext } from '../pipeline/sink.js';
import type { JobEvent } from '../pipeline/events.js';
import { fromSource } from '../pipeline/from-source.js';
import type { Stage } from '../pipeline/stages.js';
import { throttle } from '../pipeline/throttle.js';
import { toSink } from '../pipeline/to-sink.js';
import type { Store } from '../stores/store.js';
import { compareWithServer } from './compare-with-server.js';
import { checkOptions, only } from './options/check.js';
import { COMPARE, FROM_FOLDER, VERIFY_OPTIONS, type VerifyOptions } from './options/options.js';
import { handOver, lanesOf, openFolder } from './resources.js';
import { fromFolder } from './sources.js';
import { thenCheck, withoutDone } from './then-check.js';
import { stagesOf } from './transfers.js';

/** Checks the files and blocks of a backup and, given a server, compares the two value for value. */
export function verifyBackup(given: VerifyOptions): Observable<JobEvent> {
  return defer(() => {
    const options = checkOptions(VERIFY_OPTIONS, given);
    const pace: Stage = options.maxRate === undefined ? identity : throttle(options.maxRate);
    const stages = stagesOf(options);
    const [choice, nowMs] = [only(FROM_FOLDER, options), Date.now()];
    let outcome: Outcome = {};
    const files = fromSource(async (signal, warn) =>
      handOver(await openFolder(options, signal, warn), async (store) => {
        const { openPartToVerify } = await import('./verify-part.js');
        const parts = await requireBackup(store);
        if (parts[0].header.snapshot) outcome = { bytes: parts[0].trailer.totals.bytes };
        return openPartToVerify(store, parts, choice, nowMs, signal);
      }),
    );
    const reading = toSink((_, context) => Promise.resolve(readingSink(context, outcome)), {
      parallel: lanesOf(options),
      signal: options.signal,
    });
    if (options.host === undefined && options.port === undefined) return files.pipe(pace, reading);
    const comparing = fromFolder(choice, { nowMs }).pipe(stages, compareWithServer(only(COMPARE, options)));
    return thenCheck(
      files.pipe(reading, withoutDone),
      () => comparing,
      (_, compared) => compared,
    );
  });
}

export async function requireBackup(store: Store): Promise<Backup[]> {
  const parts = await openParts(store);
  if (parts.length > 0) return parts;
  throw damaged(
    `${store.location} holds no backup: its manifest is missing`,
    "Check -f. The Java tool's folders have none; convert makes backups of them.",
  );
}

function readingSink({ signal, tally }: SinkContext, outcome: Outcome): Sink {
  return {
    async write(slice) {
      const points = new Map<Entity, number>();
      for await (const batch of slice.read({ signal })) {
        const count = countPoints(batch);
        points.set(batch.entity, (points.get(batch.entity) ?? 0) + count);
        tally.moved(count, batchBytes(batch));
      }
      for (const entity of slice.entities) {
        // The rest of a snapshot's points are in the server's files, which are checked whole.
        const [read, all = read] = [points.get(entity) ?? 0, entity.extent?.points];
        tally.moved(all - read, 0);
        tally.entityDone(entity, all);
      }
    },
    finish: () => Promise.resolve(outcome),
    close: () => Promise.resolve(),
  };
}
