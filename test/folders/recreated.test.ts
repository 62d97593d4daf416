import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import {
  exportData,
  filterEntities,
  fromServer,
  importData,
  type Slice,
  toFolder,
  verifyBackup,
} from '@tool/backup-core';
import { filter, map } from 'rxjs';
import { chunksOf } from '../../packages/backup-core/src/util/async.js';
import { finish } from '../resilience/support.js';
import { contentsOf, erase, lines, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';

const [from, to] = [await open(source), await open(target)];
afterAll(() => Promise.all([erase(from), erase(to)]));

const ROWS = 40_000;
const inserts = (into: string, cells: string) =>
  chunksOf(
    Array.from({ length: ROWS }, (_, time) => `(${time}, ${cells})`),
    5000,
  ).map((rows) => `${into} values ${rows.join()}`);

/** Leaves an export that has written the first blocks of its one device or table, and not the last. */
async function stopHalfway(choice: object) {
  const folder = join(tempFolder(), 'backup');
  const failing = map((slice: Slice): Slice => ({
    ...slice,
    async *read(request) {
      yield* slice.read(request);
      if (slice.entities.some(({ kind }) => kind !== 'roster')) throw new Error('halfway');
    },
  }));
  const job = fromServer({ ...source, ...choice }).pipe(failing, toFolder({ folder, parallel: 2 }));
  await expect(finish(job)).rejects.toThrow('halfway');
  return folder;
}

test('a table that is made again just as it was is not mixed with the old one by --resume', async () => {
  await Promise.all([erase(from), erase(to)]);
  const create = (value: number, idle: string) => [
    'table: create table yard.t (site string tag, v int32 field)',
    `table: insert into yard.t (time, site, v) values (1, '${idle}', 0)`,
    ...inserts('table: insert into yard.t (time, site, v)', `'north', ${value}`),
    `table: delete from yard.t where site = '${idle}'`,
  ];
  await run(from, 'table: create database yard', ...create(1, 'old'));
  const choice = { database: 'yard' };
  const [untouched, folder] = [await stopHalfway(choice), await stopHalfway(choice)];
  expect(await finish(exportData({ ...source, ...choice, folder: untouched, resume: true }))).toMatchObject({
    points: ROWS,
    notes: [],
  });

  await run(from, 'table: drop table yard.t', ...create(2, 'new'));
  const { notes } = await finish(exportData({ ...source, ...choice, folder, resume: true }));
  expect(notes).toEqual([expect.stringMatching(/^yard\.t no longer has the row .* read again/)]);
  await finish(importData({ ...target, folder }));
  expect(await lines(to, 'table: select v, count(*) from yard.t group by v')).toEqual([`2|${ROWS}`]);
  expect(await lines(to, 'table: show devices from yard.t')).toEqual(['new', 'north']);
});

test('nor is a device', async () => {
  await Promise.all([erase(from), erase(to)]);
  const insert = (value: number) => inserts('insert into root.plant.d(time, v)', String(value));
  await run(from, ...insert(1));
  const choice = { include: 'root.plant.**' };
  const folder = await stopHalfway(choice);
  await run(from, 'delete timeseries root.plant.d.v', ...insert(2));
  const { notes } = await finish(exportData({ ...source, ...choice, folder, resume: true }));
  expect(notes).toEqual([expect.stringContaining('read again')]);
  await finish(importData({ ...target, folder }));
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
});

test("a program's own pipeline does not replace a backup by an empty one, unless its source allows that", async () => {
  await erase(from);
  await run(from, 'insert into root.plant.d(time, v) values (1, 1)');
  const folder = join(tempFolder(), 'backup');
  await finish(fromServer(source).pipe(toFolder({ folder })));
  const replacing = toFolder({ folder, overwrite: true });
  for (const nothing of [filterEntities(() => false), filter<Slice>((slice) => slice.entities.length === 0)])
    await expect(finish(fromServer(source).pipe(nothing, replacing))).rejects.toThrow('an empty backup would replace');
  await erase(from);
  await expect(finish(fromServer(source).pipe(replacing))).rejects.toMatchObject({ code: 'USAGE' });
  const allowed = fromServer({ ...source, allowUnmatched: true });
  expect(await finish(allowed.pipe(replacing))).toMatchObject({ devices: 0 });
});

test('a time range that holds no point does not replace a backup that has some, unless that is allowed', async () => {
  await erase(from);
  await run(from, 'insert into root.plant.d(time, v) values (1, 1)');
  const options = { ...source, all: true, folder: join(tempFolder(), 'backup'), overwrite: true };
  await finish(exportData({ ...options, where: 'time > 5' }));
  await finish(exportData({ ...options, where: 'time < 5' }));
  await expect(finish(exportData({ ...options, where: 'time > 5' }))).rejects.toThrow('`where` matches no point');
  expect(await finish(verifyBackup({ folder: options.folder }))).toMatchObject({ points: 1 });
  expect(await finish(exportData({ ...options, where: 'time > 5', allowUnmatched: true }))).toMatchObject({
    points: 0,
  });
});

test('devices with a second node called root, which the server cannot list, are restored', async () => {
  await Promise.all([erase(from), erase(to)]);
  await run(
    from,
    'insert into root.plant.`root`(time, v) values (1, 1)',
    'insert into root.plant.`root`.x(time, v, w) aligned values (1, 2, 3)',
    'insert into root.plant.other(time, v) aligned values (1, 4)',
  );
  const folder = join(tempFolder(), 'backup');
  await finish(exportData({ ...source, all: true, folder }));
  await finish(importData({ ...target, folder }));
  for (const query of ['show timeseries root.plant.**', 'select * from root.plant.** align by device'])
    expect(await lines(to, query)).toEqual(await lines(from, query));
  const planOf = async (device: string) => (await lines(to, `explain select * from ${device}`)).join();
  expect(await planOf('root.plant.`root`')).not.toContain('Aligned');
  expect(await planOf('root.plant.`root`.x')).toContain('Aligned');
});
