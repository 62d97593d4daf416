import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { lastValueFrom } from 'rxjs';
import { openLooseFiles } from '../../src/importers/open-loose-files.js';
import { convertBackup } from '../../src/index.js';
import { collect } from '../../src/util/async.js';
import type { Batch } from '../../src/model/batch.js';
import { type Value, valueAt } from '../../src/model/column.js';
import { compareDevices } from '../../src/model/device-order.js';
import type { ColumnSchema, Entity } from '../../src/model/entity.js';
import { keyAt } from '../../src/model/row-key.js';
import { localStore } from '../../src/stores/local-store.js';
import { batchOf, tsFileOf } from '../formats/tsfile/support.js';
import { failure, type Files, folderOf, load, open, seriesOf, signal } from './support.js';

const seed = 8;
const int = (name: string): ColumnSchema => ({ name, type: 'INT32' });
const tag = (name: string): ColumnSchema => ({ name, type: 'STRING', role: 'tag' });
const device = (name: string, ...columns: ColumnSchema[]): Entity => ({
  kind: 'device',
  name,
  aligned: false,
  columns,
});
const table = (...columns: ColumnSchema[]): Entity => ({
  ...{ kind: 'table', name: 'db.t', database: 'db', table: 't', timeColumn: 'time' },
  columns,
});

function rowsOf(batches: Batch[]): Value[][] {
  return batches.flatMap(({ times, columns }) =>
    Array.from(times, (time, row) => [Number(time), ...columns.map((column) => valueAt(column, row))]),
  );
}

/** Files that each hold one point of root.a.d.s at time 1. */
async function filesWith(values: Record<string, number>): Promise<Files> {
  const files: Files = {};
  for (const [name, value] of Object.entries(values))
    files[`${name}.tsfile`] = await tsFileOf([batchOf(device('root.a.d', int('s')), [[1, value]])]);
  return files;
}

test('--null-words is refused, since the marks would be stored as values', async () => {
  await expect(load(await filesWith({ a: -9999 }), { nullWords: ['-9999'] })).rejects.toThrow(
    /does not apply to TsFiles/,
  );
});

describe('of two values for one point', () => {
  const [seq, unseq] = ['sequence/root.a/1/0', 'unsequence/root.a/1/0'];

  test.each<[string, Record<string, number>]>([
    ['an unsequence file wins, whatever its version', { [`${seq}/9-9-0-0`]: 1, [`${unseq}/2-2-0-0`]: 2 }],
    ['the higher version wins, whatever its time', { [`${unseq}/9-9-0-0`]: 1, [`${unseq}/1-10-0-0`]: 2 }],
    ['the later time settles equal versions', { [`${unseq}/9-3-0-0`]: 1, [`${unseq}/10-3-0-0`]: 2 }],
    ['the two folders alone are enough', { 'sequence/b': 1, 'unsequence/a': 2 }],
    ["one node's directories count as one", { [`b/${seq}/1-1-0-0`]: 1, [`a/${unseq}/2-2-0-0`]: 2 }],
    [
      'a database may be called unsequence',
      { 'sequence/unsequence/1/0/3-3-0-0': 1, 'unsequence/unsequence/1/0/2-2-0-0': 2 },
    ],
    [
      'replicas agree once each has its own overwrites',
      {
        [`a/${seq}/1-1-0-0`]: 1,
        [`a/${unseq}/2-2-0-0`]: 2,
        [`b/${seq}/1-1-0-0`]: 1,
        [`b/${unseq}/5-5-0-0`]: 3,
        [`b/${unseq}/6-6-0-0`]: 2,
      },
    ],
    ['equal ones need no order', { a: 2, b: 2 }],
  ])('%s', async (_, values) => {
    const { series, slices, origin } = await load(await filesWith(values));
    expect([series, slices.map(({ ordered }) => ordered), origin.totals.points]).toEqual([
      { 'root.a.d.s INT32': [[1, 2]] },
      [true],
      1,
    ]);
  });

  test.each<[string, Record<string, number>]>([
    ['files with other names', { a: 1, b: 2 }],
    ["a server's names without their folders", { '1-1-0-0': 1, '2-2-0-0': 2 }],
    ['other names in one folder', { [`${unseq}/a`]: 1, [`${unseq}/b`]: 2 }],
    ['two regions', { [`${seq}/1-1-0-0`]: 1, 'unsequence/root.a/2/0/2-2-0-0': 2 }],
    ['sequence files of two nodes', { [`a/${seq}/1-1-0-0`]: 1, [`b/${seq}/2-2-0-0`]: 2 }],
    ['replicas that disagree', { [`a/${seq}/1-1-0-0`]: 1, [`b/${seq}/1-1-0-0`]: 1, [`b/${unseq}/2-2-0-0`]: 2 }],
  ])('none is picked among %s, and the opening fails', async (_, values) => {
    await expect(open(await filesWith(values))).rejects.toMatchObject(
      failure('DAMAGED', /root.a.d.s at time 1 is 1 in \S+tsfile but 2 in \S+tsfile/, /oldest first/),
    );
  });

  test('an unknown order stops no job that leaves the device out', async () => {
    const other = await tsFileOf([batchOf(device('root.a.e', int('s')), [[1, 7]])]);
    const folder = folderOf({ ...(await filesWith({ a: 1, b: 2 })), 'c.tsfile': other });
    const convert = (include: string[]) =>
      lastValueFrom(convertBackup({ folder, include, to: folderOf({}), format: 'GZIP' }));
    expect(await convert(['root.a.e'])).toMatchObject({ devices: 1, points: 1 });
    await expect(convert(['root.a.d'])).rejects.toMatchObject({ code: 'DAMAGED' });
  });

  test('the folders above the one that is imported count too', async () => {
    const folder = folderOf(await filesWith({ [`${unseq}/1-1-0-0`]: 1, [`${unseq}/2-2-0-0`]: 2 }));
    const target = { precision: 'ms', describe: async () => [] } as const;
    const [slice] = await collect(
      (await openLooseFiles(localStore(`${folder}/${unseq}`), undefined, { signal }, target)).slices(),
    );
    expect(rowsOf(await collect(slice.read({ signal })))).toEqual([[1, 2]]);
  });

  test('a deletion takes only that of its own file', async () => {
    const files = await filesWith({ [`${seq}/1-1-0-0`]: 1, [`${unseq}/2-2-0-0`]: 2 });
    const deleting = (name: string) =>
      seriesOf({ ...files, [`${name}.tsfile.mods`]: 'DELETION,root.a.d.s,99999,0,5\n' });
    expect(await deleting(`${seq}/1-1-0-0`)).toEqual({ 'root.a.d.s INT32': [[1, 2]] });
    expect(await deleting(`${unseq}/2-2-0-0`)).toEqual({ 'root.a.d.s INT32': [[1, 1]] });
  });
});

