import type { Batch } from '../../model/batch.js';
import type { Int64Column } from '../../model/column.js';
import type { ColumnSchema, Table } from '../../model/entity.js';
import { gathered } from '../../model/gather.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { BackupError } from '../../util/errors.js';
import { asListed } from '../listed-type.js';
import type { Session } from '../session.js';
import { isOutOfMemory } from '../status.js';
import { whereClause } from '../time-filter.js';
import { type Conditions, sqlName, tagNames } from './table-sql.js';

const FULL_BATCH = { rows: 500, bytes: 1 << 20 };
/** The server sets 64 KB aside for each field of a query, in each region. */
export const FIELDS_AT_ONCE = 128;
const FEW_FIELDS = 16;

/** The table is no longer as a query took it to be. */
export class TableChanged extends BackupError {
  constructor(message: string) {
    super('REFUSED', message, { hint: 'Run the job again.' });
  }
}

export function fieldsOf(table: Table): ColumnSchema[] {
  return table.columns.filter(({ role }) => !role);
}

/** The tags and attributes. */
export function labelsOf(table: Table): ColumnSchema[] {
  return table.columns.filter(({ role }) => role);
}

/** Rows with the table's columns. In order, they come by device and then time, which takes the server no sort. */
export function selectRows(
  session: Session,
  table: Table,
  conditions: Conditions,
  order: 'ordered' | 'any',
): AsyncGenerator<Batch> {
  const time = quoteIdentifier(table.timeColumn);
  const names = [time, ...table.columns.map(({ name }) => quoteIdentifier(name))];
  const orderBy = order === 'ordered' ? ` order by ${[...tagNames(table), time].join()}` : '';
  const sql = `select ${names.join()} from ${sqlName(table)}${whereClause(...conditions)}${orderBy}`;
  async function* pages(): AsyncGenerator<Batch> {
    for await (const page of session.query(sql)) {
      const columns = table.columns.map(({ name, type }, index) =>
        asListed(page.columns[index + 1], type, () => `${table.name}.${name}`),
      );
      yield { entity: table, times: (page.columns[0] as Int64Column).values, columns };
    }
  }
  // The server sends each device as a page of its own, however small.
  return gathered(pages(), FULL_BATCH);
}

/** Devices in no order, a row each at time 0. The table's columns are tags and attributes alone. */
export async function* showDevices(session: Session, table: Table, conditions: Conditions): AsyncGenerator<Batch> {
  for await (const page of session.query(`show devices from ${sqlName(table)}${whereClause(...conditions)}`)) {
    const columns = table.columns.map(({ name }) => {
      const index = page.names.indexOf(name.toLowerCase());
      if (index === -1) throw new TableChanged(`${table.name} has lost its column ${name}`);
      return page.columns[index];
    });
    yield { entity: table, times: new BigInt64Array(page.times.length), columns };
  }
}

/** Whether the server refused a query of so many fields for memory, and one of fewer may do. */
export function isTooWide(error: unknown, fields: number): boolean {
  return isOutOfMemory(error) && fields > FEW_FIELDS;
}

/** Runs a query on as many fields at a time as the server has memory for, and once if there are none. */
export async function byFieldGroups<T>(
  fields: readonly ColumnSchema[],
  query: (group: readonly ColumnSchema[]) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  for (let done = 0, width = FIELDS_AT_ONCE; done < fields.length || results.length === 0;) {
    const group = fields.slice(done, done + width);
    try {
      results.push(await query(group));
      done += group.length;
    } catch (error) {
      if (!isTooWide(error, group.length)) throw error;
      width = Math.ceil(group.length / 2);
    }
  }
  return results;
}
