import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Batch } from '../../src/model/batch.js';
import { columnOf, type Value, valueAt } from '../../src/model/column.js';
import type { Table } from '../../src/model/entity.js';
import { sortAndMerge } from '../../src/model/sort-rows.js';

const entity: Table = {
  kind: 'table',
  name: 'db.t',
  database: 'db',
  table: 't',
  timeColumn: 'time',
  columns: [
    { name: 'tag', type: 'STRING', role: 'tag' },
    { name: 'n', type: 'DOUBLE' },
    { name: 'text', type: 'TEXT' },
  ],
};
/** Both in ascending order. */
const TAGS = ['', 'a', 'a b', 'b', null];
const TIMES = [-(2n ** 63n), -1n, 2n ** 31n, 2n ** 63n - 1n];

function batchOf(rows: Value[][]): Batch {
  const cells = (index: number) => rows.map((row) => row[index]);
  const columns = entity.columns.map(({ type }, index) => columnOf(type, cells(index + 1)));
  return { entity, times: BigInt64Array.from(cells(0) as bigint[]), columns };
}

function rowsOf({ times, columns }: Batch): Value[][] {
  return Array.from(times, (time, row) => [time, ...columns.map((column) => valueAt(column, row))]);
}

function expected(rows: Value[][], rule: 'first' | 'last' | 'refuse') {
  const merged: Value[][] = [];
  const refused: number[] = [];
  for (const tag of TAGS) {
    for (const time of TIMES) {
      let kept: Value[] | undefined;
      for (const [index, row] of rows.entries()) {
        if (row[0] !== time || row[1] !== tag) continue;
        const clashes = kept?.some((cell, at) => cell !== null && row[at] !== null && !Object.is(cell, row[at]));
        if (rule === 'refuse' && clashes) refused.push(index);
        else kept = (kept ?? row).map((cell, at) => (rule === 'last' ? (row[at] ?? cell) : (cell ?? row[at])));
      }
      if (kept) merged.push(kept);
    }
  }
  return { merged, refused };
}

test.each(['first', 'last', 'refuse'] as const)('rows of one key become one row, under the rule %s', (rule) => {
  const anyRow = fc.tuple(
    fc.constantFrom(...TIMES),
    fc.constantFrom(...TAGS),
    fc.constantFrom(null, 0, -0, NaN),
    fc.constantFrom(null, '', 'x'),
  );
  fc.assert(
    fc.property(fc.array(anyRow, { minLength: 1, maxLength: 30, size: 'max' }), (rows) => {
      const refused: number[] = [];
      const merged = rowsOf(sortAndMerge(batchOf(rows), rule === 'refuse' ? (row) => refused.push(row) : rule));
      expect({ merged, refused }).toEqual(expected(rows, rule));
    }),
    { seed: 13 },
  );
});

test('tags that are not UTF-8 stay apart', () => {
  const rows = [0xfe, 0xff, 0xfe].map((byte, value) => [1n, Uint8Array.of(byte), value, null]);
  expect(rowsOf(sortAndMerge(batchOf(rows), 'last')).map((row) => row[2])).toEqual([2, 1]);
});
