import { early } from '../util/async.js';
import type { Batch } from '../model/batch.js';
import type { Catalog } from '../catalog/catalog.js';
import { selectCatalog } from '../catalog/select-catalog.js';
import type { Device, Entity, Table } from '../model/entity.js';
import { BackupError, hasCode, someOf, within } from '../util/errors.js';
import { pause } from '../util/retry.js';
import type { Selection } from '../selection/selection.js';
import type { Origin, ReadRequest, Slice, Source } from '../pipeline/source.js';
import { between, intersect, type TimeRange, timesAfter } from '../model/time-set.js';
import { fitCatalog, isBehind } from './catalog/fit-catalog.js';
import { readCatalog } from './catalog/read-catalog.js';
import { missingPrivileges } from './catalog/visibility.js';
import { measureTimes } from './extents.js';
import { columnName, describeChanges } from './schema-changes.js';
import type { Server } from './server.js';
import { ServerError } from './status.js';
import { listTables, rosterOf } from './tables/list-tables.js';
import { countTablePoints, readTable } from './tables/read-table.js';
import { DeviceReader } from './tree/device-reader.js';
import { listDevices } from './tree/list-devices.js';
import { planGroups } from './tree/plan-groups.js';

/** A job of few entities is measured in points, once it has run this long. Many entities are measure enough. */
const COUNT_AFTER_MS = 2000;
const MOST_ENTITIES_COUNTED = 200;
/** A listing fails when what it has just named is dropped before it asks about that. */
const MOST_LISTING_TRIES = 3;

export interface ServerSourceOptions {
  readonly parallel: number;
  readonly onlyVisible?: boolean | undefined;
}

/** The chosen entities of a server, in natural order: devices, then tables. */
export async function listEntities(server: Server, selection: Selection): Promise<Entity[]> {
  const tables = early(
    selection.tables.length === 0
      ? Promise.resolve([])
      : listTables(
          server,
          (database, table) => selection.hasTable(database, table),
          (database) => selection.tables.some((pattern) => pattern.touches(database)),
        ),
  );
  const devices = await listDevices(server, {
    patterns: selection.paths,
    wanted: (device) => selection.hasDevice(device),
    counted: true,
    labelled: selection.wantsStructure || selection.looksAtLabels,
  });
  const chosenTables = (await tables).flatMap((table) => selection.entity(table) ?? []);
  return [
    ...devices.flatMap((device) => selection.entity(device) ?? []),
    ...chosenTables.flatMap((table) => [table, rosterOf(table) ?? []].flat()),
  ];
}

/** The source closes `server` when it is closed itself. */
export async function openServerSource(
  server: Server,
  selection: Selection,
  options: ServerSourceOptions,
): Promise<Source> {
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
  const notices =
    missing.length > 0 ? [`only what ${server.settings.user} can see is taken; it lacks ${someOf(missing)}`] : [];
  const { entities, catalog } = await readSchema(server, selection, notices);
  notices.push(...selection.checkMatched());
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
    notices,
  };
  const reader = new EntityReader(server, selection, options.parallel);
  const closed = new AbortController();
  if (entities.length <= MOST_ENTITIES_COUNTED) void early(countPoints(reader, entities, origin, closed.signal));
  return {
    origin,
    *slices(): Generator<Slice> {
      const groups = reader.plan(entities);
      const lanes = Math.max(1, Math.floor(options.parallel / Math.max(1, groups.length)));
      for (const group of groups)
        yield { origin, entities: group, ordered: true, read: (request) => reader.read(group, request, lanes) };
    },
    async finish(): Promise<void> {
      notices.push(...(await changesSince(server, selection, entities, reader.dropped)));
    },
    close(): void {
      closed.abort();
      server.close();
    },
  };
}

