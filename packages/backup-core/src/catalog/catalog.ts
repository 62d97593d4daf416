import { type ColumnSchema, tableName } from '../model/entity.js';
import type { TableColumn } from '../model/table-column.js';

/** All of a server's structure that is not a device or a series. Plain JSON. Paths are spelled by `formatPath`. */
export interface Catalog {
  readonly databases?: readonly TreeDatabase[];
  readonly templates?: readonly Template[];
  readonly ttlRules?: readonly TtlRule[];
  readonly logicalViews?: readonly LogicalView[];
  readonly continuousQueries?: readonly ContinuousQuery[];
  readonly tableDatabases?: readonly TableDatabase[];
  /** Base tables and views. */
  readonly tables?: readonly TableDefinition[];
  readonly roles?: readonly Account[];
  readonly users?: readonly Account[];
  /** What the server had that a client cannot read back, such as a trigger with its jar. */
  readonly notCarried?: readonly { readonly kind: string; readonly name: string }[];
}

/** Milliseconds in decimal digits, or `INF`. */
export type Ttl = string;

/** As the server lists them. Numbers are decimal digits. */
export interface DatabaseProperties {
  readonly timePartitionInterval?: string;
  readonly timePartitionOrigin?: string;
  readonly schemaReplicationFactor?: string;
  readonly dataReplicationFactor?: string;
  readonly needLastCache?: false;
}

export interface TreeDatabase extends DatabaseProperties {
  readonly name: string;
  /** Devices were moved to this path out of a database with these properties: any database that holds it will do. */
  readonly implied?: true;
}

export interface Template {
  readonly name: string;
  /** Absent when no device uses the template, since only a device shows it. */
  readonly aligned?: boolean;
  readonly columns: readonly ColumnSchema[];
  readonly setOn: readonly string[];
}

export interface TtlRule {
  /** One device's path, or a path and `.**` for the devices below it. */
  readonly pattern: string;
  readonly ttl: Ttl;
}

export interface LogicalView {
  readonly path: string;
  /** A series' path, or an expression over whole paths. */
  readonly source: string;
}

export interface ContinuousQuery {
  readonly name: string;
  readonly statement: string;
}

export interface TableDatabase extends DatabaseProperties {
  readonly name: string;
  /** What a new table gets if it names no TTL. */
  readonly ttl?: Ttl;
}

export interface TableDefinition {
  readonly database: string;
  readonly name: string;
  /** In order, the time column among them. */
  readonly columns: readonly TableColumn[];
  readonly comment?: string;
  readonly ttl?: Ttl;
  readonly needLastCache?: false;
  /** Makes it a view of the tree devices below `path`. */
  readonly view?: { readonly path: string; readonly restrict?: true };
}

/** On `path` in the tree model, where a global privilege has `root.**`; otherwise on a table, a database or any. */
export interface Grant {
  readonly privilege: string;
  readonly path?: string;
  readonly database?: string;
  readonly table?: string;
  readonly grantOption?: true;
}

/** A user or a role. */
export interface Account {
  readonly name: string;
  /** Its own, without those of its roles. */
  readonly grants: readonly Grant[];
  readonly roles?: readonly string[];
}

type Part = keyof Catalog;
type Item<P extends Part> = NonNullable<Catalog[P]>[number];

const byName = ({ name }: { readonly name: string }): string => name;

/** What tells the items of each part apart, and orders them. */
export const CATALOG_KEYS: { readonly [P in Part]-?: (item: Item<P>) => string } = {
  databases: byName,
  templates: byName,
  ttlRules: ({ pattern }) => pattern,
  logicalViews: ({ path }) => path,
  continuousQueries: byName,
  tableDatabases: byName,
  tables: definedName,
  roles: byName,
  users: byName,
  notCarried: ({ kind, name }) => `${kind} ${name}`,
};

export function definedName({ database, name }: Pick<TableDefinition, 'database' | 'name'>): string {
  return tableName(database, name);
}

/** Each template, under every path that it is set on. */
export function templatesByPath({ templates = [] }: Catalog): Map<string, Template> {
  return new Map(templates.flatMap((template) => template.setOn.map((path) => [path, template])));
}

/** Sorted by key, keeping the last of equal keys. */
export function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  const keyed = new Map(Array.from(items, (item) => [keyOf(item), item]));
  return [...keyed].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, item]) => item);
}

/** The items of all these catalogs, each once and in order, with no empty part: equal catalogs give equal JSON. */
export function tidyCatalog(...catalogs: readonly Catalog[]): Catalog {
  const parts = Object.entries(CATALOG_KEYS).map(([part, keyOf]): [string, unknown[]] => {
    const items = catalogs.flatMap((catalog): readonly unknown[] => catalog[part as Part] ?? []);
    return [part, sortedBy(items, keyOf as (item: unknown) => string)];
  });
  return Object.fromEntries(parts.filter(([, items]) => items.length > 0));
}

/** One catalog from those of a backup's shards, each of which has the part of a template that its devices use. */
export function mergeCatalogs(catalogs: readonly Catalog[]): Catalog {
  const templates = new Map<string, Template>();
  for (const template of catalogs.flatMap((catalog) => catalog.templates ?? [])) {
    const known = templates.get(template.name) ?? template;
    templates.set(template.name, {
      ...known,
      ...template,
      columns: sortedBy([...known.columns, ...template.columns], byName),
      setOn: sortedBy([...known.setOn, ...template.setOn], String),
    });
  }
  return tidyCatalog(...catalogs, { templates: [...templates.values()] });
}
