import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { map } from 'rxjs';
import {
  columnOf,
  type DataType,
  filterEntities,
  fromBatches,
  fromFolder,
  fromRows,
  fromSource,
  mapBatches,
  memoryStore,
  type OwnRow,
  readBatches,
  readRows,
  summaryOf,
  toFolder,
} from '../../src/index.js';
import { warnThrough } from '../../src/pipeline/source.js';
import { collect } from '../../src/util/async.js';
import { originOf, ramp, range } from '../support/memory.js';

const device = 'root.lab.oven';
const pairsIn = async (source: Parameters<typeof readRows>[0]) =>
  (await collect(readRows(source))).map(({ time, values }) => [time, values]);

test('rows in any order come back from a backup sorted and exact, and can be given again as they were read', async () => {
  const columns = { n: 'INT64', f: 'DOUBLE', on: 'BOOLEAN', b: 'BLOB', ['__proto__']: 'TEXT' } as const;
  const first = { n: -(2n ** 63n), f: -0, on: false, b: Buffer.of(0xff), ['__proto__']: 'é' };
  const rows = [
    { time: 2n ** 62n, values: { n: 7, f: undefined } },
    { time: 3, values: {} },
    { time: new Date(1), values: first },
  ];
  const folder = memoryStore();
  await summaryOf(fromRows({ device, columns, rows }, { precision: 'us' }).pipe(toFolder({ folder })));
  const expected = [
    [1000n, first],
    [2n ** 62n, { n: 7n, f: null, on: null, b: null, ['__proto__']: null }],
  ];
  expect(await pairsIn(fromFolder({ folder }))).toEqual(expected);
  expect(await collect(readBatches(fromFolder({ folder })))).toMatchObject([{ precision: 'us' }]);
  expect(await pairsIn(fromRows({ device, columns, rows: () => readRows(fromFolder({ folder })) }))).toEqual(expected);
});

test.each<[DataType, unknown]>([
  ['INT32', 1.5],
  ['INT32', 2 ** 31],
  ['INT64', 2 ** 53],
  ['INT64', 2n ** 63n],
  ['FLOAT', 1e39],
  ['DOUBLE', '1'],
  ['BOOLEAN', 1],
  ['TEXT', 1],
  ['TEXT', '\ud800'],
])('a %s is not given %p', async (type, v) => {
  const rows = [{ time: 1, values: { v } }] as OwnRow[];
  await expect(pairsIn(fromRows({ device, columns: { v: type }, rows }))).rejects.toThrow(
    /^v of root.lab.oven at 1970/,
  );
});

test('a TAG that is also among the columns is named as such', async () => {
  const read = async () => pairsIn(fromRows({ table: 'a.t', tags: ['id'], columns: { id: 'STRING' }, rows: [] }));
  await expect(read()).rejects.toThrow('id is given as a field, and as a TAG');
});

test('what would lose rows or values is refused', async () => {
  const columns = { v: 'INT32' } as const;
  const read = (...rows: OwnRow[]) => pairsIn(fromRows({ device, columns, rows, ordered: true }));
  await expect(read({ time: 1, values: { w: 1 } })).rejects.toThrow('has w, which is not among');
  await expect(read({ time: 1, values: null as never })).rejects.toThrow('has no values');
  await expect(read({ time: 0.5, values: {} })).rejects.toThrow('0.5 for its time');
  await expect(read({ time: new Date(NaN), values: {} })).rejects.toThrow('for its time');
  await expect(read({ time: 2, values: { v: 1 } }, { time: 1, values: { v: 1 } })).rejects.toThrow('out of order');
  expect(() => fromRows({ device, columns, rows: [].values() as never })).toThrow('a list or a function');
  expect(() => fromRows([device, 'root.`lab`.oven'].map((each) => ({ device: each, columns, rows: [] })))).toThrow(
    'twice',
  );
  expect(() => fromRows({ table: 'readings', columns, rows: [] })).toThrow('not the name of a table');
});

