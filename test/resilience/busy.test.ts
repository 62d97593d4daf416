import { beforeAll, expect, test } from '@jest/globals';
import { of } from 'rxjs';
import { columnOf, type Device, exportData, importData, type Origin, type Slice, toServer } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { thrift } from '../../packages/backup-core/src/iotdb/wire/thrift.js';
import { erase, lines, open } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { type Meddle, meddlingProxy } from './meddling-proxy.js';
import {
  CHOICE,
  clearPlant,
  expectSameBackup,
  finish,
  loadPlant,
  loginOf,
  newFolder,
  plantOf,
  sample,
  WHOLE,
} from './support.js';

const status = (code: number) => thrift.struct({ 1: thrift.i32(code), 2: thrift.bytes('injected') });
const isInsert = (name: string) => name.startsWith('insertTablet');

let to: Server;
let expected: unknown;
const unbroken = newFolder();

beforeAll(async () => {
  const from = await open(source);
  to = await open(target);
  await Promise.all([erase(from), erase(to)]);
  await loadPlant(from);
  expected = await plantOf(from);
  await finish(exportData({ ...loginOf(source), ...CHOICE, format: 'LZ4', folder: unbroken }));
});

async function expectExports(meddle: Meddle) {
  const folder = newFolder();
  const login = await meddlingProxy(source, meddle);
  expect(await finish(exportData({ ...login, ...CHOICE, format: 'LZ4', folder }))).toMatchObject(WHOLE);
  await expectSameBackup(folder, unbroken);
}

async function expectImports(meddle: Meddle, options = {}) {
  const login = await meddlingProxy(target, meddle);
  const summary = await finish(importData({ ...login, folder: unbroken, ...options }));
  expect(summary).toMatchObject({ ...WHOLE, existingPoints: 0 });
  expect(await plantOf(to)).toEqual(expected);
}

test('writes that a busy server rejects are repeated', async () => {
  let writes = 0;
  await expectImports((name) => (isInsert(name) && ++writes % 2 === 1 ? status(606) : undefined));
  expect(writes).toBeGreaterThan(10);
});

test('a server that rejects writes for good ends the job, as a fault of the connection', async () => {
  await clearPlant(to);
  const login = await meddlingProxy(target, (name) => (isInsert(name) ? status(606) : undefined));
  await expect(finish(importData({ ...login, folder: unbroken, retryFor: 1 }))).rejects.toMatchObject({
    code: 'CONNECTION',
    message: expect.stringMatching(/^(root\.plant|works).*606/),
  });
  await erase(to);
});

test.each([709, 719])('queries that a server lacks the memory for (%d) are repeated, or made smaller', async (code) => {
  let [calls, refusals] = [0, 0];
  await expectExports((name, call) => {
    const isQuery = name === 'fetchResultsV2' || (name === 'executeStatementV2' && call.includes('select '));
    if (!isQuery || (++calls % 4 !== 0 && !/s100\W+s101/.test(call.toString())) || ++refusals > 12) return undefined;
    return thrift.struct({ 1: status(code) });
  });
  expect(refusals).toBeGreaterThan(4);
});

test('a query that the server drops without a word is not taken for ended', async () => {
  let drops = 0;
  const ended = thrift.struct({ 1: status(200), 2: thrift.bool(false), 3: thrift.bool(true), 7: thrift.bool(false) });
  await expectExports((name) => (name === 'fetchResultsV2' && ++drops <= 2 ? ended : undefined));
  expect(drops).toBeGreaterThan(2);
});

/** As a server that is killed: acknowledges some writes without storing them, and then breaks off. */
function losingWrites(isLost: (call: Buffer) => boolean, count: number) {
  const tally = { lost: 0, cuts: 0 };
  const meddle: Meddle = (name, call) => {
    if (tally.cuts > 0) return undefined;
    if (tally.lost === count) return (tally.cuts++, 'cut');
    return isInsert(name) && isLost(call) ? (tally.lost++, status(200)) : undefined;
  };
  return { tally, meddle };
}

test.each(
  sample(2, [
    ['a table', 'meters', 1],
    ['a long device', 'long', 2],
    ['small devices', 'cell', 1],
  ] as const),
)('acknowledged rows of %s that a server loses are written again', async (_, word, count) => {
  const { tally, meddle } = losingWrites((call) => call.includes(word), count);
  await expectImports(meddle, { parallel: 1, ifExists: 'fail' });
  expect(tally).toEqual({ lost: count, cuts: 1 });
  await clearPlant(to);
});

test('rows in no order that are written again do not replace those of a later slice', async () => {
  const entity: Device = {
    kind: 'device',
    name: 'root.plant.loose',
    aligned: false,
    columns: [{ name: 's', type: 'INT32' }],
  };
  const origin: Origin = {
    label: 'test',
    identity: 'test',
    precision: 'ms',
    selection: {},
    catalog: {},
    entities: () => [entity],
    totals: { entities: 1 },
  };
  const sliceOf = (times: bigint[], value: number): Slice => ({
    ...{ origin, entities: [entity], ordered: false },
    async *read() {
      yield {
        entity,
        times: BigInt64Array.from(times),
        columns: [
          columnOf(
            'INT32',
            times.map(() => value),
          ),
        ],
      };
    },
  });
  const { tally, meddle } = losingWrites(() => true, 1);
  const slices = of(sliceOf([1n, 2n], 1), sliceOf([3n], 3), sliceOf([2n], 2));
  await finish(slices.pipe(toServer({ ...(await meddlingProxy(target, meddle)), ifExists: 'overwrite' })));
  expect(tally).toEqual({ lost: 1, cuts: 1 });
  expect(await lines(to, 'select s from root.plant.loose')).toEqual(['1', '2', '3']);
});
