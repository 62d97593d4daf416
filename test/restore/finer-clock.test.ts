import { expect, test } from '@jest/globals';
import { importData, verifyBackup } from '@tool/backup-core';
import { setTimeout as sleep } from 'node:timers/promises';
import { erase, open, run } from '../support/iotdb.js';
import { startIotdb } from '../support/servers.js';
import { backUp, finish } from './support.js';

const HOUR = 3_600_000;

test('the clock of a server that counts microseconds judges now() and TTL', async () => {
  const { host, port } = await startIotdb({ heap: '1g', properties: { timestamp_precision: 'us' } });
  const login = { host, port, user: 'root', password: 'root' };
  const server = await open(login);
  const insert = (ms: number) => `insert into root.fine.d(time, s) values (${BigInt(ms) * 1000n}, 1)`;
  await run(server, insert(Date.now() - 2 * HOUR), insert(Date.now()));

  const lastHour = await backUp({ ...login, include: 'root.fine.**', where: 'time >= now() - 1h' });
  expect((await finish(verifyBackup({ folder: lastHour }))).points).toBe(1);

  const expiryMs = Date.now() + 6000;
  await run(server, insert(expiryMs - HOUR), `set ttl to root.fine.** ${HOUR}`);
  const folder = await backUp({ ...login, include: 'root.fine.**' });
  await sleep(Math.max(0, expiryMs + 100 - Date.now()));
  expect((await finish(verifyBackup({ ...login, folder }))).expiredPoints).toBe(1);
  await erase(server);
  await expect(finish(importData({ ...login, folder }))).rejects.toThrow('would hide restored points');
});