test('many files of several devices give each device whole, and its exact extent', async () => {
  const files: Files = {};
  const devices = ['root.a.d', 'root.a.`x.y`', 'root.a.b.c.e'];
  for (let at = 0; at < 40; at++) {
    const batches = devices.map((name) => batchOf(device(name, int(at % 2 ? 'odd' : 'even')), [[39 - at, at]]));
    files[`sequence/${at}-${at}-0-0.tsfile`] = await tsFileOf(batches);
  }
  const late = batchOf(device(devices[0], int('odd')), [
    [0, -1],
    [39, -2],
    [50, -3],
  ]);
  const { batches, entities } = await load({ ...files, 'unsequence/1-1-0-0.tsfile': await tsFileOf([late]) });
  expect(batches.map(({ entity }) => entity.name).sort()).toEqual(devices.toSorted());
  const rows = rowsOf(batches.filter(({ entity }) => entity.name === devices[0]));
  expect([rows.length, rows[0], rows[1], ...rows.slice(-2)]).toEqual([
    41,
    [0, null, -1],
    [1, 38, null],
    [39, 0, -2],
    [50, null, -3],
  ]);
  expect(Object.fromEntries(entities.map(({ name, extent }) => [name, extent]))).toEqual({
    [devices[0]]: { first: 0n, last: 50n, points: 42 },
    [devices[1]]: { first: 0n, last: 39n, points: 40 },
    [devices[2]]: { first: 0n, last: 39n, points: 40 },
  });
});

test('--time-format converts TIMESTAMP values with the times', async () => {
  const entity = device('root.a.d', { name: 'at', type: 'TIMESTAMP' }, { name: 'n', type: 'INT64' });
  const files = {
    'a.tsfile': await tsFileOf([
      batchOf(entity, [
        [1, 5n, 5n],
        [2, null, 6n],
      ]),
    ]),
  };
  expect(await seriesOf(files, { precision: 'us', timeFormat: 'ms' })).toEqual({
    'root.a.d.at TIMESTAMP': [[1000, 5000n]],
    'root.a.d.n INT64': [
      [1000, 5n],
      [2000, 6n],
    ],
  });
});

