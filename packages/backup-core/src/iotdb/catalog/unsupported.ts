import { EVERY_PATH, FOREVER, stemOf, TtlRules } from '../../catalog/catalog-paths.js';
import { type Catalog, definedName } from '../../catalog/catalog.js';
import { hasUsualTimeColumn } from '../../model/table-column.js';
import type { Origin } from '../../pipeline/source.js';
import { refused, someOf } from '../../util/errors.js';
import type { Server } from '../server.js';
import { SUCCESSORS } from './privileges.js';
import { readLogicalViews } from './read-tree.js';

/** Refuses, by name, whatever this server's release cannot hold. */
export async function refuseUnsupported(server: Server, origin: Origin, withTtl: boolean): Promise<void> {
  const { catalog } = origin;
  const names = [
    ...(server.hasTables ? await tableFeatures(server, catalog) : await tablesOf(origin)),
    ...(await logicalViews(server, catalog)),
    ...(withTtl && !server.supports('ttlPatterns') ? ttlPatterns(catalog) : []),
    ...privileges(server, catalog),
  ];
  if (names.length === 0) return;
  throw refused(
    `IoTDB ${server.properties.version} cannot hold ${someOf(names, 20)}`,
    'Choose the rest with -i, --database, --table or --exclude, or take only the values with -se false.',
  );
}

async function tablesOf(origin: Origin): Promise<string[]> {
  const { databases = [], tableDatabases = [], tables = [] } = origin.catalog;
  const names = new Set(tables.map(definedName));
  for await (const { kind, name } of origin.entities()) if (kind !== 'device') names.add(name);
  return [
    ...tableDatabases.map(({ name }) => `the table database ${name}`),
    ...Array.from(names, (name) => `the table ${name}`),
    ...databases.filter(lacksLastCache).map(({ name }) => `need_last_cache of ${name}`),
  ];
}

function lacksLastCache({ needLastCache }: { readonly needLastCache?: false }): boolean {
  return needLastCache === false;
}

async function tableFeatures(
  server: Server,
  { databases = [], tableDatabases = [], tables = [] }: Catalog,
): Promise<string[]> {
  const commented = tables.filter((table) => [table, ...table.columns].some(({ comment }) => comment !== undefined));
  const uncached = [
    ...databases,
    ...tableDatabases,
    ...tables.map((table) => ({ ...table, name: definedName(table) })),
  ];
  // A release that has one of these features shows it in a column of its table listing.
  const byColumn = Object.entries({
    TableType: tables.filter(({ view }) => view).map((table) => `the view ${definedName(table)}`),
    Comment: commented.map((table) => `the comments of ${definedName(table)}`),
    NeedLastCache: uncached.filter(lacksLastCache).map(({ name }) => `need_last_cache of ${name}`),
  }).filter(([, names]) => names.length > 0);
  const [listed = {}] =
    byColumn.length > 0 ? await server.list('show tables details from information_schema', 'table') : [];
  const unusual = server.supports('ownTimeColumn') ? [] : tables.filter(({ columns }) => !hasUsualTimeColumn(columns));
  return [
    ...byColumn.flatMap(([column, names]) => (column in listed ? [] : names)),
    ...unusual.map((table) => `the name or place of the time column of ${definedName(table)}`),
  ];
}

/** Releases from 2.0 on know the statement but refuse it, so there only a view that exists shows that it works. */
async function logicalViews(server: Server, { logicalViews: views = [] }: Catalog): Promise<string[]> {
  if (views.length === 0) return [];
  const works = server.hasTables
    ? (await readLogicalViews(server, [EVERY_PATH])).length > 0
    : server.supports('logicalViews');
  return works ? [] : views.map(({ path }) => `the logical view ${path}`);
}

/** The rules that are not the one TTL of a whole database. */
function ttlPatterns({ databases = [], ttlRules = [] }: Catalog): string[] {
  const [rules, names] = [TtlRules.of(ttlRules), new Set(databases.map(({ name }) => name))];
  const isOfDatabase = (stem: string, ttl: string): boolean =>
    names.has(stem) && ttl !== FOREVER && rules.get(stem) === ttl && rules.get(`${stem}.**`) === ttl;
  return ttlRules
    .filter(({ pattern, ttl }) => !isOfDatabase(stemOf(pattern), ttl))
    .map(({ pattern }) => `the TTL on ${pattern}`);
}

function privileges(server: Server, { roles = [], users = [] }: Catalog): string[] {
  return [...roles, ...users].flatMap(({ name, grants }) => {
    const tooNew = grants.filter(({ privilege, path }) => {
      if (path === undefined) return !server.supports('tablePrivileges');
      if (privilege in SUCCESSORS) return !server.supports('systemPrivilege');
      return (
        /^(?:READ|WRITE)_(?:DATA|SCHEMA)$|^(?:USE|MANAGE)_/.test(privilege) && !server.supports('privilegesByKind')
      );
    });
    return [...new Set(tooNew.map(({ privilege }) => `the privilege ${privilege} of ${name}`))];
  });
}
