import { beforeAll, expect, test } from '@jest/globals';
import { exportData, importData } from '@tool/backup-core';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, open, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { finish, loginOf, newFolder } from './support.js';

const ROWS = 50_000;
const backup = newFolder();

beforeAll(async () => {
  const [from, to] = [await open(source), await open(target)];
  await Promise.all([erase(from), erase(to)]);
  const rows = Array.from({ length: ROWS }, (_, row): [bigint, number] => [BigInt(row), row]);
  await write(from, 'root.wait.d', { s: 'DOUBLE' }, rows);
  await finish(exportData({ ...source, include: 'root.wait.**', folder: backup }));
});

test.each([
  ['an export that is listing the schema', source, 'down', 2000],
  ['an export that is reading', source, 'down', 200_000],
  ['an import', target, 'up', 200_000],
] as const)('%s says once that it waits for a lost server', async (_, server, direction, afterBytes) => {
  const proxy = await startFaultProxy(server);
  const onStrike = () => {
    proxy.refuse(Infinity);
    proxy.cutAll();
  };
  proxy.inject({ kind: 'cut', direction, afterBytes, onStrike });
  const job =
    server === source
      ? exportData({ ...loginOf(proxy), include: 'root.wait.**', folder: newFolder(), retryFor: 60 })
      : importData({ ...loginOf(proxy), folder: backup, retryFor: 60 });
  // The server comes back only once the job has spoken.
  const summary = await finish(job, ({ type }) => type === 'warning' && proxy.heal());
  expect(summary).toMatchObject({ points: ROWS, warnings: 1 });
  expect(summary.notes).toEqual([expect.stringMatching(new RegExp(`:${proxy.port}.*waiting up to 60 s`))]);
});
