import { databaseOf } from '../../catalog/catalog-paths.js';
import { LOADABLE_TIMES } from '../../formats/loadable-times.js';
import type { Entity } from '../../model/entity.js';
import type { ServerFile, SnapshotExtent } from '../../model/server-file.js';
import { type TimeSet, unite } from '../../model/time-set.js';
import type { Origin } from '../../pipeline/source.js';
import type {
  FetchContext,
  FetchedFiles,
  FileThrottle,
  ListenOptions,
  ServerFileStore,
} from '../../pipeline/whole-files.js';
import type { Selection } from '../../selection/selection.js';
import { chunksOf, collect } from '../../util/async.js';
import { usage } from '../../util/errors.js';
import { readClock } from '../configuration.js';
import { countServerPoints } from '../count-points.js';
import type { Server } from '../server.js';
import { addressesOf, type PipeAddresses } from './addresses.js';
import { IncompleteSnapshotError, receiveFiles, type SnapshotContext } from './attempt.js';
import { type FileReceiver, readFooterOf } from './file-receiver.js';
import { markHiddenValues } from './hidden-values.js';
import { Pipes } from './pipes.js';
import { type PipeScope, planScopes } from './scope.js';

const MOST_ATTEMPTS = 4;
/** Each takes some of the server's memory. */
const PIPES_AT_ONCE = 4;

/** What can be found out about a snapshot before any file is sent. */
export interface FetchPlan extends PipeAddresses {
  readonly server: Server;
  readonly origin: Origin;
  readonly entities: readonly Entity[];
  readonly scopes: readonly PipeScope[];
}

interface Capture {
  readonly files: ServerFile[];
  /** By name, of each device and table that has rows. The points are the server's count. */
  readonly extents: Map<string, SnapshotExtent>;
  /** By name, the times that must be read by query, since no server would load their files. */
  readonly unloadable: Map<string, TimeSet>;
}

export async function planFetch(
  server: Server,
  selection: Selection,
  origin: Origin,
  options: ListenOptions,
): Promise<FetchPlan> {
  if (!server.supports('sendsSnapshots'))
    throw usage(`--snapshot needs IoTDB 2.0 or later, not ${server.properties.version}`, 'Export without it.');
  if (server.settings.tls) {
    throw usage(
      '--snapshot does not work with TLS: the server would send its files unencrypted',
      'Export without --snapshot, which reads everything through the encrypted connection.',
    );
  }
  const entities = await collect(origin.entities());
  const scopes = await planScopes(server, selection, entities);
  return { server, origin, entities, scopes, ...(await addressesOf(options, server)) };
}

/** All files of the plan, confirmed. */
export async function fetchFiles(
  plan: FetchPlan,
  store: ServerFileStore,
  { tally, throttle }: FetchContext,
): Promise<Capture & FetchedFiles> {
  let receivedBytes = 0;
  const onArrival: FileThrottle = async (moved, signal) => {
    await throttle?.(moved, signal);
    receivedBytes += moved.bytes;
    tally.moved(moved.points, moved.bytes);
  };
  const schema = new Map(plan.entities.flatMap((entity) => (entity.kind === 'roster' ? [] : [[entity.name, entity]])));
  const pipes = await Pipes.open(plan.server);
  try {
    return { ...(await capture({ ...plan, pipes, store, schema, onArrival }, plan)), receivedBytes };
  } finally {
    pipes.close();
  }
}

async function capture(context: SnapshotContext, { scopes, entities, origin }: FetchPlan): Promise<Capture> {
  const { totals } = origin;
  const whole: Capture = { files: [], extents: new Map(), unloadable: new Map() };
  // This also keeps the source from counting.
  totals.points = 0;
  await context.pipes.dropLeftovers();
  const startedMs = await readClock(context.server);
  for (const round of chunksOf(scopes, PIPES_AT_ONCE)) {
    const databases = new Set(round.flatMap((scope) => scope.databases));
    const own = entities.filter((entity) => databaseOf(entity, databases) !== undefined);
    const before = totals.points;
    const count = async (): Promise<Map<string, number>> => {
      const counts = await countServerPoints(context.server, own);
      totals.points = [...counts.values()].reduce((sum, points) => sum + points, before);
      return counts;
    };
    const { receiver, counts } = await receiveUntilWhole(context, round, count);
    await keepLoadableFiles(context, receiver, whole);
    for (const [name, extent] of receiver.extents) {
      const points = counts.get(name) ?? 0;
      const least = whole.unloadable.has(name) ? 0 : Math.min(points, receiver.leastPoints(name));
      whole.extents.set(name, { ...extent, points, least });
    }
  }
  markHiddenValues(origin, whole, startedMs, context.server.warn);
  return whole;
}

/** The counts come first, so that a writer can only add to what must arrive. */
async function receiveUntilWhole(
  context: SnapshotContext,
  scopes: readonly PipeScope[],
  count: () => Promise<Map<string, number>>,
): Promise<{ receiver: FileReceiver; counts: Map<string, number> }> {
  let counts = await count();
  let replicasChanged = false;
  for (let attempt = 1; ; attempt++) {
    try {
      return { receiver: await receiveFiles(context, scopes, counts), counts };
    } catch (error) {
      if (!(error instanceof IncompleteSnapshotError) || attempt === MOST_ATTEMPTS) throw error;
      context.server.warn('REPEATED', `${error.message}, so the files are fetched again`);
      // A deletion may have taken whole files. But a replica that lags must not be measured by itself.
      replicasChanged ||= error.isOfReplicas;
      if (!replicasChanged) counts = await count();
    }
  }
}

/**
 * A far time, or a series that the schema lacks or declares otherwise, has a whole file refused. Rows are restored
 * before files, so a file that may overwrite others takes the rest of its partition along. A sequence file goes alone.
 */
async function keepLoadableFiles(context: SnapshotContext, receiver: FileReceiver, whole: Capture): Promise<void> {
  const { server, store } = context;
  const loadable = LOADABLE_TIMES[server.properties.precision];
  const isLoadable = (file: ServerFile): boolean => {
    const { extent, fitsSchema } = receiver.contents.get(file) ?? {};
    return (
      fitsSchema === true && extent !== undefined && extent.first >= loadable.first && extent.last <= loadable.last
    );
  };
  for (const { files } of receiver.partitions.values()) {
    const keepsOrder = files.every((file) => file.isSequence || isLoadable(file) || !receiver.contents.has(file));
    for (const file of files) {
      if (keepsOrder && isLoadable(file)) {
        whole.files.push(file);
        continue;
      }
      for (const [name, { first, last }] of (await readFooterOf(context, file)).extents)
        whole.unloadable.set(name, unite(whole.unloadable.get(name) ?? [], [{ first, last }]));
      await store.discard([file, file.deletions]);
    }
  }
}
