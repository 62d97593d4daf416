import { isWithin, parsePath } from '../model/path.js';
import type { Renaming } from '../selection/renaming.js';
import { pathsIn, replacePaths } from '../sql/tree-tokens.js';
import { usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import { EVERY_PATH, lineage, nearestAncestor, overlap, TtlRules } from './catalog-paths.js';
import {
  type Account,
  type Catalog,
  definedName,
  type Grant,
  sortedBy,
  type TableDatabase,
  type TableDefinition,
  type Template,
  tidyCatalog,
  type TreeDatabase,
  type TtlRule,
} from './catalog.js';

type Move = readonly [from: string, to: string];

const HINT = 'Change the --rename rules, or leave one of the two out.';

/** The catalog as it is once things have landed. Devices that leave a database, template or TTL take it along. */
export function renameCatalog(catalog: Catalog, renaming: Renaming, warn: Warn): Catalog {
  const moves = [...renaming.paths].sort(([, left], [, right]) => parsePath(left).length - parsePath(right).length);
  const tables = renameEach(catalog.tables, definedName, (table) => renameTable(table, renaming, moves, warn));
  const continuousQueries = catalog.continuousQueries?.filter(({ name, statement }) => {
    const isMoved = pathsIn(statement).some((path) => moves.some(([from]) => overlap(from, path)));
    if (isMoved)
      warn('LEFT_OUT', `the continuous query ${name} is left out, since it names a renamed path: ${statement}`);
    return !isMoved;
  });
  return tidyCatalog({
    ...catalog,
    databases: renameDatabases(catalog.databases ?? [], renaming, moves),
    templates: renameTemplates(catalog.templates ?? [], renaming, moves),
    ttlRules: renameTtlRules(catalog.ttlRules ?? [], renaming, moves),
    logicalViews: renameEach(
      catalog.logicalViews,
      ({ path }) => path,
      ({ path, source }) => ({
        path: renaming.path(path),
        source: replacePaths(source, (each) => renaming.path(each)),
      }),
    ),
    continuousQueries,
    tableDatabases: renameTableDatabases(catalog, tables, renaming),
    tables,
    roles: catalog.roles?.map((role) => renameAccount(role, renaming)),
    users: catalog.users?.map((user) => renameAccount(user, renaming)),
  });
}

/** Renames each item, in order, refusing two that get one name. */
function renameEach<T>(items: readonly T[] = [], nameOf: (item: T) => string, rename: (item: T) => T): T[] {
  const sources = new Map<string, string>();
  return items.map((item) => {
    const renamed = rename(item);
    const other = sources.get(nameOf(renamed));
    if (other !== undefined) throw usage(`${other} and ${nameOf(item)} would both become ${nameOf(renamed)}`, HINT);
    sources.set(nameOf(renamed), nameOf(item));
    return renamed;
  });
}

function renameDatabases(
  databases: readonly TreeDatabase[],
  renaming: Renaming,
  moves: readonly Move[],
): TreeDatabase[] {
  const rename = (database: TreeDatabase): TreeDatabase => ({ ...database, name: renaming.path(database.name) });
  const real = renameEach(
    databases.filter(({ implied }) => !implied),
    ({ name }) => name,
    rename,
  );
  const names = new Set(real.map(({ name }) => name));
  for (const name of names) {
    const [, ...ancestors] = lineage(name);
    const outer = ancestors.find((path) => names.has(path));
    if (outer) throw usage(`the database ${name} would lie inside the database ${outer}`, HINT);
    if (name === 'root') throw usage('--rename would make root itself a database');
  }
  const left = moves.flatMap(([from, to]): TreeDatabase[] => {
    const database = databases.find(({ name }) => name !== from && isWithin(from, name));
    return database ? [{ ...database, name: to, implied: true }] : [];
  });
  const implied = [...databases.filter((database) => database.implied).map(rename), ...left];
  return [...real, ...implied.filter(({ name }) => nearestAncestor(name, names) === undefined)];
}

function renameTemplates(templates: readonly Template[], renaming: Renaming, moves: readonly Move[]): Template[] {
  const owners = new Map<string, string>();
  const clash = (path: string, one: string, other: string): Error =>
    usage(`${path} would be under two device templates, ${one} and ${other}`, HINT);
  const renamed = templates.map((template) => {
    const own = new Set(template.setOn);
    const left = moves.filter(([from]) => nearestAncestor(from, own) !== undefined).map(([, to]) => to);
    const paths = new Set([...template.setOn.map((path) => renaming.path(path)), ...left]);
    const setOn = [...paths].filter((path) => ![...lineage(path)].slice(1).some((each) => paths.has(each))).sort();
    for (const path of setOn) {
      const other = owners.get(path);
      if (other !== undefined) throw clash(path, other, template.name);
      owners.set(path, template.name);
    }
    return { ...template, setOn };
  });
  for (const [path, name] of owners) {
    const [, ...ancestors] = lineage(path);
    const other = ancestors.map((each) => owners.get(each)).find((each) => each !== undefined);
    if (other !== undefined) throw clash(path, other, name);
  }
  return renamed;
}

function renameTtlRules(rules: readonly TtlRule[], renaming: Renaming, moves: readonly Move[]): TtlRule[] {
  const [before, after] = [TtlRules.of(rules), new TtlRules()];
  const land = (pattern: string, ttl: string): void => {
    if ((after.get(pattern) ?? ttl) !== ttl) throw usage(`two different TTL rules would land on ${pattern}`, HINT);
    after.set(pattern, ttl);
  };
  for (const { pattern, ttl } of rules) land(renaming.path(pattern), ttl);
  // Moves come shallowest first, so each sees the rules that those above it added.
  for (const [from, to] of moves) {
    for (const suffix of from === 'root' || to === 'root' ? ['.**'] : ['', '.**']) {
      const ttl = before.inForce(from + suffix);
      if (after.inForce(to + suffix) !== ttl) land(to + suffix, ttl);
    }
  }
  return after.toList();
}

function renameTable(
  definition: TableDefinition,
  renaming: Renaming,
  moves: readonly Move[],
  warn: Warn,
): TableDefinition {
  const { columns, view } = definition;
  const [database, name] = renaming.table(definition.database, definition.name);
  if (view) {
    const path = renaming.path(view.path);
    for (const [from, to] of moves) {
      if (from === view.path || !isWithin(from, view.path) || isWithin(to, path)) continue;
      warn(
        'TARGET_DIFFERS',
        `the view ${definedName({ database, name })} does not show the devices that move to ${to}`,
      );
    }
    return { ...definition, database, name, view: { ...view, path } };
  }
  const added = renaming.addedTags({
    name: definedName(definition),
    columns: columns.map((each) => ({
      name: each.name,
      type: 'STRING',
      ...(each.category === 'TAG' && { role: 'tag' }),
    })),
  });
  const tags = added.map((tag) => ({ name: tag.name, type: tag.type, category: 'TAG' as const }));
  return { ...definition, database, name, columns: [...columns, ...tags] };
}

/** A table that moves to a database which the catalog lacks gives that one the properties of its old one. */
function renameTableDatabases(
  catalog: Catalog,
  tables: readonly TableDefinition[],
  renaming: Renaming,
): TableDatabase[] {
  const old = new Map(catalog.tableDatabases?.map((database) => [database.name, database]));
  const entered = (catalog.tables ?? []).flatMap((table, index) => {
    const database = old.get(table.database);
    return database ? [{ ...database, name: tables[index].database }] : [];
  });
  const [left, kept] = [catalog.tables ?? [], tables].map((each) => new Set(each.map(({ database }) => database)));
  const staying = catalog.tableDatabases?.filter(({ name }) => !left.has(name) || kept.has(renaming.database(name)));
  const renamed = renameEach(
    staying,
    ({ name }) => name,
    (database) => ({ ...database, name: renaming.database(database.name) }),
  );
  return sortedBy([...entered, ...renamed], ({ name }) => name);
}

/** A privilege follows what it names. One on all paths stays so, and none is widened to reach what moved out of it. */
function renameAccount(account: Account, renaming: Renaming): Account {
  const grants = account.grants.map((grant): Grant => {
    if (grant.path !== undefined)
      return grant.path === EVERY_PATH ? grant : { ...grant, path: renaming.path(grant.path) };
    if (grant.database === undefined) return grant;
    if (grant.table === undefined) return { ...grant, database: renaming.database(grant.database) };
    const [database, table] = renaming.table(grant.database, grant.table);
    return { ...grant, database, table };
  });
  return { ...account, grants };
}
