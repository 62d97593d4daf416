import type { Catalog, TableDefinition } from '../catalog/catalog.js';
import { selectCatalog } from '../catalog/select-catalog.js';
import { describeView } from '../catalog/table-views.js';
import type { Entity } from '../model/entity.js';
import type { TimeRange } from '../model/time-set.js';
import type { Origin, Source } from '../pipeline/source.js';
import { type Task, type TaskSource, withSlices } from '../pipeline/tasks.js';
import type { Selection } from '../selection/selection.js';
import { awaitedLater } from '../util/async.js';
import { sumOf } from '../util/collections.js';
import { BackupError, hasCode, someOf } from '../util/errors.js';
import { pause } from '../util/retry.js';
import { type Warning, warnOfEach } from '../util/warnings.js';
import { fitCatalog, isBehind } from './catalog/fit-catalog.js';
import { hidesTemplates, type Schema, withoutTemplates } from './catalog/hidden-templates.js';
import { readCatalog } from './catalog/read-catalog.js';
import { missingPrivileges } from './catalog/visibility.js';
import { countServerPoints } from './count-points.js';
import { EntityReader } from './entity-reader.js';
import { measureTimes } from './extents.js';
import { listEntities, stillHasEntities } from './list-entities.js';
import { LiveSnapshot } from './pipe/live-snapshot.js';
import { describeChanges } from './schema-changes.js';
import type { Server } from './server.js';
import { ServerError } from './status.js';

/**
 * A job of few entities is measured in points, once it has run this long: counting a table of many devices takes a third
 * of the work of reading it. Many entities are measure enough.
 */
const COUNT_AFTER_MS = 5000;
const MOST_ENTITIES_COUNTED = 200;
/** A listing fails when what it has just named is dropped before it asks about that. */
const MOST_LISTING_TRIES = 3;

export interface ServerTask extends Task {
  /** How many queries a single device may use. */
  readonly lanes: number;
}

export interface ServerSourceOptions {
  readonly parallel: number;
  readonly onlyVisible?: boolean | undefined;
}

/** The source closes `server` when it is closed itself. */
export async function openServerSource(
  server: Server,
  selection: Selection,
  options: ServerSourceOptions,
): Promise<Source & TaskSource<ServerTask>> {
  const missing = await missingPrivileges(server, selection);
  if (missing.length > 0 && !options.onlyVisible) {
    throw new BackupError(
      'ACCESS',
      `${server.settings.user} lacks ${someOf(missing)}, so the server would silently leave things out`,
      {
        hint: 'Grant that, choose less with -i, or accept a partial backup with --only-visible.',
      },
    );
  }
  if (missing.length > 0)
    server.warn('LEFT_OUT', `only what ${server.settings.user} can see is taken; it lacks ${someOf(missing)}`);
  const listed = await readSchema(server, selection);
  const { entities, catalog } = (await hidesTemplates(server, selection)) ? withoutTemplates(server, listed) : listed;
  selection.checkMatched(server.warn);
  const { address, identity, properties } = server;
  let measuring: Promise<ReadonlyMap<string, TimeRange>> | undefined;
  const origin: Origin = {
    label: address,
    identity,
    server: { address, identity, version: properties.version },
    precision: properties.precision,
    selection: selection.record,
    onlyVisible: missing.length > 0,
    allowsUnmatched: selection.allowsUnmatched,
    catalog,
    entities: () => entities,
    async *timeRanges() {
      const ranges = await (measuring ??= measureTimes(server, entities, selection));
      for (const entity of entities) {
        const range = entity.kind === 'roster' ? undefined : ranges.get(entity.name);
        if (range) yield [entity, range];
      }
    },
    totals: { entities: entities.length },
  };
  const reader = new EntityReader(server, selection, options.parallel);
  const closed = new AbortController();
  if (entities.length <= MOST_ENTITIES_COUNTED)
    void awaitedLater(countPoints(server, selection, entities, origin, closed.signal));
  const snapshot = new LiveSnapshot(server, selection, origin);
  return withSlices<ServerTask>({
    origin,
    plan() {
      const groups = reader.plan(entities);
      const lanes = Math.max(1, Math.floor(options.parallel / Math.max(1, groups.length)));
      return groups.map((group) => ({ entities: group, ordered: true, lanes }));
    },
    read: (task, request) => reader.read(task.entities, request, task.lanes),
    tableAccess: { outline: (table) => reader.outline(table) },
    shortcut: { files: snapshot, readRest: (task, request) => snapshot.readRest(task.entities, request) },
    async finish(): Promise<void> {
      warnOfEach(server.warn, 'SCHEMA_CHANGED', await changesSince(server, selection, entities, reader.dropped));
    },
    close(): void {
      closed.abort();
      server.close();
    },
  });
}

