import type { ColumnSchema, Device, Entity } from '../../model/entity.js';
import { ALL_TIME, type TimeSet } from '../../model/time-set.js';
import { quoteIdentifier, quoteNode, sqlPath } from '../../sql/quoting.js';
import { chunksOf } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import { heldName, type HeldNames } from '../catalog/held-names.js';
import { CATALOG_STATUS, change } from '../catalog/step.js';
import { countServerPoints } from '../count-points.js';
import { describeEntities, targetKey } from '../restore/survey.js';
import type { Server } from '../server.js';
import { sqlName } from '../tables/table-sql.js';
import { deletesExactly } from '../tree/delete-points.js';
import type { Outdated } from './schema-change.js';

const SERIES_A_STATEMENT = 200;

/** What a drop would take from the server's entity. */
interface Drop {
  readonly outdated: Outdated;
  readonly held: Entity;
  readonly columns: readonly ColumnSchema[];
}

/** What tells the copy's own from the rest. */
export interface Ownership {
  /** How many of the points in an entity's outdated columns are the copy's, by `targetKey`. */
  readonly ownPoints: (key: string) => number;
  /** The times of an entity that count, in the server's precision. Its TTL is about to take the others. */
  readonly timesOf: (entity: Entity) => TimeSet;
  readonly held: HeldNames;
}

/** Drops the declarations that hold nothing but the copy's own points. Returns the others. */
export async function dropOutdated(
  server: Server,
  outdated: readonly Outdated[],
  ownership: Ownership,
): Promise<Outdated[]> {
  const found = await describeEntities(
    server,
    outdated.map(({ entity }) => entity),
  );
  const held = new Map(found.map((entity) => [targetKey(entity), entity]));
  const drops = outdated.flatMap((each) => dropOf(each, held.get(targetKey(each.entity))) ?? []);
  const counts = await countPoints(server, drops, ownership);
  const left: Outdated[] = [];
  const series: string[] = [];
  for (const drop of drops) {
    const { held: entity, columns } = drop;
    const hasOtherPoints = (counts.get(entity.name) ?? 0) > ownership.ownPoints(targetKey(entity));
    if (hasOtherPoints || !isExact(drop, ownership.held)) left.push(drop.outdated);
    else if (entity.kind !== 'device') await dropFromTable(server, sqlName(entity), drop);
    else if (entity.template !== undefined) await deactivate(server, entity.template, entity);
    else series.push(...columns.map(({ name }) => `${sqlPath(entity.name)}.${quoteNode(name)}`));
  }
  for (const some of chunksOf(series, SERIES_A_STATEMENT))
    await change(server, `delete timeseries ${some.join()}`, 'tree', CATALOG_STATUS.noSuchPath);
  return left;
}

/** Undefined if the server has none of it. A table, and a device with a template, can only go with all their columns. */
function dropOf(outdated: Outdated, held: Entity | undefined): Drop | undefined {
  if (!held) return undefined;
  if (outdated.isWhole && (held.kind !== 'device' || held.template !== undefined))
    return { outdated, held, columns: held.columns };
  const types = new Map(outdated.columns.map(({ name, type, role }) => [name, `${type} ${String(role)}`]));
  const columns = held.columns.filter(({ name, type, role }) => types.get(name) === `${type} ${String(role)}`);
  return columns.length > 0 ? { outdated, held, columns } : undefined;
}

async function countPoints(
  server: Server,
  drops: readonly Drop[],
  { timesOf }: Ownership,
): Promise<Map<string, number>> {
  const byStart = new Map<bigint | undefined, Entity[]>();
  for (const drop of drops) appendTo(byStart, timesOf(drop.held).at(0)?.first, countedPart(drop));
  const counts = new Map<string, number>();
  for (const entities of byStart.values())
    for (const [name, points] of await countServerPoints(server, entities, { times: timesOf(entities[0]), tags: [] }))
      counts.set(name, points);
  return counts;
}

function countedPart({ held, columns }: Drop): Entity {
  return { ...held, columns: [...held.columns.filter(({ role }) => role), ...columns.filter(({ role }) => !role)] };
}

/** Whether the server would take nothing else along. A table that it had may have devices and attributes without points. */
function isExact({ outdated, held, columns }: Drop, names: HeldNames): boolean {
  if (held.kind !== 'device')
    return !names.has(heldName('tables', held.name)) || (!outdated.isWhole && columns.every(({ role }) => !role));
  if (columns.length === held.columns.length) return true;
  return held.template === undefined && columns.every(({ name }) => deletesExactly(held, name));
}

async function dropFromTable(server: Server, table: string, { outdated, columns }: Drop): Promise<void> {
  if (outdated.isWhole) return change(server, `drop table if exists ${table}`, 'table');
  for (const { name } of columns)
    await change(server, `alter table ${table} drop column if exists ${quoteIdentifier(name)}`, 'table');
}

function deactivate(server: Server, template: string, { name }: Device): Promise<void> {
  const sql = `deactivate schema template ${quoteNode(template)} from ${sqlPath(name)}`;
  return change(server, sql, 'tree', CATALOG_STATUS.templateNotActive);
}

/** A series keeps its deadband only while it is empty. Dropping it lets the write that follows declare it for its values. */
export async function dropEmptyDeadbands(server: Server, entities: readonly Entity[]): Promise<void> {
  const withDeadband = ({ columns }: Entity): ColumnSchema[] => columns.filter(({ details }) => details?.deadband);
  const wanted = new Map(
    entities.filter((entity) => withDeadband(entity).length > 0).map((entity) => [entity.name, entity]),
  );
  const outdated = (await describeEntities(server, [...wanted.values()])).map((entity): Outdated => {
    const names = new Set(withDeadband(wanted.get(entity.name) as Entity).map(({ name }) => name));
    return {
      entity,
      columns: withDeadband(entity).filter(({ name }) => names.has(name)),
      isWhole: false,
      comesAgain: true,
    };
  });
  await dropOutdated(server, outdated, { ownPoints: () => 0, timesOf: () => ALL_TIME, held: new Set() });
}
