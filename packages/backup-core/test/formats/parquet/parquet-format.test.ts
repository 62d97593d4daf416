import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parquetMetadata, parquetRead } from 'hyparquet';
import { parquetFormat } from '../../../src/formats/parquet/parquet-format.js';
import { sliceBatch } from '../../../src/model/batch.js';
import { valueAt } from '../../../src/model/column.js';
import { anyBatch, plainBatch } from '../../support/arbitraries.js';
import { describeFormat, encodeFile } from '../conformance.js';
import { askDuckDb, deviceBatch, ODD, ORDINARY, ORDINARY_ROWS } from '../interchange/samples.js';

const MS = { precision: 'ms' } as const;

describeFormat('Parquet', parquetFormat);

test.each(['ms', 'us', 'ns'] as const)('DuckDB reads equal values, with times in %s', async (precision) => {
  const halves = [sliceBatch(ORDINARY, 0, 1), sliceBatch(ORDINARY, 1)];
  const { bytes, escapes } = await encodeFile(parquetFormat, halves, { precision });
  const [rows] = await askDuckDb(
    { '1.parquet': bytes },
    `SELECT device, epoch_${precision}(time), flag, small, large, single, precise, note, label, hex(raw),
       strftime(day, '%Y-%m-%d'), epoch_${precision}(seen) FROM 'DIR/1.parquet'`,
  );
  expect(rows).toEqual(ORDINARY_ROWS);
  expect(escapes).toBe(0);
});

test('a folder of devices reads as one table, and filters find their rows', async () => {
  const times = Array.from({ length: 6000 }, (_, row) => BigInt(row - 3000) * 10_000_000n);
  const states = times.map((_, row) => (row % 7 === 0 ? null : `state ${row < 1500 ? row % 300 : row >> 9}`));
  const long = deviceBatch('root.a.long', times, [['state', 'TEXT', states]]);
  const blocks = Array.from({ length: 20 }, (_, at) =>
    sliceBatch(long, at && 4000 + 100 * at, at < 19 ? 4100 + 100 * at : 6000),
  );
  const first = await encodeFile(parquetFormat, blocks, MS);
  const second = await encodeFile(parquetFormat, [deviceBatch('root.a.short', [5n], [['speed', 'INT32', [9]]])], MS);
  const table = "read_parquet('DIR/*.parquet', union_by_name = true)";
  const [all, short, early] = await askDuckDb(
    { '1.parquet': first.bytes, '2.parquet': second.bytes },
    `SELECT state FROM ${table} WHERE device = 'root.a.long' ORDER BY time`,
    `SELECT epoch_ms(time), state, speed FROM ${table} WHERE device = 'root.a.short'`,
    `SELECT count(*) FROM ${table} WHERE time <= TIMESTAMPTZ '1970-01-01 00:00:00+00'`,
  );
  expect(all.flat()).toEqual(states);
  expect(short).toEqual([[5n, null, 9]]);
  expect(early).toEqual([[3001n]]);
  expect(plainBatch(await parquetFormat.decode(first.blocks[0], MS))).toEqual(plainBatch(blocks[0]));
});

test('escapes are as documented, and counted', async () => {
  const { bytes, escapes } = await encodeFile(parquetFormat, [ODD], MS);
  const [rows] = await askDuckDb(
    { '1.parquet': bytes },
    `SELECT _Time, _device - DATE '1970-01-01', "1 é" FROM 'DIR/1.parquet'`,
  );
  expect(rows).toEqual([
    ['non-utf8:61FF', 20_230_229n, NaN],
    ['non-utf8:6E6F6E2D757466383A3030', 19_700_101n, -Infinity],
  ]);
  expect(escapes).toBe(6);
});

test('hyparquet finds the owner, the names and equal numbers in any file', async () => {
  const property = fc.asyncProperty(anyBatch, async (batch) => {
    const file = Uint8Array.from((await encodeFile(parquetFormat, [batch], MS)).bytes).buffer;
    const { key_value_metadata, schema } = parquetMetadata(file);
    expect(JSON.parse(key_value_metadata![0].value!)).toMatchObject({
      kind: batch.entity.kind,
      name: batch.entity.name,
    });
    const names = schema.slice(1).map(({ name }) => name);
    expect(new Set(names).size).toBe(names.length);
    for (const [index, column] of batch.columns.entries()) {
      if (!['BOOLEAN', 'INT32', 'INT64', 'FLOAT', 'DOUBLE'].includes(column.type)) continue;
      let cells: unknown[] = [];
      const columns = [names[names.length - batch.columns.length + index]];
      await parquetRead({ file, columns, onComplete: (rows) => (cells = rows.flat()) });
      expect(cells).toEqual(Array.from(batch.times, (_, row) => valueAt(column, row)));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
