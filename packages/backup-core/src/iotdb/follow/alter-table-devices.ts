import { isDeepStrictEqual } from 'node:util';
import type { Batch } from '../../model/batch.js';
import { columnOf, type Value, valueAt } from '../../model/column.js';
import { type DeviceKey, idOf } from '../../model/device-order.js';
import type { Table } from '../../model/entity.js';
import { deviceAt, deviceStarts } from '../../model/row-key.js';
import { ALL_TIME } from '../../model/time-set.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { chunksOf, collect } from '../../util/async.js';
import type { Both } from '../../util/both.js';
import { withPlace } from '../../util/errors.js';
import { describeEntities } from '../restore/survey.js';
import type { Server } from '../server.js';
import { rosterOf } from '../tables/list-tables.js';
import { readTable } from '../tables/read-table.js';
import { hasValue, sqlName, tagNames } from '../tables/table-sql.js';
import { writeTableRows } from '../tables/write-table.js';
import { whereClause } from '../time-filter.js';

const DEVICES_AT_ONCE = 1000;

/** A device's tags and attributes that are not null, by name. */
type Labels = ReadonlyMap<string, Value>;

/** The devices of a table, told apart in a way that outlasts the adding of a tag. */
export class TableDevices extends Map<string, Labels> {
  /** Takes rows of the table, or of its roster. */
  add(batch: Batch): void {
    for (const end of deviceStarts(batch).subarray(1)) {
      const labels = new Map<string, Value>();
      const tags: [string, Value][] = [];
      batch.entity.columns.forEach(({ name, role }, index) => {
        const value = role ? valueAt(batch.columns[index], end - 1) : null;
        if (value !== null) labels.set(name, value);
        if (value !== null && role === 'tag') tags.push([name, value]);
      });
      this.set(JSON.stringify(tags), labels);
    }
  }
}

/** Gives a table the devices and attributes that the source's has gained or changed, and takes those that it lost. */
export async function alterTableDevices(
  server: Server,
  table: Table,
  { from, to }: Both<TableDevices>,
): Promise<number> {
  const changed = [...to].filter(([id, labels]) => !isDeepStrictEqual(from.get(id), labels));
  const lost = [...from].filter(([id]) => !to.has(id)).map(([, labels]) => labels);
  const roster = rosterOf(table);
  if (!roster || changed.length + lost.length === 0) return 0;
  try {
    const [held] = (await describeEntities(server, [table])) as Table[];
    for (const some of chunksOf(changed, DEVICES_AT_ONCE)) {
      const columns = roster.columns.map(({ name }) =>
        columnOf(
          'STRING',
          some.map(([, labels]) => labels.get(name) ?? null),
        ),
      );
      await writeTableRows(server, { entity: roster, times: new BigInt64Array(some.length), columns });
    }
    for (const [id, labels] of changed) {
      const erased = roster.columns.filter(({ name }) => from.get(id)?.has(name) && !labels.has(name));
      const assignments = erased.map(({ name }) => `${quoteIdentifier(name)} = null`).join();
      if (assignments)
        await server.execute(
          `update ${sqlName(held)} set ${assignments}${whereDevice(held, keyIn(held, labels))}`,
          'table',
        );
    }
    for (const some of chunksOf(lost, DEVICES_AT_ONCE))
      await deleteIdle(
        server,
        held,
        some.map((labels) => keyIn(held, labels)),
      );
  } catch (error) {
    throw withPlace(table.name, error);
  }
  return changed.length + lost.length;
}

function keyIn({ columns }: Table, labels: Labels): DeviceKey {
  return columns.filter(({ role }) => role === 'tag').map(({ name }) => (labels.get(name) ?? null) as string | null);
}

function whereDevice(table: Table, device: DeviceKey): string {
  return whereClause(...tagNames(table).map((tag, at) => hasValue(tag, device[at])));
}

/** Deletes those of some devices that have no row left. */
async function deleteIdle(server: Server, table: Table, devices: readonly DeviceKey[]): Promise<void> {
  const idle = readTable(server, rosterOf(table) as Table, { times: ALL_TIME, tags: [], devices });
  for (const batch of await collect(idle)) {
    for (let row = 0; row < batch.times.length; row++) {
      const device = deviceAt(batch, row);
      // The server would take the star for a wildcard, and delete other devices with their rows.
      if (device.some((tag) => tag?.includes('*')))
        server.warn(
          'NOT_REMOVED',
          `the target keeps the empty device ${idOf(device)} of ${table.name}, since it has a * in a tag`,
        );
      else await server.execute(`delete devices from ${sqlName(table)}${whereDevice(table, device)}`, 'table');
    }
  }
}
