import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import {
  convertBackup,
  copyData,
  exportData,
  importData,
  listBackup,
  verifyBackup,
} from '../../packages/backup-core/src/index.js';
import { contentsOf, erase, lines, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { DEVICES, eventsOf, fill, namesIn, ROWS, stateOf, summaryOf } from './support.js';

const [from, to] = [await open(source), await open(target)];
const root = tempFolder();
const [monday, tuesday] = [join(root, 'monday'), join(root, 'tuesday')];
const WHOLE = { devices: DEVICES + 4, tables: 3, points: DEVICES * ROWS + 8 + 6 };

function sideBySide<T>(count: number, job: (shard: string) => Promise<T>) {
  return Promise.all(Array.from({ length: count }, (_, at) => job(`${at + 1}/${count}`)));
}

beforeAll(async () => {
  await Promise.all([erase(from).then(() => fill(from)), erase(to)]);
  await sideBySide(3, (shard) => summaryOf(exportData({ ...source, all: true, folder: monday, shard })));
});
afterAll(() => Promise.all([erase(from), erase(to)]));

test('shards form one backup, which is whole only with all of them', async () => {
  expect(await summaryOf(verifyBackup({ ...source, folder: monday }))).toMatchObject({ ...WHOLE, warnings: 0 });
  expect((await eventsOf(listBackup({ folder: monday })))[0]).toMatchObject({ ...WHOLE, shards: 3 });
  renameSync(join(monday, 'shard-2-of-3'), join(root, 'away'));
  for (const job of [verifyBackup({ folder: monday }), importData({ ...target, folder: monday })])
    await expect(eventsOf(job)).rejects.toMatchObject({ code: 'DAMAGED', message: expect.stringContaining('2/3') });
  renameSync(join(root, 'away'), join(monday, 'shard-2-of-3'));
  expect(await lines(to, 'show databases')).toEqual([]);
  await expect(eventsOf(exportData({ ...source, all: true, folder: monday, shard: '1/4' }))).rejects.toMatchObject({
    code: 'USAGE',
  });
});

test('shards of an import, and of a copy, race to create the schema', async () => {
  await sideBySide(4, (shard) => summaryOf(importData({ ...target, folder: monday, shard })));
  expect(await stateOf(to)).toEqual(await stateOf(from));
  await erase(to);
  const ends = { ...source, toHost: target.host, toPort: target.port, toPassword: target.password };
  await sideBySide(4, (shard) => summaryOf(copyData({ ...ends, all: true, verify: true, shard })));
  expect(await stateOf(to)).toEqual(await stateOf(from));
});

test('a target takes only its own shard, whichever way the backup was cut', async () => {
  await erase(to);
  const taken = async (shard: string) => {
    const events = await eventsOf(importData({ ...target, folder: monday, include: 'root.plant.*', shard }));
    return events.flatMap((event) => (event.type === 'done' ? [event.name] : [])).sort();
  };
  const first = await taken('1/2');
  expect((await lines(to, 'show devices')).map((line) => line.split('|')[0]).sort()).toEqual(first);
  const second = await taken('2/2');
  expect([first.length * second.length > 0, first.length + second.length]).toEqual([true, DEVICES]);
  expect(await contentsOf(to, 'root.plant.d7')).toEqual(await contentsOf(from, 'root.plant.d7'));
});

test('renamed shards are one backup too', async () => {
  const [folder, flat] = [join(root, 'renamed'), join(root, 'flat')];
  const job = { ...source, include: 'root.plant.*', rename: 'root.plant=root.moved', folder };
  await sideBySide(2, (shard) => summaryOf(exportData({ ...job, shard })));
  await summaryOf(convertBackup({ folder, to: flat }));
  expect(namesIn(flat)).toContain('backup.manifest');
  expect(await summaryOf(verifyBackup({ folder: flat }))).toMatchObject({ devices: DEVICES });
});

test('each shard of an incremental builds on its own', async () => {
  await run(from, 'insert into root.plant.d3(time, v) values (5, -1)');
  const job = { ...source, all: true, folder: tuesday, since: monday };
  await expect(eventsOf(exportData({ ...job, shard: '1/2' }))).rejects.toMatchObject({ code: 'USAGE' });
  await sideBySide(3, (shard) => summaryOf(exportData({ ...job, shard })));
  expect(namesIn(tuesday).filter((name) => /\d\.csv$/.test(name))).toHaveLength(1);
  expect(await summaryOf(verifyBackup({ ...source, folder: tuesday }))).toMatchObject(WHOLE);
  await expect(
    eventsOf(exportData({ ...source, all: true, folder: monday, shard: '1/3', overwrite: true })),
  ).rejects.toThrow('builds on');
});
