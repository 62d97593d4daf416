import { expect, test } from '@jest/globals';
import { type Value, valueAt } from '../../../src/model/column.js';
import type { DataType } from '../../../src/model/data-type.js';
import { hasCode } from '../../../src/util/errors.js';
import { batchOf, readTsFile, tsFileOf } from './support.js';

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
