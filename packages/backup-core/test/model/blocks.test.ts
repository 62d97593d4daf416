import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { collect } from '../../src/util/async.js';
import { type Batch, concatBatches, sliceBatch } from '../../src/model/batch.js';
import { BlockCutter, type CutterOptions } from '../../src/repository/blocks/cutter.js';
import { digestOf } from '../../src/model/digest.js';
import { columnOf, nullColumn, valueAt } from '../../src/model/column.js';
import { convertBatch, coarsestPrecisionOf } from '../../src/model/convert-precision.js';
import type { Entity } from '../../src/model/entity.js';
import { joinByTime } from '../../src/model/join.js';
import { lastKey } from '../../src/model/row-key.js';
import { ramp, range } from '../support/memory.js';

function cut(batch: Batch, pageRows: number, options?: CutterOptions) {
  const cutter = new BlockCutter(batch.entity, options);
  const pages = range(Math.ceil(batch.times.length / pageRows), pageRows).map((start) =>
    sliceBatch(batch, start, Math.min(batch.times.length, start + pageRows)),
  );
  return [...pages.flatMap((page) => cutter.push(page)), ...cutter.end()];
}

const digests = (...given: Parameters<typeof cut>) => cut(...given).map(digestOf);
const uneven = range(70_000).map((index) => index * 1000 + (index > 30_000 ? 5e9 : 0) - 2e7 + ((index * 7919) % 500));

function table(rowsOfDevices: number[]): Batch {
  const columns = [
    { name: 'id', type: 'STRING', role: 'tag' },
    { name: 'v', type: 'INT32' },
  ] as const;
  const entity: Entity = { kind: 'table', name: 'db.t', database: 'db', table: 't', timeColumn: 'time', columns };
  const rows = rowsOfDevices.flatMap((count, device) =>
    range(count, 1000).map((time) => [`d${device}`, time] as const),
  );
  return {
    entity,
    times: BigInt64Array.from(rows, ([, time]) => BigInt(time)),
    columns: [
      columnOf(
        'STRING',
        rows.map(([id]) => id),
      ),
      columnOf(
        'INT32',
        rows.map(([, time]) => time),
      ),
    ],
  };
}

const deviceRows = ramp('root.a.d', uneven);
const tableRows = table([...range(6000).map(() => 5), 40_000, 3]);

test.each([
  ['device', deviceRows],
  ['table', tableRows],
])('the blocks of a %s do not depend on paging, nor on where a run was resumed', (_, batch) => {
  const blocks = cut(batch, 1000);
  const expected = blocks.map(digestOf);
  expect(blocks.length).toBeGreaterThan(4);
  expect(blocks.length).toBeLessThan(40);
  expect(digestOf(concatBatches(blocks))).toBe(digestOf(batch));
  for (const pageRows of [777, 16_385, 1e6]) expect(digests(batch, pageRows)).toEqual(expected);
  for (const done of [1, 3, blocks.length - 2]) {
    const rest = concatBatches(blocks.slice(done));
    expect(digests(rest, 500, { after: lastKey(blocks[done - 1]) })).toEqual(expected.slice(done));
  }
});

test('a late or deleted point changes one block', () => {
  const before = new Set(digests(deviceRows, 1000));
  for (const place of [0, 20_000, 30_001, 69_999]) {
    for (const times of [uneven.toSpliced(place, 0, uneven[place] - 1), uneven.toSpliced(place, 1)]) {
      expect(digests(ramp('root.a.d', times), 1000).filter((digest) => !before.has(digest))).toHaveLength(1);
    }
  }
});

test('a new row of one device changes one block of a table', () => {
  const before = new Set(digests(tableRows, 1000));
  const after = digests(table([...range(6000).map((device) => (device === 1234 ? 6 : 5)), 40_000, 3]), 1000);
  expect(after.filter((digest) => !before.has(digest))).toHaveLength(1);
});

