import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from '@jest/globals';
import { fromFolder, fromServer, mapBatches, toFolder } from '@tool/backup-core';
import { rowsOf } from '../../packages/backup-core/test/support/memory.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open, write } from '../support/iotdb.js';
import { source, tempFolder } from '../support/servers.js';
import { loadExample, rows } from './awkward.js';

const from = await open(source);

beforeAll(async () => {
  await erase(from);
  await loadExample(from);
});

async function until(holds: () => boolean | Promise<boolean>) {
  while (!(await holds())) await sleep(50);
}

test('a stuck stage stops the fetching, and unsubscribing closes the query, the sockets and the lock', async () => {
  const texts = Array.from({ length: 20_000 }, (_, row) => String(row).padEnd(1000));
  for (const column of ['a', 'b', 'c']) await write(from, 'root.big.d', { [column]: 'TEXT' }, rows(texts));
  const proxy = await startFaultProxy(source);
  const folder = tempFolder();
  let release: (() => void) | undefined;
  const stuck = mapBatches((batch) => new Promise((resolve) => (release = () => resolve(batch))));
  const subscription = fromServer({ ...source, port: proxy.port, include: 'root.big.d' })
    .pipe(stuck, toFolder({ folder }))
    .subscribe();
  await until(() => release !== undefined);
  for (let seen = -1; seen !== proxy.bytes.down; await sleep(500)) seen = proxy.bytes.down;
  expect(proxy.bytes.down).toBeLessThan(10e6);
  const queries = async () => (await lines(from, 'show queries')).filter((line) => line.includes('`big`'));
  expect(await queries()).toHaveLength(1);
  subscription.unsubscribe();
  release!();
  await until(async () => proxy.openConnections === 0 && (await queries()).length === 0);
  await until(() => !readdirSync(folder).some((name) => name.startsWith('BACKUP_LOCK')));
  await expect(rowsOf(fromFolder({ folder }))).rejects.toThrow('unfinished');
});
