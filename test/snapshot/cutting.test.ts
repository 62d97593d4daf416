import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { convertBackup, exportData, fromServer, importData, toFolder, verifyBackup } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { finish, loginOf, namesIn, newFolder } from '../resilience/support.js';
import { startWorker } from '../scale/support.js';
import { loginFlags, succeed } from '../support/command.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, startValkey, target } from '../support/servers.js';
import { serverFilesIn, writeHistory } from './support.js';

const WEEK = 604_800_000;
let from: Server;
let to: Server;

async function take(choice: object, folder = newFolder()) {
  return { ...(await finish(exportData({ ...loginOf(source), snapshot: true, folder, ...choice }))), folder };
}

/** The text of each CSV file in a folder. */
function rowsIn(folder: string) {
  const names = namesIn(folder).filter((name) => name.endsWith('.csv'));
  return names.map((name) => readFileSync(join(folder, name), 'utf8')).sort();
}

async function query(server: typeof source, choice: object) {
  const folder = newFolder();
  const { points } = await finish(exportData({ ...loginOf(server), folder, ...choice }));
  return { points, rows: rowsIn(folder) };
}

async function convert(folder: string) {
  const converted = newFolder();
  const { points } = await finish(convertBackup({ folder, to: converted, format: 'CSV' }));
  return { points, rows: rowsIn(converted) };
}

async function load(folder: string) {
  await erase(to);
  await finish(importData({ ...loginOf(target), folder, ttl: 'skip' }));
  return query(target, { all: true });
}

function filesWith(marker: string, folder: string) {
  return namesIn(folder).filter((name) => readFileSync(join(folder, name)).includes(marker));
}

/** A STRING's least and greatest values stand uncompressed in a file's index, so a search of the bytes finds them. */
beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await erase(from);
  await writeHistory(from);
  await run(
    from,
    'create aligned timeseries root.plant.line(open string tags(zone=north), hush string)',
    'create timeseries root.plant.vault.code string',
    'create timeseries root.plant.log.note string',
    "create timeseries root.plant.fine.v with datatype=DOUBLE, encoding=RLE, 'max_point_number'='5'",
    `insert into root.plant.fine(time, v) values (${5 * WEEK}, 1.23456)`,
    "insert into root.plant.line(time, open, hush) aligned values (2, 'a', 'OUT_FIELD'), (3, null, 'OUT_FIELD')",
    "insert into root.plant.vault(time, code) values (2, 'OUT_DEVICE'), (3, 'OUT_DEVICE')",
    `insert into root.plant.log(time, note) values (1, 'OUT_TIME'), (2, 'b'), (${WEEK + 2}, 'OUT_TIME')`,
    `insert into root.plant.log(time, note) values (${4 * WEEK}, 'OUT_TIME')`,
    'table: create table shop.tills(k string tag, zone string attribute, open string field, hush string field)',
    'table: create table shop.vault(k string tag, code string field)',
    "table: insert into shop.tills values (2, 'a', 'north', 'c', 'OUT_FIELD'), (3, 'a', 'north', null, 'OUT_FIELD')",
    "table: insert into shop.tills values (1, 'a', 'north', 'OUT_TIME', null)",
    "table: insert into shop.tills values (2, 'OUT_TAG', 'south', 'OUT_TAG', null), (3, 'OUT_TAG', 'south', 'd', null)",
    "table: insert into shop.vault values (2, 'OUT_DEVICE', 'OUT_DEVICE')",
    'flush',
    'delete from root.plant.vault.code where time = 3',
    "table: delete from shop.tills where k = 'OUT_TAG' and time = 3",
  );
});

test('a whole snapshot holds every marker that the others must lack', async () => {
  const { folder } = await take({ all: true });
  for (const marker of ['OUT_FIELD', 'OUT_DEVICE', 'OUT_TIME', 'OUT_TAG', 'vault'])
    expect(filesWith(marker, folder).join()).toContain('server-files/');
});

