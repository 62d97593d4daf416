import { expect, test } from '@jest/globals';
import { isExact, missingBytes, missingPoints } from '../../src/iotdb/pipe/confirm.js';
import { loadingOrder } from '../../src/iotdb/restore/files/file-loader.js';
import type { ServerFile } from '../../src/model/server-file.js';

const file = (name: string, more: Partial<ServerFile> = {}) =>
  ({ name, size: 1, database: 'root.a', region: 1, partition: '0', isSequence: false, ...more }) as ServerFile;
const figures = (entries: Record<string, number>) => new Map(Object.entries(entries));
const arrived = {
  partitions: new Map([['p', { files: [file('1')], deviceBytes: 100, bodyBytes: 100, bytes: 300 }]]),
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
