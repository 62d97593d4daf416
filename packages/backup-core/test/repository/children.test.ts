import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { BackupError, convertBackup, localStore, mapBatches, type Store, toFolder } from '../../src/index.js';
import { openStore } from '../../src/stores/open-store.js';
import { readAll, withChanges } from '../../src/stores/store.js';
import { backUp, expectHolds, failAtLast, listed, newKey, notesIn, rewriteHeader } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { finish, fromBatches, ramp } from '../support/memory.js';

const sunday = [ramp('root.a.d1', [1, 2, 3]), ramp('root.a.d2', [5, 6])];
const monday = [sunday[0], ramp('root.a.d2', [5, 6, 7])];
const other = [ramp('root.a.d9', [9])];
const BUILT_ON = { code: 'USAGE', message: expect.stringContaining('builds on the backup') };
/** Further than a look around goes. */
const FAR = 'a/b/c/d/e/f/mon';

async function chain(parent = 'full/sun', child = FAR, keys = {}) {
  const home = newFolder();
  const [sun, mon] = [join(home, parent), join(home, child)];
  await backUp(sunday, { folder: sun, ...keys });
  await backUp(monday, { folder: mon, since: sun, ...keys });
  return { home, sun, mon };
}

const dropNotes = (folder: string) => notesIn(folder).forEach((note) => rmSync(note));
const replace = (folder: string, options = {}) => backUp(other, { folder, overwrite: true, ...options });

describe('--overwrite spares a backup that another builds on', () => {
  test('wherever that lies, also in a dry run and with --resume', async () => {
    const { sun, mon } = await chain();
    for (const options of [{}, { dryRun: true }, { resume: true }])
      await expect(replace(sun, options)).rejects.toMatchObject(BUILT_ON);
    await expectHolds(sun, sunday);
    await expectHolds(mon, monday);
  });

  test.each([
    ['full/sun', 'incr/mon'],
    ['2026/12/31', '2027/01/01'],
    ['sun', 'incrementals/week/mon'],
  ])('%s under %s, which left no note', async (parent, child) => {
    const { sun } = await chain(parent, child);
    dropNotes(sun);
    await expect(replace(sun)).rejects.toMatchObject(BUILT_ON);
  });

  test('if the child is encrypted to another key, of which the note shows nothing', async () => {
    const [home, old, next] = [newFolder(), newKey(), newKey()];
    const [sun, mon] = [join(home, 'sun'), join(home, 'mon')];
    const rotated = { identity: [old.identity, next.identity], encryptTo: next.encryptTo };
    await backUp(sunday, { folder: sun, ...old });
    await backUp(monday, { folder: mon, since: sun, identity: old.identity, encryptTo: next.encryptTo });
    await expect(replace(sun, old)).rejects.toMatchObject(BUILT_ON);
    expect(notesIn(sun).map((note) => JSON.parse(readFileSync(note, 'utf8')))).toEqual([
      { parent: expect.any(String), path: '../mon' },
    ]);
    await replace(mon, rotated);
    await replace(sun, old);
  });

  test('if it is older than notes, and a sibling cannot be decrypted', async () => {
    const [home, own, foreign] = [newFolder(), newKey(), newKey()];
    const [sun, mon] = [join(home, 'sun'), join(home, 'mon')];
    await backUp(monday, { folder: mon, ...foreign });
    await backUp(sunday, { folder: sun, ...own });
    await replace(sun, own);
    const store = await openStore(sun, { identities: [readFileSync(own.identity, 'utf8')] });
    writeFileSync(join(sun, 'backup.manifest'), await readAll(store, 'backup.manifest'));
    rewriteHeader(sun, (header) => ({ ...header, childrenLeaveNotes: undefined }));
    await store.put('backup.manifest', readFileSync(join(sun, 'backup.manifest')));
    await expect(replace(sun, own)).rejects.toThrow('may build on the backup');
    await replace(sun, { ...own, identity: [own.identity, foreign.identity] });
  });

  test('if it is older than notes, and the child lies many levels away', async () => {
    const { sun } = await chain('full/db1/2026/12/31', 'incremental/db1/2027/01/01/00');
    for (const note of notesIn(sun)) rmSync(note);
    rewriteHeader(sun, (header) => ({ ...header, childrenLeaveNotes: undefined }));
    await expect(replace(sun)).rejects.toMatchObject(BUILT_ON);
  });

  test('if the child is unfinished, or is itself being replaced', async () => {
    const { home, sun, mon } = await chain();
    await failAtLast(sunday, { folder: mon, overwrite: true });
    await expect(replace(sun)).rejects.toMatchObject(BUILT_ON);
    rmSync(mon, { recursive: true });
    await failAtLast(monday, { folder: join(home, FAR, '../tue'), since: sun });
    await expect(replace(sun)).rejects.toMatchObject(BUILT_ON);
  });

  test('if the child is made while the replacement is', async () => {
    const home = newFolder();
    const [sun, mon] = [join(home, 'sun'), join(home, 'mon')];
    await backUp(sunday, { folder: sun });
    const meanwhile = mapBatches((batch) => backUp(monday, { folder: mon, since: sun }).then(() => batch));
    const job = fromBatches(other).pipe(meanwhile, toFolder({ folder: sun, overwrite: true }));
    await expect(finish(job)).rejects.toMatchObject(BUILT_ON);
    await expectHolds(mon, monday);
  });

  test('in a chain that was moved or copied, but not a spare copy of the parent', async () => {
    const { home, sun } = await chain();
    const [copied, moved] = [newFolder(), newFolder()];
    cpSync(sun, `${sun}-spare`, { recursive: true });
    await replace(`${sun}-spare`);
    cpSync(home, copied, { recursive: true });
    renameSync(home, moved);
    for (const place of [copied, moved]) {
      await expect(replace(join(place, 'full/sun'))).rejects.toMatchObject(BUILT_ON);
      await expectHolds(join(place, FAR), monday);
    }
  });

  test('from its own descendants, as --since or as the source of convert', async () => {
    const { home, sun, mon } = await chain();
    const tue = join(home, FAR, '../tue');
    await backUp(monday, { folder: tue, since: mon });
    dropNotes(home);
    await expect(replace(sun, { since: tue })).rejects.toMatchObject(BUILT_ON);
    await expect(finish(convertBackup({ folder: tue, to: sun, overwrite: true }))).rejects.toMatchObject(BUILT_ON);
    await expectHolds(tue, monday);
  });
});

