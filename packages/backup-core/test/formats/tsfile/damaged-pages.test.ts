import { describe, expect, test } from '@jest/globals';
import { type Value, valueAt } from '../../../src/model/column.js';
import type { DataType } from '../../../src/model/data-type.js';
import { MAX_TIME } from '../../../src/model/precision.js';
import { hasCode } from '../../../src/util/errors.js';
import { batchOf, pointsOf, readTsFile, tsFileOf } from './support.js';

const VALUES: [DataType, Value[]][] = [
  ['BOOLEAN', [true, false, false, true, false]],
  ['INT32', [7, -300, 12, 90_000, 5]],
  ['INT64', [7n, -300n, 12n, 90_000n, 5n]],
  ['FLOAT', [1.5, -2.25, 3, 3, 40.5]],
  ['DOUBLE', [1.5, -2.25, 3, 3, 40.5]],
];

test.each(VALUES.flatMap(([type, values]) => [false, true].map((aligned) => ({ type, values, aligned }))))(
  'no changed byte changes a value of $type unnoticed (aligned: $aligned)',
  async ({ type, values, aligned }) => {
    const entity = { kind: 'device', name: 'root.a.d', aligned, columns: [{ name: 'v', type }] } as const;
    const bytes = await tsFileOf([
      batchOf(
        entity,
        values.map((value, row) => [row * row, value]),
      ),
    ]);
    for (let at = 0; at < bytes.length; at++) {
      const changed = Buffer.from(bytes);
      changed[at] ^= 1 << (at % 8);
      try {
        const { batches } = await readTsFile(changed);
        const read = batches.flatMap(({ times, columns }) => Array.from(times, (_, row) => valueAt(columns[0], row)));
        expect([at, read]).toEqual([at, values]);
      } catch (error) {
        if (!hasCode(error, 'DAMAGED')) throw error;
      }
    }
  },
);

describe('a changed byte of the index', () => {
  const columns = [
    { name: 'a', type: 'INT32' },
    { name: 'b', type: 'INT32' },
  ] as const;
  const fileOf = (names: string[], aligned: boolean, rows: Value[][] = [[1, 10, 20]]) =>
    tsFileOf(names.map((name) => batchOf({ kind: 'device', name, aligned, columns }, rows)));
  /** The name b, its type and the size of its list of chunks. Its count of points and its times follow. */
  const SERIES_B = Buffer.from('\x02b\x01\x08');

  test.each([false, true])('cannot hide the points of a series (aligned: %s)', async (aligned) => {
    const bytes = await fileOf(['root.a.d'], aligned);
    bytes[bytes.lastIndexOf(SERIES_B) + SERIES_B.length] = 0;
    await expect(readTsFile(bytes)).rejects.toThrow('hides the points of b');
  });

  test('is not seen in an empty series that has times', async () => {
    const bytes = await fileOf(['root.a.d'], true, [[1, 10, null]]);
    const times = bytes.lastIndexOf(SERIES_B) + SERIES_B.length + 1;
    expect(bytes.readBigInt64BE(times)).toBe(MAX_TIME);
    const { batches } = await readTsFile(bytes.fill(0, times, times + 16));
    expect(pointsOf(batches)).toEqual(['["root.a.d"] 1 a = INT32 10']);
  });

  test.each([
    ['device', ['root.a.d1', 'root.a.d2'], 'd2'],
    ['tree of devices', ['root.a.x1.d', 'root.a.x2.d'], 'x2\x01'],
  ])('cannot put one %s in the place of another', async (_, names, listed) => {
    const bytes = await fileOf(names, false);
    bytes.write('1', bytes.lastIndexOf(listed) + 1);
    await expect(readTsFile(bytes)).rejects.toThrow(/lists .* twice/);
  });
});
