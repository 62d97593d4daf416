import type { Catalog } from '../../catalog/catalog.js';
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
import { sumOf } from '../../util/collections.js';
import { usage } from '../../util/errors.js';
import { ignoreWarnings } from '../../util/warnings.js';
import { readCatalog } from '../catalog/read-catalog.js';
import { readClock } from '../configuration.js';
import type { Server } from '../server.js';
import { addressesOf, type PipeAddresses } from './addresses.js';
import type { Figures } from './confirm.js';
import { extentsOf, type FileReceiver, type ReceivedFile } from './file-receiver.js';
import { markHiddenValues } from './hidden-values.js';
import { Pipes } from './pipes.js';
import { receiveUntilWhole, type SnapshotContext } from './retries.js';
import { planScopes, type ScopePlan } from './scope.js';

/** Each takes some of the server's memory. */
const PIPES_AT_ONCE = 4;

/** What can be found out about a snapshot before any file is sent. */
export interface FetchPlan extends PipeAddresses, ScopePlan {
  readonly server: Server;
  readonly origin: Origin;
  readonly entities: readonly Entity[];
  readonly selection: Selection;
  /** Has the TTLs, also where the backup does not. */
  readonly catalog: Catalog;
  /** Whether a file that comes with a list of deletions may be kept. */
  readonly trustsDeletions: boolean;
}

interface KeptFiles {
  readonly files: ServerFile[];
  readonly unusedFiles: ServerFile[];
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
    throw usage(`--snapshot needs IoTDB 1.3.4 or later, not ${server.properties.version}`, 'Export without it.');
  if (server.settings.tls && !options.tls) {
    throw usage(
      'with --tls, a snapshot needs --listen-cert, --listen-key and --trust-store, or the server would send its files unencrypted',
      'Give those and --trust-store-password-file, or leave out --snapshot to read everything through the encrypted connection.',
    );
  }
  // This keeps the source from counting by itself.
  origin.totals.points = 0;
  const entities = await collect(origin.entities());
  const scopes = await planScopes(server, selection, entities);
  const catalog = selection.wantsStructure
    ? origin.catalog
    : await readCatalog(server, selection.copy({ structure: true, content: 'all' }), ignoreWarnings);
  const trustsDeletions = server.supports('sendsFreshDeletions') || options.trustsDeletions === true;
  const addresses = await addressesOf(options, server);
  return { server, origin, entities, selection, catalog, trustsDeletions, ...scopes, ...addresses };
}

/** All files of the plan, confirmed. */
export async function fetchFiles(
  plan: FetchPlan,
  store: ServerFileStore,
  { tally, throttle }: FetchContext,
): Promise<KeptFiles & FetchedFiles> {
  let receivedBytes = 0;
  const onArrival: FileThrottle = async (moved, signal) => {
    await throttle?.(moved, signal);
    receivedBytes += moved.bytes;
    tally.moved(moved.points, moved.bytes);
  };
  const schema = new Map(plan.entities.flatMap((entity) => (entity.kind === 'roster' ? [] : [[entity.name, entity]])));
  const startedMs = await readClock(plan.server);
  const pipes = await Pipes.open(plan.server);
  try {
    return {
      ...(await fetchAll(
        { ...plan, pipes, store, schema, onArrival, startedMs, isIncremental: store.holdsAny() },
        plan,
      )),
      receivedBytes,
    };
  } finally {
    pipes.close();
  }
}

async function fetchAll(context: SnapshotContext, plan: FetchPlan): Promise<KeptFiles> {
  const { scopes, entities, origin } = plan;
  const { totals } = origin;
  const whole: KeptFiles = { files: [], unusedFiles: [], extents: new Map(), unloadable: new Map() };
  await context.pipes.dropLeftovers();
  for (const together of chunksOf(scopes, PIPES_AT_ONCE)) {
    const databases = new Set(together.flatMap((scope) => scope.databases));
    const own = entities.filter((entity) => databaseOf(entity, databases) !== undefined);
    const cutEntities = own.filter((entity) => databaseOf(entity, context.cutDatabases) !== undefined);
    const before = totals.points ?? 0;
    const onCounted = (counts: Figures): void => {
      totals.points = before + sumOf(counts.values(), (points) => points);
    };
    const group = { scopes: together, entities: own, cutEntities, onCounted };
    const { receiver, counts } = await receiveUntilWhole(context, group);
    keepLoadableFiles(plan, receiver, whole);
    for (const [name, extent] of receiver.extents) {
      const points = counts.get(name) ?? 0;
      const least = whole.unloadable.has(name) ? 0 : Math.min(points, receiver.leastPoints(name));
      whole.extents.set(name, { ...extent, points, least });
    }
  }
  const files = context.store.keepsUnusedFiles ? [...whole.files, ...whole.unusedFiles] : whole.files;
  markHiddenValues(origin, { files, extents: whole.extents }, context.startedMs, context.server.warn);
  return whole;
}

/**
 * A far time, or a series that the schema lacks or declares otherwise, has a whole file refused, and an old list of
 * deletions would bring points back. Rows are restored before files, so a file that may overwrite others takes the rest
 * of its partition along. A sequence file goes alone.
 */
function keepLoadableFiles({ server, trustsDeletions }: FetchPlan, receiver: FileReceiver, whole: KeptFiles): void {
  const loadable = LOADABLE_TIMES[server.properties.precision];
  const isLoadable = ({ extent, fitsSchema, hasDeletions }: ReceivedFile): boolean =>
    fitsSchema &&
    (trustsDeletions || !hasDeletions) &&
    extent !== undefined &&
    extent.first >= loadable.first &&
    extent.last <= loadable.last;
  for (const { files } of receiver.partitions.values()) {
    const keepsOrder = files.every((file) => !file.extent || file.isSequence || isLoadable(file));
    for (const file of files) {
      const { outcome } = file;
      if (keepsOrder && isLoadable(file) && 'stored' in outcome) {
        whole.files.push({ ...outcome.stored, summary: undefined });
        continue;
      }
      if ('stored' in outcome) whole.unusedFiles.push({ ...outcome.stored, summary: undefined });
      for (const [name, { first, last }] of file.extent ? extentsOf(file) : [])
        whole.unloadable.set(name, unite(whole.unloadable.get(name) ?? [], [{ first, last }]));
    }
  }
}
