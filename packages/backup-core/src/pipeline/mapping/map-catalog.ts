import { FOREVER, lineage, nearestAncestor, overlap, stemOf, TtlRules } from '../../catalog/catalog-paths.js';
import {
  type Catalog,
  type DatabaseProperties,
  definedName,
  type TableDefinition,
  tidyCatalog,
  type TreeDatabase,
} from '../../catalog/catalog.js';
import { commentOf, noteIn } from '../../catalog/tree-notes.js';
import type { Device } from '../../model/entity.js';
import { formatPath, isWithin, parsePath, splitSeriesPath } from '../../model/path.js';
import { declaredColumn } from '../../model/table-column.js';
import type { Mapping } from '../../selection/mapping.js';
import { pathsIn } from '../../sql/tree-tokens.js';
import type { Findings } from './findings.js';
import type { MappedColumn } from './table-columns.js';

/** The default of the server's `ttl_rule_capacity`. */
const MOST_TTL_RULES = 1000;

/** The table that some devices become, and its database unless the catalog has that. */
export function catalogOfTable(
  catalog: Catalog,
  mapping: Mapping,
  devices: readonly Device[],
  columns: readonly MappedColumn[],
  findings: Findings,
): Catalog {
  const rules = TtlRules.of(catalog.ttlRules);
  const ttls = new Map(devices.toReversed().map(({ name }) => [rules.inForce(name), name]));
  if (ttls.size > 1)
    findings.obstacle(
      Array.from(ttls, ([ttl, name]) => `${name} has ${ttl}`)
        .sort()
        .join(' but '),
      'the devices of one table differ in their TTL',
      'give them rules and tables of their own, or use -se false to carry no TTL',
    );
  const [ttl] = ttls.keys();
  const unaligned = devices.filter(({ aligned }) => !aligned).length;
  if (unaligned > 0 && unaligned < devices.length)
    findings.change(mapping.name, 'only some devices are aligned, and the way back would align all those of');
  if (columns.some(({ note }) => note.partial))
    findings.change(
      mapping.name,
      'some devices lack a FIELD, so mapping back would leave out series that have no value in',
    );
  for (const { template } of devices)
    if (template !== undefined) findings.change(template, 'a table does not note the device templates of its devices');
  const known = new Map(catalog.databases?.map((database) => [database.name, database]));
  const databases = [...new Set(devices.map(({ name }) => known.get(nearestAncestor(name, known) ?? '')))];
  const table: TableDefinition = {
    database: mapping.database,
    name: mapping.table,
    columns: [
      { name: 'time', type: 'TIMESTAMP', category: 'TIME' },
      ...columns.map(({ schema, note }) => ({ ...declaredColumn(schema), ...commentOf(note) })),
    ],
    ...commentOf({
      ...(unaligned === devices.length && { aligned: false }),
      databaseNodes: soleOf(databases.map((database) => database && parsePath(database.name).length)),
    }),
    ...(ttl !== FOREVER && { ttl }),
  };
  const isNew = !catalog.tableDatabases?.some(({ name }) => name === mapping.database);
  return { tables: [table], tableDatabases: isNew ? [{ name: mapping.database, ...partitionsOf(databases) }] : [] };
}

/**
 * Adds to `catalog` the databases and TTL rules of the devices that a table of `source` becomes. `isAlone` if no other
 * device lies below the rule's prefix.
 */
