import { type Batch, concatBatches, takeBatchRows } from '../../model/batch.js';
import { valueAt } from '../../model/column.js';
import { compareDevices, idOf } from '../../model/device-order.js';
import type { Table } from '../../model/entity.js';
import { deviceAt } from '../../model/row-key.js';
import { collect } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import type { Session } from '../session.js';
import { whereClause } from '../time-filter.js';
import { showDevices } from './table-queries.js';
import { type Conditions, sqlName, tagNames } from './table-sql.js';

/** Queries that give a row for each device of a table. `conditions` must choose few enough to hold. */

/** As `showDevices`, in the order of the devices. Undefined if there is none. */
export async function listInOrder(session: Session, labels: Table, conditions: Conditions): Promise<Batch | undefined> {
  const pages = await collect(showDevices(session, labels, conditions));
  if (pages.length === 0) return undefined;
  const all = concatBatches(pages);
  const keys = Array.from(all.times, (_, row) => deviceAt(all, row));
  const rows = Int32Array.from(keys.keys()).sort((left, right) => compareDevices(keys[left], keys[right]));
  return takeBatchRows(all, rows);
}

/**
 * The results of `calls`, which are times or counts, by `idOf` each device for which the first is not null. A device that
 * the server's two orders of tags tear apart has several.
 */
export async function aggregateByDevice(
  session: Session,
  table: Table,
  calls: readonly string[],
  conditions: Conditions,
): Promise<Map<string, bigint[][]>> {
  const tags = tagNames(table);
  const groupBy = tags.length > 0 ? ` group by ${tags.join()}` : '';
  const sql = `select ${[...calls, ...tags].join()} from ${sqlName(table)}${whereClause(...conditions)}${groupBy}`;
  const results = new Map<string, bigint[][]>();
  for await (const { times, columns } of session.query(sql)) {
    for (let row = 0; row < times.length; row++) {
      const cells = columns.map((column) => valueAt(column, row));
      if (cells[0] !== null)
        appendTo(
          results,
          idOf(cells.slice(calls.length) as (string | null)[]),
          cells.slice(0, calls.length) as bigint[],
        );
    }
  }
  return results;
}
