import type { TableDefinition } from '../../catalog/catalog.js';
import { tableName } from '../../model/entity.js';
import type { TableColumn } from '../../model/table-column.js';
import { quoteText } from '../../sql/quoting.js';
import { lastCacheOf, present, ttlOf } from '../catalog/listing.js';
import { type ListedRow, rowsOfPage } from '../listed-rows.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';

/** Of a table or column that is half made, or half dropped. */
const UNUSABLE = new Set<unknown>(['PRE_CREATE', 'PRE_DELETE']);

/** A table or a view. Its definition lacks what only `show create view` tells. */
export interface ListedTable {
  readonly definition: TableDefinition;
  readonly isView: boolean;
}

export interface TableListing {
  readonly chosen: readonly ListedTable[];
  /** Also those that were not chosen. */
  readonly names: readonly Pick<TableDefinition, 'database' | 'name'>[];
}

/** The tables and views that the user can see, in one database or in all. */
export function listDefinitions(
  server: Server,
  inDatabase: string | undefined,
  isChosen: (database: string, table: string, isView: boolean) => boolean,
): Promise<TableListing> {
  return server.run(async (session) => {
    const chosen = new Map<string, ListedTable & { readonly columns: TableColumn[] }>();
    const names: Pick<TableDefinition, 'database' | 'name'>[] = [];
    for await (const row of schemaRows(session, 'tables', inDatabase === undefined ? undefined : [inDatabase])) {
      const [database, name] = [String(row.database), String(row.table_name)];
      names.push({ database, name });
      // A server without views lists no type.
      const isView = (row.table_type ?? 'BASE TABLE') !== 'BASE TABLE';
      if (UNUSABLE.has(row.status) || !isChosen(database, name, isView)) continue;
      const columns: TableColumn[] = [];
      const definition = {
        database,
        name,
        columns,
        ...present('comment', row.comment),
        ...ttlOf(row['ttl(ms)']),
        ...(!isView && lastCacheOf(row.need_last_cache)),
      };
      chosen.set(tableName(database, name), { definition, isView, columns });
    }
    if (chosen.size === 0) return { chosen: [], names };
    const databases = new Set(Array.from(chosen.values(), ({ definition }) => definition.database));
    for await (const row of schemaRows(session, 'columns', [...databases])) {
      if (UNUSABLE.has(row.status)) continue;
      chosen.get(tableName(String(row.database), String(row.table_name)))?.columns.push({
        name: String(row.column_name),
        type: String(row.datatype),
        category: row.category as TableColumn['category'],
        ...present('comment', row.comment),
      });
    }
    // A table that was dropped between the two queries has no columns.
    return { chosen: [...chosen.values()].filter(({ columns }) => columns.length > 0), names };
  }, 'table');
}

async function* schemaRows(
  session: Session,
  listing: 'tables' | 'columns',
  databases: readonly string[] | undefined,
): AsyncGenerator<ListedRow> {
  const condition = databases ? ` where "database" in (${databases.map(quoteText).join()})` : '';
  for await (const page of session.query(`select * from information_schema.${listing}${condition}`))
    yield* rowsOfPage(page);
}
