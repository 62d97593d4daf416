import { definedName } from '../../catalog/catalog.js';
import { overlap } from '../../catalog/catalog-paths.js';
import { formatPath, isWithin, parsePath, splitSeriesPath } from '../../model/path.js';
import { type PathPattern, splitTableName, type TablePattern } from '../../selection/pattern.js';
import type { Selection } from '../../selection/selection.js';
import type { Server } from '../server.js';
import { eachRow, listIfAllowed } from './listing.js';
import { Privileges } from './privileges.js';
import { readTableDatabases, readTables } from './read-tables.js';
import { readDatabases } from './read-tree.js';

/** What the user lacks for the server to show all of a selection. Without it, the server gives less and no error. */
export async function missingPrivileges(server: Server, selection: Selection): Promise<string[]> {
  if (!server.supports('privilegesByKind')) return missingForListings(server, selection);
  const held = await Privileges.read(server, selection.tables.length > 0);
  if (held.isUnchecked) return [];
  const missing: string[] = [];
  for (const pattern of selection.paths) missing.push(...(await missingOnPaths(server, held, selection, pattern)));
  for (const pattern of selection.tables) missing.push(...(await missingOnTables(server, held, selection, pattern)));
  if (selection.wantsStructure && selection.isEverything)
    missing.push(...held.lacking('USE_CQ', 'MANAGE_USER', 'MANAGE_ROLE'));
  return [...new Set(missing)];
}

/** 1.2 hides no series, but refuses the query. So only the listings of the catalog can be lost, and each is tried. */
async function missingForListings(server: Server, selection: Selection): Promise<string[]> {
  if (selection.paths.length === 0 || !selection.wantsStructure) return [];
  const listings = {
    'show databases': 'READ_TIMESERIES on root.**',
    'show schema templates': 'READ_TEMPLATE',
    ...(selection.isEverything && {
      'show cqs': 'SHOW_CONTINUOUS_QUERIES',
      'list user': 'LIST_USER',
      'list role': 'LIST_ROLE',
    }),
  };
  const missing: string[] = [];
  for (const [sql, privilege] of Object.entries(listings))
    if (!(await listIfAllowed(server, sql))) missing.push(privilege);
  return missing;
}

/** What the user lacks to see the series and points of these devices, and of those below them. */
export async function missingForReading(server: Server, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const held = await Privileges.read(server, false);
  return [...new Set(paths)].flatMap((path) =>
    ['READ_DATA', 'READ_SCHEMA']
      .filter((privilege) => !held.holds(privilege, `${path}.**`))
      .map((privilege) => `${privilege} on ${path}.**`),
  );
}

async function missingOnPaths(
  server: Server,
  held: Privileges,
  selection: Selection,
  pattern: PathPattern,
): Promise<string[]> {
  const missing: string[] = [];
  for (const scope of await scopesOf(server, held, selection, pattern)) {
    const all = `${scope}.**`;
    const seesSchema = held.holds('READ_SCHEMA', all);
    const mayLosePoints = selection.times.length > 0 && !held.holds('READ_DATA', all);
    if (mayLosePoints && (!seesSchema || (await hasUnreadableSeries(server, held, selection, pattern, scope))))
      missing.push(`READ_DATA on ${all}`);
    if (!seesSchema) missing.push(`READ_SCHEMA on ${all}`);
  }
  return missing;
}

/** The paths below which a pattern may find series: its fixed part or, for one who sees every database, those. */
async function scopesOf(
  server: Server,
  held: Privileges,
  selection: Selection,
  pattern: PathPattern,
): Promise<string[]> {
  const prefix = formatPath(pattern.prefix);
  if (held.holds('READ_SCHEMA', `${prefix}.**`) || !held.holds('SYSTEM')) return [prefix];
  const databases = (await readDatabases(server)).map(({ name }) => name).filter((name) => overlap(name, prefix));
  if (databases.some((name) => isWithin(prefix, name))) return [prefix];
  const isLeftOut = (name: string): boolean => pattern.covers(parsePath(name)) && !selection.coversPath(name);
  return databases.filter((name) => pattern.touches(parsePath(name)) && !isLeftOut(name)).sort();
}

async function hasUnreadableSeries(
  server: Server,
  held: Privileges,
  selection: Selection,
  pattern: PathPattern,
  scope: string,
): Promise<boolean> {
  const named = pattern.ofDevicesAbove() ? pattern.toSql() : [];
  for (const sql of [...pattern.toSql().map((devices) => `${devices}.*`), ...named]) {
    for await (const row of eachRow(server, `show timeseries ${sql}`)) {
      const path = String(row.Timeseries);
      if (!isWithin(path, scope) || held.holds('READ_DATA', path)) continue;
      const [name, measurement] = splitSeriesPath(path);
      // A series with any tags is taken to have the chosen ones.
      const details = { tags: row.Tags ? Object.fromEntries(selection.tags) : {} };
      const columns = [{ name: measurement, type: 'STRING' as const, details }];
      if (selection.entity({ kind: 'device', name, aligned: false, columns })) return true;
    }
  }
  return false;
}

async function missingOnTables(
  server: Server,
  held: Privileges,
  selection: Selection,
  pattern: TablePattern,
): Promise<string[]> {
  const named = splitTableName(pattern.text).map(({ text, quoted }) =>
    quoted || !text.includes('*') ? text : undefined,
  );
  const [database, table] = [named[0], named[0] && named.at(1)];
  if (held.holdsOnTables('SELECT', database, table)) return [];
  const seesAllTables = held.holds('SYSTEM') || held.holdsOnTables(undefined, database);
  if (database && table) return [`SELECT on table ${definedName({ database, name: table })}`];
  if (!seesAllTables) return [database ? `SELECT on database ${database}` : 'SELECT on any'];
  const missing: string[] = [];
  for (const { name } of (await readTableDatabases(server)).filter((each) => pattern.touches(each.name))) {
    const isLost = (each: string): boolean =>
      selection.hasTable(name, each) && !held.holdsOnTables('SELECT', name, each);
    const lost = (await readTables(server, name, isLost)).filter(({ view }) => !view);
    missing.push(...lost.map((each) => `SELECT on table ${definedName(each)}`));
  }
  return missing;
}
