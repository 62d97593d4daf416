import { map, type Observable } from 'rxjs';
import type { Catalog } from '../../catalog/catalog.js';
import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import type { HeldNames } from '../../iotdb/catalog/held-names.js';
import { alterAccounts } from '../../iotdb/follow/alter-accounts.js';
import { alterTableDevices, TableDevices } from '../../iotdb/follow/alter-table-devices.js';
import { alterTables } from '../../iotdb/follow/alter-tables.js';
import { alterTree } from '../../iotdb/follow/alter-tree.js';
import { dropEmptyDeadbands } from '../../iotdb/follow/drop-outdated.js';
import { removeGone } from '../../iotdb/follow/remove-gone.js';
import type { SchemaChange } from '../../iotdb/follow/schema-change.js';
import type { IfExists } from '../../iotdb/restore/conflicts.js';
import type { Entity } from '../../model/entity.js';
import type { TimeSet } from '../../model/time-set.js';
import type { SummaryEvent } from '../../pipeline/events.js';
import type { Slice } from '../../pipeline/source.js';
import { mapsToTable } from '../../selection/mapping.js';
import { collect } from '../../util/async.js';
import { mapBoth } from '../../util/both.js';
import { sumOf } from '../../util/collections.js';
import { only } from '../options/check.js';
import { TO_SERVER } from '../options/options.js';
import { lanesOf } from '../resources.js';
import { type RestoreSettings, type StatusFolder, toServer } from '../to-server.js';
import { allTimesOf, changedCells, goneCells, writtenRows } from './changed-rows.js';
import { declarationsOf, onlyRows, withCatalog } from './for-target.js';
import type { RoundChanges } from './round-changes.js';
import type { RoundContext } from './round-context.js';
import { quietly, type SourceState } from './source-state.js';

/** The steps that bring a target from one state of its source to the next. Each may be repeated after a failure. */

export interface Round {
  readonly changes: RoundChanges;
  readonly schema: SchemaChange;
  readonly held: HeldNames;
}

/** What a round wrote. */
export interface Written {
  addedPoints: number;
  changedPoints: number;
  bytes: number;
  /** Of tables: those that were added, removed or given other attributes. */
  devices: number;
}

/** Writes all of a state but its continuous queries, which would write to the target themselves. */
export async function writeWhole(context: RoundContext, state: SourceState, status: StatusFolder): Promise<Written> {
  const { target } = context;
  const { origin, catalog, entities } = await state.schema();
  const lifetimes = new EntityTtls(catalog);
  // Whole files would bring their expired points along.
  const hasExpired = [...entities.values()].some(
    (entity) => entity.extent && entity.extent.first < oldestKept(lifetimes.of(entity), Date.now(), origin.precision),
  );
  const slices = (await state.whole()).pipe(
    withCatalog({ ...catalog, continuousQueries: undefined }),
    map((slice) => (hasExpired ? { ...slice, shortcut: undefined } : slice)),
  );
  const options = { ...only(TO_SERVER, target), resume: true };
  const { points, bytes, existingPoints = 0 } = await context.run(slices.pipe(toServer(options, { status })));
  return { addedPoints: points - existingPoints, changedPoints: 0, bytes, devices: 0 };
}

export async function writeQueries(context: RoundContext, state: SourceState): Promise<void> {
  const { origin, catalog } = await state.schema();
  const { continuousQueries } = catalog;
  if (continuousQueries) await write(context, declarationsOf(origin, []), { continuousQueries }, 'check');
}

/** Returns the number of points. */
export async function removeLost(context: RoundContext, { changes, schema, held }: Round): Promise<number> {
  if (changes.gone.size + schema.outdated.length === 0) return 0;
  const times = allTimesOf(changes.gone.values());
  const lifetimes = new EntityTtls(context.target.ttl === 'skip' ? {} : schema.schemas.from.catalog);
  return context.usingSlices(quietly(await goneCells(changes), context), (origin, slices) =>
    context.usingServer('target', (server) => {
      const timesOf = (entity: Entity): TimeSet =>
        changes.unexpiredUnder(lifetimes.of(entity), server.properties.precision);
      return removeGone(server, { origin, slices, times }, schema.outdated, { timesOf, held }, lanesOf(context.target));
    }),
  );
}

