import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { backupData, exportData, importData } from '@tool/backup-core';
import { listEntities } from '../../packages/backup-core/src/iotdb/list-entities.js';
import { countFiles, countsItsFiles } from '../../packages/backup-core/src/iotdb/pipe/file-counts.js';
import { readRegions } from '../../packages/backup-core/src/iotdb/pipe/regions.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { select } from '../catalog/support.js';
import { startFollowing } from '../follow/support.js';
import { finish, newFolder } from '../resilience/support.js';
import { contentsOf, erase, lines, open, run } from '../support/iotdb.js';
import { type Login, startIotdb, target } from '../support/servers.js';
import { pipeNames, serverFilesIn, writeBulk } from './support.js';

const DEVICES = ['a', 'b', 'c', 'd', 'e', 'f'];

let login: Pick<Login, 'host' | 'port'>, older: Server, newer: Server;

beforeAll(async () => {
  const started = await startIotdb({ version: '2.0.1-beta', heap: '2g' });
  login = { host: started.host, port: started.port };
  [older, newer] = [await open(started), await open(target)];
});
beforeEach(async () => {
  await Promise.all([erase(older), erase(newer)]);
  // The later files only overwrite, so no count of points shows whether they have arrived.
  for (const value of [1, 2, 3]) {
    const rows = `(1, ${value}), (2, ${value}), (3, ${value})`;
    await run(older, ...DEVICES.map((name) => `insert into root.plant.${name}(time, v) values ${rows}`), 'flush');
  }
});
afterAll(() => erase(newer));

async function snapshot() {
  const folder = newFolder();
  await finish(exportData({ ...target, ...login, all: true, snapshot: true, folder }));
  return folder;
}

async function countsOf(...include: string[]) {
  const regions = await readRegions(older, [{ dialect: 'tree', databases: ['root.plant'], isAll: false }]);
  return countFiles(older, await listEntities(older, select({ include })), regions);
}

test('it tells how many files each region has, and a snapshot has just those', async () => {
  const counts = [...(await countsOf('root.**'))!];
  const folder = await snapshot();
  const regions = counts.flatMap(([region, { files }]) => Array(files).fill(region));
  expect(counts.map(([, { isOfOneDevice }]) => isOfOneDevice)).not.toContain(true);
  expect(
    serverFilesIn(folder)
      .map(({ region }) => region)
      .sort(),
  ).toEqual(regions.sort());
  expect(await pipeNames(older)).toEqual([]);
  await finish(importData({ ...target, folder }));
  expect(await lines(newer, 'select v from root.plant.a')).toEqual(['3', '3', '3']);
  expect(await contentsOf(newer)).toEqual(await contentsOf(older));
});

test('the count for one device is known to leave out the files of others', async () => {
  await run(older, 'insert into root.plant.late(time, v) values (9, 9)', 'flush');
  expect([...(await countsOf('root.plant.late'))!.values()]).toEqual([{ files: 1, isOfOneDevice: true }]);
});

test('a snapshot right after another has the deletions that came between them', async () => {
  await run(older, 'delete from root.plant.a.v where time = 1');
  await snapshot();
  await run(older, 'delete from root.plant.a.v where time = 2');
  await finish(importData({ ...target, folder: await snapshot() }));
  expect(await lines(newer, 'select v from root.plant.a')).toEqual(['3']);
  expect(await contentsOf(newer)).toEqual(await contentsOf(older));
});

test('a repository stores a file whose rows are read by query only once, and warns of its deleted values', async () => {
  await writeBulk(older, 'root.plant', 12);
  await run(older, 'delete from root.plant.*.b where time = 1');
  const options = { ...target, ...login, all: true, snapshot: true, repo: newFolder() };
  const [first, second] = [await finish(backupData(options)), await finish(backupData(options))];
  expect(first.bytes).toBeGreaterThan(2_000_000);
  expect(second.bytes).toBeLessThan(100_000);
  expect(second.warnings).toBe(1);
});

test('a copy follows its tree by snapshots, into a table', async () => {
  const following = startFollowing({ ...login, all: true, rename: ['root.plant.{name}=yard.t'] });
  await following.catchUp();
  await run(older, 'insert into root.plant.a(time, v, w) values (3, 30, null), (4, 4, true)');
  await run(older, 'delete from root.plant.a.v where time = 1');
  await following.catchUp();
  // The server goes on sending its copy of the list with the first deletion alone.
  await run(older, 'delete from root.plant.a.v where time = 2');
  expect(await following.end()).toMatchObject({ code: undefined, summary: { verified: true, removedPoints: 2 } });
  expect(following.warnings()).toEqual([expect.stringMatching(/^TARGET_DIFFERS some devices lack a FIELD/)]);
  expect(await lines(newer, "table: select time, v, w from yard.t where name = 'a'")).toEqual(['3|30|', '4|4|true']);
});

test('the files of tables are not counted', async () => {
  expect(await countsItsFiles(older)).toBe(true);
  await run(
    older,
    'table: create database yard',
    'table: create table yard.t (id string tag, v int32 field)',
    "table: insert into yard.t(time, id, v) values (1, 'a', 1)",
  );
  expect(await countsItsFiles(older)).toBe(false);
});
