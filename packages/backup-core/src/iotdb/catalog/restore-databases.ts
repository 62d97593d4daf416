import { lineage, nearestAncestor } from '../../catalog/catalog-paths.js';
import type { TreeDatabase } from '../../catalog/catalog.js';
import { formatPath, isWithin, parsePath } from '../../model/path.js';
import type { Origin } from '../../pipeline/source.js';
import { sqlPath } from '../../sql/quoting.js';
import { once } from '../../util/async.js';
import { BackupError, refused, someOf } from '../../util/errors.js';
import { warnOfEach } from '../../util/warnings.js';
import { readConfiguration } from '../configuration.js';
import type { Server } from '../server.js';
import { STATUS } from '../status.js';
import { checkDatabaseName, LONGEST_AUTOMATIC_NAME } from './database-names.js';
import type { Privileges } from './privileges.js';
import { readDatabases } from './read-tree.js';
import { CATALOG_STATUS, change, propertyNotices, settableProperties, type CatalogStep } from './step.js';

export async function planDatabases(server: Server, origin: Origin, held: Privileges): Promise<CatalogStep> {
  const { catalog } = origin;
  const wanted = catalog.databases ?? [];
  // The server sets a template only where a database is.
  const templatePaths = (catalog.templates ?? []).flatMap(({ setOn }) => setOn.map((name) => ({ name })));
  const existing = new Map((await readDatabases(server)).map((database) => [database.name, database]));
  const databasePaths = new DatabasePaths(existing.keys());
  const missing: TreeDatabase[] = [];
  const split = new Set<string>();
  for (const database of wanted.filter(({ implied }) => !implied)) {
    const { name } = database;
    const [same, outer] = [existing.get(name), nearestAncestor(name, existing)];
    if (same) warnOfEach(server.warn, 'TARGET_DIFFERS', propertyNotices(name, database, same));
    else if (outer)
      server.warn('TARGET_DIFFERS', `${name} is not a database on the target, since it lies in the database ${outer}`);
    else if (databasePaths.isAboveDatabase(name)) split.add(name);
    else missing.push(databasePaths.add(database));
  }
  await checkSplit(server, origin, split, existing);
  for (const database of [...wanted.filter(({ implied }) => implied), ...templatePaths]) {
    const name = databasePaths.placeFor(database.name);
    if (name) missing.push(databasePaths.add({ ...database, name }));
  }
  for (const { name } of missing) checkDatabaseName(name, 'tree');
  await checkDevicesHavePlaces(server, origin, databasePaths);
  if (missing.length === 0) return {};
  for (const privilege of held.lacking('MANAGE_DATABASE')) {
    throw new BackupError('ACCESS', `creating the database ${missing[0].name} needs ${privilege}`, {
      hint: 'Grant that privilege, or have the database created first.',
    });
  }
  return { beforeData: () => createDatabases(server, missing) };
}

/** Where databases are, or will be. They cannot nest. */
class DatabasePaths {
  private readonly names: Set<string> = new Set();
  private readonly ancestors: Set<string> = new Set(['root']);

  constructor(names: Iterable<string>) {
    for (const name of names) this.add({ name });
  }

  add(database: TreeDatabase): TreeDatabase {
    const [name, ...ancestors] = lineage(database.name);
    this.names.add(name);
    for (const path of ancestors) this.ancestors.add(path);
    return database;
  }

  isAboveDatabase(path: string): boolean {
    return this.ancestors.has(path);
  }

  holds(path: string): boolean {
    return nearestAncestor(path, this.names) !== undefined;
  }

  /** The shallowest new database that can hold a path; undefined if it has one, or can have none. */
  placeFor(path: string): string | undefined {
    if (this.holds(path)) return undefined;
    return [...lineage(path)].findLast((each) => !this.isAboveDatabase(each));
  }
}

/** For a device in no database, the server creates one at the depth that it is set to. That must be possible. */
async function checkDevicesHavePlaces(server: Server, origin: Origin, paths: DatabasePaths): Promise<void> {
  const readLevel = once(async () => {
    const settings = await readConfiguration(server);
    return settings.get('default_database_level') ?? settings.get('default_storage_group_level');
  });
  const unsure = new Set<string>();
  for await (const { kind, name } of origin.entities()) {
    if (kind !== 'device' || paths.holds(name)) continue;
    if (paths.isAboveDatabase(name))
      throw refused(
        `${name} cannot be a device, since it lies above ${name === 'root' ? 'every database' : 'a database'} of the target`,
        'Move it into a database with --rename.',
      );
    const level = await readLevel();
    const depth = Number(level ?? 1) + 1;
    const nodes = parsePath(name);
    const database = formatPath(nodes.slice(0, depth));
    checkDatabaseName(database, 'tree', LONGEST_AUTOMATIC_NAME);
    if (nodes.length >= depth && !paths.isAboveDatabase(database)) continue;
    if (level === undefined) {
      unsure.add(database);
      continue;
    }
    const cause = nodes.length < depth ? 'that is deeper than it' : `${database} has other databases inside it`;
    throw refused(
      `${name} lies in no database, and the server would create one at level ${level}, but ${cause}`,
      `Create the database ${paths.placeFor(name)} first, or move the device into one with --rename.`,
    );
  }
  if (unsure.size > 0)
    server.warn(
      'TARGET_DIFFERS',
      `some devices of ${someOf([...unsure])} lie beside the target's databases, and whether the server can create one for them could not be checked`,
    );
}

/** The target has databases inside each of `split`. That matters only to a device that is in none of them. */
async function checkSplit(
  server: Server,
  origin: Origin,
  split: ReadonlySet<string>,
  existing: ReadonlyMap<string, unknown>,
): Promise<void> {
  if (split.size === 0) return;
  const inside = (database: string): string =>
    someOf([...existing.keys()].filter((name) => isWithin(name, database)).sort());
  for await (const { kind, name } of origin.entities()) {
    const database = kind === 'device' ? nearestAncestor(name, split) : undefined;
    if (database === undefined || nearestAncestor(name, existing)) continue;
    throw refused(
      `the database ${database} of ${name} cannot be created, since the target has ${inside(database)} inside it`,
      'Restore it elsewhere with --rename, or create a database on the target for each device.',
    );
  }
  for (const name of split)
    server.warn('TARGET_DIFFERS', `${name} is not a database on the target, which has ${inside(name)} inside it`);
}

async function createDatabases(server: Server, databases: readonly TreeDatabase[]): Promise<void> {
  for (const database of databases) {
    const properties = settableProperties(database);
    const sql = `create database ${sqlPath(database.name)}${properties && ` with ${properties}`}`;
    await change(server, sql, 'tree', STATUS.databaseExists, CATALOG_STATUS.databaseConflict);
  }
  const created = new Map((await readDatabases(server)).map((database) => [database.name, database]));
  for (const database of databases)
    warnOfEach(
      server.warn,
      'TARGET_DIFFERS',
      propertyNotices(database.name, database, created.get(database.name) ?? database),
    );
}
