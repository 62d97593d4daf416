import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { type BackupItem, convertBackup } from '../../src/index.js';
import { DAY, HOUR, letPass } from '../support/clock.js';
import { backUp, expectHolds, failAtLast, listed } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { finish, ramp } from '../support/memory.js';

const monday = [ramp('root.a.d1', [1]), ramp('root.a.d2', [2])];
const tuesday = [ramp('root.a.d1', [1, 3]), ramp('root.a.d2', [2, 4])];
const endOf = async (folder: string) => ((await listed(folder))[0] as BackupItem).finished;

test.each([{}, { dryRun: true }])('--resume %j of a finished backup is a retry for an hour', async (options) => {
  const folder = newFolder();
  expect(await backUp(monday, { folder, resume: true })).not.toHaveProperty('finishedEarlier');
  const finishedEarlier = await endOf(folder);
  letPass(0.9 * HOUR);
  expect(await backUp(tuesday, { folder, resume: true, ...options })).toMatchObject({ finishedEarlier, devices: 2 });
  letPass(0.2 * HOUR);
  await expect(backUp(tuesday, { folder, resume: true, ...options })).rejects.toMatchObject({
    code: 'USAGE',
    message: expect.stringContaining(finishedEarlier),
  });
  await expectHolds(folder, monday);
});

test('a retry does not vouch for a backup that has lost a file', async () => {
  const folder = newFolder();
  await backUp(monday, { folder });
  rmSync(join(folder, '1.csv'));
  await expect(backUp(monday, { folder, resume: true })).rejects.toThrow('1.csv is missing');
});

test('so it is for convert', async () => {
  const [folder, to] = [newFolder(), newFolder()];
  await backUp(monday, { folder });
  const convert = () => finish(convertBackup({ folder, to, resume: true }));
  await convert();
  expect(await convert()).toMatchObject({ finishedEarlier: await endOf(to) });
  letPass(DAY);
  await expect(convert()).rejects.toThrow(await endOf(to));
});

test('--resume --overwrite replaces a finished backup, and finishes a replacement of the same night', async () => {
  const both = { folder: newFolder(), resume: true, overwrite: true };
  await backUp(monday, both);
  expect(await backUp(tuesday, both)).not.toHaveProperty('finishedEarlier');
  await expectHolds(both.folder, tuesday);
  await failAtLast(monday, both);
  letPass(3 * HOUR);
  await backUp(tuesday, both);
  await expectHolds(both.folder, [monday[0], tuesday[1]]);
});

test('what an earlier night left is started again with --overwrite, and finished with a warning without', async () => {
  const [replaced, resumed] = [newFolder(), newFolder()];
  for (const folder of [replaced, resumed]) await failAtLast(monday, { folder });
  letPass(DAY);
  await backUp(tuesday, { folder: replaced, resume: true, overwrite: true });
  await expectHolds(replaced, tuesday);
  const { warnings } = await backUp(tuesday, { folder: resumed, resume: true });
  expect(warnings).toEqual([expect.stringContaining('this export began at')]);
  await expectHolds(resumed, [monday[0], tuesday[1]]);
});
