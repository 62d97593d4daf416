import { type Batch, takeBatchRows } from '../../model/batch.js';
import { rowsWhere } from '../../model/column-rows.js';
import { quoteIdentifier, quoteText, type Table, tagIndexes } from '../../model/entity.js';
import { keyAt, lastKey, startingAt } from '../../model/row-key.js';
import type { RowKey } from '../../model/slice.js';
import type { TimeSet } from '../../model/time-set.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { timeCondition, whereClause } from '../time-filter.js';
import { sqlName } from './table-sql.js';

export interface TableRequest {
  readonly times: TimeSet;
  /** Values that tags or attributes must have. */
  readonly tags: readonly (readonly [column: string, value: string])[];
  readonly after?: RowKey | undefined;
}

export async function* readTable(server: Server, table: Table, request: TableRequest): AsyncIterable<Batch> {
  const time = quoteIdentifier(table.timeColumn);
  const names = table.columns.map(({ name }) => quoteIdentifier(name));
  const tags = tagIndexes(table).map((index) => names[index]);
  const filters = request.tags.map(([column, value]) => `${quoteIdentifier(column)} = ${quoteText(value)}`);
  const sql = `select ${[time, ...names].join()} from ${sqlName(table)}${whereClause(timeCondition(request.times, time), ...filters)} order by ${[...tags, time].join()}`;
  async function* rows(session: Session): AsyncGenerator<Batch> {
    if (request.times.length === 0) return;
    for await (const { columns } of session.query(sql)) {
      yield { entity: table, times: (columns[0] as { values: BigInt64Array }).values, columns: columns.slice(1) };
    }
  }
  let { after } = request;
  yield* server.stream(async function* (session) {
    for await (const batch of startingAt(table.kind === 'table' ? rows(session) : idle(session), after)) {
      after = lastKey(batch);
      yield batch;
    }
  }, 'table');

  async function* idle(session: Session): AsyncGenerator<Batch> {
    const busy = new Set<string>();
    for await (const batch of rows(session)) batch.times.forEach((_, row) => busy.add(JSON.stringify(keyAt(batch, row).tags)));
    for await (const page of session.query(`show devices from ${sqlName(table)}${whereClause(...filters)}`)) {
      const columns = table.columns.map(({ name }) => page.columns[page.names.indexOf(name)]);
      const batch = { entity: table, times: new BigInt64Array(page.times.length), columns };
      const kept = rowsWhere(page.times.length, (row) => !busy.has(JSON.stringify(keyAt(batch, row).tags)));
      if (kept.length > 0) yield takeBatchRows(batch, kept);
    }
  }
}

/** The values of the table's fields within `times`. */
export async function countTablePoints(server: Server, table: Table, times: TimeSet): Promise<number> {
  const counts = table.columns.filter(({ role }) => !role).map(({ name }) => `count(${quoteIdentifier(name)})`);
  if (counts.length === 0 || times.length === 0) return 0;
  const where = whereClause(timeCondition(times, quoteIdentifier(table.timeColumn)));
  const rows = await server.list(`select ${counts.join()} from ${sqlName(table)}${where}`, 'table');
  return rows.flatMap((row) => Object.values(row)).reduce((sum: number, count) => sum + Number(count), 0);
}
