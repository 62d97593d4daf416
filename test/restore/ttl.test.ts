import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import {
  copyData,
  type CopyOptions,
  exportData,
  fromServer,
  importData,
  mapBatches,
  toServer,
} from '@tool/backup-core';
import { newFolder } from '../resilience/support.js';
import { thenExpire } from '../support/expiry.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { backUp, finish, rowsOf } from './support.js';

const [from, to] = [await open(source), await open(target)];
const HOUR = 3_600_000;
const hoursAgo = (hours: number) => BigInt(Date.now() - hours * HOUR);
const question = { code: 'USAGE', message: expect.stringContaining('would hide') };
const copy = (options: CopyOptions = {}) =>
  finish(copyData({ ...source, all: true, toHost: target.host, toPort: target.port, toPassword: 'root', ...options }));
const put = (device: string, first: bigint, rows = 1) =>
  write(
    from,
    device,
    { s: 'INT32' },
    rowsOf(rows, (row) => [row], first),
  );

beforeEach(() => Promise.all([erase(from), erase(to)]));
afterEach(() => void jest.restoreAllMocks());

test("a TTL is judged by the server's clock, whether this machine's is behind or ahead", async () => {
  await put('root.aged.d', hoursAgo(2));
  await run(from, `set ttl to root.aged.** ${3 * HOUR}`);
  const folder = await backUp({ all: true });
  const { now } = Date;
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() + 24 * HOUR);
  await finish(importData({ ...target, folder }));
  await run(to, `set ttl to root.aged.** ${HOUR}`);
  clock.mockImplementation(() => now() - 24 * HOUR);
  await expect(finish(importData({ ...target, folder, ttl: 'skip', dryRun: true }))).rejects.toThrow(
    /would drop the older/,
  );
});

test.each([
  ['a device', 'set ttl to root.aged.** 1000', /older points of root\.aged\.d/],
  ['a table', 'table: create database aged with (ttl=1000)', /older points of aged\.t/],
])("copy is refused before it writes if the target's TTL would drop points of %s", async (_, statement, message) => {
  await put('root.fresh.d', hoursAgo(0));
  await run(from, 'table: create database aged');
  if (statement.startsWith('table')) {
    await run(from, 'table: create table aged.t (id string tag, v int32 field)');
    await run(from, "table: insert into aged.t (time, id, v) values (5, 'x', 1)");
  } else await put('root.aged.d', hoursAgo(1));
  await run(to, statement);
  for (const dryRun of [true, false]) await expect(copy({ dryRun, content: 'data' })).rejects.toThrow(message);
  expect(await lines(to, 'show timeseries')).toEqual([]);
  await copy({ content: 'data', where: 'time > now() + 1h' });
});

test('a source whose points keep expiring is copied, and copied again', async () => {
  // One expires every 10 ms, for two minutes.
  const first = hoursAgo(1);
  const rows = Array.from({ length: 12_000 }, (_, row): [bigint, number] => [first + BigInt(10 * row), row]);
  await write(from, 'root.aged.d', { s: 'INT32' }, rows);
  await run(from, `set ttl to root.aged.** ${HOUR}`);
  await copy();
  await run(to, 'delete from root.aged.d.s');
  const { notes } = await copy({ maxRate: 8000 });
  expect(notes).toEqual([expect.stringContaining('passed their own TTL')]);
  expect(await lines(to, 'select max_value(s) from root.aged.d')).toEqual(['11999']);
});

test('a TTL is not set unasked over points that a stage made older', async () => {
  await put('root.aged.d', hoursAgo(0));
  await run(from, `set ttl to root.aged.** ${HOUR}`);
  const older = mapBatches((batch) => ({ ...batch, times: batch.times.map((time) => time - BigInt(2 * HOUR)) }));
  await expect(finish(fromServer({ ...source }).pipe(older, toServer({ ...target })))).rejects.toMatchObject(question);
  expect(await lines(to, 'select s from root.aged.d')).toEqual(['0']);
});

test('every shard asks about a TTL that would hide points of one, and none refuses those of another', async () => {
  const devices = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `root.aged.${name}`);
  for (const device of devices) await put(device, hoursAgo(0), 1000);
  await run(from, `set ttl to root.aged.** ${HOUR}`);
  const folder = await thenExpire(async (expiryMs) => {
    await run(from, `delete from root.aged.a.s`);
    await put(devices[0], BigInt(expiryMs - HOUR), 1000);
    return backUp({ all: true });
  });
  while ((await lines(from, 'select count(s) from root.aged.a'))[0] !== '0') await sleep(100);
  const importShard = (shard: string, options = {}) => finish(importData({ ...target, folder, shard, ...options }));
  for (const shard of ['1/2', '2/2']) await expect(importShard(shard)).rejects.toMatchObject(question);

  const names: string[] = [];
  await finish(importData({ ...target, folder, shard: '1/2', ttl: 'apply', dryRun: true }), (event) => {
    if (event.type === 'done') names.push(event.name);
  });
  const [slow, quick] = names.includes(devices[0]) ? ['1/2', '2/2'] : ['2/2', '1/2'];
  await Promise.all([
    importShard(slow, { ttl: 'apply', maxRate: 1000, parallel: 1 }),
    importShard(quick, { ttl: 'apply' }),
  ]);
  expect(await lines(to, 'show all ttl')).toContain(`root.aged.**|${HOUR}`);
  await run(to, 'unset ttl from root.aged.**');
  expect(await lines(to, 'select count(s) from root.aged.*')).toEqual([devices.map(() => 1000).join('|')]);
});

test("now() in a condition on a server is that server's", async () => {
  await put('root.aged.d', hoursAgo(1));
  const { now } = Date;
  jest.spyOn(Date, 'now').mockImplementation(() => now() + 24 * HOUR);
  const choice = { all: true, where: 'time > now() - 2h' };
  expect(await finish(exportData({ ...source, ...choice, folder: newFolder() }))).toMatchObject({ points: 1 });
  expect(await copy(choice)).toMatchObject({ points: 1 });
});
