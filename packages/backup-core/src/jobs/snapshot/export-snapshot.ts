import { identity, map, type Observable } from 'rxjs';
import { Shelf } from '../../repository/write/server-file-store.js';
import { EntityReader } from '../../iotdb/server-source.js';
import type { Server } from '../../iotdb/server.js';
import { Pipes } from '../../iotdb/pipe/pipes.js';
import { planScopes } from '../../iotdb/pipe/scope.js';
import { collect } from '../../util/async.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { usage } from '../../util/errors.js';
import type { Warn } from '../../util/retry.js';
import { Selection } from '../../selection/selection.js';
import type { Sink, SinkContext } from '../../pipeline/sink.js';
import type { Origin, ReadRequest } from '../../pipeline/source.js';
import type { JobEvent } from '../../pipeline/events.js';
import { throttle } from '../../pipeline/throttle.js';
import { toSink } from '../../pipeline/to-sink.js';
import type { Store } from '../../stores/store.js';
import { type Contents, openFolderSink } from '../folder-sink.js';
import { keepFromEmptying } from '../keep-from-emptying.js';
import { type Checked, only } from '../options/check.js';
import { type ExportOptions, FROM_SERVER } from '../options/options.js';
import { connect, handOver, lanesOf, openFolder } from '../resources.js';
import { fromServer } from '../sources.js';
import { type Capture, capture } from '../../iotdb/pipe/fetch-files.js';
import { addressesOf, checkSnapshotOptions } from './options.js';
import { Pace } from './pace.js';

type Options = Checked<ExportOptions>;

/** An ordinary backup that holds the server's own files, and as rows only what they cannot carry. */
export function exportSnapshot(options: Options, warn: Warn): Observable<JobEvent> {
  checkSnapshotOptions(options);
  const job = new SnapshotExport(options);
  return fromServer(only(FROM_SERVER, options), { warn, onEmpty: keepFromEmptying(options) }).pipe(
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
    return handOver(await connect(this.options, context.signal, context.warn), async (server) => {
      this.server = server;
      return handOver(await openFolder(this.options, context.signal, context.warn), (folder) =>
        this.openIn(folder, origin, context),
      );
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
    const pace = new Pace(context.tally, origin.totals, options.maxRate);
    const contents: Contents = {
      format: (options.format ?? 'LZ4') as Contents['format'],
      naming: 'number',
      variant: ['snapshot', options.encryptTo?.toSorted()],
      takeSnapshot: async (store, parent) => {
        const schema = new Map(entities.flatMap((entity) => (entity.kind === 'roster' ? [] : [[entity.name, entity]])));
        const shelf = await Shelf.open(store, parent, schema, context.signal);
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
    const tally = options.dryRun ? context.tally : pace;
    const sink = await openFolderSink(folder, {
      options,
      contents,
      origin,
      context: { ...context, tally },
      beganMs: Date.now(),
    });
    return {
      write: (slice) => sink.write(slice),
      finish: async () => {
        const outcome = await sink.finish();
        if (options.dryRun) return outcome;
        pace.settle(({ name }) => this.captured?.extents.get(name)?.points);
        return { ...outcome, receivedBytes: pace.fileBytes };
      },
      close: () => sink.close().finally(() => server.close()),
    };
  }
}
