import { isDataType } from '../../model/data-type.js';
import { type ColumnSchema, type Table, tableName } from '../../model/entity.js';
import { SYSTEM_DATABASES } from '../../selection/selection.js';
import { quoteText } from '../../sql/quoting.js';
import { refused } from '../../util/errors.js';
import { rowsOfPage, type Server } from '../server.js';
import type { Session } from '../session.js';
import { labelsOf } from './table-queries.js';
import { sqlName } from './table-sql.js';

/** Of a table or column that is half made, or half dropped. */
const UNUSABLE = new Set<unknown>(['PRE_CREATE', 'PRE_DELETE']);
const ROLES: Readonly<Record<string, ColumnSchema['role']>> = { TAG: 'tag', ATTRIBUTE: 'attribute' };

interface Declared {
  readonly name: string;
  readonly type: string;
  readonly category: string;
}

interface Listed {
  readonly database: string;
  readonly table: string;
  readonly columns: Declared[];
}

/** The base tables that are `wanted`, in databases that `mayHold` one, by name. */
export async function listTables(
  server: Server,
  wanted: (database: string, table: string) => boolean,
  mayHold: (database: string) => boolean,
): Promise<Table[]> {
  if (!server.hasTables) return [];
  const isChosen = (database: string, table: string): boolean =>
    !SYSTEM_DATABASES.has(database) && mayHold(database) && wanted(database, table);
  const listed = await server.run((session) => listWithColumns(session, isChosen), 'table');
  // A table that was dropped between the two listings has no columns.
  const tables = listed.filter(({ columns }) => columns.length > 0).map(tableOf);
  return tables.sort((left, right) => (left.name < right.name ? -1 : 1));
}

async function listWithColumns(
  session: Session,
  isChosen: (database: string, table: string) => boolean,
): Promise<Listed[]> {
  const listed = new Map<string, Listed>();
  const all: [database: string, table: string][] = [];
  for await (const page of session.query('select * from information_schema.tables')) {
    for (const row of rowsOfPage(page)) {
      const [database, table] = [String(row.database), String(row.table_name)];
      all.push([database, table]);
      // A server without views lists no type.
      const isBase = (row.table_type ?? 'BASE TABLE') === 'BASE TABLE';
      if (isBase && !UNUSABLE.has(row.status) && isChosen(database, table)) {
        listed.set(tableName(database, table), { database, table, columns: [] });
      }
    }
  }
  if (listed.size === 0) return [];
  for (const each of listed.values()) checkWildcard(each, all);
  const databases = [...new Set([...listed.values()].map(({ database }) => quoteText(database)))];
  const sql = `select * from information_schema.columns where "database" in (${databases.join()})`;
  for await (const page of session.query(sql)) {
    for (const row of rowsOfPage(page).filter(({ status }) => !UNUSABLE.has(status))) {
      const column = { name: String(row.column_name), type: String(row.datatype), category: String(row.category) };
      listed.get(tableName(String(row.database), String(row.table_name)))?.columns.push(column);
    }
  }
  return [...listed.values()];
}

/** The server takes a star in a table's name as a wildcard, and mixes in the devices of the tables that match. */
function checkWildcard({ database, table }: Listed, all: readonly (readonly [string, string])[]): void {
  const pieces = table.split('*');
  if (pieces.length === 1) return;
  const [start, end] = [pieces[0], pieces[pieces.length - 1]];
  const other = all.find(
    ([each, name]) => each === database && name !== table && name.startsWith(start) && name.endsWith(end),
  );
  if (!other) return;
  throw refused(
    `${tableName(database, table)}: the server cannot tell its devices from those of ${tableName(...other)}`,
    'Leave the table out with --exclude.',
  );
}

/** The table of this name, as the server has it now. */
export async function describeTable(server: Server, table: Table): Promise<Table> {
  const columns = (await server.list(`describe ${sqlName(table)}`, 'table'))
    .map((row) => ({ name: String(row.ColumnName), type: String(row.DataType), category: String(row.Category) }))
    .filter(({ type }) => isDataType(type));
  return tableOf({ database: table.database, table: table.table, columns });
}

function tableOf({ database, table, columns: declared }: Listed): Table {
  const name = tableName(database, table);
  let timeColumn = 'time';
  const columns: ColumnSchema[] = [];
  for (const { name: column, type, category } of declared) {
    const role = ROLES[category];
    if (category === 'TIME') timeColumn = column;
    else if (isDataType(type)) columns.push({ name: column, type, ...(role && { role }) });
    else {
      throw refused(
        `${name}: the column ${column} has the type ${type}, which cannot be read back whole`,
        'Leave the table out with --exclude.',
      );
    }
  }
  return { kind: 'table', name, database, table, timeColumn, columns };
}

/** The devices of a table, if there is anything to say about one that has no rows. */
export function rosterOf(table: Table): Table | undefined {
  const { name, database, timeColumn } = table;
  const columns = labelsOf(table);
  return columns.length > 0 ? { kind: 'roster', name, database, table: table.table, timeColumn, columns } : undefined;
}

/** Those of `columns` that the table lacks. */
export function columnsNotIn(table: Table, columns: readonly ColumnSchema[]): ColumnSchema[] {
  const names = new Set(table.columns.map(({ name }) => name.toLowerCase()));
  return columns.filter(({ name }) => !names.has(name.toLowerCase()));
}
