import { databaseOf } from '../../catalog/catalog-paths.js';
import type { Entity } from '../../model/entity.js';
import { parsePath } from '../../model/path.js';
import { isAllTime } from '../../model/time-set.js';
import { isTreePath, PathPattern, TablePattern } from '../../selection/pattern.js';
import { type Selection, SYSTEM_DATABASES } from '../../selection/selection.js';
import { BackupError, someOf } from '../../util/errors.js';
import { Privileges } from '../catalog/privileges.js';
import { readTableDatabases } from '../catalog/read-tables.js';
import { readDatabases } from '../catalog/read-tree.js';
import { missingForReading } from '../catalog/visibility.js';
import type { Server } from '../server.js';
import type { Dialect } from '../session.js';
import { type PartitionRange, partitionsAround } from './partition-range.js';

/** What one pipe sends. */
export interface PipeScope {
  readonly dialect: Dialect;
  readonly databases: readonly string[];
  /** They are all that the server has in this model, its own aside. Otherwise there is one. */
  readonly isAll: boolean;
  /** All, if it is missing. */
  readonly partitions?: PartitionRange;
}

export interface ScopePlan {
  readonly scopes: readonly PipeScope[];
  /** The databases of which only a part is chosen. */
  readonly cutDatabases: ReadonlySet<string>;
}

/** A table database cannot have a dot in its name. */
export function dialectOf(database: string): Dialect {
  return isTreePath(database) ? 'tree' : 'table';
}

/** Whether a selection takes all that a database's files can hold, whatever that is. */
function takesWhole(selection: Selection, database: string): boolean {
  if (selection.shard || selection.looksAtLabels || !selection.wantsStructure || !isAllTime(selection.times))
    return false;
  const excluded = (selection.record.exclude ?? []).filter((text) => isTreePath(text) === isTreePath(database));
  return isTreePath(database)
    ? selection.coversPath(database) && !excluded.some((text) => new PathPattern(text).touches(parsePath(database)))
    : selection.coversTableDatabase(database) && !excluded.some((text) => new TablePattern(text).touches(database));
}

/** The pipes that together send a selection. No pipe is given a path or table, whose bytes could not be confirmed. */
export async function planScopes(server: Server, selection: Selection, chosen: readonly Entity[]): Promise<ScopePlan> {
  if (selection.times.length === 0) return { scopes: [], cutDatabases: new Set() };
  const listed = [
    ...(selection.paths.length > 0 ? await readDatabases(server) : []),
    ...(selection.tables.length > 0 ? await readTableDatabases(server) : []),
  ].map(({ name }) => name);
  const names = new Set(listed);
  const used = new Set(chosen.map((entity) => databaseOf(entity, names)));
  const whole = new Set(listed.filter((name) => takesWhole(selection, name)));
  const isWanted = (name: string): boolean => used.has(name) || whole.has(name);
  await checkPrivileges(server, listed.filter(isWanted));
  const partitions = await partitionsAround(server, selection.times);
  const isSystem = (name: string): boolean => SYSTEM_DATABASES.has(isTreePath(name) ? parsePath(name)[1] : name);
  const scopes = (['tree', 'table'] as const).flatMap((dialect): PipeScope[] => {
    const own = listed.filter((name) => dialectOf(name) === dialect);
    const databases = own.filter((name) => used.has(name));
    const isAll = databases.length > 1 && own.every((name) => isWanted(name) !== isSystem(name));
    const groups = isAll ? [databases] : databases.map((name) => [name]);
    return groups.map((group) => ({ dialect, databases: group, isAll, partitions }));
  });
  return { scopes, cutDatabases: new Set(listed.filter((name) => used.has(name) && !whole.has(name))) };
}

/** A pipe leaves out, without a word, any file of which its user may not read all. */
async function checkPrivileges(server: Server, databases: readonly string[]): Promise<void> {
  const tables = databases.filter((name) => dialectOf(name) === 'table');
  const held = await Privileges.read(server, tables.length > 0);
  if (held.isUnchecked) return;
  if (!server.supports('systemPrivilege')) {
    throw new BackupError(
      'ACCESS',
      `a snapshot needs a flush, which IoTDB ${server.properties.version} allows only to root`,
      {
        hint: 'Export as root, or without --snapshot.',
      },
    );
  }
  const missing = [
    ...held.lacking('SYSTEM'),
    ...(await missingForReading(server, databases.filter(isTreePath))),
    ...tables.filter((name) => !held.holdsOnTables('SELECT', name)).map((name) => `SELECT on database ${name}`),
  ];
  if (missing.length === 0) return;
  throw new BackupError('ACCESS', `${server.settings.user} lacks ${someOf(missing)}, which a snapshot needs`, {
    hint: 'Grant that, or export without --snapshot.',
  });
}
