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
import { allTimesOf, changedPoints, gonePoints, writtenRows } from './changed-rows.js';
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
export async function removeLost(context: RoundContext, { changes, schema }: Round): Promise<number> {
  if (changes.gone.size + schema.outdated.length === 0) return 0;
  const times = allTimesOf(changes.gone.values());
  return context.usingSlices(quietly(await gonePoints(changes), context), (origin, slices) =>
    context.usingServer('target', (server) =>
      removeGone(server, { origin, slices, times }, schema.outdated, lanesOf(context.target)),
    ),
  );
}

export async function writeNew(context: RoundContext, round: Round): Promise<Written> {
  const { changes, schema, held } = round;
  const { origin, catalog } = await changes.states.to.schema();
  const { ttl, ifExists } = context.target;
  const rows = quietly(await writtenRows(changes), context).pipe(onlyRows);
  const growing = await context.usingSlices(rows, (own) => collect(own.entities()));
  await context.usingServer('target', async (server) => {
    await alterTree(server, schema, held, ttl !== 'skip');
    await alterTables(server, schema, held, ttl !== 'skip');
    await dropEmptyDeadbands(server, growing);
  });

  const { databases, templates, ttlRules, tableDatabases, tables } = catalog;
  const forRows: Catalog = { databases, templates, ttlRules, tableDatabases, tables };
  const written: Written = { addedPoints: 0, changedPoints: 0, bytes: 0, devices: 0 };
  const writeRows = async (slices: Observable<Slice>, rule: IfExists): Promise<number> => {
    const { points, bytes, existingPoints = 0 } = await write(context, slices, forRows, rule);
    written.bytes += bytes;
    return points - existingPoints;
  };
  // The second write checks all its rows against the target, so their changed values go first.
  if (changes.changed.size > 0)
    written.changedPoints = await writeRows(quietly(await changedPoints(changes), context).pipe(onlyRows), 'overwrite');
  const overwrites = ifExists === 'overwrite' || ifExists === 'replace';
  if (growing.length > 0) written.addedPoints = await writeRows(rows, overwrites ? 'overwrite' : 'check');
  if (overwrites) written.addedPoints = sumOf(changes.written.values(), ({ points }) => points);

  if (schema.count > 0) {
    const { users, roles, notCarried } = schema.added;
    const { logicalViews } = catalog;
    await write(
      context,
      declarationsOf(origin, schema.grown),
      { ...forRows, logicalViews, users, roles, notCarried },
      'check',
    );
    await context.usingServer('target', (server) => alterAccounts(server, schema, held));
  }
  written.devices = await writeTableDevices(context, round);
  return written;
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
