import { expect, test } from '@jest/globals';
import { importData, verifyBackup } from '@tool/backup-core';
import { writeHistory } from '../snapshot/support.js';
import { thenExpire } from '../support/expiry.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, startIotdb } from '../support/servers.js';
import { backUp, finish, valuesOf } from './support.js';

const HOUR = 3_600_000;

const { host, port } = await startIotdb({ heap: '1g', properties: { timestamp_precision: 'us' } });
const login = { host, port, user: 'root', password: 'root' };
const server = await open(login);

test('the clock of a server that counts microseconds judges now() and TTL', async () => {
  const insert = (ms: number) => `insert into root.fine.d(time, s) values (${BigInt(ms) * 1000n}, 1)`;
  await run(server, insert(Date.now() - 2 * HOUR), insert(Date.now()));

  const lastHour = await backUp({ ...login, include: 'root.fine.**', where: 'time >= now() - 1h' });
  expect((await finish(verifyBackup({ folder: lastHour }))).points).toBe(1);

  await run(server, `set ttl to root.fine.** ${HOUR}`);
  const folder = await thenExpire(async (expiryMs) => {
    await run(server, insert(expiryMs - HOUR));
    return backUp({ ...login, include: 'root.fine.**' });
  });
  expect((await finish(verifyBackup({ ...login, folder }))).expiredPoints).toBe(1);
  await erase(server);
  await expect(finish(importData({ ...login, folder }))).rejects.toThrow('would hide restored points');
});

test('a replacement from milliseconds removes the microseconds between them, and none past the ends of -w', async () => {
  const from = await open(source);
  await erase(from);
  await write(from, 'root.unit.d', { s: 'INT64' }, [[6n, 6n]]);
  const times = [4999n, 5000n, 6000n, 6001n, 7000n, 7001n];
  await write(
    server,
    'root.unit.d',
    { s: 'INT64' },
    times.map((time) => [time, time]),
  );
  const folder = await backUp({ include: 'root.unit.**' });
  await finish(importData({ ...login, folder, ifExists: 'replace', where: 'time >= 5 and time <= 7', verify: true }));
  expect(await valuesOf(server, 'root.unit.d.s')).toEqual([4999n, 6n, 7001n]);
});

test('a snapshot of milliseconds goes into it', async () => {
  const from = await open(source);
  await Promise.all([erase(from), erase(server)]);
  await writeHistory(from);
  const folder = await backUp({ all: true, snapshot: true, format: undefined });
  await finish(importData({ ...login, folder, include: 'root.plant.one', table: 'shop.kept' }));
  const times = 'select min_time(a), max_time(a), sum(a) from root.plant.one';
  const [first, last, sum] = (await lines(from, times))[0].split('|');
  expect(await lines(server, times)).toEqual([`${first}000|${last}000|${sum}`]);
});