/** The chosen entities, and a catalog that agrees with them. */
async function readSchema(
  server: Server,
  selection: Selection,
  notices: string[],
): Promise<{ entities: Entity[]; catalog: Catalog }> {
  const listing = early(despiteDrops(() => listEntities(server, selection)));
  const readChosen = async (): Promise<{ catalog: Catalog; remarks: string[] }> => {
    const remarks: string[] = [];
    const whole = await readCatalog(server, selection, remarks);
    return { catalog: await selectCatalog(whole, selection, await listing), remarks };
  };
  const [entities, first] = await Promise.all([listing, despiteDrops(readChosen)]);
  const { wantsStructure } = selection;
  const { catalog, remarks } =
    wantsStructure && isBehind(first.catalog, entities) ? await despiteDrops(readChosen) : first;
  notices.push(...remarks);
  return { entities, catalog: wantsStructure ? fitCatalog(catalog, entities) : catalog };
}

async function changesSince(
  server: Server,
  selection: Selection,
  entities: readonly Entity[],
  dropped: ReadonlySet<string>,
): Promise<string[]> {
  try {
    return describeChanges(entities, await despiteDrops(() => listEntities(server, selection)), dropped);
  } catch (error) {
    // All that was listed has been read, so something new that cannot be carried does not undo the job.
    if (!hasCode(error, 'REFUSED') && !hasCode(error, 'USAGE')) throw error;
    return [`the schema changed during the job, and what is new is left out: ${error.message}`];
  }
}

async function despiteDrops<T>(list: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await list();
    } catch (error) {
      if (!(error instanceof ServerError) || error.code !== 'REFUSED' || tries === MOST_LISTING_TRIES) throw error;
    }
  }
}

/** Reads entities of either model. */
export class EntityReader {
  /** The tables and columns that were found to be gone. */
  readonly dropped: Set<string> = new Set();
  private readonly devices: DeviceReader;

  constructor(
    private readonly server: Server,
    private readonly filter: Pick<Selection, 'times' | 'tags'>,
    private readonly parallel: number,
  ) {
    this.devices = new DeviceReader(server, parallel);
  }

  /** Groups that `read` takes. */
  plan(entities: readonly Entity[]): Entity[][] {
    const devices = entities.filter((entity) => entity.kind === 'device');
    return [
      ...planGroups(devices, this.parallel),
      ...entities.filter((entity) => entity.kind !== 'device').map((table) => [table]),
    ];
  }

  /** `lanes` is how many queries a single device may use. */
  async *read(
    group: readonly Entity[],
    { starts, onlyNextTime }: Pick<ReadRequest, 'starts' | 'onlyNextTime'>,
    lanes: number = 1,
  ): AsyncGenerator<Batch> {
    const { times, tags } = this.filter;
    const untouched: Device[] = [];
    for (const [index, entity] of group.entries()) {
      const after = starts?.[index];
      if (after === 'skip') continue;
      const wanted = after && onlyNextTime ? intersect(times, between(after.time + 1n, after.time + 1n)) : times;
      if (entity.kind !== 'device') yield* this.table(entity, { times: wanted, tags, after });
      else if (after || group.length === 1)
        yield* this.devices.deviceInSlices(entity, timesAfter(wanted, after?.time), lanes);
      else untouched.push(entity);
    }
    yield* this.devices.group(untouched, times);
  }

  async count(entity: Entity): Promise<number> {
    if (entity.kind === 'device') return (await this.devices.measure(entity, this.filter.times))?.points ?? 0;
    return entity.kind === 'table' ? countTablePoints(this.server, entity, this.filter.times) : 0;
  }

  private async *table(table: Table, request: Parameters<typeof readTable>[2]): AsyncGenerator<Batch> {
    try {
      const onDropped = (column?: string): void => {
        this.dropped.add(column === undefined ? table.name : columnName(table, column));
      };
      yield* readTable(this.server, table, { ...request, onDropped });
    } catch (error) {
      throw within(table.name, error);
    }
  }
}

async function countPoints(
  reader: EntityReader,
  entities: readonly Entity[],
  origin: Origin,
  signal: AbortSignal,
): Promise<void> {
  await pause(COUNT_AFTER_MS, signal);
  if (origin.totals.points !== undefined) return;
  let points = 0;
  for (const entity of entities) {
    signal.throwIfAborted();
    points += await reader.count(entity);
  }
  origin.totals.points = points;
}
