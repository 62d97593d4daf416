import { once } from 'node:events';
import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import {
  type Batch,
  copyData,
  exportData,
  fromServer,
  importData,
  mapBatches,
  toFolder,
  verifyBackup,
} from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { command, loginFlags } from '../support/command.js';
import { type Direction, type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';
import { intercepting } from '../schema-changes/support.js';
import { until } from '../snapshot/support.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import {
  CHOICE,
  CHOICE_FLAGS,
  clearPlant,
  expectSameBackup,
  finish,
  KILLS,
  loadPlant,
  loginOf,
  newFolder,
  plantOf,
  sample,
  seeded,
  WHOLE,
} from './support.js';

let from: Server;
let to: Server;
let expected: unknown;
/** Before the source, and before the target. */
let near: FaultProxy;
let far: FaultProxy;
const unbroken = newFolder();
let exportBytes: Record<Direction, number>;
let importBytes: Record<Direction, number>;

async function expectExports(options = {}, folder = newFolder()) {
  const summary = await finish(exportData({ ...loginOf(near), ...CHOICE, format: 'LZ4', folder, ...options }));
  expect(summary).toMatchObject(WHOLE);
  await expectSameBackup(folder, unbroken);
}

async function expectImports(options = {}) {
  await clearPlant(to);
  const summary = await finish(importData({ ...loginOf(far), folder: unbroken, ...options }));
  expect(summary).toMatchObject({ ...WHOLE, existingPoints: 0 });
  expect(summary.notes.filter((note) => !note.includes('waiting up to'))).toEqual([]);
  expect(await plantOf(to)).toEqual(expected);
}

const untilNoConnections = () =>
  until('every connection is closed', () => near.openConnections + far.openConnections === 0);

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await Promise.all([erase(from), erase(to)]);
  await loadPlant(from);
  expected = await plantOf(from);
  [near, far] = [await startFaultProxy(source), await startFaultProxy(target)];
  await finish(exportData({ ...loginOf(near), ...CHOICE, format: 'LZ4', folder: unbroken }));
  await finish(importData({ ...loginOf(far), folder: unbroken }));
  [exportBytes, importBytes] = [{ ...near.bytes }, { ...far.bytes }];
});

beforeEach(() => {
  near.heal();
  far.heal();
});

describe.each(['up', 'down'] as const)('connections that drop at random bytes, going %s', (direction) => {
  const CUTS = 8;
  async function underCuts(proxy: FaultProxy, bytes: number, topic: string, job: () => Promise<void>) {
    const random = seeded(topic + direction);
    for (let round = 0; round < KILLS; round++) {
      const strikes = proxy.strikes;
      for (let cut = 0; cut < CUTS; cut++)
        proxy.inject({ kind: 'cut', direction, afterBytes: Math.floor((random() ** 2 * 2 * bytes) / CUTS) });
      await job();
      expect(proxy.strikes - strikes).toBeGreaterThan(CUTS / 2);
      proxy.heal();
      await untilNoConnections();
    }
  }

  test('cost an export nothing', () => underCuts(near, exportBytes[direction], 'export', expectExports));
  test('cost an import nothing', () =>
    underCuts(far, importBytes[direction], 'import', () => expectImports({ ifExists: 'fail' })));
});

test('a copy rides out cuts on both sides, among its databases too', async () => {
  await erase(to);
  const strikes = near.strikes + far.strikes;
  near.inject({ kind: 'cut', afterBytes: 1_500_000, times: 2 });
  far.inject({ kind: 'cut', afterBytes: 2500, times: 6 });
  const ends = { ...loginOf(near), toHost: far.host, toPort: far.port, toPassword: 'root' };
  expect(await finish(copyData({ ...ends, ...CHOICE, verify: true }))).toMatchObject({ ...WHOLE, verified: true });
  expect(near.strikes + far.strikes - strikes).toBeGreaterThan(4);
  expect(await plantOf(to)).toEqual(expected);
});

test('a silent peer is given up for a new connection', async () => {
  const strikes = near.strikes + far.strikes;
  near.inject({ kind: 'stall', afterBytes: 1_000_000 });
  far.inject({ kind: 'stall', direction: 'up', afterBytes: 1_000_000 });
  await Promise.all([expectExports({ retryFor: 8 }), expectImports({ retryFor: 8 })]);
  expect(near.strikes + far.strikes).toBe(strikes + 2);
  await untilNoConnections();
});

/** Holds back the first fetch of rows, and notes which queries were open then and which get killed. */
async function hangOneQuery(dialect: 'tree' | 'table', onHang?: () => void) {
  const start = { tree: 'select `', table: 'select "time"' }[dialect];
  const [end, killed, hung] = [new AbortController(), [] as string[], [] as string[]];
  let hasHung = false;
  const login = await intercepting(source, async (request) => {
    killed.push(...(/kill query '(\w+)'/.exec(request)?.slice(1) ?? []));
    if (hasHung || !request.includes('fetchResultsV2') || !request.includes(start)) return;
    hasHung = true;
    for (const row of await from.list('show queries', dialect)) {
      const [id, ...others] = Object.values(row).map(String);
      if (others.some((cell) => cell.startsWith(start))) hung.push(id);
    }
    onHang?.();
    await once(end.signal, 'abort');
  });
  const expectKilled = () => {
    end.abort();
    expect(killed).toHaveLength(1);
    expect(hung).toContain(killed[0]);
  };
  return { options: { ...login, ...CHOICE, parallel: 1, folder: newFolder() }, expectKilled };
}

