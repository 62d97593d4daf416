import { expect, test } from '@jest/globals';
import { inexactPartitions, isExact, missingBytes, missingPoints } from '../../src/iotdb/pipe/confirm.js';
import { timesToCount } from '../../src/iotdb/pipe/count-arrived.js';
import { measuresEachDatabase, partitionKey } from '../../src/iotdb/pipe/regions.js';
import { loadingOrder } from '../../src/iotdb/restore/files/file-loader.js';
import type { ServerFile } from '../../src/model/server-file.js';

const file = (name: string, more: Partial<ServerFile> = {}) =>
  ({ name, size: 1, database: 'root.a', region: 1, partition: '0', isSequence: false, ...more }) as ServerFile;
const figures = (entries: Record<string, number>) => new Map(Object.entries(entries));
const bytesOf = (size: number) => ({ deviceBytes: size, bodyBytes: size, bytes: 3 * size });
const arrived = {
  partitions: new Map([['p', { files: [file('1')], all: bytesOf(100), flushed: bytesOf(100) }]]),
  extents: new Map([['root.a.d', { first: 0n, last: 9n, points: 10 }]]),
};

test('files may hold more points than the server counts, but not fewer', () => {
  expect(missingPoints(arrived, figures({ 'root.a.d': 9, 'root.a.idle': 0 }))).toBeUndefined();
  expect(missingPoints(arrived, figures({ 'root.a.d': 11 }))).toMatch(/11 points in root.a.d, and 10/);
  expect(missingPoints(arrived, figures({ 'root.a.other': 1 }))).toMatch(/root.a.other/);
});

test('a missing file shows in the bytes of its partition, unless compaction explains it', () => {
  expect(isExact(arrived, figures({ p: 100 }))).toBe(true);
  expect(isExact(arrived, figures({ p: 250 }))).toBe(false);
  expect(isExact(arrived, figures({ p: 100, q: 1 }))).toBe(false);
  expect(missingBytes(arrived, figures({ p: 250 }), figures({ p: 900 }))).toMatch(/250 bytes in p, and 100/);
  expect(missingBytes(arrived, figures({ p: 250 }), figures({ p: 100 }))).toBeUndefined();
});

test("a writer's later file neither spoils the sum of a partition nor stands in for a missing one", () => {
  const partitions = new Map([['p', { files: [file('1')], all: bytesOf(300), flushed: bytesOf(200) }]]);
  const written = { ...arrived, partitions };
  expect(isExact(written, figures({ p: 200 }))).toBe(true);
  expect(isExact(written, figures({ p: 300 }))).toBe(false);
  expect(inexactPartitions(written, figures({ p: 300 }), figures({ p: 400 }))).toHaveLength(1);
  // It was compacted before the pipe took its files.
  expect(inexactPartitions(written, figures({ p: 350 }), figures({ p: 300 }))).toEqual([]);
});

test('a measure must speak of each database, though a region may be empty', () => {
  const regions = new Map(['a', 'a', 'b'].map((database, id) => [id, { database, leader: 1, replicas: 1 }]));
  const measureOf = (...ids: number[]) => new Map(ids.map((id) => [partitionKey(id, '2'), 5]));
  expect(measuresEachDatabase(measureOf(0, 2), regions)).toBe(true);
  expect(measuresEachDatabase(measureOf(0, 1), regions)).toBe(false);
});

test('the server is asked to count only around the files that may count too many, and no file is cut', () => {
  const at = (first: number, last: number, overcounts = false) => ({
    extent: { first: BigInt(first), last: BigInt(last), points: 1 },
    overcounts,
  });
  const files = [at(0, 5), at(10, 20), at(18, 30), at(12, 12, true), at(40, 50, true), at(60, 70), at(80, 90, true)];
  expect(timesToCount(files, 0n)).toEqual([
    { first: 10n, last: 50n },
    { first: 80n, last: 90n },
  ]);
  expect(timesToCount(files, 1n)).toEqual([
    { first: 0n, last: 50n },
    { first: 80n, last: 90n },
  ]);
  const many = Array.from({ length: 40 }, (_, place) => at(10 * place, 10 * place + 5, place % 2 === 1));
  expect(timesToCount(many, 0n)).toEqual([{ first: 10n, last: 395n }]);
});

test('sequence files load first, and the others by version within their partition', () => {
  const files = [
    file('late 10', { version: 10 }),
    file('sequence', { version: 11, isSequence: true }),
    file('elsewhere', { version: 1, partition: '1' }),
    file('late 9', { version: 9 }),
  ];
  const { sequence, chains } = loadingOrder(files.map((record) => ({ record })));
  const stages = [[sequence], chains].map((stage) => stage.map((chain) => chain.map(({ record }) => record)));
  expect(stages.map((chains) => chains.map((chain) => chain.map(({ name }) => name)))).toEqual([
    [['sequence']],
    [['elsewhere'], ['late 9', 'late 10']],
  ]);
});
