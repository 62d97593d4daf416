import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { exportData, type ExportOptions, importData, verifyBackup } from '@tool/backup-core';
import { flipByte, listed, newKey } from '../../packages/backup-core/test/support/exports.js';
import { finish } from '../resilience/support.js';
import { writeBulk } from '../snapshot/support.js';
import { contentsOf, erase, open } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';

const [from, to] = [await open(source), await open(target)];
const home = tempFolder();
const take = (folder: string, options: ExportOptions = {}) =>
  finish(exportData({ ...source, snapshot: true, database: 'root.bulk', folder, ...options }));

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await writeBulk(from, 'root.bulk', 1);
});
afterAll(() => Promise.all([erase(from), erase(to)]));

test('a snapshot borrows no damaged file, and its parent is guarded', async () => {
  const [sun, mon, tue] = ['full/sun', 'incr/mon', 'incr/tue'].map((name) => join(home, name));
  await take(sun);
  expect(await take(sun, { resume: true })).toMatchObject({ finishedEarlier: expect.any(String), points: 100 });
  expect(await take(mon, { since: sun })).toMatchObject({ unchangedPoints: 100 });
  await expect(take(sun, { overwrite: true })).rejects.toThrow('builds on the backup');
  const file = join(sun, 'server-files', readdirSync(join(sun, 'server-files'))[0]);
  flipByte(file, 100_000);
  const { notes } = await take(tue, { since: mon });
  expect(notes).toContainEqual(expect.stringContaining('stored again'));
  await finish(importData({ ...target, folder: tue }));
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
  rmSync(file);
  await expect(listed(mon)).rejects.toThrow('is missing');
});

test('a snapshot is replaced under other keys, and keeps no stale wrapped key', async () => {
  const [folder, old, next] = [join(home, 'keys'), newKey(), newKey()];
  await take(folder, { encryptTo: old.encryptTo, passphrase: 'open sesame' });
  await take(folder, { overwrite: true, identity: old.identity, encryptTo: next.encryptTo });
  expect(await finish(verifyBackup({ folder, identity: next.identity }))).toMatchObject({ points: 100, notes: [] });
  expect(existsSync(join(folder, 'ENCRYPTION_KEY.age'))).toBe(false);
});