test('blocks keep to partitions, to a size in text, and to the ends of time', () => {
  const partitionAt = (time: bigint) => ({ first: time - (time % 100n), last: time - (time % 100n) + 99n });
  expect(cut(ramp('root.a.d', range(250)), 64, { partitionAt }).map(({ times }) => times.length)).toEqual([
    100, 100, 50,
  ]);
  const entity: Entity = { kind: 'device', name: 'root.a.d', aligned: false, columns: [{ name: 't', type: 'TEXT' }] };
  const times = BigInt64Array.of(-(2n ** 63n), -1n, 0n, 2n ** 63n - 1n);
  const large = {
    entity,
    times,
    columns: [
      columnOf(
        'TEXT',
        range(4).map(() => 'x'.repeat(3 << 20)),
      ),
    ],
  };
  expect(cut(large, 4).map((block) => block.times[0])).toEqual([...times]);
});

test('a digest ignores column order and empty columns, and nothing else', () => {
  const of = (cells: Record<string, (string | null)[]>, times = [1n, 2n]) => {
    const columns = Object.keys(cells).map((name) => ({ name, type: 'TEXT' as const }));
    return digestOf({
      entity: { kind: 'device', name: 'root.a', aligned: false, columns },
      times: BigInt64Array.from(times),
      columns: Object.values(cells).map((each) => columnOf('TEXT', each)),
    });
  };
  expect(of({ b: ['y', 'z'], none: [null, null], a: ['x', ''] })).toBe(of({ a: ['x', ''], b: ['y', 'z'] }));
  const different = [
    of({ a: ['x', ''] }),
    of({ a: ['x', null] }),
    of({ a: ['', 'x'] }),
    of({ b: ['x', ''] }),
    of({ a: ['x', ''] }, [1n, 3n]),
  ];
  expect(new Set(different).size).toBe(different.length);
  expect(digestOf(ramp('root.a', [1], () => 0))).not.toBe(digestOf(ramp('root.a', [1], () => -0)));
});

test('columns that were read apart are joined by time', async () => {
  const someTimes = fc.uniqueArray(fc.integer({ min: -20, max: 20 })).map((times) => times.sort((a, b) => a - b));
  await fc.assert(
    fc.asyncProperty(
      fc.array(someTimes, { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 1, max: 9 }),
      async (lists, pageRows) => {
        const streams = lists.map((times) => {
          const batch = ramp('root.a', times);
          const pages = async function* () {
            for (let start = 0; start < times.length; start += pageRows)
              yield sliceBatch(batch, start, Math.min(times.length, start + pageRows));
          };
          return { entity: batch.entity, batches: pages() };
        });
        const entity = { ...streams[0].entity, columns: streams.flatMap((stream) => stream.entity.columns) };
        const rows = (await collect(joinByTime(entity, streams))).flatMap(({ times, columns }) =>
          Array.from(times, (time, row) => [Number(time), ...columns.map((column) => valueAt(column, row))]),
        );
        const all = [...new Set(lists.flat())].sort((a, b) => a - b);
        expect(rows).toEqual(
          all.map((time) => [time, ...lists.map((times) => (times.includes(time) ? time / 4 : null))]),
        );
      },
    ),
    { seed: 3 },
  );
});

test('times and TIMESTAMP values change precision only when that is exact', () => {
  const entity: Entity = {
    kind: 'device',
    name: 'root.a',
    aligned: false,
    columns: [
      { name: 'at', type: 'TIMESTAMP' },
      { name: 'n', type: 'INT64' },
    ],
  };
  const batch = (time: bigint, at: bigint): Batch => ({
    entity,
    times: BigInt64Array.of(time),
    columns: [columnOf('TIMESTAMP', [at]), nullColumn('INT64', 1)],
  });
  const converted = convertBatch(batch(-1_700_000_000_001_000_000n, 2_000_000n), 'ns', 'ms');
  expect([converted.times[0], valueAt(converted.columns[0], 0)]).toEqual([-1_700_000_000_001n, 2n]);
  expect(() => convertBatch(batch(1_000_000n, 1n), 'ns', 'ms')).toThrow(/cannot be held exactly/);
  expect(() => convertBatch(batch(2n ** 53n, 0n), 'ms', 'ns')).toThrow(/cannot be held exactly/);
  const grains = [batch(-1_700_000_000_001_000_000n, 0n), batch(0n, 1_700_000_000_000_001_000n), batch(-1n, 0n)].map(
    (each) => coarsestPrecisionOf(each, 'ns', 'ms'),
  );
  expect(grains).toEqual(['ms', 'us', 'ns']);
});
