import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  type ByteRange,
  exportData,
  importData,
  localStore,
  type Store,
  verifyBackup,
} from '../../packages/backup-core/src/index.js';
import { age, eventsOf, namesIn, newKey, summaryOf } from '../scale/support.js';
import { contentsOf, erase, lines, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';

const [from, to] = [await open(source), await open(target)];
const [key, otherKey] = [newKey(), newKey()];
const passphrase = 'open sesame';
const job = { ...source, all: true };
const newFolder = () => join(tempFolder(), 'backup');

async function expectSound(folder: string | Store, keys: object) {
  const summary = await summaryOf(verifyBackup({ ...source, folder, ...keys }));
  expect(summary).toMatchObject({ devices: 2, tables: 1, verified: true, warnings: 0 });
}

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await run(
    from,
    'create timeseries root.hushdb.hushone.hushseries with datatype=TEXT tags(hushkey=hushtag)',
    "insert into root.hushdb.hushone(time, hushseries) values (1, 'hushvalue 1')",
    "insert into root.hushdb.hushtwo(time, hushseries) values (1, 'hushvalue 2')",
    'table: create database hushyard',
    'table: create table hushyard.hushtable (hushsite string tag, v int32 field)',
    "table: insert into hushyard.hushtable (time, hushsite, v) values (1, 'hushnorth', 1)",
  );
});
afterAll(() => Promise.all([erase(from), erase(to)]));

test.each([{ format: 'csv' }, { format: 'tsfile', groups: 2 }, { format: 'parquet', partitionBy: 'day' }] as const)(
  'with only the public key, %j shows no name, tag or value',
  async (layout) => {
    const folder = newFolder();
    await summaryOf(exportData({ ...job, ...layout, folder, encryptTo: key.recipient }));
    const files = namesIn(folder).filter((name) => statSync(join(folder, name)).isFile());
    expect(files.join()).not.toMatch(/hush/);
    for (const name of files) expect(readFileSync(join(folder, name), 'latin1')).toMatch(/^age-encryption(?![^]*hush)/);
    const opened = files.map((name) => execFileSync(age, ['-d', '-i', key.file, join(folder, name)]));
    expect(opened.join()).toContain(layout.format === 'csv' ? 'hushvalue 1' : 'hushone');
    await expectSound(folder, { identity: key.file });
  },
);

test('a wrong key and swapped files are refused, and no value of them is stored', async () => {
  const [folder, other] = [newFolder(), newFolder()];
  await summaryOf(exportData({ ...job, folder, encryptTo: key.recipient }));
  for (const keys of [{}, { identity: otherKey.file }, { passphrase }])
    await expect(eventsOf(importData({ ...target, folder, ...keys }))).rejects.toMatchObject({ code: 'ACCESS' });
  cpSync(folder, other, { recursive: true });
  renameSync(join(other, '1.csv'), join(folder, '2.csv'));
  renameSync(join(other, '2.csv'), join(folder, '1.csv'));
  const keys = { folder, identity: key.file };
  for (const each of [verifyBackup(keys), importData({ ...target, ...keys })])
    await expect(eventsOf(each)).rejects.toMatchObject({ code: 'DAMAGED' });
  expect(await lines(to, 'select * from root.hushdb.**')).toEqual([]);
});

test('--overwrite with other keys neither loses the wrapped key nor leaves a stale one', async () => {
  const folder = newFolder();
  const replace = (keys: object) => summaryOf(exportData({ ...job, folder, overwrite: true, ...keys }));
  await replace({});
  await expect(replace({ passphrase })).rejects.toThrow('is not an age file');
  await expectSound(folder, {});
  expect(existsSync(join(folder, 'ENCRYPTION_KEY.age'))).toBe(false);

  const locked = newFolder();
  await replace({ folder: locked, encryptTo: key.recipient });
  await replace({ folder: locked, identity: key.file, encryptTo: otherKey.recipient, passphrase });
  for (const keys of [{ passphrase: 'another' }, { encryptTo: key.recipient }, {}])
    await expect(replace({ folder: locked, ...keys })).rejects.toMatchObject({ code: 'ACCESS' });
  await expectSound(locked, { passphrase });
  await replace({ folder: locked, identity: otherKey.file, encryptTo: key.recipient });
  expect(existsSync(join(locked, 'ENCRYPTION_KEY.age'))).toBe(false);
  await expectSound(locked, { identity: key.file });
});

test('each backup of a chain under a passphrase has its own wrapped key', async () => {
  const since = newFolder();
  const folder = join(since, '..', 'next');
  await summaryOf(exportData({ ...job, folder: since, passphrase }));
  expect(await summaryOf(exportData({ ...job, folder, since, passphrase }))).toMatchObject({ unchangedPoints: 3 });
  await expectSound(folder, { passphrase });
  expect(namesIn(folder)).toContain('ENCRYPTION_KEY.age');
});

/** Has only the members that a store must, and state that no proxy or copy of it can reach. */
class OwnStore implements Store {
  readonly #inner: Store;
  isClosed = false;
  constructor(inner: Store) {
    this.#inner = inner;
  }
  get location() {
    return `own://vault${this.#inner.location}`;
  }
  list() {
    return this.#inner.list();
  }
  folders() {
    return this.#inner.folders();
  }
  size(name: string) {
    return this.#inner.size(name);
  }
  read(name: string, range?: ByteRange) {
    return this.#inner.read(name, range);
  }
  create(name: string) {
    return this.#inner.create(name);
  }
  put(name: string, bytes: Uint8Array) {
    return this.#inner.put(name, bytes);
  }
  putIfAbsent(name: string, bytes: Uint8Array) {
    return this.#inner.putIfAbsent(name, bytes);
  }
  move(name: string, next: string) {
    return this.#inner.move(name, next);
  }
  delete(name: string) {
    return this.#inner.delete(name);
  }
  sync() {
    return this.#inner.sync();
  }
  at(path: string) {
    return new OwnStore(this.#inner.at(path));
  }
  close() {
    this.isClosed = true;
  }
}

test("a service's own store takes every job, encrypted or not, and is left open", async () => {
  for (const keys of [{}, { identity: key.file }]) {
    const since = new OwnStore(localStore(newFolder()));
    const folder = since.at('../next');
    for (const overwrite of [false, true]) await summaryOf(exportData({ ...job, folder: since, overwrite, ...keys }));
    await summaryOf(exportData({ ...job, folder, since, ...keys }));
    await expectSound(folder, keys);
    await summaryOf(importData({ ...target, folder, ...keys }));
    expect(await contentsOf(to)).toEqual(await contentsOf(from));
    expect([since.isClosed, folder.isClosed]).toEqual([false, false]);
  }
});
