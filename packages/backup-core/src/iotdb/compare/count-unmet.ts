import { countPoints } from '../../model/batch.js';
import type { Device, Entity, Table } from '../../model/entity.js';
import { sqlPath } from '../../sql/quoting.js';
import { inLanes } from '../../util/async.js';
import { EntityReader } from '../entity-reader.js';
import { rowsOfPage } from '../listed-rows.js';
import type { Server } from '../server.js';
import { readTable } from '../tables/read-table.js';
import { treeTimeCondition, whereClause } from '../time-filter.js';
import { planGroups } from '../tree/plan-groups.js';
import type { ComparedRange } from './compared-range.js';

/** The points, within the range, of devices and tables that only the server has. It counts them where it can. */
export async function countUnmet(
  server: Server,
  range: ComparedRange,
  unmet: Iterable<Entity>,
  lanes: number,
): Promise<number> {
  if (range.times.length === 0) return 0;
  const reader = new EntityReader(server, { times: range.times, tags: [] }, lanes);
  const [wholeDevices, others] = [[] as Device[], [] as Entity[]];
  for (const entity of unmet) {
    const chosen = range.narrow(entity);
    if (chosen?.kind === 'device' && chosen === entity) wholeDevices.push(chosen);
    else if (chosen) others.push(chosen);
  }
  let points = 0;
  await inLanes(planGroups(wholeDevices), lanes, async (group) => {
    const count = group.length > 1 ? await countGroup(server, range, group) : undefined;
    if (count === undefined) others.push(...group);
    else points += count;
  });
  await inLanes(others, lanes, async (entity) => {
    const isFiltered = entity.kind !== 'device' && range.tags.length > 0;
    const count = await (isFiltered ? countTagged(server, range, entity) : reader.count(entity));
    points += count;
  });
  return points;
}

/** Undefined if the server lacks the memory. */
async function countGroup(
  server: Server,
  { times }: ComparedRange,
  devices: readonly Device[],
): Promise<number | undefined> {
  const from = devices.map(({ name }) => sqlPath(name)).join();
  const where = whereClause(treeTimeCondition(times, server.properties.precision));
  const pages = await server.pagesIfAffordable(`select count(*) from ${from}${where} align by device`);
  if (!pages) return undefined;
  let points = 0;
  for (const row of pages.flatMap(rowsOfPage))
    for (const cell of Object.values(row)) if (typeof cell === 'bigint') points += Number(cell);
  return points;
}

async function countTagged(server: Server, { times, tags }: ComparedRange, table: Table): Promise<number> {
  if (!tags.every(([key]) => table.columns.some(({ name, role }) => role && name === key))) return 0;
  let points = 0;
  for await (const batch of readTable(server, table, { times, tags })) points += countPoints(batch);
  return points;
}
