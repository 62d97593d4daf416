import { stemOf } from '../../catalog/catalog-paths.js';
import { type Catalog, definedName } from '../../catalog/catalog.js';
import { PathPattern } from '../../selection/pattern.js';
import { sqlPath } from '../../sql/quoting.js';
import { mapInLanes } from '../catalog/listing.js';
import { readTableDatabases, readTables } from '../catalog/read-tables.js';
import { addInheritedTtl, readTtlRules } from '../catalog/read-tree.js';
import type { Server } from '../server.js';

/** The server's TTL rules, table databases and tables, as far as a catalog has such things. */
export async function readCounterpart(server: Server, wanted: Catalog): Promise<Catalog> {
  const [ttlRules, tableModel] = await Promise.all([readRules(server, wanted), readTableModel(server, wanted)]);
  return { ttlRules, ...tableModel };
}

async function readRules(server: Server, { ttlRules = [], databases = [] }: Catalog): Promise<Catalog['ttlRules']> {
  if (ttlRules.length + databases.length === 0) return [];
  const { rules, isWhole } = await readTtlRules(server);
  const patterns = ttlRules.map(({ pattern }) => new PathPattern(`${sqlPath(stemOf(pattern))}.**`));
  if (!isWhole) await addInheritedTtl(server, rules, patterns);
  return rules.toList();
}

async function readTableModel(server: Server, { tableDatabases = [], tables = [] }: Catalog): Promise<Catalog> {
  const names = new Set([...tableDatabases.map(({ name }) => name), ...tables.map(({ database }) => database)]);
  if (names.size === 0) return {};
  const databases = (await readTableDatabases(server)).filter(({ name }) => names.has(name));
  const wanted = new Set(tables.map(definedName));
  const found = await mapInLanes(databases, ({ name: database }) =>
    readTables(server, database, (name) => wanted.has(definedName({ database, name }))),
  );
  return { tableDatabases: databases, tables: found.flat() };
}
