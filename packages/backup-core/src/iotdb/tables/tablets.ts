import { isAscii, isUtf8 } from 'node:buffer';
import { type Batch, sliceBatch, takeBatchRows } from '../../model/batch.js';
import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { bytesAt, type BytesColumn, type Column, nullColumn } from '../../model/column.js';
import { TYPE_CODES } from '../../model/data-type.js';
import { type ColumnSchema, type Table, tagIndexes } from '../../model/entity.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { deviceAt } from '../../model/row-key.js';
import { type DeviceRows, rowNumbersOf } from '../../model/device-rows.js';
import type { TimeRange } from '../../model/time-set.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { chunksOf } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import { refused } from '../../util/errors.js';
import type { Server } from '../server.js';
import { isStatus, STATUS } from '../status.js';
import { encodeTabletValues, encodeTimes } from '../wire/tablet.js';
import { type Fields, thrift } from '../wire/thrift.js';

const CATEGORY_CODES = { tag: 0, field: 1, attribute: 2 } as const;
const DEVICES_PER_TABLET = 2000;
/** The server sets memory aside for each field of each device, however few its rows. */
const SERIES_PER_TABLET = 20_000;
const NOT_A_PATH = 'a"b';

/** Cuts rows into tablets. The server files a row under the wrong time partition unless a device's times ascend. */
export function* tabletsOf(server: Server, rows: DeviceRows): Generator<Batch> {
  const { starts } = rows;
  const batch = { ...rows.batch, columns: rows.batch.columns.map((_, index) => sentColumn(rows, index)) };
  const size = Math.min(DEVICES_PER_TABLET, Math.ceil(SERIES_PER_TABLET / batch.columns.length));
  const all = oldestFirst(rows);
  for (const devices of server.supports('nullAttributesInTablets') ? [all] : byNullAttributes(batch, starts, all)) {
    for (const some of chunksOf(devices, size)) {
      const [first, last] = [some[0], some[some.length - 1]];
      const areNeighbours = some.every((device, index) => device === first + index);
      yield withoutNullAttributes(
        areNeighbours
          ? sliceBatch(batch, starts[first], starts[last + 1])
          : takeBatchRows(batch, rowNumbersOf(rows, some)),
      );
    }
  }
}

/** The server reports rows that its TTL drops only if the tablet begins with one. */
function oldestFirst({ batch: { times }, keys, starts }: DeviceRows): number[] {
  const oldest = keys.reduce((best, _, device) => (times[starts[device]] < times[starts[best]] ? device : best), 0);
  return keys.map((_, index) => (oldest + index) % keys.length);
}

/** An attribute is the device's, so the value that was given last goes on its last row, where the server looks. */
function sentColumn({ batch, starts, origins }: DeviceRows, index: number): Column {
  const column = batch.columns[index];
  if (batch.entity.columns[index].role !== 'attribute') return column;
  const chosen = new Int32Array(batch.times.length).fill(NO_ROW);
  for (let device = 1; device < starts.length; device++) {
    let latest = NO_ROW;
    for (let row = starts[device - 1]; row < starts[device]; row++) {
      if (!column.nulls?.[row] && (latest === NO_ROW || !origins || origins[row] > origins[latest])) latest = row;
    }
    chosen[starts[device] - 1] = latest;
  }
  return takeRows(column, chosen);
}

/** On an older server a null erases the stored attribute, so devices go together only if they lack the same ones. */
function byNullAttributes({ entity, columns }: Batch, starts: Int32Array, devices: number[]): number[][] {
  const attributes = columns.filter((_, index) => entity.columns[index].role === 'attribute');
  const groups = new Map<string, number[]>();
  for (const device of devices) {
    const lacking = attributes.map(({ nulls }) => nulls?.[starts[device + 1] - 1] ?? 0).join('');
    appendTo(groups, lacking, device);
  }
  return [...groups.values()];
}

function withoutNullAttributes({ entity, times, columns }: Batch): Batch {
  const isKept = (_: unknown, index: number): boolean =>
    entity.columns[index].role !== 'attribute' || (columns[index].nulls?.includes(0) ?? true);
  return { entity: { ...entity, columns: entity.columns.filter(isKept) }, times, columns: columns.filter(isKept) };
}

export function withNullField(tablet: Batch, field: ColumnSchema | undefined): Batch {
  if (!field) return tablet;
  const { entity, times, columns } = tablet;
  return {
    entity: { ...entity, columns: [...entity.columns, field] },
    times,
    columns: [...columns, nullColumn(field.type, times.length)],
  };
}

/** The server keeps tags as strings, and would change other bytes without a word. */
export function checkTags(batch: Batch): void {
  for (const index of tagIndexes(batch.entity)) {
    const column = batch.columns[index] as BytesColumn;
    const rows = batch.times.length;
    if (isAscii(column.bytes.subarray(column.offsets[0], column.offsets[rows]))) continue;
    for (let row = 0; row < rows; row++) {
      if (isUtf8(bytesAt(column, row))) continue;
      throw refused(
        `${batch.entity.name}: the tag ${batch.entity.columns[index].name} of the device ${JSON.stringify(deviceAt(batch, row))} is not UTF-8`,
        'The server cannot store such a tag unchanged. Convert the file to UTF-8.',
      );
    }
  }
}

/** Whether rows can go to a table of this name. Some older servers read the table of a tablet as a path of the tree. */
export async function takesTableName(server: Server, table: Table): Promise<boolean> {
  if (server.supports('anyTableName')) return true;
  // Such a server would drop these without a word, and write to another table. So it is asked about no path at all.
  const asked = /[`\s]/.test(table.table) ? NOT_A_PATH : table.table;
  const entity = { ...table, table: asked, columns: [] };
  const nothing = tabletFields({ entity, times: new BigInt64Array(0), columns: [] });
  try {
    await server.run((session) => session.request('insertTablet', { 1: session.id, ...nothing }), 'table');
    return true;
  } catch (error) {
    if (isStatus(error, STATUS.illegalPath)) return false;
    throw error;
  }
}

export function insertTablet(server: Server, tablet: Batch): Promise<void> {
  const fields = tabletFields(tablet);
  return server.run(async (session) => {
    await session.use(quoteIdentifier((tablet.entity as Table).database));
    await session.request('insertTablet', { 1: session.id, ...fields });
  }, 'table');
}

function tabletFields({ entity, times, columns }: Batch): Fields {
  return {
    2: thrift.bytes((entity as Table).table),
    3: thrift.bytesList(entity.columns.map(({ name }) => name)),
    4: thrift.bytes(encodeTabletValues(columns, times.length)),
    5: thrift.bytes(encodeTimes(times)),
    6: thrift.i32List(entity.columns.map(({ type }) => TYPE_CODES[type])),
    7: thrift.i32(times.length),
    8: thrift.bool(true),
    9: thrift.bool(true),
    10: thrift.byteList(entity.columns.map(({ role }) => CATEGORY_CODES[role ?? 'field'])),
  };
}

/** The first or last time of a table's rows, if an older server would take the row and lose it when it flushes. */
export function lostTime(server: Server, { first, last }: TimeRange): bigint | undefined {
  if (server.supports('extremeTableTimes')) return undefined;
  return [first, last].find((time) => time <= MIN_TIME || time >= MAX_TIME);
}

export function checkTimes(server: Server, table: Table, range: TimeRange): void {
  const time = lostTime(server, range);
  if (time === undefined) return;
  throw refused(
    `${table.name}: IoTDB ${server.properties.version} cannot hold a row at time ${time}`,
    'Leave it out with -w.',
  );
}
