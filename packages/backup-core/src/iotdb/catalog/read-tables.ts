import { definedName, type TableDatabase, type TableDefinition } from '../../catalog/catalog.js';
import { formatPath, parsePath } from '../../model/path.js';
import { SYSTEM_DATABASES } from '../../selection/selection.js';
import { qualifiedName } from '../../sql/table-statements.js';
import { refused } from '../../util/errors.js';
import type { Server } from '../server.js';
import { listDefinitions } from '../tables/list-definitions.js';
import { cellsOf, listIfAllowed, mapInLanes, present, propertiesOf, ttlOf } from './listing.js';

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
    .map((row) => ({ name: String(row.Database), ...ttlOf(row['TTL(ms)']), ...propertiesOf(row) }))
    .filter(({ name }) => !SYSTEM_DATABASES.has(name));
}

/** The tables and views of one database that are `wanted`. */
export async function readTables(
  server: Server,
  database: string,
  wanted: (table: string) => boolean,
): Promise<TableDefinition[]> {
  const { chosen } = await listDefinitions(server, database, (_, table) => wanted(table));
  return mapInLanes(chosen, async ({ definition, isView }) => {
    if (!isView) return definition;
    const [created] = await server.list(`show create view ${sqlTable(definition)}`, 'table');
    return withView(definition, cellsOf(created)[1]);
  });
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