export async function writeNew(context: RoundContext, round: Round): Promise<Written> {
  const { changes, schema, held } = round;
  const { origin, catalog } = await changes.states.to.schema();
  const { ttl } = context.target;
  await context.usingServer('target', async (server) => {
    await alterTree(server, schema, held, ttl !== 'skip');
    await alterTables(server, schema, held, ttl !== 'skip');
  });
  const written = await writeRows(context, round, partForRows(catalog));
  if (schema.count > 0) {
    const { users, roles, notCarried } = schema.added;
    const { logicalViews } = catalog;
    await write(
      context,
      declarationsOf(origin, schema.grown),
      { ...partForRows(catalog), logicalViews, users, roles, notCarried },
      'check',
    );
    await context.usingServer('target', (server) => alterAccounts(server, schema, held));
  }
  return { ...written, devices: await writeTableDevices(context, round) };
}

/** What must be in place before rows are written. */
function partForRows({ databases, templates, ttlRules, tableDatabases, tables }: Catalog): Catalog {
  return { databases, templates, ttlRules, tableDatabases, tables };
}

/** The new rows are checked against the target, with the old ones among them, so the changed values go first. */
async function writeRows(
  context: RoundContext,
  { changes, schema }: Round,
  catalog: Catalog,
): Promise<Omit<Written, 'devices'>> {
  let bytes = 0;
  if (changes.changed.size > 0) {
    // A new series is declared for its values, which are among the new rows.
    const narrow = (entity: Entity): Entity => schema.withoutNewSeries(entity);
    const changed = quietly(await changedCells(changes), context).pipe(onlyRows(narrow));
    bytes += (await write(context, changed, catalog, 'overwrite')).bytes;
  }
  if (changes.written.size > 0) {
    const rows = quietly(await writtenRows(changes), context).pipe(onlyRows());
    const entities = await context.usingSlices(rows, (origin) => collect(origin.entities()));
    await context.usingServer('target', (server) => dropEmptyDeadbands(server, entities));
    const { ifExists } = context.target;
    const rule = ifExists === 'overwrite' || ifExists === 'replace' ? 'overwrite' : 'check';
    bytes += (await write(context, rows, catalog, rule)).bytes;
  }
  const [addedPoints, changedPoints] = [changes.written, changes.changed].map((rows) =>
    sumOf(rows.values(), ({ points }) => points),
  );
  return { addedPoints, changedPoints, bytes };
}

function write(
  context: RoundContext,
  slices: Observable<Slice>,
  catalog: Catalog,
  ifExists: IfExists,
): Promise<SummaryEvent> {
  const options = { ...only(TO_SERVER, context.target), ifExists, resume: false };
  const settings: RestoreSettings = { followsTtl: true };
  return context.run(slices.pipe(withCatalog(catalog), toServer(options, settings)));
}

async function writeTableDevices(context: RoundContext, { changes, schema }: Round): Promise<number> {
  const { states, tablesWithOtherDevices, hasOtherSchema } = changes;
  const tables = [...schema.schemas.to.entities.values()].filter((entity) => entity.kind !== 'device');
  const isMapped = hasOtherSchema && (context.source.rename?.some(mapsToTable) ?? false);
  if (tables.length === 0 || (tablesWithOtherDevices.size === 0 && !isMapped)) return 0;
  const from = await states.from.tableDevices(tablesWithOtherDevices);
  const to = await states.to.tableDevices(tablesWithOtherDevices);
  for (const { entity, isWhole } of schema.outdated) if (isWhole) from.delete(entity.name);
  return context.usingServer('target', async (server) => {
    let count = 0;
    for (const table of tables) {
      const devices = mapBoth({ from, to }, (own) => own.get(table.name) ?? new TableDevices());
      count += await alterTableDevices(server, table, devices);
    }
    return count;
  });
}
