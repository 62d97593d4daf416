import { valueAt } from '../../model/column.js';
import type { ColumnSchema, Table } from '../../model/entity.js';
import type { TimeSet } from '../../model/time-set.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { collect } from '../../util/async.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { whereClause } from '../time-filter.js';
import { ChangingTable } from './changing-table.js';
import { deviceRanges, rangeConditions } from './device-ranges.js';
import { byFieldGroups, fieldsOf, labelsOf } from './table-queries.js';
import { type Conditions, duringTimes, sqlName } from './table-sql.js';

/** How many values the table's fields have within `times`, in the devices that are `chosen`. */
export async function countTablePoints(
  server: Server,
  table: Table,
  times: TimeSet,
  chosen: Conditions = [],
): Promise<number> {
  const counts = new ChangingTable(server, table).follow(async function* (present, filters) {
    yield await countFields(server, present, times, [...chosen, ...filters]);
  });
  return (await collect(counts)).at(0) ?? 0;
}

async function countFields(server: Server, table: Table, times: TimeSet, filters: Conditions): Promise<number> {
  const fields = fieldsOf(table);
  if (fields.length === 0 || times.length === 0) return 0;
  let points = 0;
  for (const range of await deviceRanges(server, table, filters)) {
    for (const devices of rangeConditions(table, range)) {
      const conditions = [...filters, ...devices, ...duringTimes(server, table, times)];
      const counts = await server.run(
        (session) => byFieldGroups(fields, (group) => countValues(session, table, group, conditions)),
        'table',
      );
      for (const count of counts) points += count;
    }
  }
  return points;
}

async function countValues(
  session: Session,
  table: Table,
  fields: readonly ColumnSchema[],
  conditions: Conditions,
): Promise<number> {
  const counts = fields.map(({ name }) => `count(${quoteIdentifier(name)})`);
  let values = 0;
  for await (const page of session.query(
    `select ${counts.join()} from ${sqlName(table)}${whereClause(...conditions)}`,
  )) {
    for (const column of page.columns) values += Number(valueAt(column, 0));
  }
  return values;
}

/** How many rows the table has within `times`, those without any value too. */
export function countTableRows(server: Server, table: Table, times: TimeSet): Promise<number> {
  const columns: ColumnSchema[] = [...labelsOf(table), { name: table.timeColumn, type: 'TIMESTAMP' }];
  return countFields(server, { ...table, columns }, times, []);
}
