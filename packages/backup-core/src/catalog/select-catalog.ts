import { type Catalog, definedName, type TableDefinition, type Template, tidyCatalog } from './catalog.js';
import { nearestAncestor, overlap, stemOf, TtlRules } from './catalog-paths.js';
import type { ColumnSchema, Entity } from '../model/entity.js';
import { splitSeriesPath } from '../model/path.js';
import type { Selection } from '../selection/selection.js';

const SYSTEM_PATH = /^root\.__(?:system|audit)(?:\.|$)/;

/** What the chosen devices rely on. */
interface CatalogUse {
  readonly databases: Set<string>;
  readonly ttlPatterns: Set<string>;
  readonly templatePaths: Set<string>;
  /** For each template in use, the names of its chosen series. */
  readonly templateSeries: Map<string, Set<string>>;
}

/** The part of a catalog that a selection asks for, or that its `entities` (the chosen ones) rely on. */
export async function selectCatalog(
  catalog: Catalog,
  selection: Selection,
  entities: Iterable<Entity> | AsyncIterable<Entity>,
): Promise<Catalog> {
  // Asking the selection marks its patterns as matched, so this comes first even if no structure is wanted.
  const covered = new Set(catalog.databases?.filter(({ name }) => selection.coversPath(name)));
  const tableParts = selectTables(catalog, selection);
  if (!selection.wantsStructure) return {};

  const used = await catalogUseOf(catalog, entities);
  const templates = catalog.templates?.flatMap((template) => selectTemplate(template, selection, used) ?? []);
  const logicalViews = catalog.logicalViews?.filter(({ path }) => hasSeries(selection, path));
  const anchors = [...(templates ?? []).flatMap(({ setOn }) => setOn), ...(logicalViews ?? []).map(({ path }) => path)];
  const databases = catalog.databases?.filter((database) => {
    const { name } = database;
    const isWanted = covered.has(database) || used.databases.has(name);
    if (SYSTEM_PATH.test(name)) return false;
    return isWanted || (!selection.isEverything && anchors.some((path) => overlap(path, name)));
  });
  // A rule can outlive its devices, or lie on a database, so a pattern that matches only a rule has matched nothing.
  const unmarked = selection.copy();
  const ttlRules = catalog.ttlRules?.filter(({ pattern }) => {
    const stem = stemOf(pattern);
    if (SYSTEM_PATH.test(stem)) return false;
    // The rule of a database is a pair, which the server sets as one.
    if (used.ttlPatterns.has(pattern)) return true;
    if (used.databases.has(pattern) && used.ttlPatterns.has(`${pattern}.**`)) return true;
    return pattern === stem ? unmarked.hasDevice(stem) : unmarked.coversPath(stem);
  });
  const { continuousQueries, roles, users, notCarried } = selection.isEverything ? catalog : ({} as Catalog);
  return tidyCatalog({ databases, templates, ttlRules, logicalViews }, tableParts, {
    continuousQueries,
    roles,
    users,
    notCarried,
  });
}

async function catalogUseOf(catalog: Catalog, entities: Iterable<Entity> | AsyncIterable<Entity>): Promise<CatalogUse> {
  const used: CatalogUse = {
    databases: new Set(),
    ttlPatterns: new Set(),
    templatePaths: new Set(),
    templateSeries: new Map(),
  };
  const databases = new Set(catalog.databases?.map(({ name }) => name));
  const rules = TtlRules.of(catalog.ttlRules);
  const templateAt = new Map(catalog.templates?.flatMap(({ name, setOn }) => setOn.map((path) => [path, name])));
  if (databases.size + rules.size + templateAt.size === 0) return used;
  for await (const { kind, name, columns } of entities) {
    if (kind !== 'device') continue;
    used.databases.add(nearestAncestor(name, databases) ?? '');
    used.ttlPatterns.add(rules.governing(name) ?? '');
    const path = (templateAt.size > 0 && nearestAncestor(name, templateAt)) || '';
    const template = templateAt.get(path);
    if (template === undefined) continue;
    used.templatePaths.add(path);
    const series = used.templateSeries.get(template) ?? new Set();
    for (const column of columns) series.add(column.name);
    used.templateSeries.set(template, series);
  }
  return used;
}

function selectTemplate(template: Template, selection: Selection, used: CatalogUse): Template | undefined {
  const setOn = template.setOn.filter((path) => used.templatePaths.has(path) || selection.coversPath(path));
  if (setOn.length === 0 && !selection.isEverything) return undefined;
  const series = used.templateSeries.get(template.name);
  return { ...template, columns: template.columns.filter(({ name }) => series?.has(name) ?? true), setOn };
}

function hasSeries(selection: Selection, path: string): boolean {
  const [name, measurement] = splitSeriesPath(path);
  return selection.entity({ kind: 'device', name, aligned: false, columns: [columnNamed(measurement)] }) !== undefined;
}

function selectTables(catalog: Catalog, selection: Selection): Catalog {
  const tables = catalog.tables?.flatMap((table) => selectTable(table, selection) ?? []);
  const used = new Set(tables?.map(({ database }) => database));
  const tableDatabases = catalog.tableDatabases?.filter(
    ({ name }) => selection.coversTableDatabase(name) || used.has(name),
  );
  return { tableDatabases, tables };
}

function selectTable(definition: TableDefinition, selection: Selection): TableDefinition | undefined {
  const { database, name: table, columns, view } = definition;
  if (view) return selection.hasTable(database, table) ? definition : undefined;
  const chosen = selection.entity({
    kind: 'table',
    name: definedName(definition),
    database,
    table,
    timeColumn: 'time',
    columns: columns.flatMap(({ name, category }) => {
      if (category === 'TIME') return [];
      return columnNamed(name, category === 'FIELD' ? undefined : category === 'TAG' ? 'tag' : 'attribute');
    }),
  });
  const names = new Set(chosen?.columns.map(({ name }) => name));
  return (
    chosen && { ...definition, columns: columns.filter((each) => each.category === 'TIME' || names.has(each.name)) }
  );
}

/** A column to put to the selection, which goes by names and roles alone. */
function columnNamed(name: string, role?: ColumnSchema['role']): ColumnSchema {
  return { name, type: 'STRING', role };
}
