import { FOREVER } from '../../catalog/catalog-paths.js';
import { definedName, type TableDatabase, type TableDefinition, type Ttl } from '../../catalog/catalog.js';
import { formatPath, parsePath } from '../../model/path.js';
import type { TableColumn } from '../../model/table-column.js';
import { SYSTEM_DATABASES } from '../../selection/selection.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import { qualifiedName } from '../../sql/table-statements.js';
import { refused } from '../../util/errors.js';
import type { ListedRow, Server } from '../server.js';
import { cellsOf, lastCacheOf, listIfAllowed, mapInLanes, present, propertiesOf } from './listing.js';

const IDENTIFIER = '"(?:[^"]|"")*"';
const DDL_TOKEN = new RegExp(
  String.raw`${IDENTIFIER}|'(?:[^']|'')*'|\x60(?:[^\x60]|\x60\x60)*\x60|[^\s"'\x60(),.]+`,
  'g',
);

export function sqlTable({ database, name }: Pick<TableDefinition, 'database' | 'name'>): string {
  return qualifiedName(database, name);
}

export async function readTableDatabases(server: Server): Promise<TableDatabase[]> {
  const rows = server.hasTables ? await listIfAllowed(server, 'show databases details', 'table') : [];
  return (rows ?? [])
    .map((row) => ({ name: String(row.Database), ...ttlOf(row), ...propertiesOf(row) }))
    .filter(({ name }) => !SYSTEM_DATABASES.has(name));
}

/** The tables and views of one database that are `wanted`. */
export async function readTables(
  server: Server,
  database: string,
  wanted: (table: string) => boolean,
): Promise<TableDefinition[]> {
  const listed = await listIfAllowed(server, `show tables details from ${quoteIdentifier(database)}`, 'table');
  const rows = (listed ?? []).filter((row) => row.Status === 'USING' && wanted(String(row.TableName)));
  if (rows.length === 0) return [];
  const columns = await readColumns(server, database);
  return mapInLanes(rows, async (row) => {
    const name = String(row.TableName);
    const table = {
      database,
      name,
      columns: columns.get(name) ?? [],
      ...present('comment', row.Comment),
      ...ttlOf(row),
    };
    if (row.TableType !== 'VIEW FROM TREE') return { ...table, ...lastCacheOf(row) };
    const [created] = await server.list(`show create view ${sqlTable(table)}`, 'table');
    return withView(table, cellsOf(created)[1]);
  });
}

function ttlOf(row: ListedRow): { ttl?: Ttl } {
  return row['TTL(ms)'] === FOREVER ? {} : present('ttl', row['TTL(ms)']);
}

async function readColumns(server: Server, database: string): Promise<Map<string, TableColumn[]>> {
  const sql = `select * from information_schema.columns where database = ${quoteText(database)}`;
  const tables = new Map<string, TableColumn[]>();
  for (const row of await server.list(sql, 'table')) {
    if (row.status === 'PRE_DELETE') continue;
    const columns = tables.get(String(row.table_name)) ?? [];
    tables.set(String(row.table_name), columns);
    columns.push({
      name: String(row.column_name),
      type: String(row.datatype),
      category: row.category as TableColumn['category'],
      ...present('comment', row.comment),
    });
  }
  return tables;
}

/** Adds what only the text of `show create view` tells: the tree path, RESTRICT, and where fields come from. */
function withView(table: TableDefinition, statement: string): TableDefinition {
  const tokens: string[] = statement.match(DDL_TOKEN) ?? [];
  const unquote = (token: string): string => (token.startsWith('"') ? token.slice(1, -1).replaceAll('""', '"') : token);
  const pathAt = tokens.indexOf('AS') + 1;
  if (tokens[pathAt] !== 'root' || tokens.at(-1) !== '**')
    throw refused(`the definition of the view ${definedName(table)} cannot be read`, 'Leave it out with --exclude.');
  const nodes = tokens.slice(pathAt, -1).map(unquote);
  const path = formatPath(nodes.map((node) => (node.startsWith('`') ? parsePath(node)[0] : node)));
  // A field is written: name, type, FIELD, FROM, measurement.
  const sources = new Map(
    tokens.flatMap((token, at) => (token === 'FROM' ? [[unquote(tokens[at - 3]), unquote(tokens[at + 1])]] : [])),
  );
  return {
    ...table,
    columns: table.columns.map((column) => ({ ...column, ...present('from', sources.get(column.name)) })),
    view: { path, ...(tokens.slice(0, pathAt).includes('RESTRICT') && { restrict: true }) },
  };
}
