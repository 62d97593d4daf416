import { type Batch, projectBatch } from '../../model/batch.js';
import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { type ColumnSchema, type Table, tagSchemas } from '../../model/entity.js';
import { groupByDevice } from '../../model/device-rows.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { findDevices, findFields, type StoredRows } from './find-rows.js';
import { columnsNotIn, describeTable } from './list-tables.js';
import { type Conditions, hasValue, sqlName } from './table-sql.js';

/** What the server holds for each row and column of a batch. Of a roster, `exists` tells whether it has the device. */
export async function storedRows(server: Server, batch: Batch): Promise<StoredRows> {
  const target = await describeTable(server, batch.entity as Table);
  const lacking = columnsNotIn(target, batch.entity.columns);
  return lacking.length > 0 ? storedWithout(server, target, batch, lacking) : storedIn(server, target, batch);
}

/** In a dry run, the target has not been given the columns that it lacks. It has no device with such a tag. */
async function storedWithout(
  server: Server,
  target: Table,
  batch: Batch,
  lacking: readonly ColumnSchema[],
): Promise<StoredRows> {
  const { entity, times } = batch;
  const narrowed = { ...entity, columns: entity.columns.filter((column) => !lacking.includes(column)) };
  const stored = await storedIn(server, target, projectBatch(batch, narrowed));
  const newTags = batch.columns.filter(
    (_, index) => entity.columns[index].role === 'tag' && lacking.includes(entity.columns[index]),
  );
  const rows = Int32Array.from(times.keys(), (row) => (newTags.every(({ nulls }) => nulls?.[row]) ? row : NO_ROW));
  const { columns } = projectBatch({ entity: narrowed, times, columns: stored.columns }, entity);
  return {
    columns: columns.map((column) => takeRows(column, rows)),
    exists: stored.exists.map((exists, row) => (rows[row] === NO_ROW ? 0 : exists)),
  };
}

async function storedIn(server: Server, target: Table, batch: Batch): Promise<StoredRows> {
  const table: Table = { ...(batch.entity as Table), timeColumn: target.timeColumn };
  const filters = otherTagsAreNull(target, table);
  const rows = groupByDevice(batch);
  const devices = await findDevices(server, table, rows, filters);
  const present = [...rows.keys.keys()].filter((device) => devices.exists[device]);
  const fields = table.kind === 'table' ? await findFields(server, table, rows, present, filters) : undefined;

  // For each row of the batch: its device, and its place among the grouped rows.
  const [owners, places] = [new Int32Array(batch.times.length), new Int32Array(batch.times.length)];
  for (let device = 0, place = 0; place < places.length; place++) {
    if (place === rows.starts[device + 1]) device++;
    const row = rows.origins ? rows.origins[place] : place;
    owners[row] = device;
    places[row] = place;
  }
  const labelColumns = devices.columns.map((column) => takeRows(column, owners));
  const fieldColumns = (fields?.columns ?? []).map((column) => (rows.origins ? takeRows(column, places) : column));
  let [label, field] = [0, 0];
  return {
    columns: table.columns.map(({ role }) => (role ? labelColumns[label++] : fieldColumns[field++])),
    exists: new Uint8Array(places.length).map((_, row) =>
      fields ? fields.exists[places[row]] : devices.exists[owners[row]],
    ),
  };
}

/** Rows that lack some of the target's tags belong to devices for which those are null. */
export function otherTagsAreNull(target: Table, table: Table): Conditions {
  const others = columnsNotIn(table, tagSchemas(target));
  return others.map(({ name }) => hasValue(quoteIdentifier(name), null));
}

/** Whether the table has no devices, and so no rows either. */
export async function isTableEmpty(server: Server, table: Table): Promise<boolean> {
  return (await server.list(`show devices from ${sqlName(table)} limit 1`, 'table')).length === 0;
}
