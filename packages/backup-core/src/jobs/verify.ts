import { concat, defer, filter, identity, type Observable, type OperatorFunction } from 'rxjs';
import type { Backup } from '../archive/read/backup.js';
import { openParts } from '../archive/read/shares.js';
import { batchBytes, countPoints } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import { damaged } from '../model/errors.js';
import type { Outcome, Sink, SinkContext } from '../model/sink.js';
import type { Origin, Slice } from '../model/slice.js';
import type { JobEvent } from '../pipeline/events.js';
import { fromSource } from '../pipeline/from-source.js';
import type { Stage } from '../pipeline/stages.js';
import { throttle } from '../pipeline/throttle.js';
import { toSink } from '../pipeline/to-sink.js';
import type { Store } from '../stores/store.js';
import { checkOptions, only } from './options/check.js';
import type { Values } from './options/define.js';
import { CONNECTION, FOLDER, RUN, VERIFY_OPTIONS, type VerifyOptions } from './options/tables.js';
import { connect, handOver, lanesOf, openFolder } from './resources.js';
import { fromFolder } from './sources.js';

const COMPARE = { ...CONNECTION, ...RUN };

/** Checks every file and block of a backup and, given a server, compares the two value for value. */
export function verifyBackup(given: VerifyOptions): Observable<JobEvent> {
  return defer(() => {
    const options = checkOptions(VERIFY_OPTIONS, given);
    const pace: Stage = options.maxRate === undefined ? identity : throttle(options.maxRate);
    let outcome: Outcome = {};
    const files = fromSource(async (signal) =>
      handOver(await openFolder(options, signal), async (store) => {
        const { openVerifySource } = await import('../archive/read/verify-source.js');
        const parts = await requireBackup(store);
        if (parts[0].header.snapshot) outcome = { bytes: parts[0].trailer.totals.bytes };
        return openVerifySource(store, parts);
      }),
    );
    const reading = toSink((_, context) => Promise.resolve(readingSink(context, outcome)), {
      parallel: lanesOf(options),
      signal: options.signal,
    });
    if (options.host === undefined && options.port === undefined) return files.pipe(pace, reading);
    return concat(
      files.pipe(
        reading,
        filter(({ type }) => type === 'progress' || type === 'warning'),
      ),
      fromFolder(only(FOLDER, options)).pipe(pace, compareWithServer(only(COMPARE, options))),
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

/** A sink that writes nothing, and fails with DIFFERENT unless the server holds the same values. */
export function compareWithServer(
  given: Values<typeof COMPARE>,
  { allowsMore = false }: { readonly allowsMore?: boolean } = {},
): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(COMPARE, given);
      const parallel = lanesOf(options);
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> => {
        const { openCompareSink } = await import('../iotdb/compare-sink.js');
        return handOver(await connect(options, context.signal), (server) =>
          openCompareSink(server, origin, { parallel, allowsMore }, context),
        );
      };
      return slices.pipe(toSink(open, { parallel, signal: options.signal }));
    });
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
