import { nearestAncestor } from '../../catalog/catalog-paths.js';
import { templatesByPath } from '../../catalog/catalog.js';
import { describeType } from '../../model/describe.js';
import { type ColumnSchema, type Device, type Entity, entityKey, tableName } from '../../model/entity.js';
import { parsePath } from '../../model/path.js';
import { PathPattern, splitTableName } from '../../selection/pattern.js';
import { Renaming } from '../../selection/renaming.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import { inLanes } from '../../util/async.js';
import { refused, someOf } from '../../util/errors.js';
import { readTemplates } from '../catalog/read-tree.js';
import type { Server } from '../server.js';
import { listTables } from '../tables/list-tables.js';
import { listDevices } from '../tree/list-devices.js';
import { countSeries } from '../tree/list-series.js';

/** Up to this many devices are asked for by name; more by the path that they share. */
const MOST_NAMED_DEVICES = 20;

type Named = Pick<Entity, 'kind' | 'name'>;

/** Those of these entities that the server has, as it has them. A roster is found as its table. */
export function describeEntities(server: Server, wanted: readonly Named[]): Promise<Entity[]> {
  const paths = new Set(wanted.filter(({ kind }) => kind === 'device').map(({ name }) => name));
  const tables = new Set(wanted.filter(({ kind }) => kind !== 'device').map(({ name }) => name));
  return describeNamed(server, paths, tables);
}

async function describeNamed(
  server: Server,
  paths: ReadonlySet<string>,
  tables: ReadonlySet<string>,
): Promise<Entity[]> {
  const found = await describeDevices(server, paths, false);
  if (tables.size === 0) return found;
  const mayHold = (database: string): boolean =>
    [...tables].some((name) => name.startsWith(tableName(database, 'x').slice(0, -1)));
  return [
    ...found,
    ...(await listTables(server, (database, table) => tables.has(tableName(database, table)), mayHold)),
  ];
}

/** `labelled` asks for aliases, tags and attributes too. */
export async function describeDevices(
  server: Server,
  paths: ReadonlySet<string>,
  labelled: boolean,
): Promise<Device[]> {
  const found: Device[] = [];
  const wanted = (name: string): boolean => paths.has(name);
  await inLanes(patternsOf(paths), 2, async (pattern) => {
    if ((await countSeries(server, [pattern])) === 0) return;
    for (const device of await listDevices(server, { patterns: [pattern], wanted, labelled })) found.push(device);
  });
  return found;
}

/**
 * As `describeEntities`, for the names that these get by `rename`. They keep their own names. A device that the server
 * lacks is given as a template that is set above it would make it.
 */
export async function describeRenamed(
  server: Server,
  wanted: readonly Named[],
  rename: readonly string[] | undefined,
): Promise<Entity[]> {
  const renaming = new Renaming({ rename });
  const names = wanted.map(({ kind, name }) => {
    if (kind === 'device') return { own: { name }, renamed: { kind, name: renaming.path(name) } };
    const [database, table] = splitTableName(name).map(({ text }) => text);
    return { own: { name, database, table }, renamed: { kind, name: tableName(...renaming.table(database, table)) } };
  });
  const found = await describeEntities(
    server,
    names.map(({ renamed }) => renamed),
  );
  const byKey = new Map(found.map((entity) => [targetKey(entity), entity]));
  const lacksDevice = names.some(({ renamed }) => renamed.kind === 'device' && !byKey.has(renamed.name));
  const templates = lacksDevice ? await readTemplates(server, (setOn) => setOn.length > 0) : undefined;
  const setAt = templatesByPath({ templates });
  const byTemplate = ({ kind, name }: Named): Device | undefined => {
    const template = kind === 'device' ? setAt.get(nearestAncestor(name, setAt) ?? '') : undefined;
    return template && { kind: 'device', name, aligned: template.aligned ?? false, columns: template.columns };
  };
  return names.flatMap(({ own, renamed }) => {
    const entity = byKey.get(targetKey(renamed)) ?? byTemplate(renamed);
    return entity ? [{ ...entity, ...own }] : [];
  });
}

export function patternsOf(paths: ReadonlySet<string>): PathPattern[] {
  if (paths.size <= MOST_NAMED_DEVICES) return [...paths].map((path) => new PathPattern(sqlPath(path)));
  const stems = new Map<string, string[]>();
  for (const path of paths) {
    const nodes = parsePath(path).slice(1);
    const stem = stems.get(nodes[0]) ?? nodes;
    const differs = stem.findIndex((node, index) => node !== nodes[index]);
    stems.set(nodes[0], differs === -1 ? stem : stem.slice(0, differs));
  }
  return [...stems.values()].map((stem) => new PathPattern(['root', ...stem.map(quoteNode), '**'].join('.')));
}

/** Tables and their rosters are one thing on a server. */
export function targetKey({ kind, name }: Named): string {
  return entityKey({ kind: kind === 'device' ? kind : 'table', name });
}

/** What the target has of the entities to come. Refuses, before anything is written, those that it cannot take. */
export async function surveyTarget(
  server: Server,
  entities: () => AsyncIterable<Entity>,
): Promise<Map<string, Entity>> {
  const names = { paths: new Set<string>(), tables: new Set<string>() };
  for await (const entity of entities()) names[entity.kind === 'device' ? 'paths' : 'tables'].add(entity.name);
  const existing = new Map<string, Entity>();
  for (const entity of await describeNamed(server, names.paths, names.tables)) existing.set(targetKey(entity), entity);
  if (existing.size > 0) for await (const entity of entities()) checkTypes(entity, existing.get(targetKey(entity)));
  return existing;
}

/** The columns of an entity that are not among those held. */
export function columnsBeyond(
  entity: Pick<Entity, 'columns'>,
  held: Pick<Entity, 'columns'> | undefined,
): readonly ColumnSchema[] {
  const names = new Set(held?.columns.map(({ name }) => name));
  return held ? entity.columns.filter(({ name }) => !names.has(name)) : entity.columns;
}

/** The server would convert some types without a word, and store the rest of a tablet that it refuses. */
export function checkTypes(entity: Entity, existing: Entity | undefined): void {
  const held = new Map(existing?.columns.map((column) => [column.name, column]));
  const clashes = entity.columns.flatMap(({ name, type, role }) => {
    const other = held.get(name);
    if (!other || (other.type === type && other.role === role)) return [];
    return [`${name} is ${describeType({ type, role })} but the server has ${describeType(other)}`];
  });
  if (clashes.length > 0)
    throw refused(
      `${entity.name}: ${someOf(clashes, 3)}`,
      'Import it elsewhere with --rename, or leave it out with --exclude.',
    );
}
