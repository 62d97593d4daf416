import type { Batch } from '../../model/batch.js';
import { type DeviceKey, idOf } from '../../model/device-order.js';
import type { Table } from '../../model/entity.js';
import { rowsOfDevices } from '../../model/row-key.js';
import type { TimeSet } from '../../model/time-set.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { aggregateByDevice, listInOrder } from './device-queries.js';
import { deviceRanges, rangeConditions } from './device-ranges.js';
import { type Conditions, duringTimes } from './table-sql.js';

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
  const listed = await listInOrder(session, roster, conditions);
  if (!listed || times.length === 0) return listed;
  // Unlike a count, `first` stops at a device's first file.
  const first = `first(${quoteIdentifier(roster.timeColumn)})`;
  const during = [...conditions, ...duringTimes(session, roster, times)];
  const firsts = await aggregateByDevice(session, roster, [first], during);
  return rowsOfDevices(listed, (device) => !firsts.has(idOf(device)));
}