test('long overlapping files are merged in small batches', async () => {
  const [depth, rows] = [12, 60_000];
  const entity = device('root.a.d', int('s'));
  const files: Files = {};
  for (let at = 1; at <= depth; at++) {
    const times = BigInt64Array.from({ length: rows }, (_, row) => BigInt(row * at));
    const columns = [{ type: 'INT32', values: new Int32Array(rows).fill(at) } as const];
    files[`unsequence/${at}-${at}-0-0.tsfile`] = await tsFileOf([{ entity, times, columns }]);
  }
  const expected = new Int32Array(depth * rows);
  for (let at = 1; at <= depth; at++) for (let row = 0; row < rows; row++) expected[row * at] = at;
  const [slice] = await collect((await open(files)).slices());
  const found = new Int32Array(depth * rows);
  let count = 0;
  for await (const { times, columns } of slice.read({ signal })) {
    expect(times.length).toBeLessThan(150_000);
    count += times.length;
    times.forEach((time, row) => (found[Number(time)] = valueAt(columns[0], row) as number));
  }
  expect([count, Buffer.from(found.buffer).equals(Buffer.from(expected.buffer))]).toEqual([
    expected.filter(Boolean).length,
    true,
  ]);
});

describe('a table', () => {
  test('has its devices in order, null last, whichever tags each file knows', async () => {
    const anyTag = fc.constantFrom(null, '', 'a', 'a b', '\uffff', '😀');
    const anyRow = fc.record({ a: anyTag, b: anyTag, c: anyTag, time: fc.nat(2), v: fc.option(fc.nat(99)) });
    const anyFile = fc.record({
      tags: fc.constantFrom<('a' | 'b' | 'c')[]>(['a'], ['a', 'b'], ['a', 'b', 'c'], ['a', 'b', 'c'], ['c', 'a']),
      rows: fc.array(anyRow, { minLength: 1, maxLength: 30, size: 'max' }),
    });
    const property = fc.asyncProperty(
      fc.array(anyFile, { minLength: 1, maxLength: 4 }),
      fc.nat(),
      async (given, pick) => {
        const files: Files = {};
        const expected = new Map<string, Value>();
        const known = [...new Set(given.flatMap(({ tags }) => tags))];
        for (const [at, { tags, rows }] of given.entries()) {
          const entity = table(...tags.map(tag), int('v'));
          const batches = rows.map((row) => batchOf(entity, [[row.time, ...tags.map((name) => row[name]), row.v]]));
          files[`unsequence/db/1/0/${at}-${at}-0-0.tsfile`] = await tsFileOf(batches);
          for (const row of rows) {
            const key = JSON.stringify([known.map((name) => (tags.includes(name) ? row[name] : null)), row.time]);
            expected.set(key, row.v ?? expected.get(key) ?? null);
          }
        }
        const inOrder = Array.from(expected, ([key, value]) => [...JSON.parse(key), value]).sort(
          (left, right) => compareDevices(left[0], right[0]) || left[1] - right[1],
        );
        const keyed = (batches: Batch[]) =>
          batches.flatMap((batch) => {
            const values = batch.columns[batch.entity.columns.findIndex(({ name }) => name === 'v')];
            return Array.from(batch.times, (time, row) => [keyAt(batch, row).tags, Number(time), valueAt(values, row)]);
          });
        const { batches, slices, origin } = await load(files);
        expect(keyed(batches)).toEqual(inOrder);
        expect(origin.totals.points).toBe(inOrder.filter((row) => row[2] !== null).length);
        const done = pick % inOrder.length;
        const starts = [{ tags: inOrder[done][0], time: BigInt(inOrder[done][1]) }];
        expect(keyed(await collect(slices[0].read({ signal, starts })))).toEqual(inOrder.slice(done + 1));
      },
    );
    await fc.assert(property, { seed, numRuns: 60 });
  });

  test("stays in the database that a server's folder names, unless there is one alone and the user names another", async () => {
    const file = (value: number) => tsFileOf([batchOf(table(int('v')), [[1, value]])]);
    const one = { 'sequence/one/1/0/1-1-0-0.tsfile': await file(1) };
    const both = { ...one, 'sequence/two/2/0/1-1-0-0.tsfile': await file(2) };
    expect(await seriesOf(one, { database: 'db' })).toEqual({ 'db.t.v INT32': [[1, 1]] });
    expect(await seriesOf(both)).toEqual({ 'one.t.v INT32': [[1, 1]], 'two.t.v INT32': [[1, 2]] });
    await expect(open(both, { database: 'db' })).rejects.toMatchObject(failure('USAGE', /one, two/));
  });

  test('is refused if a column is a tag in one file and a field in another', async () => {
    const file = (column: ColumnSchema) => tsFileOf([batchOf(table(column, int('v')), [[1, 'x', 1]])]);
    const files = { 'a.tsfile': await file(tag('id')), 'b.tsfile': await file({ name: 'id', type: 'STRING' }) };
    await expect(open(files, { database: 'db' })).rejects.toMatchObject(failure('DAMAGED', /id of db.t is a TAG/));
  });
});
