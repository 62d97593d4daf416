import { definedName, type TableDefinition } from '../../catalog/catalog.js';
import { isDataType } from '../../model/data-type.js';
import { type ColumnSchema, type Table, tableName } from '../../model/entity.js';
import type { TableColumn } from '../../model/table-column.js';
import { SYSTEM_DATABASES } from '../../selection/selection.js';
import { refused } from '../../util/errors.js';
import type { Server } from '../server.js';
import { listDefinitions, type TableListing } from './list-definitions.js';
import { labelsOf } from './table-queries.js';
import { sqlName } from './table-sql.js';

const ROLES: Readonly<Record<string, ColumnSchema['role']>> = { TAG: 'tag', ATTRIBUTE: 'attribute' };

/** The base tables that are `wanted`, in databases that `mayHold` one, by name. */
export async function listTables(
  server: Server,
  wanted: (database: string, table: string) => boolean,
  mayHold: (database: string) => boolean,
): Promise<Table[]> {
  if (!server.hasTables) return [];
  const isChosen = (database: string, table: string, isView: boolean): boolean =>
    !isView && !SYSTEM_DATABASES.has(database) && mayHold(database) && wanted(database, table);
  const { chosen, names } = await listDefinitions(server, undefined, isChosen);
  for (const { definition } of chosen) checkWildcard(definition, names);
  return chosen.map(({ definition }) => tableOf(definition)).sort((left, right) => (left.name < right.name ? -1 : 1));
}

/** The server takes a star in a table's name as a wildcard, and mixes in the devices of the tables that match. */
function checkWildcard({ database, name: table }: TableDefinition, all: TableListing['names']): void {
  const pieces = table.split('*');
  if (pieces.length === 1) return;
  const [start, end] = [pieces[0], pieces[pieces.length - 1]];
  const other = all.find(
    ({ database: each, name }) => each === database && name !== table && name.startsWith(start) && name.endsWith(end),
  );
  if (!other) return;
  throw refused(
    `${tableName(database, table)}: the server cannot tell its devices from those of ${definedName(other)}`,
    'Leave the table out with --exclude.',
  );
}

/** The table of this name, as the server has it now. */
export async function describeTable(server: Server, table: Table): Promise<Table> {
  const columns = (await server.list(`describe ${sqlName(table)}`, 'table'))
    .map((row) => ({
      name: String(row.ColumnName),
      type: String(row.DataType),
      category: row.Category as TableColumn['category'],
    }))
    .filter(({ type }) => isDataType(type));
  return tableOf({ database: table.database, name: table.table, columns });
}

function tableOf({ database, name: table, columns: declared }: TableDefinition): Table {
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
