import type { Value } from '../model/column.js';
import type { Device, Entity, Table } from '../model/entity.js';
import { between, earlier, intersect, later, type TimeRange, type TimeSet } from '../model/time-set.js';
import type { Selection } from '../selection/selection.js';
import { quoteIdentifier, quoteNode, sqlPath } from '../sql/quoting.js';
import { chunksOf, inLanes } from '../util/async.js';
import type { Server } from './server.js';
import { deviceRanges, rangeConditions } from './tables/device-ranges.js';
import { filterOn } from './tables/read-table.js';
import { duringTimes, sqlName } from './tables/table-sql.js';
import { treeTimeCondition, whereClause } from './time-filter.js';

const SERIES_A_QUERY = 250;
const LANES = 2;

type Filter = Pick<Selection, 'times' | 'tags'>;

/** The earliest and the latest chosen time of each entity that has rows, from the server's statistics. */
export async function measureTimes(
  server: Server,
  entities: readonly Entity[],
  filter: Filter,
): Promise<Map<string, TimeRange>> {
  const ranges = new Map<string, TimeRange>();
  if (filter.times.length === 0) return ranges;
  const add = (name: string, first: Value | undefined, last: Value | undefined): void => {
    if (typeof first !== 'bigint' || typeof last !== 'bigint') return;
    // The tree's condition may leave a far end off.
    for (const range of intersect(filter.times, between(first, last))) {
      const known = ranges.get(name) ?? range;
      ranges.set(name, { first: earlier(known.first, range.first), last: later(known.last, range.last) });
    }
  };
  const series = entities.flatMap((entity) =>
    entity.kind === 'device' ? entity.columns.map(({ name }) => ({ device: entity, name })) : [],
  );
  await inLanes(chunksOf(series, SERIES_A_QUERY), LANES, async (some) => {
    for (const row of await server.list(seriesQuery(server, some, filter.times)))
      for (const [index, { device }] of some.entries()) add(device.name, row[`f${index}`], row[`l${index}`]);
  });
  await inLanes(entities, LANES, async (entity) => {
    if (entity.kind !== 'table') return;
    for (const sql of await tableQueries(server, entity, filter))
      for (const row of await server.list(sql, 'table')) add(entity.name, row.f, row.l);
  });
  return ranges;
}

function seriesQuery(server: Server, series: readonly { device: Device; name: string }[], times: TimeSet): string {
  const calls = series.map(({ device, name }, index) => {
    const path = `${sqlPath(device.name)}.${quoteNode(name)}`.slice('root.'.length);
    return `min_time(${path}) as f${index},max_time(${path}) as l${index}`;
  });
  return `select ${calls.join()} from root${whereClause(treeTimeCondition(times, server.properties.precision))}`;
}

async function tableQueries(server: Server, table: Table, { times, tags }: Filter): Promise<string[]> {
  const time = quoteIdentifier(table.timeColumn);
  const filters = tags.map(([column, value]) => filterOn(table, column, value));
  const select = `select min(${time}) as f, max(${time}) as l from ${sqlName(table)}`;
  const ranges = await deviceRanges(server, table, filters);
  return ranges
    .flatMap((range) => rangeConditions(table, range))
    .map((devices) => select + whereClause(...filters, ...devices, ...duringTimes(server, table, times)));
}
