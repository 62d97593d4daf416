import type { Entity, Table } from '../../../model/entity.js';
import { seriesPath } from '../../../model/path.js';
import { ALL_TIME } from '../../../model/time-set.js';
import { Selection } from '../../../selection/selection.js';
import { quoteIdentifier, sqlPath } from '../../../sql/quoting.js';
import { chunksOf } from '../../../util/async.js';
import { refused } from '../../../util/errors.js';
import { CATALOG_STATUS } from '../../catalog/step.js';
import { countServerPoints } from '../../count-points.js';
import { EntityReader } from '../../entity-reader.js';
import { listEntities } from '../../list-entities.js';
import { dialectOf } from '../../pipe/scope.js';
import type { Server } from '../../server.js';
import { tolerating } from '../../status.js';
import { sqlName } from '../../tables/table-sql.js';
import { countSeries } from '../../tree/list-series.js';

const SERIES_A_STATEMENT = 200;

function selectionOf(server: Server, databases: readonly string[]): Selection {
  const database = databases.map((name) => (dialectOf(name) === 'tree' ? name : quoteIdentifier(name)));
  return new Selection({ database, content: 'data' }, server.properties.precision, Date.now());
}

/** The devices and tables that a server has at these names, whether or not they are databases there. */
export async function entitiesIn(server: Server, databases: readonly string[]): Promise<Entity[]> {
  const entities = databases.length === 0 ? [] : await listEntities(server, selectionOf(server, databases));
  return entities.filter(({ kind }) => kind !== 'roster');
}

export async function holdsData(server: Server, entities: readonly Entity[]): Promise<boolean> {
  const reader = new EntityReader(server, { times: ALL_TIME, tags: [] }, 1);
  for (const group of reader.plan(entities))
    for await (const batch of reader.read(group, {})) if (batch.times.length > 0) return true;
  return false;
}

/**
 * A file keeps the schema of what was dropped from it, and loading it may create that again. `wanted` stays, and so
 * does whatever has data, which may be someone else's.
 */
export async function dropRevived(
  server: Server,
  databases: readonly string[],
  wanted: readonly Entity[],
): Promise<void> {
  const known = new Map<string, Set<string>>();
  for (const { name, columns } of wanted)
    known.set(name, new Set([...(known.get(name) ?? []), ...columns.map((column) => column.name)]));
  const devices = new Set(wanted.filter(({ kind }) => kind === 'device').map(({ name }) => name));
  const expected = [...devices].reduce((sum, name) => sum + (known.get(name)?.size ?? 0), 0);
  const trees = databases.filter((name) => dialectOf(name) === 'tree');
  const isAsExpected = trees.length === 0 || (await countSeries(server, selectionOf(server, trees).paths)) === expected;
  const doubtful = isAsExpected ? databases.filter((name) => dialectOf(name) === 'table') : databases;
  const extras = (await entitiesIn(server, doubtful)).flatMap((entity): Entity[] => {
    const kept = known.get(entity.name);
    const columns = entity.columns.filter(({ name, role }) => role !== undefined || !kept?.has(name));
    return kept && columns.every(({ role }) => role) ? [] : [{ ...entity, columns }];
  });
  const census = await countServerPoints(server, extras);
  const series: string[] = [];
  for (const entity of extras.filter(({ name }) => census.get(name) === 0)) {
    const fields = entity.columns.filter(({ role }) => !role).map(({ name }) => name);
    if (entity.kind === 'device') for (const name of fields) series.push(sqlPath(seriesPath(entity.name, name)));
    else if (known.has(entity.name)) await dropColumns(server, entity, fields);
    else if (!(await holdsData(server, [entity])))
      await server.execute(`drop table if exists ${sqlName(entity)}`, 'table');
  }
  // The series of a template cannot be deleted from one device, and count as missing.
  for (const paths of chunksOf(series, SERIES_A_STATEMENT))
    await tolerating(server.execute(`delete timeseries ${paths.join()}`), CATALOG_STATUS.noSuchPath);
}

async function dropColumns(server: Server, table: Table, names: readonly string[]): Promise<void> {
  for (const name of names)
    await server.execute(`alter table ${sqlName(table)} drop column if exists ${quoteIdentifier(name)}`, 'table');
}

/** A server can report a load as done and not have stored it. */
export async function confirmLoaded(
  server: Server,
  entities: readonly Entity[],
  least: ReadonlyMap<string, number>,
): Promise<void> {
  const filled = entities.filter(({ name }) => least.get(name));
  const census = await countServerPoints(server, filled);
  for (const { name } of filled) {
    const [stored = 0, expected = 0] = [census.get(name), least.get(name)];
    if (stored >= expected) continue;
    throw refused(
      `${name} has ${stored} points after loading, and the snapshot holds at least ${expected}`,
      "Look in the server's log. Drop the database before importing it again.",
    );
  }
}
