import { databaseOf } from '../../catalog/catalog-paths.js';
import type { Entity } from '../../model/entity.js';
import { parsePath } from '../../model/path.js';
import { isTreePath } from '../../selection/pattern.js';
import { type Selection, SYSTEM_DATABASES } from '../../selection/selection.js';
import { BackupError, someOf, usage } from '../../util/errors.js';
import { Privileges } from '../catalog/privileges.js';
import { readTableDatabases } from '../catalog/read-tables.js';
import { readDatabases } from '../catalog/read-tree.js';
import { missingForReading } from '../catalog/visibility.js';
import type { Server } from '../server.js';
import type { Dialect } from '../session.js';

/** What one pipe sends. */
export interface PipeScope {
  readonly dialect: Dialect;
  readonly databases: readonly string[];
  /** They are all that the server has in this model, its own aside. Otherwise there is one. */
  readonly isAll: boolean;
}

/** A table database cannot have a dot in its name. */
export function dialectOf(database: string): Dialect {
  return isTreePath(database) ? 'tree' : 'table';
}

/** Those of `databases` that a selection takes whole. Refuses it if it chose entities of any other. */
async function wholeDatabases(
  databases: readonly string[],
  selection: Selection,
  chosen: AsyncIterable<Entity> | Iterable<Entity>,
): Promise<Set<string>> {
  const whole = new Set(
    databases.filter((name) =>
      dialectOf(name) === 'tree' ? selection.coversPath(name) : selection.coversTableDatabase(name),
    ),
  );
  for await (const entity of chosen) {
    if (databaseOf(entity, whole) !== undefined) continue;
    const database = databaseOf(entity, new Set(databases)) ?? entity.name;
    throw usage(
      `a snapshot holds whole databases, and this takes only a part of ${database}`,
      `Choose it with --database ${database}. `,
    );
  }
  return whole;
}

/** The pipes that together send a selection. */
export async function planScopes(
  server: Server,
  selection: Selection,
  chosen: readonly Entity[],
): Promise<PipeScope[]> {
  const listed = [
    ...(selection.paths.length > 0 ? await readDatabases(server) : []),
    ...(selection.tables.length > 0 ? await readTableDatabases(server) : []),
  ].map(({ name }) => name);
  const { where, exclude, ignoreFields, whereTag, content, shard } = selection.record;
  if (where ?? exclude ?? ignoreFields ?? whereTag ?? content ?? shard) throw usage('a snapshot holds whole databases');
  const whole = await wholeDatabases(listed, selection, chosen);
  await checkPrivileges(server, [...whole]);
  const isSystem = (name: string): boolean => SYSTEM_DATABASES.has(isTreePath(name) ? parsePath(name)[1] : name);
  const used = new Set(chosen.map((entity) => databaseOf(entity, whole)));
  return (['tree', 'table'] as const).flatMap((dialect): PipeScope[] => {
    const own = listed.filter((name) => dialectOf(name) === dialect);
    const databases = own.filter((name) => used.has(name));
    const isAll = databases.length > 1 && own.every((name) => whole.has(name) !== isSystem(name));
    return isAll ? [{ dialect, databases, isAll }] : databases.map((name) => ({ dialect, databases: [name], isAll }));
  });
}

/** A pipe leaves out, without a word, any file of which its user may not read all. */
async function checkPrivileges(server: Server, databases: readonly string[]): Promise<void> {
  const tables = databases.filter((name) => dialectOf(name) === 'table');
  const held = await Privileges.read(server, tables.length > 0);
  const missing = [
    ...(held.holds('SYSTEM') ? [] : held.lacking('USE_PIPE', 'MAINTAIN')),
    ...(await missingForReading(server, databases.filter(isTreePath))),
    ...tables.filter((name) => !held.holdsOnTables('SELECT', name)).map((name) => `SELECT on database ${name}`),
  ];
  if (held.isAdministrator || missing.length === 0) return;
  throw new BackupError('ACCESS', `${server.settings.user} lacks ${someOf(missing)}, which a snapshot needs`, {
    hint: 'Grant that, or export without --snapshot.',
  });
}
