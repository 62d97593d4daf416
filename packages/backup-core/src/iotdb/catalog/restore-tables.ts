import { isDeepStrictEqual } from 'node:util';
import { FOREVER } from '../../catalog/catalog-paths.js';
import { definedName, type TableDatabase, type TableDefinition } from '../../catalog/catalog.js';
import type { Table } from '../../model/entity.js';
import { formatNode, parsePath } from '../../model/path.js';
import type { TableColumn } from '../../model/table-column.js';
import type { Origin } from '../../pipeline/source.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import { commentClause, createStatement } from '../../sql/table-statements.js';
import { refused } from '../../util/errors.js';
import { warnOfEach } from '../../util/warnings.js';
import type { Server } from '../server.js';
import { STATUS } from '../status.js';
import { checkDatabaseName } from './database-names.js';
import { readTableDatabases, readTables, sqlTable } from './read-tables.js';
import { change, propertyNotices, settableProperties, type CatalogStep } from './step.js';

const READ_ONLY_DATABASES = ['information_schema', '__audit'];

/** The table model of the target before the restore. A database is looked into when it is first asked about. */
export class TargetTables {
  private readonly listings: Map<string, Promise<Map<string, TableDefinition>>> = new Map();

  private constructor(
    private readonly server: Server,
    readonly databases: ReadonlyMap<string, TableDatabase>,
  ) {}

  static async read(server: Server): Promise<TargetTables> {
    return new TargetTables(server, new Map((await readTableDatabases(server)).map((each) => [each.name, each])));
  }

  async find(database: string, table: string): Promise<TableDefinition | undefined> {
    if (!this.databases.has(database)) return undefined;
    const listing = this.listings.get(database) ?? this.list(database);
    this.listings.set(database, listing);
    return (await listing).get(table);
  }

  private async list(database: string): Promise<Map<string, TableDefinition>> {
    return new Map((await readTables(this.server, database, () => true)).map((table) => [table.name, table]));
  }
}

/** Databases and tables are made without their TTL. A view's hides nothing for good, so it has it if `withTtl`. */
export async function planTables(
  server: Server,
  origin: Origin,
  target: TargetTables,
  withTtl: boolean,
): Promise<CatalogStep> {
  const { catalog } = origin;
  const databases: TableDatabase[] = [];
  for (const database of catalog.tableDatabases ?? []) {
    const found = target.databases.get(database.name);
    if (found) warnOfEach(server.warn, 'TARGET_DIFFERS', propertyNotices(database.name, database, found));
    else databases.push(database);
  }
  for (const { name } of databases) checkDatabaseName(name, 'table');
  for await (const entity of origin.entities()) if (entity.kind !== 'device') await checkWritable(entity, target);
  const missing: TableDefinition[] = [];
  for (const table of catalog.tables ?? []) {
    const found = await target.find(table.database, table.name);
    if (found) checkExisting(server, table, found);
    else missing.push(table);
  }
  // A view made without fields would take on those of the series that it finds, so it is made before they are.
  const late = new Set(
    missing.filter(({ view, columns }) => view && columns.some(({ category }) => category === 'FIELD')),
  );
  const create = async (tables: Iterable<TableDefinition>): Promise<void> => {
    for (const table of tables) await change(server, creationOf(table, withTtl), 'table', STATUS.tableExists);
  };
  return {
    async beforeData(): Promise<void> {
      if (databases.length > 0) await createDatabases(server, databases);
      await create(missing.filter((table) => !late.has(table)));
    },
    afterData: () => create(late),
  };
}

/** For a table that gets rows, which need not be in the catalog. */
async function checkWritable({ name, database, table }: Table, target: TargetTables): Promise<void> {
  if (READ_ONLY_DATABASES.includes(database))
    throw refused(`${name} cannot be written, since ${database} is the server's own`, 'Move it with --rename.');
  if (!target.databases.has(database)) checkDatabaseName(database, 'table');
  if ((await target.find(database, table))?.view)
    throw refused(`${name} is a view on the target, and takes no rows`, 'Use --rename or --exclude, or drop it there.');
}

function checkExisting(server: Server, wanted: TableDefinition, found: TableDefinition): void {
  const name = definedName(wanted);
  if (Boolean(wanted.view) !== Boolean(found.view)) {
    const [was, is] = wanted.view ? ['view', 'table'] : ['table', 'view'];
    throw refused(`the ${was} ${name} is a ${is} on the target`, 'Use --rename or --exclude, or drop it there.');
  }
  const { columns, comment, view } = wanted;
  if (!isDeepStrictEqual([columns, comment, view], [found.columns, found.comment, found.view])) {
    const kept = view ? 'is kept as it is' : 'keeps its column order and comments';
    server.warn(
      'TARGET_DIFFERS',
      `the ${view ? 'view' : 'table'} ${name} is defined differently on the target, and ${kept}`,
    );
  }
}

/** Creating one with its TTL would also put that TTL on the tree paths of the same name. Altering it does not. */
async function createDatabases(server: Server, databases: readonly TableDatabase[]): Promise<void> {
  for (const database of databases) {
    const properties = settableProperties(database);
    const sql = `create database if not exists ${quoteIdentifier(database.name)}${properties && ` with (${properties})`}`;
    await change(server, sql, 'table', STATUS.databaseExists);
  }
  const created = new Map((await readTableDatabases(server)).map((database) => [database.name, database]));
  for (const database of databases)
    warnOfEach(
      server.warn,
      'TARGET_DIFFERS',
      propertyNotices(database.name, database, created.get(database.name) ?? database),
    );
}

export function sqlTtl(ttl: string): string {
  return ttl === FOREVER ? quoteText(ttl) : ttl;
}

function creationOf(table: TableDefinition, withTtl: boolean): string {
  const { view, comment, ttl = FOREVER, needLastCache } = table;
  const columns = view ? table.columns.map(withSource) : table.columns;
  const start = createStatement(view ? 'VIEW' : 'TABLE', sqlTable(table), columns) + commentClause(comment);
  // A TTL is always named, or the table would take its database's.
  if (!view) return `${start} with (ttl=${sqlTtl(FOREVER)}${needLastCache === false ? ', need_last_cache=false' : ''})`;
  const nodes = parsePath(view.path).slice(1);
  const path = ['root', ...nodes.map((node) => quoteIdentifier(formatNode(node))), '**'].join('.');
  return `${start}${view.restrict ? ' restrict' : ''} with (ttl=${sqlTtl(withTtl ? ttl : FOREVER)}) as ${path}`;
}

/** A view's field that the server found by itself keeps its capitals, which a declared one loses. */
function withSource(column: TableColumn): TableColumn {
  const { name, category } = column;
  return category === 'FIELD' && name !== name.toLowerCase() ? { from: name, ...column } : column;
}