test('a parent can be replaced once its children are deleted or flattened, and keeps no note', async () => {
  const { home, sun, mon } = await chain();
  await backUp(monday, { folder: join(home, 'gone'), since: sun });
  rmSync(join(home, 'gone'), { recursive: true });
  await finish(convertBackup({ folder: mon, to: mon, overwrite: true, format: 'gzip' }));
  await replace(sun);
  expect(notesIn(sun)).toEqual([]);
  await expectHolds(mon, monday);
});

test('convert does not replace its source by a part of it', async () => {
  const folder = newFolder();
  await backUp(sunday, { folder });
  const job = convertBackup({ folder, to: folder, overwrite: true, include: 'root.a.d1' });
  await expect(finish(job)).rejects.toMatchObject({ code: 'USAGE' });
  await expectHolds(folder, sunday);
});

test('a parent that cannot be written to is built on, with a warning', async () => {
  const home = newFolder();
  const [sun, mon] = [join(home, 'sun'), join(home, 'mon')];
  await backUp(sunday, { folder: sun });
  const guarded = (store: Store): Store =>
    withChanges(store, {
      at: (path) => guarded(store.at(path)),
      ...(store.location === sun && { put: () => Promise.reject(new BackupError('STORAGE', 'read-only')) }),
    });
  const { warnings } = await backUp(monday, { folder: guarded(localStore(mon)), since: sun });
  expect(warnings).toEqual([expect.stringContaining('has no note')]);
  await expectHolds(mon, monday);
  await expect(replace(sun)).rejects.toMatchObject(BUILT_ON);
});

test('an incremental fails if its parent is deleted under it', async () => {
  const { home, sun } = await chain();
  const deleting = mapBatches((batch) => (rmSync(sun, { recursive: true, force: true }), batch));
  const job = fromBatches([sunday[0]]).pipe(deleting, toFolder({ folder: join(home, 'tue'), since: sun }));
  await expect(finish(job)).rejects.toThrow('deleted or replaced during the job');
});

describe('symbolic links', () => {
  test('--since records where the link leads', async () => {
    const home = newFolder();
    const [sun, mon, latest] = ['sun', 'mon', 'latest'].map((name) => join(home, name));
    await backUp(sunday, { folder: sun });
    symlinkSync('sun', latest);
    await backUp(monday, { folder: mon, since: latest });
    rmSync(latest);
    symlinkSync('mon', latest);
    expect((await listed(latest))[0]).toMatchObject({ since: '../sun' });
    await expectHolds(mon, monday);
    await expect(replace(mon, { since: latest })).rejects.toMatchObject({ code: 'USAGE' });
  });

  test('a backup that recorded a link still finds its parent once that has moved on', async () => {
    const { home, sun, mon } = await chain('sun', 'mon');
    rewriteHeader(mon, (header) => ({ ...header, parent: { ...header.parent!, path: '../latest' } }));
    dropNotes(sun);
    symlinkSync('mon', join(home, 'latest'));
    await expectHolds(mon, monday);
    await expect(replace(sun)).rejects.toMatchObject(BUILT_ON);
  });

  test('a chain is written, read and guarded through links from elsewhere', async () => {
    const [home, elsewhere] = [newFolder(), join(newFolder(), 'deep')];
    const sun = join(home, 'sun');
    await backUp(sunday, { folder: sun });
    mkdirSync(elsewhere, { recursive: true });
    for (const [name, target] of Object.entries({ store: home, first: sun, last: join(home, 'mon') }))
      symlinkSync(target, join(elsewhere, name));
    await backUp(monday, { folder: join(elsewhere, 'store', 'mon'), since: sun });
    for (const folder of [join(home, 'mon'), join(elsewhere, 'last')]) await expectHolds(folder, monday);
    dropNotes(sun);
    await expect(replace(join(elsewhere, 'first'))).rejects.toMatchObject(BUILT_ON);
  });
});
