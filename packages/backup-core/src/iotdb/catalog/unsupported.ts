import { EVERY_PATH } from '../../catalog/catalog-paths.js';
import { type Catalog, definedName } from '../../catalog/catalog.js';
import { hasUsualTimeColumn } from '../../model/table-column.js';
import type { Server } from '../server.js';
import { SUCCESSORS } from './privileges.js';
import { readLogicalViews } from './read-tree.js';
import { unsettableTtl } from './tree-ttl.js';

/** The names that a user or role can have, from 1.3 on. */
const ACCOUNT_NAME = /^[-\w!@#$%^&*()+=]{4,32}$/;

/** By kind, the names of what this server's release cannot hold of a catalog. */
export interface UnsupportedParts {
  readonly tables: readonly string[];
  readonly definitions: readonly string[];
  readonly ttl: readonly string[];
  readonly accounts: readonly string[];
}

export async function unsupportedParts(server: Server, catalog: Catalog): Promise<UnsupportedParts> {
  const { databases = [], tableDatabases = [], tables = [] } = catalog;
  const ofTables = [
    ...tableDatabases.map(({ name }) => `the table database ${name}`),
    ...tables.map((table) => `the table ${definedName(table)}`),
  ];
  const properties = server.hasTables
    ? await tableFeatures(server, catalog)
    : databases.filter(lacksLastCache).map(({ name }) => `need_last_cache of ${name}`);
  return {
    tables: server.hasTables ? [] : ofTables,
    definitions: [...properties, ...(await logicalViews(server, catalog))],
    ttl: unsettableTtl(server, catalog).map((pattern) => `the TTL on ${pattern}`),
    accounts: [...accountNames(server, catalog), ...privileges(server, catalog)],
  };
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

/** Apache's releases know the statement but refuse it, so only a view that exists shows that it works. */
async function logicalViews(server: Server, { logicalViews: views = [] }: Catalog): Promise<string[]> {
  if (views.length === 0 || (await readLogicalViews(server, [EVERY_PATH])).length > 0) return [];
  return views.map(({ path }) => `the logical view ${path}`);
}

function accountNames(server: Server, { roles = [], users = [] }: Catalog): string[] {
  if (!server.supports('privilegesByKind')) return [];
  const illegal = [...roles, ...users].filter(({ name }) => !ACCOUNT_NAME.test(name));
  return illegal.map(({ name }) => `an account with the name ${name}`);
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
