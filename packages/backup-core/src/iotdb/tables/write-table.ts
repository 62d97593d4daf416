import type { Batch } from '../../model/batch.js';
import { TYPE_CODES } from '../../model/data-type.js';
import { type ColumnSchema, quoteIdentifier, type Table } from '../../model/entity.js';
import { refused } from '../../model/errors.js';
import type { Server } from '../server.js';
import { encodeTimes, encodeValues } from '../wire/tablet.js';
import { thrift } from '../wire/thrift.js';
import { sqlName } from './table-sql.js';

const CATEGORY_CODES = { tag: 0, field: 1, attribute: 2 } as const;

function definitionOf({ name, type, role }: ColumnSchema): string {
  return `${quoteIdentifier(name)} ${type} ${role ?? 'field'}`;
}

export async function prepareTable(server: Server, table: Table, existing: Table | undefined): Promise<void> {
  if (!existing) {
    await server.execute(`create database if not exists ${quoteIdentifier(table.database)}`, 'table');
    await server.execute(`create table if not exists ${sqlName(table)} (${table.columns.map(definitionOf).join()})`, 'table');
    return;
  }
  for (const column of table.columns) {
    if (existing.columns.some(({ name }) => name === column.name)) continue;
    await server.execute(`alter table ${sqlName(table)} add column if not exists ${definitionOf(column)}`, 'table');
  }
}

export async function writeTableRows(server: Server, batch: Batch): Promise<void> {
  const table = batch.entity as Table;
  if (table.kind === 'roster') throw refused(`${table.name}: devices without rows cannot be restored`);
  await server.run(async (session) => {
    await session.use(quoteIdentifier(table.database));
    await session.request('insertTablet', {
      1: session.id,
      2: thrift.bytes(table.table),
      3: thrift.bytesList(table.columns.map(({ name }) => name)),
      4: thrift.bytes(encodeValues(batch.columns, batch.times.length)),
      5: thrift.bytes(encodeTimes(batch.times)),
      6: thrift.i32List(table.columns.map(({ type }) => TYPE_CODES[type])),
      7: thrift.i32(batch.times.length),
      8: thrift.bool(true),
      9: thrift.bool(true),
      10: thrift.byteList(table.columns.map(({ role }) => CATEGORY_CODES[role ?? 'field'])),
    });
  }, 'table');
}