export function withDevices(
  catalog: Catalog,
  source: Catalog,
  mapping: Mapping,
  devices: readonly Device[],
  isAlone: boolean,
  findings: Findings,
): Catalog {
  const definition = definitionOf(source, mapping);
  if (!definition) return catalog;
  const { prefix } = mapping;
  const nodes = noteIn(definition.comment)?.databaseNodes ?? 2;
  const properties = partitionsOf([source.tableDatabases?.find(({ name }) => name === mapping.database)]);
  const known = catalog.databases?.map(({ name }) => name) ?? [];
  const databases = [...new Set(devices.map(({ name }) => formatPath(parsePath(name).slice(0, nodes))))]
    .filter((name) => !known.some((other) => overlap(name, other)))
    .map((name): TreeDatabase => ({ name, ...properties, implied: true }));
  const { ttl = FOREVER } = definition;
  const rules = TtlRules.of(catalog.ttlRules);
  // A server takes only so many rules, so one stands for all the devices where it can.
  const isOneRule = isAlone && mapping.endsInTags && mapping.tags.length > 0 && prefix !== 'root';
  if (isOneRule && rules.inForce(`${prefix}.**`) !== ttl) rules.set(`${prefix}.**`, ttl);
  for (const { name } of devices) {
    if (rules.inForce(name) !== ttl) rules.set(name, ttl);
    if ((rules.has(name) && name.includes('*')) || (ttl !== FOREVER && parsePath(name).includes('root', 1)))
      findings.obstacle(
        name,
        'the server cannot handle a TTL for this path',
        'choose other devices with --where-tag, or use -se false to carry no TTL',
      );
  }
  if (rules.size > MOST_TTL_RULES && rules.size > (catalog.ttlRules?.length ?? 0) + 1)
    findings.obstacle(
      mapping.name,
      `a TTL rule for each device would make more than ${MOST_TTL_RULES}`,
      'give the table a path of its own that ends in its {tags}, or use -se false to carry no TTL',
    );
  return tidyCatalog(catalog, { databases, ttlRules: rules.toList() });
}

export function definitionOf({ tables }: Catalog, { name }: Mapping): TableDefinition | undefined {
  return tables?.find((table) => definedName(table) === name);
}

/** The catalog without what only the `mapped` devices, and the tables of the rules, had a use for. */
export function catalogLeft(
  catalog: Catalog,
  mappings: readonly Mapping[],
  mapped: readonly string[],
  staying: readonly string[],
  findings: Findings,
): Catalog {
  const [left, kept] = [
    new Set(mapped.flatMap((path) => [...lineage(path)])),
    new Set(staying.flatMap((path) => [...lineage(path)])),
  ];
  const isEmptied = (path: string): boolean => left.has(path) && !kept.has(path);
  const emptied = catalog.databases?.map(({ name }) => name).filter(isEmptied) ?? [];
  const isGone = (path: string): boolean => isEmptied(path) || emptied.some((name) => isWithin(path, name));
  const isWanted = (name: string, paths: readonly string[]): boolean => {
    const isMoved = paths.some((path) => mappings.some((each) => each.isToTable && overlap(each.prefix, path)));
    if (isMoved) findings.change(name, 'views and continuous queries over devices that become a table are left out');
    return !isMoved;
  };
  const toTree = mappings.filter(({ isToTable }) => !isToTable);
  const tables = catalog.tables
    ?.filter((table) => !toTree.some(({ name }) => name === definedName(table)))
    .filter((table) => !table.view || isWanted(definedName(table), [table.view.path]));
  const isUsed = (name: string): boolean =>
    mappings.some(({ isToTable, database }) => isToTable && database === name) ||
    Boolean(tables?.some(({ database }) => database === name));
  return tidyCatalog({
    ...catalog,
    databases: catalog.databases?.filter(({ name }) => !isGone(name)),
    ttlRules: catalog.ttlRules?.filter(({ pattern }) => !isGone(stemOf(pattern))),
    templates: catalog.templates?.flatMap((template) => {
      const setOn = template.setOn.filter((path) => !isGone(path));
      return setOn.length === 0 && template.setOn.length > 0 ? [] : { ...template, setOn };
    }),
    logicalViews: catalog.logicalViews?.filter(({ path, source }) =>
      isWanted(path, [splitSeriesPath(path)[0], ...pathsIn(source)]),
    ),
    continuousQueries: catalog.continuousQueries?.filter(({ name, statement }) => isWanted(name, pathsIn(statement))),
    tableDatabases: catalog.tableDatabases?.filter(
      ({ name }) => isUsed(name) || !toTree.some(({ database }) => database === name),
    ),
    tables,
  });
}

/** The time partitions that some databases agree on. */
function partitionsOf(databases: readonly (DatabaseProperties | undefined)[]): DatabaseProperties {
  const timePartitionInterval = soleOf(databases.map((database) => database?.timePartitionInterval));
  return timePartitionInterval === undefined ? {} : { timePartitionInterval };
}

function soleOf<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}
