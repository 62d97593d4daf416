import { type Batch, projectBatch, sliceBatch } from '../../model/batch.js';
import { type DeviceKey, idOf } from '../../model/device-order.js';
import { addExtents, type Table } from '../../model/entity.js';
import { deviceAt } from '../../model/row-key.js';
import type { DeviceOutline } from '../../pipeline/source.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { sumOf } from '../../util/collections.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { ChangingTable } from './changing-table.js';
import { aggregateByDevice, listInOrder } from './device-queries.js';
import { deviceRanges, rangeConditions } from './device-ranges.js';
import { filterOn, keyIn, type TableRequest } from './read-table.js';
import { byFieldGroups, fieldsOf, labelsOf } from './table-queries.js';
import { type Conditions, duringTimes } from './table-sql.js';

type Request = Pick<TableRequest, 'times' | 'tags' | 'isWanted'>;
type Sums = Omit<DeviceOutline, 'lastRow'>;

/** What `readTable` would give of each device, from the server's statistics. */
export async function* outlineTable(server: Server, table: Table, request: Request): AsyncGenerator<DeviceOutline> {
  if (request.times.length === 0) return;
  const chosen = request.tags.map(([column, value]) => filterOn(table, column, value));
  const changing = new ChangingTable(server, table);
  let after: DeviceKey | undefined;
  yield* changing.follow(async function* (present, conditions) {
    const filters = [...chosen, ...conditions];
    for (const range of await deviceRanges(server, present, filters, after && keyIn(present, after)))
      for (const devices of rangeConditions(present, range)) {
        const where = [...filters, ...devices];
        const outlines = await server.run((session) => outlineRange(session, table, present, where, request), 'table');
        await changing.confirmUnchanged(present);
        if (outlines.length > 0) after = deviceAt(outlines[outlines.length - 1].lastRow, 0);
        yield* outlines;
      }
  });
}

async function outlineRange(
  session: Session,
  listed: Table,
  present: Table,
  conditions: Conditions,
  { times, isWanted }: Request,
): Promise<DeviceOutline[]> {
  const devices = await devicesOf(session, present, conditions);
  if (!devices) return [];
  const labels = projectBatch(devices, { ...listed, columns: labelsOf(listed) });
  const sums = await sumByDevice(session, present, [...conditions, ...duringTimes(session, present, times)]);
  const outlines: DeviceOutline[] = [];
  for (let row = 0; row < devices.times.length; row++) {
    const key = deviceAt(devices, row);
    const own = sums.get(idOf(key));
    if (!own || isWanted?.(key) === false) continue;
    labels.times[row] = own.extent.last;
    outlines.push({ ...own, lastRow: sliceBatch(labels, row, row + 1) });
  }
  return outlines;
}

/** A table of FIELDs alone has one device, which the server does not list. */
async function devicesOf(session: Session, table: Table, conditions: Conditions): Promise<Batch | undefined> {
  const entity = { ...table, columns: labelsOf(table) };
  if (entity.columns.length === 0) return { entity, times: new BigInt64Array(1), columns: [] };
  return listInOrder(session, entity, conditions);
}

async function sumByDevice(session: Session, table: Table, conditions: Conditions): Promise<Map<string, Sums>> {
  const time = quoteIdentifier(table.timeColumn);
  const sums = new Map<string, Sums>();
  await byFieldGroups(fieldsOf(table), async (fields) => {
    const calls = [`first(${time})`, `last(${time})`, ...fields.map(({ name }) => `count(${quoteIdentifier(name)})`)];
    for (const [device, results] of await aggregateByDevice(session, table, calls, conditions))
      for (const [first, last, ...counts] of results) {
        const known = sums.get(device);
        const filled = fields.filter((_, index) => counts[index] > 0n).map(({ name }) => name);
        sums.set(device, {
          extent: addExtents(known?.extent, { first, last, points: sumOf(counts, Number) }),
          filled: known ? [...known.filled, ...filled] : filled,
        });
      }
  });
  return sums;
}
