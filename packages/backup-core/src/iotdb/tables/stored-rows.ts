import { collect } from '../../model/async.js';
import { type Batch, concatBatches } from '../../model/batch.js';
import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { type Column, nullColumn } from '../../model/column.js';
import type { Table } from '../../model/entity.js';
import { keyAt, storeKey } from '../../model/row-key.js';
import { between, earlier, later } from '../../model/time-set.js';
import type { Server } from '../server.js';
import { readTable } from './read-table.js';
import { sqlName } from './table-sql.js';

export interface StoredRows {
  readonly columns: Column[];
  readonly exists: Uint8Array;
}

export async function storedRows(server: Server, batch: Batch): Promise<StoredRows> {
  const table = batch.entity as Table;
  const times = table.kind === 'roster' ? [] : between(batch.times.reduce(earlier), batch.times.reduce(later));
  const found = await collect(readTable(server, table, { times, tags: [] }));
  const count = batch.times.length;
  if (found.length === 0) return { columns: table.columns.map(({ type }) => nullColumn(type, count)), exists: new Uint8Array(count) };
  const held = concatBatches(found);
  const places = new Map(Array.from(held.times, (_, row) => [JSON.stringify(storeKey(keyAt(held, row))), row]));
  const rows = new Int32Array(count).map((_, row) => places.get(JSON.stringify(storeKey(keyAt(batch, row)))) ?? NO_ROW);
  return { columns: held.columns.map((column) => takeRows(column, rows)), exists: Uint8Array.from(rows, (row) => Number(row !== NO_ROW)) };
}

export async function isTableEmpty(server: Server, table: Table): Promise<boolean> {
  return (await server.list(`show devices from ${sqlName(table)} limit 1`, 'table')).length === 0;
}
