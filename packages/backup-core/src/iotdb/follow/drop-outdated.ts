import type { ColumnSchema, Device, Entity } from '../../model/entity.js';
import { quoteIdentifier, quoteNode, sqlPath } from '../../sql/quoting.js';
import { chunksOf } from '../../util/async.js';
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

/** Drops the declarations that hold no more than `ownPoints` of their entity, by `targetKey`. Returns the others. */
export async function dropOutdated(
  server: Server,
  outdated: readonly Outdated[],
  ownPoints: (key: string) => number,
): Promise<Outdated[]> {
  const found = await describeEntities(
    server,
    outdated.map(({ entity }) => entity),
  );
  const held = new Map(found.map((entity) => [targetKey(entity), entity]));
  const drops = outdated.flatMap((each) => dropOf(each, held.get(targetKey(each.entity))) ?? []);
  const counts = await countServerPoints(server, drops.map(countedPart));
  const left: Outdated[] = [];
  const series: string[] = [];
  for (const drop of drops) {
    const { held: entity, columns } = drop;
    if ((counts.get(entity.name) ?? 0) > ownPoints(targetKey(entity)) || !isExact(drop)) left.push(drop.outdated);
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

function countedPart({ held, columns }: Drop): Entity {
  return { ...held, columns: [...held.columns.filter(({ role }) => role), ...columns.filter(({ role }) => !role)] };
}

/** Whether the server would take nothing else along. */
function isExact({ held, columns }: Drop): boolean {
  if (held.kind !== 'device' || columns.length === held.columns.length) return true;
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
    return { entity, columns: withDeadband(entity).filter(({ name }) => names.has(name)), isWhole: false };
  });
  await dropOutdated(server, outdated, () => 0);
}