test.each([
  [
    'devices and tables',
    { include: ['root.plant.o*', 'root.plant.l*', 'root.plant.retyped'], table: ['shop.kept', 'shop.tills'] },
    ['OUT_DEVICE', 'vault'],
  ],
  [
    'fields and times',
    {
      all: true,
      exclude: ['root.plant.vault', 'root.plant.two.a', 'shop.vault'],
      ignoreFields: ['hush'],
      where: `time >= 2 and time <= ${WEEK + 1} or time >= ${5 * WEEK} and time <= ${10 ** 13 + 5}`,
    },
    ['OUT_DEVICE', 'OUT_FIELD', 'OUT_TIME'],
  ],
  ['fields', { all: true, ignoreFields: ['hush'] }, ['OUT_FIELD']],
  ['tags', { all: true, whereTag: ['zone=north'] }, ['OUT_TAG', 'OUT_DEVICE', 'vault']],
])('a snapshot of some %s holds and restores exactly those', async (_, choice, markers) => {
  const expected = await query(source, choice);
  const { folder, points, notes } = await take(choice);
  expect({ points, notes }).toEqual({ points: expected.points, notes: [] });
  expect(serverFilesIn(folder).length).toBeGreaterThan(1);
  for (const marker of markers) expect(filesWith(marker, folder)).toEqual([]);
  expect(await finish(verifyBackup({ ...loginOf(source), folder }))).toMatchObject({ points });
  expect(await convert(folder)).toEqual(expected);
  expect(await load(folder)).toEqual(expected);
});

test('the shards of a snapshot that workers take hold each point once, and restore together', async () => {
  const [folder, queue] = [newFolder(), (await startValkey()).url];
  for (let workers = 0; workers < 2; workers++) startWorker(queue, ['-f', dirname(folder)]);
  await succeed(
    'export',
    ...loginFlags(source),
    '--snapshot',
    '--all',
    '-f',
    folder,
    '--queue',
    queue,
    '--shards',
    '2',
  );
  const expected = await query(source, { all: true });
  const manifests = namesIn(folder).filter((name) => name.endsWith('/backup.manifest'));
  const stored = manifests.flatMap((name) => serverFilesIn(join(folder, dirname(name))));
  expect(manifests).toHaveLength(2);
  expect(new Set(filesWith('OUT_TAG', folder).map((name) => name.split('/')[0])).size).toBe(1);
  expect(stored.filter(({ deletions }) => deletions)).toEqual([]);
  expect(await convert(folder)).toEqual(expected);
  expect(await load(folder)).toEqual(expected);
});

test('a snapshot without its structure lacks expired values, and one of the schema has no file', async () => {
  await run(
    from,
    'create timeseries root.aging.d.v string',
    `insert into root.aging.d(time, v) values (1, 'OUT_EXPIRED'), (${Date.now()}, 'fresh')`,
    'flush',
    `set ttl to root.aging.** ${WEEK}`,
  );
  const choice = { database: ['root.aging'] };
  const { folder } = await take({ ...choice, structure: false });
  expect(filesWith('OUT_EXPIRED', folder)).toEqual([]);
  expect(await load(folder)).toEqual(await query(source, choice));
  const schema = await take({ ...choice, content: 'schema' });
  expect(schema).toMatchObject({ devices: 1, points: 0, receivedBytes: 0 });
});

test('--since reuses a cut file only while it would be cut in the same way', async () => {
  const choice = { all: true, whereTag: ['zone=north'] };
  let last = (await take(choice)).folder;
  const isReusedAfter = async (...changes: string[]) => {
    await run(from, ...changes);
    last = (await take({ ...choice, since: last })).folder;
    expect(await convert(last)).toEqual(await query(source, choice));
    return serverFilesIn(last).every(({ backup }) => backup !== undefined);
  };
  expect(await isReusedAfter()).toBe(true);
  expect(await isReusedAfter("table: delete from shop.tills where k = 'a' and time = 1")).toBe(false);
  expect(await isReusedAfter('alter timeseries root.plant.line.hush add tags zone=north')).toBe(false);
  expect(await isReusedAfter("table: update shop.tills set zone = 'north'")).toBe(false);
  expect(await isReusedAfter('alter timeseries root.plant.line.open drop zone')).toBe(false);
});

test('--since fetches again only the files that a moving range of times cuts', async () => {
  await run(from, `insert into root.moving.d(time, v) values (1, 1), (2, 2), (${WEEK}, 3), (${WEEK + 5}, 4)`);
  const choice = { ...loginOf(source), database: ['root.moving'], where: 'time < now()' };
  const takeAt = (nowMs: number, folder: string, since?: string) =>
    finish(fromServer(choice, { nowMs }).pipe(toFolder({ snapshot: true, folder, since })));
  const [first, second] = [newFolder(), newFolder()];
  expect(await takeAt(WEEK + 1, first)).toMatchObject({ points: 3 });
  expect(await takeAt(WEEK + 9, second, first)).toMatchObject({ points: 4, unchangedPoints: 2 });
  expect(await convert(second)).toEqual(await query(source, { database: ['root.moving'] }));
});
