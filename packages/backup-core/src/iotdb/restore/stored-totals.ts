import { compareDevices } from '../../model/device-order.js';
import type { ColumnSchema, Device, Entity, Table } from '../../model/entity.js';
import type { RowKey } from '../../model/row-key.js';
import { between, earlier, type TimeRange } from '../../model/time-set.js';
import { quoteIdentifier, quoteNode, sqlPath } from '../../sql/quoting.js';
import { chunksOf } from '../../util/async.js';
import type { Server } from '../server.js';
import type { Dialect } from '../session.js';
import { deviceRanges, rangeConditions } from '../tables/device-ranges.js';
import { FIELDS_AT_ONCE } from '../tables/table-queries.js';
import { type Conditions, duringTimes, hasValue, sqlName, tagNames } from '../tables/table-sql.js';
import { treeTimeCondition, whereClause } from '../time-filter.js';
import { isSummed, type StoredTotals } from './value-totals.js';

/** Counts and sums what a server has of an entity within a range of time and, in a table, up to a row. */
export async function storedTotals(
  server: Server,
  entity: Entity,
  range: TimeRange,
  through: RowKey | undefined,
): Promise<StoredTotals> {
  const totals: StoredTotals = { points: 0, sums: new Map() };
  const fields = entity.columns.filter(({ role }) => role === undefined);
  const add = async (dialect: Dialect, from: string, sign: 1 | -1): Promise<void> => {
    for (const columns of chunksOf(fields, FIELDS_AT_ONCE))
      await addTotals(server, dialect, columns, from, sign, totals);
  };
  if (entity.kind === 'device') {
    await add('tree', deviceRows(server, entity, range), 1);
    return totals;
  }
  const from = (conditions: Conditions, times: TimeRange): string =>
    sqlName(entity) + whereClause(...conditions, ...duringTimes(server, entity, [times]));
  for (const conditions of await devicesThrough(server, entity, through?.tags))
    await add('table', from(conditions, range), 1);
  // The last device was counted whole, so its later rows are taken off again.
  const tags = through?.tags ?? [];
  const lastDevice = tagNames(entity).map((tag, index) => hasValue(tag, tags.at(index) ?? null));
  for (const after of through ? between(earlier(through.time, range.last) + 1n, range.last) : [])
    await add('table', from(lastDevice, after), -1);
  return totals;
}

function deviceRows(server: Server, device: Device, range: TimeRange): string {
  return sqlPath(device.name) + whereClause(treeTimeCondition([range], server.properties.precision));
}

async function devicesThrough(server: Server, table: Table, last: RowKey['tags']): Promise<Conditions[]> {
  const conditions: Conditions[] = [];
  for (const range of await deviceRanges(server, table, [])) {
    const isLast = last !== undefined && (!range.through || compareDevices(range.through, last) >= 0);
    conditions.push(...rangeConditions(table, isLast ? { after: range.after, through: last } : range));
    if (isLast) break;
  }
  return conditions;
}

async function addTotals(
  server: Server,
  dialect: Dialect,
  columns: readonly ColumnSchema[],
  from: string,
  sign: 1 | -1,
  totals: StoredTotals,
): Promise<void> {
  const quote = dialect === 'tree' ? quoteNode : quoteIdentifier;
  const summed = columns.filter(isSummed);
  const calls = [
    ...columns.map(({ name }, index) => `count(${quote(name)}) as c${index}`),
    ...summed.map(({ name }, index) => `sum(${quote(name)}) as s${index}`),
  ];
  for (const row of await server.list(`select ${calls.join()} from ${from}`, dialect)) {
    for (const index of columns.keys()) totals.points += sign * Number(row[`c${index}`] ?? 0);
    for (const [index, { name }] of summed.entries())
      totals.sums.set(name, (totals.sums.get(name) ?? 0) + sign * Number(row[`s${index}`] ?? 0));
  }
}
