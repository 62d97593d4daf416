import type { Batch } from '../../model/batch.js';
import type { ColumnSchema, Table } from '../../model/entity.js';
import { rangeOf } from '../../model/row-key.js';
import { groupByDevice } from '../../model/device-rows.js';
import { declaredColumn, declaredColumns, type TableColumn } from '../../model/table-column.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { columnDefinition, createStatement } from '../../sql/table-statements.js';
import type { Server } from '../server.js';
import { isStatus, STATUS, tolerating } from '../status.js';
import { columnsNotIn, describeTable } from './list-tables.js';
import { fieldsOf, labelsOf } from './table-queries.js';
import { sqlName } from './table-sql.js';
import { checkTags, checkTimes, insertTablet, tabletsOf, withNullField } from './tablets.js';
import { createDevices } from './write-roster.js';

/** Stands in while rows are written to a table without fields, since the server wants one in every tablet. */
const SPARE_FIELD: ColumnSchema = { name: 'iotdb-backup spare', type: 'BOOLEAN' };

/** Creates the database, the table or the columns that are missing. Others may be doing the same. */
export async function prepareTable(server: Server, table: Table, existing: Table | undefined): Promise<void> {
  if (!existing) await createTable(server, table);
  const missing = columnsNotIn(existing ?? (await describeTable(server, table)), table.columns);
  for (const column of missing) await addColumn(server, table, column);
}

async function createTable(server: Server, table: Table): Promise<void> {
  const sql = createStatement('TABLE', sqlName(table), declaredColumns(table).map(withAllowedType));
  try {
    await tolerating(server.execute(sql, 'table'), STATUS.tableExists);
  } catch (error) {
    // Creating a database takes a privilege of its own, even if it exists.
    if (!isStatus(error, STATUS.noSuchDatabase)) throw error;
    const database = `create database if not exists ${quoteIdentifier(table.database)}`;
    await tolerating(server.execute(database, 'table'), STATUS.databaseExists);
    await tolerating(server.execute(sql, 'table'), STATUS.tableExists);
  }
}

function addColumn(server: Server, table: Table, column: ColumnSchema): Promise<void> {
  const definition = columnDefinition(withAllowedType(declaredColumn(column)));
  const sql = `alter table ${sqlName(table)} add column if not exists ${definition}`;
  return tolerating(server.execute(sql, 'table'), STATUS.columnExists);
}

/** A tag or an attribute can only be a STRING. */
function withAllowedType(column: TableColumn): TableColumn {
  return column.category === 'TAG' || column.category === 'ATTRIBUTE' ? { ...column, type: 'STRING' } : column;
}

/** Stores rows, given in any order, or the devices of a roster. A null leaves a stored value as it is. */
export async function writeTableRows(server: Server, batch: Batch): Promise<void> {
  const table = batch.entity as Table;
  checkTags(batch);
  checkTimes(server, table, rangeOf(batch.times));
  const rows = groupByDevice(batch);
  if (fieldsOf(table).length > 0) {
    for (const tablet of tabletsOf(server, rows)) await insertTablet(server, tablet);
    return;
  }
  const target = await describeTable(server, table);
  const spare = server.supports('tabletsNeedField') ? SPARE_FIELD : undefined;
  const field = fieldsOf(target).find(({ name }) => name !== SPARE_FIELD.name) ?? spare;
  if (field === SPARE_FIELD) await addColumn(server, table, field);
  if (table.kind === 'roster')
    await createDevices(server, field === SPARE_FIELD ? { ...target, columns: labelsOf(target) } : target, rows, field);
  else for (const tablet of tabletsOf(server, rows)) await insertTablet(server, withNullField(tablet, field));
  if (field === SPARE_FIELD) await dropSpareField(server, target);
}

/** `table` is as it was before this write. */
async function dropSpareField(server: Server, table: Table): Promise<void> {
  const column = quoteIdentifier(SPARE_FIELD.name);
  if (server.supports('rowsOutlastFields')) {
    await server.execute(`alter table ${sqlName(table)} drop column if exists ${column}`, 'table');
  } else if (fieldsOf(table).length === 0) {
    server.warn(
      'TARGET_DIFFERS',
      `${table.name} gets the empty FIELD ${column}, since IoTDB ${server.properties.version} takes no rows without a FIELD, and may drop them along with the last one`,
    );
  }
}
