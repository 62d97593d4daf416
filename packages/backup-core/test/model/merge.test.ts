import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { FileIndex } from '../../src/formats/tsfile/index-reader.js';
import type { Batch } from '../../src/model/batch.js';
import { type Value, valueAt } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { mergeByTime } from '../../src/model/merge.js';
import { deepestOverlap, overlappingGroups } from '../../src/model/overlaps.js';
import { complement, type TimeRange } from '../../src/model/time-set.js';
import { Deletions } from '../../src/tsfiles/deletions.js';
import type { ListedFile } from '../../src/tsfiles/file-listing.js';
import { storedDevice } from '../../src/tsfiles/live-series.js';
import type { Part } from '../../src/tsfiles/part.js';
import { readByColumns } from '../../src/tsfiles/read-by-columns.js';
import { extentOf, readDevice } from '../../src/tsfiles/stored-device.js';
import { chunksOf, collect } from '../../src/util/async.js';
import { fileOver } from '../formats/conformance.js';
import { batchOf, tsFileOf } from '../formats/tsfile/support.js';

const seed = 8;
const entity: Entity = {
  kind: 'device',
  name: 'root.a.d',
  aligned: true,
  columns: [
    { name: 'n', type: 'DOUBLE' },
    { name: 't', type: 'TEXT' },
  ],
};

/** Times on both sides of zero and of a 32-bit word, and at the ends of the range. */
const anyTime = fc
  .tuple(fc.constantFrom(-(2n ** 63n), -5n, 2n ** 31n - 5n, 2n ** 63n - 10n), fc.bigInt(0n, 9n))
  .map(([base, step]) => base + step);
const anyRows = fc
  .uniqueArray(fc.tuple(anyTime, fc.constantFrom(null, 0, -0, NaN), fc.constantFrom(null, '', 'x')), {
    selector: ([time]) => time,
    maxLength: 25,
  })
  .map((rows) => rows.sort(([left], [right]) => Number(left - right)));
/** A TsFile has no row without a value. */
const anyStoredRows = anyRows.map((rows) => rows.filter(([, number, text]) => number !== null || text !== null));
/** Layers of one writer have a known order; those of two have none. */
const anyLayers = (writers: number, rows: typeof anyRows) =>
  fc.array(fc.record({ rows, batchRows: fc.integer({ min: 1, max: 9 }), writer: fc.nat(writers - 1) }), {
    maxLength: 6,
  });

interface Given {
  rows: Value[][];
  batchRows: number;
  writer: number;
}

function merge(given: Given[], log: string[] = []) {
  async function* batches({ rows, batchRows }: Given, name: string) {
    log.push(`open ${name}`);
    try {
      for (const some of chunksOf(rows, batchRows)) yield batchOf(entity, some);
    } finally {
      log.push(`close ${name}`);
    }
  }
  const layers = given.map((layer, at) => ({
    name: `layer ${at}`,
    writer: layer.writer,
    first: BigInt((layer.rows.at(0)?.[0] ?? 0) as bigint),
    batches: batches(layer, String(at)),
  }));
  return mergeByTime(layers, { overrides: (later, before) => later.writer === before.writer, hint: '' });
}

/** From real TsFiles, and in sorts of a few points each. */
async function* mergeByColumns(given: Given[]) {
  const parts: Part[] = [];
  for (const { rows, batchRows, writer } of given.filter(({ rows }) => rows.length > 0)) {
    const file = fileOver(await tsFileOf([...chunksOf(rows, batchRows)].map((some) => batchOf(entity, some))));
    const index = await FileIndex.open(file);
    const [entry] = await collect(index.devicesOf([...index.trees.values()][0]));
    const load = (range?: TimeRange) =>
      storedDevice(index, new Deletions([]), entry, false, range ? complement([range]) : []);
    parts.push({
      ...extentOf(await load())!,
      file: { name: `of writer ${writer}` } as ListedFile,
      pageBytes: 0,
      load,
      read: (columns, device, share) => readDevice(file, device, columns, share),
    });
  }
  const { signal } = new AbortController();
  if (parts.length > 0) yield* readByColumns(entity, parts, (later, before) => later.name === before.name, signal, 40);
}

function rowsOf(batches: Batch[]): Value[][] {
  return batches.flatMap(({ times, columns }) =>
    Array.from(times, (time, row) => [time, ...columns.map((column) => valueAt(column, row))]),
  );
}

function replayed(given: Given[]): Value[][] {
  const rows = new Map<Value, Value[]>();
  for (const row of given.flatMap((layer) => layer.rows))
    rows.set(
      row[0],
      row.map((cell, at) => cell ?? rows.get(row[0])?.[at] ?? null),
    );
  return [...rows.values()].sort(([left], [right]) => Number((left as bigint) - (right as bigint)));
}

const MERGES = [
  ['side by side', merge, anyRows],
  ['by columns', mergeByColumns, anyStoredRows],
] as const;

test.each(MERGES)('%s, each time comes once, in order, with the last value of each cell', async (_, merge, rows) => {
  const property = fc.asyncProperty(anyLayers(1, rows), async (given) => {
    expect(rowsOf(await collect(merge(given)))).toEqual(replayed(given));
  });
  await fc.assert(property, { seed, numRuns: 300 });
});

test.each(MERGES)(
  '%s, layers of unknown order are refused exactly when their last values differ',
  async (_, merge, rows) => {
    const outcomes = new Set<boolean>();
    const property = fc.asyncProperty(anyLayers(2, rows), async (given) => {
      const [one, other] = [0, 1].map((writer) => replayed(given.filter((layer) => layer.writer === writer)));
      const differ = one.some((row) =>
        other
          .find(([time]) => time === row[0])
          ?.some((cell, at) => cell !== null && row[at] !== null && !Object.is(cell, row[at])),
      );
      outcomes.add(differ);
      if (differ) await expect(collect(merge(given))).rejects.toMatchObject({ code: 'DAMAGED' });
      else expect(rowsOf(await collect(merge(given)))).toEqual(replayed(given));
    });
    await fc.assert(property, { seed, numRuns: 300 });
    expect(outcomes.size).toBe(2);
  },
);

test('a layer is open only while the merge is within its times, or until the reader leaves', async () => {
  const layer = (...times: number[]) => ({ rows: times.map((time) => [time, 1, null]), batchRows: 1, writer: 0 });
  const log: string[] = [];
  for await (const { times } of merge([layer(1, 2), layer(5, 6), layer(20, 21), layer(0, 9)], log))
    if (times[0] === 6n) break;
  expect(log).toEqual(['open 3', 'open 0', 'close 0', 'open 1', 'close 1', 'close 3']);
});

test('ranges that share one time overlap, and neighbours do not', () => {
  const range = (first: number, last: number) => ({ first: BigInt(first), last: BigInt(last) });
  const ranges = [range(10, 12), range(4, 5), range(0, 9), range(1, 4), range(12, 12)];
  expect(overlappingGroups(ranges)).toEqual([ranges.slice(1, 4), [ranges[0], ranges[4]]]);
  expect([deepestOverlap(ranges), deepestOverlap(ranges.slice(0, 2))]).toEqual([3, 1]);
});
