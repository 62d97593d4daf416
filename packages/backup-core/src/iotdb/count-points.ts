import { valueAt } from '../model/column.js';
import type { Device, Entity } from '../model/entity.js';
import { seriesPath, splitSeriesPath } from '../model/path.js';
import { MAX_TIME, type Precision } from '../model/precision.js';
import { ALL_TIME, between, type TimeSet } from '../model/time-set.js';
import { quoteNode, sqlPath } from '../sql/quoting.js';
import { chunksOf, inLanes } from '../util/async.js';
import type { Server } from './server.js';
import type { Session } from './session.js';
import { countTablePoints } from './tables/count-points.js';
import { filterOn, type TableRequest } from './tables/read-table.js';
import { spansAges, treeTimeCondition, whereClause } from './time-filter.js';

const SERIES_A_QUERY = 500;
const LANES = 2;

/** The chosen points of each device and table, by name. The server answers from its files' statistics wherever it can. */
export async function countServerPoints(
  server: Server,
  entities: readonly Entity[],
  { times, tags }: Pick<TableRequest, 'times' | 'tags'> = { times: ALL_TIME, tags: [] },
  signal: AbortSignal = server.signal,
): Promise<Map<string, number>> {
  const { precision } = server.properties;
  const census = new Map(entities.map(({ name }) => [name, 0]));
  await inLanes(queriesOf(entities.filter((entity) => entity.kind === 'device')), LANES, async ({ sql, devices }) => {
    for (const term of termsOf(times, precision)) {
      signal.throwIfAborted();
      const where = whereClause(treeTimeCondition(term.times, precision));
      const counts = await server.run((session) => countsOf(session.query(sql + where)));
      for (const { name, columns } of devices) {
        const points = columns.reduce((sum, column) => sum + (counts.get(seriesPath(name, column.name)) ?? 0), 0);
        census.set(name, (census.get(name) ?? 0) + term.sign * points);
      }
    }
  });
  await inLanes(entities, LANES, async (entity) => {
    if (entity.kind !== 'table') return;
    signal.throwIfAborted();
    const chosen = tags.map(([column, value]) => filterOn(entity, column, value));
    census.set(entity.name, await countTablePoints(server, entity, times, chosen));
  });
  return census;
}

/** The counts that add up to that of these times. A device cannot be asked for a far end, so what lies past it is taken off. */
function termsOf(times: TimeSet, precision: Precision): { times: TimeSet; sign: 1 | -1 }[] {
  const near = times.filter((range) => !spansAges(range, precision));
  const far = times.filter((range) => spansAges(range, precision));
  return [
    ...(near.length > 0 ? [{ times: near, sign: 1 as const }] : []),
    ...far.flatMap(({ first, last }) => [
      { times: between(first, MAX_TIME), sign: 1 as const },
      { times: between(last + 1n, MAX_TIME), sign: -1 as const },
    ]),
  ];
}

async function countsOf(pages: ReturnType<Session['query']>): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for await (const { names, columns } of pages) {
    names.forEach((name, index) => {
      const path = seriesPath(...splitSeriesPath(name.slice('count('.length, -1)));
      counts.set(path, Number(valueAt(columns[index], 0)));
    });
  }
  return counts;
}

/** Narrow devices share a query, and a wide one has several. */
function* queriesOf(devices: readonly Device[]): Generator<{ sql: string; devices: readonly Device[] }> {
  const together = (group: readonly Device[]): { sql: string; devices: readonly Device[] } => ({
    sql: `select count(*) from ${group.map(({ name }) => sqlPath(name)).join()}`,
    devices: group,
  });
  let [group, series] = [[] as Device[], 0];
  for (const device of devices) {
    if (device.columns.length > SERIES_A_QUERY) {
      for (const columns of chunksOf(device.columns, SERIES_A_QUERY)) {
        const counts = columns.map(({ name }) => `count(${quoteNode(name)})`);
        yield { sql: `select ${counts.join()} from ${sqlPath(device.name)}`, devices: [{ ...device, columns }] };
      }
      continue;
    }
    group.push(device);
    if ((series += device.columns.length) < SERIES_A_QUERY) continue;
    yield together(group);
    [group, series] = [[], 0];
  }
  if (group.length > 0) yield together(group);
}
