import { createRequire } from 'node:module';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { avroFormat } from '../../../src/formats/avro/avro-format.js';
import { sliceBatch } from '../../../src/model/batch.js';
import { valueAt } from '../../../src/model/column.js';
import { MAX_TIME, MIN_TIME } from '../../../src/model/precision.js';
import { anyBatch } from '../../support/arbitraries.js';
import { describeFormat, encodeFile } from '../conformance.js';
import { ODD, ORDINARY } from '../interchange/samples.js';

// Its main module needs a package that it does not declare.
const require = createRequire(import.meta.url);
const { types } = require('avro-js/lib/schemas');
const { streams } = require('avro-js/lib/files');

const MS = { precision: 'ms' } as const;

const exactLong = types.LongType.using({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'bigint',
  compare: (left: bigint, right: bigint) => Number(left - right),
});

/** Reads a file with Apache's own implementation. */
async function readWithApacheAvro(bytes: Buffer) {
  const typeHook = (schema: string | { type: string }) =>
    schema === 'long' || (typeof schema === 'object' && schema.type === 'long') ? exactLong : undefined;
  const decoder = new streams.BlockDecoder({ parseOpts: { typeHook, registry: { long: exactLong } } });
  const unwrap = (cell: unknown) => (typeof cell === 'object' && cell !== null ? Object.values(cell)[0] : cell);
  const rows: unknown[][] = [];
  let meta: Record<string, Buffer> = {};
  decoder.on('metadata', (_type: unknown, _codec: unknown, header: { meta: typeof meta }) => (meta = header.meta));
  decoder.on('data', (row: object) => rows.push(Object.values(row).map(unwrap)));
  await new Promise((resolve, reject) => decoder.on('end', resolve).on('error', reject).end(bytes));
  const { fields } = JSON.parse(String(meta['avro.schema'])) as { fields: { name: string; type: unknown }[] };
  return { rows, fields, owner: JSON.parse(String(meta['iotdb.backup'])).name };
}

describeFormat('Avro', avroFormat);

test('Apache Avro reads equal values, with logical types', async () => {
  const halves = [sliceBatch(ORDINARY, 0, 1), sliceBatch(ORDINARY, 1)];
  const { bytes, escapes } = await encodeFile(avroFormat, halves, { precision: 'us' });
  const { rows, fields } = await readWithApacheAvro(bytes);
  expect(rows).toEqual([
    [-1n, true, -(2 ** 31), MIN_TIME, Math.fround(0.1), null, '', '"温度"\n\\', Buffer.of(0, 255), -354_285, 1n],
    [0n, null, 2 ** 31 - 1, null, -0, 0.1 + 0.2, null, '😀', Buffer.of(), null, null],
    [1_700_000_000_123n, false, null, MAX_TIME, null, -0, 'null', null, null, 19_782, -86_400_000n],
  ]);
  expect(fields[0]).toEqual({ name: 'time', type: { type: 'long', logicalType: 'timestamp-micros' } });
  expect(fields[9].type).toEqual(['null', { type: 'int', logicalType: 'date' }]);
  expect(escapes).toBe(0);
});

test('escapes are as documented, and counted', async () => {
  const { bytes, escapes } = await encodeFile(avroFormat, [ODD], MS);
  const { rows, fields } = await readWithApacheAvro(bytes);
  expect(fields.map(({ name }) => name)).toEqual(['time', '_Time', 'device', '_x0031__x0020__x00E9_']);
  expect(rows).toEqual([
    [1n, 'non-utf8:61FF', 20_230_229, NaN],
    [2n, 'non-utf8:6E6F6E2D757466383A3030', 19_700_101, -Infinity],
  ]);
  expect(escapes).toBe(6);
});

test('Apache Avro takes any names, and finds the owner and equal numbers', async () => {
  const property = fc.asyncProperty(anyBatch, async (batch) => {
    const { rows, owner } = await readWithApacheAvro((await encodeFile(avroFormat, [batch], MS)).bytes);
    expect(owner).toBe(batch.entity.name);
    expect(rows.map(([time]) => time)).toEqual([...batch.times]);
    for (const [index, column] of batch.columns.entries()) {
      if (['TEXT', 'STRING', 'DATE'].includes(column.type)) continue;
      expect(rows.map((row) => row[index + 1])).toEqual(rows.map((_, row) => valueAt(column, row)));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