/** The chosen entities, and a catalog that agrees with them. */
async function readSchema(server: Server, selection: Selection): Promise<Schema> {
  const listing = awaitedLater(retryingAfterDrops(() => listEntities(server, selection)));
  const readChosen = async (): Promise<{ catalog: Catalog; remarks: Warning[] }> => {
    const remarks: Warning[] = [];
    const whole = await readCatalog(server, selection, (code, message) => remarks.push({ code, message }));
    for (const view of viewsWithoutRows(whole, selection))
      remarks.push({ code: 'LEFT_OUT', message: describeView(view) });
    return { catalog: await selectCatalog(whole, selection, await listing), remarks };
  };
  const [entities, first] = await Promise.all([listing, retryingAfterDrops(readChosen)]);
  const { wantsStructure } = selection;
  const { catalog, remarks } =
    wantsStructure && isBehind(first.catalog, entities) ? await retryingAfterDrops(readChosen) : first;
  for (const { code, message } of remarks) server.warn(code, message);
  return { entities, catalog: wantsStructure ? fitCatalog(catalog, entities) : catalog };
}

/** The chosen views whose devices are not chosen too. */
function viewsWithoutRows({ tables = [] }: Catalog, selection: Selection): TableDefinition[] {
  const unmarked = selection.copy();
  const lacksRows = ({ database, name, view }: TableDefinition): boolean =>
    view !== undefined && unmarked.hasTable(database, name) && !unmarked.coversPath(view.path);
  return selection.times.length > 0 ? tables.filter(lacksRows) : [];
}

async function changesSince(
  server: Server,
  selection: Selection,
  entities: readonly Entity[],
  dropped: ReadonlySet<string>,
): Promise<string[]> {
  try {
    if (dropped.size === 0 && (await retryingAfterDrops(() => stillHasEntities(server, selection, entities))))
      return [];
    return describeChanges(entities, await retryingAfterDrops(() => listEntities(server, selection)), dropped);
  } catch (error) {
    // All that was listed has been read, so something new that cannot be carried does not undo the job.
    if (!hasCode(error, 'REFUSED') && !hasCode(error, 'USAGE')) throw error;
    return [`the schema changed during the job, and what is new is left out: ${error.message}`];
  }
}

async function retryingAfterDrops<T>(list: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await list();
    } catch (error) {
      if (!(error instanceof ServerError) || error.code !== 'REFUSED' || tries === MOST_LISTING_TRIES) throw error;
    }
  }
}

async function countPoints(
  server: Server,
  selection: Selection,
  entities: readonly Entity[],
  origin: Origin,
  signal: AbortSignal,
): Promise<void> {
  await pause(COUNT_AFTER_MS, signal);
  if (origin.totals.points !== undefined) return;
  const counts = await countServerPoints(server, entities, selection, signal);
  const withRows = entities.filter(({ kind }) => kind !== 'roster');
  origin.totals.points = sumOf(withRows, (entity) => selection.shareOf(entity, counts.get(entity.name) ?? 0));
}
