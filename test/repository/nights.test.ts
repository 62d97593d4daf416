import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { backupData, importData, restoreData, verifyRepository } from '@tool/backup-core';
import { bytesIn, eventsOf, statusOf } from '../../packages/backup-core/test/repository/packed/support.js';
import { flipByte } from '../../packages/backup-core/test/support/exports.js';
import { filesIn } from '../../packages/backup-core/test/support/folders.js';
import { backUp, finish, rowsOf, T0, valuesOf } from '../restore/support.js';
import { newFolder } from '../resilience/support.js';
import { contentsOf, erase, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';

const WEEK = 604_800_000;
const [from, to] = [await open(source), await open(target)];
const repo = newFolder();
const night = () => finish(backupData({ ...source, repo, include: 'root.nights.**' }));

beforeAll(() => Promise.all([erase(from), erase(to)]));
afterAll(() => Promise.all([erase(from), erase(to)]));

test('five nights with a changed point each take under 1.25 times the first', async () => {
  for (const device of [0, 1, 2, 3])
    await write(
      from,
      `root.nights.d${device}`,
      { v: 'DOUBLE' },
      rowsOf(100_000, (row) => [Math.sin(row + device / 7)]),
    );
  await night();
  const first = bytesIn(repo);
  for (const device of [0, 1, 2, 3]) {
    await run(from, `insert into root.nights.d${device}(time, v) values (${T0 + 50_000n}, 7)`);
    await night();
  }
  expect(bytesIn(repo) / first).toBeLessThan(1.25);
});

test('after damage is found, the next backup restores whole', async () => {
  const packs = filesIn(repo).map((name) => join(repo, name));
  flipByte(packs.sort((one, other) => statSync(other).size - statSync(one).size)[0], 5000);
  await expect(eventsOf(verifyRepository({ repo }))).rejects.toMatchObject({ code: 'DAMAGED' });
  expect(await statusOf({ repo })).toMatchObject({ code: 'DAMAGED' });
  await night();
  await finish(restoreData({ ...target, repo }));
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
});

test('--skip-damaged gives no old value in the place of one that a snapshot has lost', async () => {
  const insert = (time: number, value: number) => [
    `insert into root.spoilt.d(time, v) values (${time}, ${value})`,
    'flush',
  ];
  await run(from, ...insert(1, 1), ...insert(WEEK, 2), ...insert(1, 3));
  const folder = await backUp({ database: 'root.spoilt', snapshot: true, format: undefined });
  const [, overwriting] = /"name":"(server-files[^"]*)".*"isSequence":false/.exec(
    readFileSync(join(folder, 'backup.manifest'), 'utf8'),
  )!;
  flipByte(join(folder, overwriting), 20);
  const restoring = { ...target, folder, skipDamaged: true };
  await expect(finish(importData({ ...restoring, ifExists: 'replace', where: 'time >= 0' }))).rejects.toThrow(
    /skipDamaged/,
  );
  const { notes } = await finish(importData(restoring));
  expect(notes).toEqual([expect.stringContaining('left out as damaged: a file of root.spoilt')]);
  expect(await valuesOf(to, 'root.spoilt.d.v')).toEqual([2]);
});
