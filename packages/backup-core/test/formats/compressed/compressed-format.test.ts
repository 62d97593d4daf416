import { describe, expect, test } from '@jest/globals';
import { gzipFormat, lz4Format, snappyFormat } from '../../../src/formats/compressed/compressed-format.js';
import { LIMITS } from '../../../src/util/limits.js';
import { plainBatch } from '../../support/arbitraries.js';
import { describeFormat, encodeFile } from '../conformance.js';
import { deviceBatch } from '../interchange/samples.js';
import { randomNumbers } from './signals.js';

const MS = { precision: 'ms' } as const;
const TIMES = Array.from({ length: 3000 }, (_, row) => BigInt(row));

describe.each([
  ['GZIP', gzipFormat],
  ['SNAPPY', snappyFormat],
  ['LZ4', lz4Format],
])('%s', (name, format) => {
  describeFormat(name, format);

  async function sizeOf(batch: ReturnType<typeof deviceBatch>): Promise<number> {
    const [block] = (await encodeFile(format, [batch], MS)).blocks;
    expect(plainBatch(await format.decode(block, MS))).toEqual(plainBatch(batch));
    return block.bytes.length;
  }

  test('the codec shrinks text that no dictionary can', async () => {
    const lines = TIMES.map((time) => `the pump in the north hall took reading number ${time}`);
    expect(await sizeOf(deviceBatch('root.a.b', TIMES, [['log', 'TEXT', lines]]))).toBeLessThan(
      lines.join('').length / 4,
    );
  });

  test('the codec finds columns that repeat each other', async () => {
    const random = randomNumbers(1);
    const noise = TIMES.map(() => Math.floor(random() * 2 ** 16));
    const batch = deviceBatch(
      'root.a.b',
      TIMES,
      ['a', 'b', 'c', 'd'].map((name) => [name, 'INT32', noise]),
    );
    expect(await sizeOf(batch)).toBeLessThan(1.5 * 2 * noise.length);
  });
});

test('the example of the format page is what is written, and read', async () => {
  const batch = deviceBatch('root.a.b', [1000n, 2000n, 3000n], [['s', 'DOUBLE', [1.5, null, 2.5]]]);
  const { bytes, blocks } = await encodeFile(gzipFormat, [batch], MS);
  const description = '{"kind":"device","name":"root.a.b","aligned":false,"precision":"ms","columns":[["s","DOUBLE"]]}';
  expect(bytes.toString('latin1', 0, blocks[0].offset)).toBe(`IOTB\x01\x01\x5f${description}`);
  expect(blocks[0].bytes.toString('hex')).toBe(
    '03 1414 00e807d00f00000002 01010001 01011e00001400 0101 02'.replaceAll(' ', ''),
  );
  expect(plainBatch(await gzipFormat.decode(blocks[0], MS))).toEqual(plainBatch(batch));
});

test('a few bytes cannot claim more rows or text than the limits', async () => {
  const batch = deviceBatch('root.a.b', [0n, 1n], [['s', 'TEXT', ['x'.repeat(20_000), 'x'.repeat(20_000)]]]);
  const [block] = (await encodeFile(gzipFormat, [batch], MS)).blocks;
  const bytes = Buffer.concat([Buffer.of(0x80, 0x80, 0x40), block.bytes.subarray(1)]);
  await expect(gzipFormat.decode({ ...block, bytes, rows: 2 ** 20 }, MS)).rejects.toThrow(/text length out of range/);
  await expect(gzipFormat.decode({ ...block, rows: LIMITS.blockRows + 1 }, MS)).rejects.toThrow(/past the limits/);
});