describe.each(['tree', 'table'] as const)('a %s query that gives no answer', (dialect) => {
  test('is killed before it is asked again', async () => {
    const { options, expectKilled } = await hangOneQuery(dialect);
    await expectExports({ ...options, retryFor: 8 }, options.folder);
    expectKilled();
  });

  test('is killed when the job is stopped', async () => {
    const stop = new AbortController();
    const { options, expectKilled } = await hangOneQuery(dialect, () => setTimeout(() => stop.abort(), 1500));
    await expect(finish(exportData({ ...options, signal: stop.signal }))).rejects.toMatchObject({
      code: 'INTERRUPTED',
    });
    expectKilled();
  });
});

test('a job that gives up on a query kills it', async () => {
  const { options, expectKilled } = await hangOneQuery('table');
  await expect(finish(exportData({ ...options, retryFor: 0 }))).rejects.toMatchObject({ code: 'CONNECTION' });
  expectKilled();
});

function goDown(proxy: FaultProxy, direction: Direction, refusals?: number) {
  const onStrike = () => {
    proxy.refuse(refusals);
    proxy.cutAll();
  };
  proxy.inject({ kind: 'cut', direction, afterBytes: 1_000_000, onStrike });
}

test('a server that refuses connections for a while is waited for', async () => {
  const strikes = near.strikes;
  goDown(near, 'down', 4);
  await expectExports();
  expect(near.strikes).toBe(strikes + 5);
});

test.each(sample(1, ['down', 'silent']))(
  'a server that stays %s ends the command with exit code 3, and --resume finishes',
  async (state) => {
    const folder = newFolder();
    await clearPlant(to);
    for (const [proxy, direction] of [
      [near, 'down'],
      [far, 'up'],
    ] as const) {
      if (state === 'down') goDown(proxy, direction);
      else
        for (const fault of [{ afterBytes: 1_000_000 }, { times: Infinity }])
          proxy.inject({ kind: 'stall', direction, ...fault });
    }
    const results = await Promise.all([
      command('export', ...loginFlags(loginOf(near)), ...CHOICE_FLAGS, '-c', 'lz4', '-f', folder, '--retry-for', '1'),
      command('import', ...loginFlags(loginOf(far)), '-f', unbroken, '--retry-for', '1'),
    ]);
    for (const result of results)
      expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('127.0.0.1') });
    near.heal();
    await expectExports({ resume: true }, folder);
    await finish(importData({ ...loginOf(target), folder: unbroken, resume: true }));
    expect(await plantOf(to)).toEqual(expected);
  },
);

test('-h a,b fails over, but never to another cluster', async () => {
  const spare = await startFaultProxy(source);
  goDown(near, 'down');
  await expectExports({ host: `${near.host}:${near.port},${spare.host}:${spare.port}` });
  expect(spare.bytes.down).toBeGreaterThan(1_000_000);
  near.heal();
  goDown(near, 'down');
  await expect(expectExports({ host: `${near.host}:${near.port},${far.host}:${far.port}` })).rejects.toThrow(
    /belongs to another cluster/,
  );
  await untilNoConnections();
});

/** Exports one slice at a time, and runs `act` before the first rows of a device go on. */
function exportActing(device: string, act: () => Promise<unknown>, folder: string, choice: object = CHOICE) {
  let acted: Promise<unknown> | undefined;
  const stage = mapBatches(async (batch: Batch) => {
    if (batch.entity.name === device) await (acted ??= act());
    return batch;
  });
  const slices = fromServer({ ...loginOf(near), ...choice, parallel: 1 });
  return finish(slices.pipe(stage, toFolder({ folder, format: 'LZ4', parallel: 1 })));
}

test.each(['root.plant.long', 'works.meters'])('a query of %s that is killed is taken up again', async (name) => {
  const folder = newFolder();
  expect(await exportActing(name, () => run(from, 'kill all queries'), folder)).toMatchObject(WHOLE);
  await expectSameBackup(folder, unbroken);
});

test('a device that is dropped and a series that is added during an export are reported', async () => {
  const folder = newFolder();
  for (const name of ['a', 'b', 'c']) await write(from, `root.plant.shift.${name}`, { s: 'INT32' }, [[1n, 1]]);
  const change = () =>
    run(from, 'delete timeseries root.plant.shift.b.s', 'insert into root.plant.shift.c(time, t) values (2, 2)');
  const { notes, points } = await exportActing('root.plant.shift.a', change, folder, {
    include: ['root.plant.shift.**'],
  });
  expect(points).toBe(2);
  expect(notes).toEqual([
    expect.stringMatching(/left out: root\.plant\.shift\.c\.t/),
    expect.stringMatching(/dropped .*root\.plant\.shift\.b/),
  ]);
  await finish(verifyBackup({ folder }));
});

test('very large texts after small ones pass, though together they exceed a reply', async () => {
  const device = 'root.plant.texts.d';
  const small = Array.from({ length: 3000 }, (_, row): [bigint, string] => [BigInt(row), 'a']);
  await write(from, device, { text: 'TEXT' }, small);
  for (let row = 0; row < 45; row++)
    await write(from, device, { text: 'TEXT' }, [[BigInt(5000 + row), String(row % 10).repeat(1 << 20)]]);
  const folder = newFolder();
  const include = ['root.plant.texts.**'];
  const summary = await finish(exportData({ ...loginOf(source), include, format: 'LZ4', folder, retryFor: 20 }));
  expect(summary.points).toBe(3045);
  await finish(importData({ ...loginOf(target), folder }));
  await finish(verifyBackup({ ...loginOf(target), folder }));
  expect(await to.list(`select count(text) from ${device}`)).toEqual([{ [`count(${device}.text)`]: 3045n }]);
});
