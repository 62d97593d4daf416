import { FOREVER } from '../../catalog/catalog-paths.js';
import type { TableDefinition } from '../../catalog/catalog.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import { columnDefinition } from '../../sql/table-statements.js';
import type { Both } from '../../util/both.js';
import type { HeldNames } from '../catalog/held-names.js';
import { sqlTable } from '../catalog/read-tables.js';
import { sqlTtl, TargetTables } from '../catalog/restore-tables.js';
import { change } from '../catalog/step.js';
import type { Server } from '../server.js';
import { STATUS } from '../status.js';
import type { SchemaChange } from './schema-change.js';

const NO_TTL = `ttl=${sqlTtl(FOREVER)}`;

/** As `alterTree`, in the table model. */
export async function alterTables(
  server: Server,
  changes: SchemaChange,
  held: HeldNames,
  withTtl: boolean,
): Promise<void> {
  const [tables, databases] = [changes.altered('tables', new Set()), changes.altered('tableDatabases', new Set())];
  if (tables.length + databases.length === 0) return;
  const own = new Set(
    [...changes.altered('tables', held), ...changes.altered('tableDatabases', held)].map(({ from }) => from),
  );
  const target = await TargetTables.read(server);
  for (const { from, to } of tables) {
    const found = await target.find(from.database, from.name);
    if (found?.view && own.has(from)) await change(server, `drop view if exists ${sqlTable(from)}`, 'table');
    if (!found || found.view || !to || to.view) continue;
    await alterTable(server, found, { from, to }, withTtl);
  }
  for (const { from, to } of databases.filter((pair) => target.databases.has(pair.from.name))) {
    const name = quoteIdentifier(from.name);
    if (to && withTtl && from.ttl !== undefined && to.ttl === undefined)
      await change(server, `alter database ${name} set properties ${NO_TTL}`, 'table');
    if (!to && own.has(from) && (await server.list(`show tables from ${name}`, 'table')).length === 0)
      await change(server, `drop database if exists ${name}`, 'table');
  }
}

async function alterTable(
  server: Server,
  found: TableDefinition,
  { from, to }: Both<TableDefinition>,
  withTtl: boolean,
): Promise<void> {
  const table = sqlTable(to);
  const set = (property: string): Promise<void> =>
    change(server, `alter table ${table} set properties ${property}`, 'table');
  const comment = (subject: string, text: string | undefined): Promise<void> =>
    change(server, `comment on ${subject} is ${text === undefined ? 'null' : quoteText(text)}`, 'table');
  if (withTtl && from.ttl !== undefined && to.ttl === undefined) await set(NO_TTL);
  if (from.needLastCache !== to.needLastCache) await set(`need_last_cache=${String(to.needLastCache ?? true)}`);
  if (from.comment !== to.comment) await comment(`table ${table}`, to.comment);
  const earlier = new Map(from.columns.map((column) => [column.name, column]));
  const present = new Set(found.columns.map(({ name }) => name));
  for (const column of to.columns.filter(({ name, category }) => category !== 'TIME' || present.has(name))) {
    if (!present.has(column.name))
      await change(
        server,
        `alter table ${table} add column if not exists ${columnDefinition(column)}`,
        'table',
        STATUS.columnExists,
      );
    else if (earlier.get(column.name)?.comment !== column.comment)
      await comment(`column ${table}.${quoteIdentifier(column.name)}`, column.comment);
  }
}
