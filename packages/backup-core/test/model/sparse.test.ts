import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { lz4Format } from '../../src/formats/compressed/compressed-format.js';
import { type Batch, concatBatches, countPoints, sliceBatch } from '../../src/model/batch.js';
import { concatColumns, filledRows, sliceColumn, takeRows } from '../../src/model/column-rows.js';
import { type Column, columnBytes, columnOf, hasValues, nullCount, rowsOf } from '../../src/model/column.js';
import { DATA_TYPES } from '../../src/model/data-type.js';
import { countEqual, valuesIfSparseAndEqual } from '../../src/model/equal-cells.js';
import { columnsAt } from '../../src/model/join.js';
import { SPARSE_CELLS } from '../../src/model/sparse-cells.js';
import { denseColumn, sparseColumn } from '../../src/model/spread-column.js';
import { checkBatch } from '../../src/pipeline/check-batch.js';
import { BlockCutter } from '../../src/repository/blocks/cutter.js';
import { digestOf } from '../../src/model/digest.js';
import { encodeFile } from '../formats/conformance.js';
import { anyColumn, plainColumn } from '../support/arbitraries.js';
import { range } from '../support/memory.js';

function asSparse(column: Column): Column {
  const places = filledRows(column);
  return sparseColumn({ rows: rowsOf(column), places, filled: takeRows(column, places) });
}

test('a sparse column is counted, cut and joined as the usual one, without its arrays being made', () => {
  const columns = fc.constantFrom(...DATA_TYPES).chain((type) => anyColumn(type, 20));
  fc.assert(
    fc.property(columns, fc.nat(10), fc.nat(10), (column, start, length) => {
      const cutAndJoin = (whole: Column) => concatColumns([sliceColumn(whole, start, start + length), whole, column]);
      const sparse = asSparse(column);
      for (const measure of [rowsOf, nullCount, hasValues, columnBytes]) expect(measure(sparse)).toBe(measure(column));
      const joined = cutAndJoin(sparse);
      expect([SPARSE_CELLS.has(sparse), SPARSE_CELLS.has(joined)]).toEqual([true, true]);
      expect(plainColumn(joined)).toEqual(plainColumn(cutAndJoin(column)));
    }),
    { seed: 11 },
  );
});

test('a sparse column equals another exactly where the usual one does, without its arrays being made', () => {
  const pairs = fc.constantFrom(...DATA_TYPES).chain((type) => fc.tuple(anyColumn(type, 8), anyColumn(type, 8)));
  const outcomes = new Set<boolean>();
  fc.assert(
    fc.property(pairs, fc.nat(4), fc.nat(12), fc.nat(4), ([own, other], row, otherRow, rows) => {
      const [sparse, both] = [asSparse(own), concatColumns([own, other])];
      const isEqual = countEqual(own, row, both, otherRow, rows) === rows;
      const values = rows - nullCount(sliceColumn(own, row, row + rows));
      expect(valuesIfSparseAndEqual(sparse, row, both, otherRow, rows)).toBe(isEqual ? values : undefined);
      expect(SPARSE_CELLS.has(sparse)).toBe(true);
      if (values > 0) outcomes.add(isEqual);
    }),
    { seed: 11, numRuns: 500 },
  );
  expect(outcomes.size).toBe(2);
});

test('a sparse column has the same cells at other times as the usual one', () => {
  const columns = fc.constantFrom(...DATA_TYPES).chain((type) => anyColumn(type, 20));
  fc.assert(
    fc.property(columns, fc.subarray(range(45)), (column, wanted) => {
      const times = BigInt64Array.from(range(rowsOf(column), 2), BigInt);
      const cellsAt = (own: Column) =>
        plainColumn(columnsAt({ ...wide, times, columns: [own] }, BigInt64Array.from(wanted, BigInt))[0]);
      expect(cellsAt(asSparse(column))).toEqual(cellsAt(column));
    }),
    { seed: 11 },
  );
});

const [WIDTH, ROWS] = [200, 30_000];
const wide: Batch = {
  entity: {
    kind: 'device',
    name: 'root.a.d',
    aligned: false,
    columns: range(WIDTH).map((index) => ({ name: `s${index}`, type: 'INT32' })),
  },
  times: BigInt64Array.from(range(ROWS), BigInt),
  columns: range(WIDTH).map((index) => {
    const places = Int32Array.from(range(ROWS / WIDTH, WIDTH), (row) => row + index);
    return sparseColumn({ rows: ROWS, places, filled: columnOf('INT32', [...places]) });
  }),
};

function cut(batch: Batch, pageRows: number): Batch[] {
  const cutter = new BlockCutter(batch.entity, undefined);
  const pages = range(Math.ceil(ROWS / pageRows), pageRows).map((start) =>
    sliceBatch(batch, start, Math.min(ROWS, start + pageRows)),
  );
  return [...pages.flatMap((page) => cutter.push(page)), ...cutter.end()];
}

test('a wide, sparse device has the same tall blocks, however its rows are paged or held', async () => {
  const blocks = cut(wide, 7000);
  const dense = cut({ ...wide, columns: wide.columns.map(denseColumn) }, 900);
  expect(blocks.map(({ times }) => times.length)).toEqual([16_384, ROWS - 16_384]);
  expect(dense.map(digestOf)).toEqual(blocks.map(digestOf));
  const [ofSparse, ofDense] = await Promise.all(
    [blocks, dense].map((batches) => encodeFile(lz4Format, batches, { precision: 'ms' })),
  );
  const hexOf = (file: typeof ofSparse) => file.blocks.map(({ bytes }) => Buffer.from(bytes).toString('hex'));
  expect(hexOf(ofSparse)).toEqual(hexOf(ofDense));
  expect(countPoints(concatBatches(blocks))).toBe(ROWS);
});

test('a sparse column that a stage has changed in place counts as changed', () => {
  const batch = sliceBatch(wide, 0, 1000);
  const before = digestOf(batch);
  (batch.columns[1].nulls as Uint8Array)[0] = 0;
  const checked = checkBatch(batch, batch.entity) as Batch;
  expect(countPoints(checked)).toBe(1001);
  expect(digestOf(checked)).not.toBe(before);
});

test.each([
  [1024, 512, 'cce4b791e7640375d49ca06faefb9f8f'],
  [4096, 256, 'fc93e07adf92db7210544a166aba9e82'],
])('a sparse block of %i columns and %i rows has the digest that release 0.1.0 gave it', (width, rows, digest) => {
  const columns = range(width).map((index) => ({ name: `s${index}`, type: 'INT32' as const }));
  const cellsOf = (index: number) => range(rows).map((row) => (row === index % rows ? index : null));
  const batch = {
    entity: { ...wide.entity, columns },
    times: BigInt64Array.from(range(rows), BigInt),
    columns: range(width).map((index) => columnOf('INT32', cellsOf(index))),
  };
  expect(digestOf(batch)).toBe(digest);
});

test("a tall block's digest changes with the value and with the row of any point", () => {
  const digestWith = (row: number, value: number) => {
    const column = sparseColumn({ rows: ROWS, places: Int32Array.of(row), filled: columnOf('INT32', [value]) });
    return digestOf({ ...wide, columns: wide.columns.with(7, column) });
  };
  expect(new Set([digestWith(3, 1), digestWith(4, 1), digestWith(3, 2), digestWith(3, 1)]).size).toBe(3);
});
