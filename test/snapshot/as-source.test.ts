import { cpSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  convertBackup,
  exportData,
  fromFolder,
  type FromFolderOptions,
  fromServer,
  importData,
  type ImportOptions,
  listBackup,
  localStore,
  mapBatches,
  type Slice,
  type Stage,
  type Store,
  throttle,
  toServer,
  verifyBackup,
} from '@tool/backup-core';
import { filter, lastValueFrom, map, toArray } from 'rxjs';
import { backupInFolder } from '../../packages/backup-core/src/jobs/open-backup.js';
import { keyAt, type RowKey } from '../../packages/backup-core/src/model/row-key.js';
import { narrowSlice } from '../../packages/backup-core/src/pipeline/filter-entities.js';
import { openBackupSource } from '../../packages/backup-core/src/repository/read/backup-source.js';
import { Selection } from '../../packages/backup-core/src/selection/selection.js';
import { withChanges } from '../../packages/backup-core/src/stores/store.js';
import { collect } from '../../packages/backup-core/src/util/async.js';
import { ignoreWarnings } from '../../packages/backup-core/src/util/warnings.js';
import { flipByte } from '../../packages/backup-core/test/support/exports.js';
import { filesIn } from '../../packages/backup-core/test/support/folders.js';
import { rowsOf } from '../../packages/backup-core/test/support/memory.js';
import { intercepting } from '../schema-changes/support.js';
import { finish, loginOf, newFolder } from '../resilience/support.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { source, startIotdb, target } from '../support/servers.js';
import { tablesOf, writeBulk, writeHistory } from './support.js';

const [from, to] = [await open(source), await open(target)];
const folder = newFolder();
const restore = (options: ImportOptions = {}) => finish(importData({ ...target, folder, ...options }));
const HOUR = 3_600_000;
const LONG = Array.from({ length: 400_000 }, (_, row): [bigint, number] => [BigInt(row * 10_000), Math.sin(row)]);

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await writeHistory(from);
  await run(
    from,
    "insert into root.plant.words.d(time, t) values (1, 'kept word'), (2, 'deleted word')",
    `insert into root.plant.words.old(time, t) values (1, 'expired word'), (${Date.now()}, 'fresh word')`,
    "table: insert into shop.kept(time, k, note, v) values (4, null, 'of nobody', 1)",
    // A file from before a change of type is read by query, so this table is partly in blocks.
    'table: create table shop.mixed(k string tag, note string attribute, v int32 field)',
    "table: insert into shop.mixed(time, k, note, v) values (1, 'a', 'first', 1), (1, 'c', 'third', 3)",
    'flush',
    'table: alter table shop.mixed alter column v set data type int64',
    "table: insert into shop.mixed(time, k, v) values (2, 'a', 4), (1, 'b', 5), (1, 'c', 6)",
    'flush',
    'delete from root.plant.words.d.t where time = 2',
    `set ttl to root.plant.words.old ${HOUR}`,
  );
  await write(from, 'root.long.d', { v: 'DOUBLE' }, LONG);
  await writeBulk(from, 'root.bulk', 32);
  await finish(exportData({ ...source, all: true, snapshot: true, folder }));
});

/** A login of the target, and the requests that sent or sealed a file through it. */
async function watchingLoads() {
  const loads: Buffer[] = [];
  const login = await intercepting(target, (request) => {
    if (request.includes('.tsfile')) loads.push(Buffer.from(request));
  });
  return { login, loads };
}

describe('the rows of a snapshot', () => {
  test.each<FromFolderOptions>([
    { exclude: ['root.bulk.**', 'root.long.**'] },
    { exclude: ['root.bulk.**', 'root.long.**'], where: 'time >= 2 and time < 4 or time > 604800001' },
    { include: 'root.plant.**', database: 'shop', ignoreFields: ['a', 'note'] },
    { database: 'shop', whereTag: 'k=a' },
    { database: 'shop', whereTag: 'note=third' },
    { include: 'root.long.d', where: 'time >= 200000000 and time < 200030000' },
    { exclude: ['root.bulk.**', 'root.long.**'], shard: '2/3' },
    { database: 'shop', content: 'schema' },
  ])('are those of its server: %j', async (choice) => {
    const expected = await rowsOf(fromServer({ ...source, ...choice }));
    expect(expected).not.toEqual([]);
    expect(await rowsOf(fromFolder({ folder, ...choice }))).toEqual(expected);
  });

  test('can be begun after any row, in a task that was sent as plain data', async () => {
    const { signal } = new AbortController();
    const open = async () =>
      openBackupSource(
        (await backupInFolder(localStore(folder)))!,
        new Selection({ database: ['shop', 'root.plant'] }, 'ms', 0),
        { signal, warn: ignoreWarnings },
      );
    const [[task], reader] = [structuredClone(await collect((await open()).plan())), await open()];
    for (const index of task.entities.keys()) {
      const keysAfter = async (start?: RowKey) => {
        const starts = task.entities.map((_, at) => (at === index ? start : 'skip'));
        const batches = await collect(reader.read(task, { signal, starts }));
        return batches.flatMap((batch) => Array.from(batch.times, (_, row) => keyAt(batch, row)));
      };
      const keys = await keysAfter();
      for (const [at, key] of keys.entries()) expect(await keysAfter(key)).toEqual(keys.slice(at + 1));
    }
    expect(task.entities.map(({ name }) => name)).toContain('shop.mixed');
  });

  test('convert into a backup that holds no deleted or expired value, and restores', async () => {
    const converted = newFolder();
    await finish(convertBackup({ folder, to: converted }));
    const text = filesIn(converted)
      .map((name) => readFileSync(join(converted, name), 'latin1'))
      .join();
    expect(text.match(/\w+ word/g)).toEqual(['kept word', 'fresh word']);
    await restore({ folder: converted, ttl: 'apply' });
    expect(await contentsOf(to)).toEqual(await contentsOf(from));
    expect(await tablesOf(to)).toEqual(await tablesOf(from));
  });

  test('are compared with a server', async () => {
    expect(await finish(verifyBackup({ ...source, folder }))).toMatchObject({ verified: true });
    await run(to, 'insert into root.plant.one(time, a) values (3, 34)');
    await expect(finish(verifyBackup({ ...target, folder, database: 'root.plant' }))).rejects.toThrow(
      /root\.plant\.one/,
    );
  });

  test('go under another name into a database in use, and leave the rest alone', async () => {
    const before = await contentsOf(to, 'root.plant');
    await restore({ include: 'root.plant.one', rename: 'root.plant.one=root.plant.again' });
    expect(await contentsOf(to, 'root.plant')).toMatchObject(before);
    expect(await to.list('select a as a, b as b from root.plant.again')).toEqual(
      await from.list('select a as a, b as b from root.plant.one'),
    );
    await expect(restore({ database: 'root.plant', ttl: 'apply' })).rejects.toThrow('but the server has 34');
  });

  test('go into a server that has too little memory to load files', async () => {
    const small = await startIotdb({ heap: '1g' });
    await restore({ ...loginOf(small), database: 'root.plant', ttl: 'apply' });
    expect(await contentsOf(await open(small), 'root.plant')).toEqual(await contentsOf(from, 'root.plant'));
    await small.stop();
  });
});

