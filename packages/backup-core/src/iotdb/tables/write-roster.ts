import type { Batch } from '../../model/batch.js';
import { type Column, sameCell } from '../../model/column.js';
import { type DeviceKey, idOf } from '../../model/device-order.js';
import type { ColumnSchema, Table } from '../../model/entity.js';
import type { DeviceRows } from '../../model/device-rows.js';
import { between } from '../../model/time-set.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { refused } from '../../util/errors.js';
import type { Server } from '../server.js';
import { ServerError, STATUS, tolerating } from '../status.js';
import { takesTime } from '../tree/write-tablets.js';
import { countTablePoints } from './count-points.js';
import { findDevices } from './find-rows.js';
import { otherTagsAreNull } from './stored-rows.js';
import { fieldsOf } from './table-queries.js';
import { sqlName } from './table-sql.js';
import { insertTablet, tabletsOf, withNullField } from './tablets.js';

/** For rows that only make a device exist. It lies centuries back at any precision, and is the same in every run. */
export const MARKER_TIME = -8_765_432_109_876_543_211n;
/** For a server that refuses a time so far back. */
const NEAR_MARKER_TIME = -9_876_543_210_987n;

/**
 * Makes the devices of a roster exist in `target`, with their attributes and without adding a row.
 * No statement does that, but an insert creates its devices before it stores anything. It names `field`.
 */
export async function createDevices(
  server: Server,
  target: Table,
  rows: DeviceRows,
  field: ColumnSchema | undefined,
): Promise<void> {
  // A text field takes values of any type, and an older server stores a row even if its one value is refused.
  const strict = fieldsOf(target).find(({ type }) => type !== 'TEXT' && type !== 'STRING');
  if (strict && server.supports('dropsRefusedRows') && (await insertMistyped(server, rows, strict))) {
    // That refusal hides any other.
    if (!(await firstMissing(server, target, rows))) return;
  }
  await insertAndDelete(server, target, rows, field);
  const missing = await firstMissing(server, target, rows);
  if (missing) throw refused(`${target.name}: the server did not store the device ${idOf(missing)}`);
}

function* markerTablets(
  server: Server,
  rows: DeviceRows,
  field: ColumnSchema | undefined,
  time: bigint,
): Generator<Batch> {
  for (const tablet of tabletsOf(server, rows)) {
    yield withNullField({ ...tablet, times: new BigInt64Array(tablet.times.length).fill(time) }, field);
  }
}

/** Sends rows whose one field has the wrong type, so that none is stored. False if the server answered otherwise. */
async function insertMistyped(server: Server, rows: DeviceRows, { name, type }: ColumnSchema): Promise<boolean> {
  const mistyped: ColumnSchema = { name, type: type === 'BOOLEAN' ? 'INT32' : 'BOOLEAN' };
  for (const tablet of markerTablets(server, rows, mistyped, MARKER_TIME)) {
    try {
      await insertTablet(server, tablet);
      return false;
    } catch (error) {
      if (!(error instanceof ServerError) || error.code !== 'REFUSED') throw error;
      if (!error.failures.every(({ message }) => message.startsWith('Fail to insert measurements'))) return false;
    }
  }
  return true;
}

/** Stores rows of nulls at a time that holds no value, then deletes that time, with whatever a killed run left there. */
async function insertAndDelete(
  server: Server,
  target: Table,
  rows: DeviceRows,
  field: ColumnSchema | undefined,
): Promise<void> {
  let time = (await takesTime(server, MARKER_TIME)) ? MARKER_TIME : NEAR_MARKER_TIME;
  while ((await countTablePoints(server, target, between(time, time))) > 0) time++;
  for (const tablet of markerTablets(server, rows, field, time)) {
    await tolerating(insertTablet(server, tablet), STATUS.outsideTtl);
  }
  await server.execute(`delete from ${sqlName(target)} where ${quoteIdentifier(target.timeColumn)} = ${time}`, 'table');
}

/** A device that the server lacks, or whose attributes it has not taken. */
async function firstMissing(server: Server, target: Table, rows: DeviceRows): Promise<DeviceKey | undefined> {
  const { batch, keys, starts } = rows;
  const roster = batch.entity as Table;
  const { columns, exists } = await findDevices(server, roster, rows, otherTagsAreNull(target, roster));
  return keys.find((_, device) => {
    const row = starts[device + 1] - 1;
    const isKept = (column: Column, index: number): boolean =>
      column.nulls?.[row] === 1 || sameCell(column, row, columns[index], device);
    return !exists[device] || !batch.columns.every(isKept);
  });
}