test("a broken export of a program's batches is resumed, in the middle of a table", async () => {
  const batches = ['a', 'b', 'c'].map((site) => ({
    times: BigInt64Array.from(range(20_000), BigInt),
    columns: [columnOf('STRING', Array(20_000).fill(site)), columnOf('INT32', range(20_000))],
  }));
  const source = fromBatches({ table: 'Lab.T', tags: ['Site'], columns: { v: 'INT32' }, batches, ordered: true });
  const options = { folder: memoryStore(), format: 'lz4', partBytes: 1 } as const;
  let seen = 0;
  const failing = mapBatches((batch) => (++seen === 3 ? Promise.reject(new Error('halfway')) : batch));
  await expect(summaryOf(source.pipe(failing, toFolder(options)))).rejects.toThrow('halfway');
  expect(await summaryOf(source.pipe(toFolder({ ...options, resume: true })))).toMatchObject({ points: 60_000 });
  const pairs = await pairsIn(fromFolder({ folder: options.folder, where: 'time = 7' }));
  expect(pairs).toEqual(['a', 'b', 'c'].map((site) => [7n, { site, v: 7 }]));
});

/** Devices of endless batches, which tell what has become of them. */
function endless(devices = 3) {
  const seen = { batches: 0, openReads: 0, isClosed: false };
  const batches = range(devices).map((number) => ramp(`root.a.d${number}`, [1]));
  const source = fromSource(async () => {
    const origin = originOf(batches.map(({ entity }) => entity));
    const slices = batches.map((batch) => ({
      origin,
      entities: [batch.entity],
      ordered: false,
      async *read() {
        seen.openReads++;
        try {
          while (!seen.isClosed && ++seen.batches) yield batch;
        } finally {
          await setImmediate();
          seen.openReads--;
        }
      },
    }));
    return { origin, slices: () => slices, close: () => setImmediate().then(() => (seen.isClosed = true)) };
  });
  return { seen, source };
}

test.each(['break', 'throw', 'abort'])(
  'nothing is fetched ahead of the loop, and %s closes the source',
  async (how) => {
    const { seen, source } = endless();
    const controller = new AbortController();
    const loop = async () => {
      for await (const { time } of readRows(source, { signal: controller.signal })) {
        await setImmediate();
        if (seen.batches < 5) continue;
        if (how === 'break') return time;
        if (how === 'throw') throw new Error('mine');
        controller.abort();
      }
      return 'the end';
    };
    const outcome = await loop().catch((error) => error.code ?? error.message);
    expect(outcome).toBe({ break: 1n, throw: 'mine', abort: 'INTERRUPTED' }[how]);
    expect(seen).toEqual({ batches: 5, openReads: 0, isClosed: true });
  },
);

test('a source stays open behind stages that first go through its entities', async () => {
  const { seen, source } = endless(1);
  const keeping = filterEntities(() => true);
  const batches = readBatches(source.pipe(keeping, keeping, keeping));
  expect([(await batches.next()).done, seen.isClosed]).toEqual([false, false]);
  await batches.return(undefined);
});

test("the loop gets a source's warnings, and then its error", async () => {
  function* rows() {
    yield* range(9000).map((time) => ({ time, values: { v: time } }));
    throw new Error('the sensor is gone');
  }
  const source = fromRows({ device, columns: { v: 'INT32' }, rows }).pipe(
    map((slice) => (warnThrough(slice.origin)('NO_EFFECT', 'take care'), slice)),
  );
  const [warnings, lengths] = [[] as string[], [] as number[]];
  const loop = async () => {
    for await (const { times } of readBatches(source, { onWarning: ({ message }) => warnings.push(message) }))
      lengths.push(times.length);
  };
  await expect(loop()).rejects.toThrow('the sensor is gone');
  expect([warnings, lengths]).toEqual([['take care'], [8192]]);
});
