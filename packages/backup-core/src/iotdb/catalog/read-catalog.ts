import { overlap, type TtlRules } from '../../catalog/catalog-paths.js';
import { type Catalog, type TableDatabase, tidyCatalog, type TreeDatabase } from '../../catalog/catalog.js';
import { formatPath } from '../../model/path.js';
import type { Selection } from '../../selection/selection.js';
import { allDone, awaitedLater } from '../../util/async.js';
import { someOf } from '../../util/errors.js';
import { type Warn, warnOfEach } from '../../util/warnings.js';
import type { ListedRow } from '../listed-rows.js';
import type { Server } from '../server.js';
import { devicePatternsOf } from '../tree/list-series.js';
import type { Dialect } from '../session.js';
import { ServerError } from '../status.js';
import { HIDDEN_TEMPLATE } from './hidden-templates.js';
import { cellsOf, listIfAllowed, mapInLanes } from './listing.js';
import { readAccounts } from './read-accounts.js';
import { readTableDatabases, readTables } from './read-tables.js';
import { addInheritedTtl, readDatabases, readLogicalViews, readTemplates, readTtlRules } from './read-tree.js';

/** What has a jar, a secret or a position that no client can read, and the listing that names it. */
const NOT_CARRIED = {
  function: 'functions',
  trigger: 'triggers',
  pipe: 'pipes',
  'pipe plugin': 'pipeplugins',
  topic: 'topics',
};

/** All that this selection could need of a server's catalog. `selectCatalog` narrows it to what it does need. */
export async function readCatalog(server: Server, selection: Selection, warn: Warn): Promise<Catalog> {
  let listing: Promise<TableDatabase[]> | undefined;
  const tableDatabases = (): Promise<TableDatabase[]> => (listing ??= awaitedLater(readTableDatabases(server)));
  const hasTree = selection.paths.length > 0;
  const parts = await allDone<Catalog>([
    ...(hasTree ? [readDatabasesAndTtl(server, selection, tableDatabases, warn)] : []),
    ...(hasTree && selection.wantsStructure ? [readTemplatesAndViews(server, selection)] : []),
    readTableModel(server, selection, tableDatabases, warn),
    ...(selection.isEverything && selection.wantsStructure
      ? [readAccounts(server), readContinuousQueries(server), readNotCarried(server)]
      : []),
  ]);
  const catalog = tidyCatalog(...parts);
  warnOfEach(warn, 'LEFT_OUT', notCarriedNotices(catalog));
  return catalog;
}

export function notCarriedNotices({ notCarried = [] }: Catalog): string[] {
  const others = notCarried.filter(({ kind }) => kind !== HIDDEN_TEMPLATE);
  const templates = notCarried.filter(({ kind }) => kind === HIDDEN_TEMPLATE).map(({ name }) => name);
  const notices: string[] = [];
  if (others.length > 0) {
    const names = others.map(({ kind, name }) => `${kind} ${name}`).join(', ');
    notices.push(`a backup cannot carry these, so create them again by hand: ${names}`);
  }
  if (templates.length > 0)
    notices.push(
      `the source showed these device templates only to root, so their devices get ordinary series: ${someOf(templates)}`,
    );
  return notices;
}

async function readDatabasesAndTtl(
  server: Server,
  selection: Selection,
  tableDatabases: () => Promise<TableDatabase[]>,
  warn: Warn,
): Promise<Catalog> {
  const databases = await readDatabases(server);
  if (!selection.wantsStructure) return { databases };
  const { rules, isWhole } = await readTtlRules(server);
  if (!isWhole) await addInheritedTtl(server, rules, await devicePatternsOf(server, selection));
  if ([...rules.keys()].some((pattern) => rules.has(`${pattern}.**`))) {
    const shared = dropTableDatabaseRules(rules, await tableDatabases(), databases);
    for (const path of shared.filter((each) => isTouched(selection, each)))
      warn(
        'LEFT_OUT',
        `the TTL on ${path} is that of the table database of the same name, so it is not carried as a rule`,
      );
  }
  return { databases, ttlRules: rules.toList() };
}

/**
 * Creating a table database `x` with a TTL adds the rules `root.x` and `root.x.**`, which keep their value when the
 * database's changes. Returns the paths of those that lay over a tree database.
 */
function dropTableDatabaseRules(
  rules: TtlRules,
  tableDatabases: readonly TableDatabase[],
  databases: readonly TreeDatabase[],
): string[] {
  return tableDatabases.flatMap(({ name, ttl }) => {
    const path = `root.${name}`;
    const isShared = databases.some((database) => overlap(database.name, path));
    const listed = rules.get(path);
    if (listed === undefined || rules.get(`${path}.**`) !== listed || (isShared && listed !== ttl)) return [];
    rules.delete(path);
    rules.delete(`${path}.**`);
    return isShared ? [path] : [];
  });
}

function isTouched(selection: Selection, path: string): boolean {
  return selection.paths.some(({ prefix }) => overlap(formatPath(prefix), path));
}

async function readTemplatesAndViews(server: Server, selection: Selection): Promise<Catalog> {
  const isWanted = (setOn: readonly string[]): boolean =>
    selection.isEverything || setOn.some((path) => isTouched(selection, path));
  const series = selection.paths.flatMap((pattern) => {
    const [sql] = pattern.toSql();
    return pattern.toSql().length === 0 ? [] : sql.endsWith('.**') ? sql : `${sql}.*`;
  });
  const named = selection.seriesPaths.flatMap(({ series: pattern }) => pattern.toSql());
  return {
    templates: await readTemplates(server, isWanted),
    logicalViews: await readLogicalViews(server, [...series, ...named]),
  };
}

async function readTableModel(
  server: Server,
  selection: Selection,
  listDatabases: () => Promise<TableDatabase[]>,
  warn: Warn,
): Promise<Catalog> {
  if (selection.tables.length === 0) {
    const left = selection.paths.some((pattern) => pattern.covers(['root'])) ? await listDatabases() : [];
    const names = someOf(left.map(({ name }) => name).sort(), 20);
    if (names) warn('LEFT_OUT', `table databases are left out (--all or --database takes them): ${names}`);
    return {};
  }
  const tableDatabases = (await listDatabases()).filter(({ name }) =>
    selection.tables.some((each) => each.touches(name)),
  );
  const tables = await mapInLanes(selection.wantsStructure ? tableDatabases : [], ({ name }) =>
    readTables(server, name, (table) => selection.hasTable(name, table)),
  );
  return { tableDatabases, tables: tables.flat() };
}

export async function readContinuousQueries(server: Server): Promise<Pick<Catalog, 'continuousQueries'>> {
  const rows = (await listIfAllowed(server, 'show cqs')) ?? [];
  return { continuousQueries: rows.map(cellsOf).map(([name, statement]) => ({ name, statement })) };
}

async function readNotCarried(server: Server): Promise<Catalog> {
  const notCarried: { kind: string; name: string }[] = [];
  for (const dialect of server.dialects) {
    for (const [kind, listing] of Object.entries(NOT_CARRIED)) {
      for (const [name, type] of (await listIfThere(server, `show ${listing}`, dialect)).map(cellsOf))
        if (!/^(?:built-?in|native)/i.test(type) && !name.startsWith('__')) notCarried.push({ kind, name });
    }
  }
  return { notCarried };
}

/** A server may lack one of these features, have it turned off, or keep it from this user. */
async function listIfThere(server: Server, sql: string, dialect: Dialect): Promise<ListedRow[]> {
  try {
    return await server.list(sql, dialect);
  } catch (error) {
    if (error instanceof ServerError && !error.isPassing) return [];
    throw error;
  }
}
