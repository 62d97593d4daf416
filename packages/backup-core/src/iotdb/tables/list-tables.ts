import { inLanes } from '../../model/async.js';
import { isDataType } from '../../model/data-type.js';
import { type ColumnSchema, quoteIdentifier, quoteText, type Table, tableName } from '../../model/entity.js';
import { refused } from '../../model/errors.js';
import type { Row, Server } from '../server.js';

const SYSTEM_DATABASES = new Set(['information_schema', '__audit']);
const ROLES: Readonly<Record<string, ColumnSchema['role']>> = { TAG: 'tag', ATTRIBUTE: 'attribute' };

/** The base tables that are `wanted`, by name. Only databases that `mayHold` one are looked into. */
export async function listTables(
  server: Server,
  wanted: (database: string, table: string) => boolean,
  mayHold: (database: string) => boolean,
): Promise<Table[]> {
  if (!server.hasTables) return [];
  const databases = (await server.list('show databases', 'table')).map((row) => String(row.Database));
  const tables: Table[] = [];
  await inLanes(databases.filter((database) => !SYSTEM_DATABASES.has(database) && mayHold(database)), 2, async (database) => {
    const listed = await server.list(`show tables details from ${quoteIdentifier(database)}`, 'table');
    const names = listed.filter((row) => (row.TableType ?? 'BASE TABLE') === 'BASE TABLE').map((row) => String(row.TableName)).filter((name) => wanted(database, name));
    if (names.length === 0) return;
    const rows = await server.list(`select * from information_schema.columns where database = ${quoteText(database)}`, 'table');
    for (const name of names) tables.push(tableOf(database, name, rows.filter((row) => row.table_name === name)));
  });
  return tables.sort((left, right) => (left.name < right.name ? -1 : 1));
}

function tableOf(database: string, table: string, rows: readonly Row[]): Table {
  const name = tableName(database, table);
  const columns = rows.filter((row) => row.category !== 'TIME').map((row): ColumnSchema => {
    const [type, role] = [String(row.datatype), ROLES[String(row.category)]];
    if (!isDataType(type)) throw refused(`${name} has the type ${type}`);
    return { name: String(row.column_name), type, ...(role && { role }) };
  });
  return { kind: 'table', name, database, table, timeColumn: String(rows.find((row) => row.category === 'TIME')?.column_name), columns };
}

/** The devices of a table, unless it has nothing to say of a device without rows. */
export function rosterOf(table: Table): Table | undefined {
  const columns = table.columns.filter((column) => column.role);
  if (columns.length === 0) return undefined;
  const { name, database, timeColumn } = table;
  return { kind: 'roster', name, database, table: table.table, timeColumn, columns };
}
