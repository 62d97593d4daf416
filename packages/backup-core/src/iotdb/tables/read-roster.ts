import { type Batch, concatBatches, takeBatchRows } from '../../model/batch.js';
import { valueAt } from '../../model/column.js';
import { compareDevices, type DeviceKey, idOf } from '../../model/device-order.js';
import type { Table } from '../../model/entity.js';
import { deviceAt } from '../../model/row-key.js';
import type { TimeSet } from '../../model/time-set.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { collect } from '../../util/async.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { whereClause } from '../time-filter.js';
import { deviceRanges, rangeConditions } from './device-ranges.js';
import { showDevices } from './table-queries.js';
import { type Conditions, duringTimes, sqlName, tagNames } from './table-sql.js';

/** The devices that pass `filters` and have no row within `times`, in order. */
export async function* readRoster(
  server: Server,
  roster: Table,
  times: TimeSet,
  filters: Conditions,
  after: DeviceKey | undefined,
  confirmUnchanged: () => Promise<void>,
): AsyncGenerator<Batch> {
  for (const range of await deviceRanges(server, roster, filters, after)) {
    for (const conditions of rangeConditions(roster, range)) {
      const idle = await server.run(
        (session) => idleDevices(session, roster, times, [...filters, ...conditions]),
        'table',
      );
      await confirmUnchanged();
      if (idle) yield idle;
    }
  }
}

async function idleDevices(
  session: Session,
  roster: Table,
  times: TimeSet,
  conditions: Conditions,
): Promise<Batch | undefined> {
  const pages = await collect(showDevices(session, roster, conditions));
  if (pages.length === 0) return undefined;
  const busy =
    times.length > 0
      ? await busyDevices(session, roster, [...conditions, ...duringTimes(session, roster, times)])
      : undefined;
  const all = concatBatches(pages);
  const idle = Array.from({ length: all.times.length }, (_, row) => ({ row, key: deviceAt(all, row) }))
    .filter(({ key }) => !busy?.has(idOf(key)))
    .sort((left, right) => compareDevices(left.key, right.key))
    .map(({ row }) => row);
  return idle.length > 0 ? takeBatchRows(all, Int32Array.from(idle)) : undefined;
}

async function busyDevices(session: Session, roster: Table, conditions: Conditions): Promise<Set<string>> {
  const tags = tagNames(roster);
  // Unlike a count, `first` stops at a device's first file.
  const selected = [`first(${quoteIdentifier(roster.timeColumn)})`, ...tags].join();
  const groupBy = tags.length > 0 ? ` group by ${tags.join()}` : '';
  const busy = new Set<string>();
  for await (const page of session.query(
    `select ${selected} from ${sqlName(roster)}${whereClause(...conditions)}${groupBy}`,
  )) {
    const [firsts, ...columns] = page.columns;
    for (let row = 0; row < page.times.length; row++) {
      if (!firsts.nulls?.[row]) busy.add(idOf(columns.map((column) => valueAt(column, row) as string | null)));
    }
  }
  return busy;
}