describe('its files are loaded whole', () => {
  const BULK = { database: 'root.bulk' };
  const dropOne = (slice: Slice): Slice => narrowSlice(slice, ({ name }) => name !== 'root.bulk.bulk7');

  test.each<[string, Stage, boolean, number]>([
    ['behind a throttle', throttle('1GB'), true, 32],
    ['not behind a stage', mapBatches((batch) => batch), false, 32],
    ["not behind a program's own operator", map(dropOne), false, 31],
    ['not if slices are dropped', filter(({ entities }) => entities.length === 0), false, 0],
  ])('%s', async (_, stage, isLoaded, devices) => {
    await erase(to);
    const { login, loads } = await watchingLoads();
    const summary = await finish(fromFolder({ folder, ...BULK }).pipe(stage, toServer(login)));
    expect([loads.length > 0, summary.devices]).toEqual([isLoaded, devices]);
    expect(await lines(to, 'show devices root.bulk.**')).toHaveLength(devices);
  });

  test('only into the databases that are empty', async () => {
    await erase(to);
    await run(to, 'create database root.plant');
    await write(to, 'root.plant.two', { a: 'INT32' }, [[7n, 7]], true);
    const { login, loads } = await watchingLoads();
    const { points } = await restore({ ...login, database: ['root.plant', 'shop'], ttl: 'apply' });
    expect(['shop', 'root.plant'].map((name) => loads.some((request) => request.includes(name)))).toEqual([
      true,
      false,
    ]);
    expect(points).toBe((await finish(verifyBackup({ folder, database: ['root.plant', 'shop'] }))).points);
    expect(await finish(verifyBackup({ ...target, folder, database: 'shop' }))).toMatchObject({ verified: true });
    expect(await lines(to, 'select a from root.plant.two where time <= 7')).toHaveLength(5);
  });
});

describe('a part of it', () => {
  const serverFiles = (own: string) =>
    filesIn(own)
      .filter((name) => name.endsWith('.tsfile'))
      .map((name) => join(own, name));

  test.each<FromFolderOptions>([{ include: 'root.bulk.bulk3' }, { include: 'root.long.d', where: `time < ${HOUR}` }])(
    'is read without the rest: %j',
    async (choice) => {
      let bytes = 0;
      const store: Store = localStore(folder);
      const counting = withChanges(store, {
        async *read(name, range) {
          for await (const chunk of store.read(name, range)) {
            bytes += chunk.length;
            yield chunk;
          }
        },
      });
      expect(await rowsOf(fromFolder({ folder: counting, ...choice }))).toHaveLength(1);
      // Of 6.5 MB and of 3 MB.
      expect(bytes).toBeLessThan(choice.where ? 1_500_000 : 2_000_000);
    },
  );

  test('is never read from a damaged piece', async () => {
    const damaged = newFolder();
    cpSync(folder, damaged, { recursive: true });
    const [largest] = serverFiles(damaged).sort((left, right) => statSync(right).size - statSync(left).size);
    flipByte(largest, statSync(largest).size >> 1);
    const reading = rowsOf(fromFolder({ folder: damaged, include: 'root.bulk.**', where: 'time >= 1' }));
    await expect(reading).rejects.toThrow(/is damaged, in the piece that begins at byte/);
    expect((await finish(verifyBackup({ folder: damaged, database: 'shop' }))).tables).toBe(2);
  });
});

test('list shows its points over time', async () => {
  const items = await lastValueFrom(listBackup({ folder }).pipe(toArray()));
  const histogramOf = (name: string) =>
    items.flatMap((item) => (item.type !== 'backup' && item.name === name ? item.histogram : []));
  for (const count of histogramOf('root.long.d')) expect(Math.abs(count - LONG.length / 32)).toBeLessThan(10);
  expect(histogramOf('root.plant.three').map(Boolean)).toEqual([true, ...Array(30).fill(false), true]);
});
