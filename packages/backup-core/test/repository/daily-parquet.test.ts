import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from '@jest/globals';
import { fromFolder, toFolder } from '../../src/index.js';
import { plainBatch } from '../support/arbitraries.js';
import { newFolder } from '../support/folders.js';
import { finish, fromBatches, ramp, rowsOf } from '../support/memory.js';

test('Parquet by day is one table to DuckDB, and a backup to us', async () => {
  const folder = newFolder();
  const batches = [ramp('root.a.d1', [-4, 0, 86_399_999, 86_400_000]), ramp('root.a.d2', [8])];
  await finish(fromBatches(batches).pipe(toFolder({ folder, format: 'parquet', partitionBy: 'day' })));
  const connection = await (await DuckDBInstance.create()).connect();
  const files = `read_parquet('${folder}/devices/*/*.parquet', hive_partitioning = true)`;
  const result = await connection.runAndReadAll(
    `select dt::varchar, device, epoch_ms(time)::int, v from ${files} order by time`,
  );
  expect(result.getRows()).toEqual([
    ['1969-12-31', 'root.a.d1', -4, -1],
    ['1970-01-01', 'root.a.d1', 0, 0],
    ['1970-01-01', 'root.a.d2', 8, 2],
    ['1970-01-01', 'root.a.d1', 86_399_999, 21_599_999.75],
    ['1970-01-02', 'root.a.d1', 86_400_000, 21_600_000],
  ]);
  connection.closeSync();
  expect(await rowsOf(fromFolder({ folder }))).toEqual(batches.map(plainBatch));
});
