import { identity, map, type Observable } from 'rxjs';
import { Shelf } from '../../archive/snapshot/shelf.js';
import { type BackupSettings, openBackupSink, planBackup } from '../../archive/write/backup-sink.js';
import { judgeFolder } from '../../archive/write/claim.js';
import { EntityReader } from '../../iotdb/server-source.js';
import type { Server } from '../../iotdb/server.js';
import { Pipes } from '../../iotdb/snapshot/pipes.js';
import { planScopes } from '../../iotdb/snapshot/scope.js';
import { collect } from '../../model/async.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { usage } from '../../model/errors.js';
import { Selection } from '../../model/selection.js';
import type { Sink, SinkContext } from '../../model/sink.js';
import type { Origin, ReadRequest } from '../../model/slice.js';
import type { JobEvent } from '../../pipeline/events.js';
import { throttle } from '../../pipeline/throttle.js';
import { toSink } from '../../pipeline/to-sink.js';
import type { Store } from '../../stores/store.js';
import { dryRunSink } from '../dry-run.js';
import { type Checked, only } from '../options/check.js';
import { type ExportOptions, FROM_SERVER } from '../options/tables.js';
import { connect, handOver, lanesOf, openFolder } from '../resources.js';
import { fromServer } from '../sources.js';
import { type Capture, capture } from './capture.js';
import { addressesOf, checkSnapshotOptions } from './options.js';
import { Pace } from './pace.js';

const PART_BYTES = 64 << 20;

type Options = Checked<ExportOptions>;

/** An ordinary backup that holds the server's own files, and as rows only what they cannot carry. */
export function exportSnapshot(options: Options): Observable<JobEvent> {
  checkSnapshotOptions(options);
  const job = new SnapshotExport(options);
  return fromServer(only(FROM_SERVER, options)).pipe(
    map((slice) => ({ ...slice, read: (request: ReadRequest) => job.readRest(slice.entities, request) })),
    options.maxRate === undefined ? identity : throttle(options.maxRate),
    toSink((origin, context) => job.open(origin, context), { parallel: lanesOf(options), signal: options.signal }),
  );
}

class SnapshotExport {
  private server!: Server;
  /** Absent if an earlier run left nothing to do. */
  private captured: Capture | undefined;

  constructor(private readonly options: Options) {}

  /** All files have arrived when the sink is open. */
  async open(origin: Origin, context: SinkContext): Promise<Sink> {
    return handOver(await connect(this.options, context.signal), async (server) => {
      this.server = server;
      return handOver(await openFolder(this.options, context.signal), (folder) => this.openIn(folder, origin, context));
    });
  }

  /** Every device of a table with its attributes, and the points of files that would not load. */
  async *readRest(entities: readonly Entity[], { starts }: ReadRequest): AsyncGenerator<Batch> {
    for (const [index, entity] of entities.entries()) {
      const times = entity.kind === 'roster' ? [] : this.captured?.unloadable.get(entity.name);
      if (times)
        yield* new EntityReader(this.server, { times, tags: [] }, 1).read([entity], { starts: [starts?.[index]] });
    }
  }

  private async openIn(folder: Store, origin: Origin, context: SinkContext): Promise<Sink> {
    const { options, server } = this;
    if (!server.isAtLeast(2))
      throw usage(`--snapshot needs IoTDB 2.0 or later, not ${server.properties.version}`, 'Export without it.');
    const entities = await collect(origin.entities());
    const scopes = await planScopes(server, new Selection(options, origin.precision, Date.now()), entities);
    const addresses = await addressesOf(options, server);
    const since = options.since && (await openFolder({ ...options, folder: options.since }, context.signal));
    if (since) since.close?.();
    const pace = new Pace(context.tally, origin.totals, options.maxRate);
    const settings: BackupSettings = {
      format: (options.format ?? 'LZ4') as BackupSettings['format'],
      naming: 'number',
      since: since ? since.location : undefined,
      partBytes: options.partBytes ?? PART_BYTES,
      variant: ['snapshot', options.encryptTo?.toSorted()],
      resume: options.resume,
      overwrite: options.overwrite,
      takeSnapshot: async (store, parent) => {
        const schema = new Map(entities.flatMap((entity) => (entity.kind === 'roster' ? [] : [[entity.name, entity]])));
        const shelf = await Shelf.open(store, parent, schema);
        const pipes = await Pipes.open(server, origin.notices);
        try {
          return (this.captured = await capture(
            { server, pipes, shelf, pace, ...addresses },
            scopes,
            entities,
            origin,
          ));
        } finally {
          pipes.close();
        }
      },
    };
    const plan = await planBackup(folder, origin, settings);
    const close = (): void => {
      server.close();
      folder.close?.();
    };
    if (options.dryRun) {
      await judgeFolder(folder, plan.header.job, settings, await collect(folder.list()));
      return dryRunSink(context, close);
    }
    const sink = await openBackupSink(plan, { ...context, tally: pace });
    return {
      write: (slice) => sink.write(slice),
      finish: async () => {
        const outcome = await sink.finish();
        pace.settle(({ name }) => this.captured?.extents.get(name)?.points);
        return { ...outcome, receivedBytes: pace.fileBytes };
      },
      close: () => sink.close().finally(close),
    };
  }
}
