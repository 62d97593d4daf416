import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { join } from 'node:path';
import {
  backupData,
  convertBackup,
  copyData,
  diffBackups,
  exportData,
  importData,
  listBackup,
  restoreData,
  verifyBackup,
} from '../../packages/backup-core/src/index.js';
import { listEntities } from '../../packages/backup-core/src/iotdb/list-entities.js';
import { readTable } from '../../packages/backup-core/src/iotdb/tables/read-table.js';
import type { Table } from '../../packages/backup-core/src/model/entity.js';
import { deviceAt, keyAt } from '../../packages/backup-core/src/model/row-key.js';
import { Selection } from '../../packages/backup-core/src/selection/selection.js';
import { collect } from '../../packages/backup-core/src/util/async.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { eventsOf, summaryOf } from './support.js';

const [from, to] = [await open(source), await open(target)];
const root = tempFolder();
const [whole, split] = [join(root, 'whole'), join(root, 'split')];
const METERS = 2400;
const AWKWARD = [
  "'a/', 'b'",
  "'a', '/b'",
  "'a', null",
  "'a', ''",
  "null, 'x'",
  "'\u{1F600}', 'x'",
  "'\uFF21', 'x'",
  "'it''s', 'x'",
  ...[1, 2, 3, 4].flatMap((at) => [`'t${at}', '\u{1F600}'`, `'u${at}', '\uFF21'`]),
];
const WHOLE = { tables: 2, points: 2 * METERS + AWKWARD.length + 1 };
const JOB = { ...source, database: 'grid', format: 'lz4' } as const;

function sideBySide<T>(count: number, job: (shard: string) => Promise<T>) {
  return Promise.all(Array.from({ length: count }, (_, at) => job(`${at + 1}/${count}`)));
}

const stateOf = (server: typeof from) =>
  Promise.all(
    ['select * from grid.meters', 'show devices from grid.meters', 'select * from grid.total'].map((sql) =>
      lines(server, `table: ${sql}`),
    ),
  );

const changesBetween = async (one: string, other: string) =>
  (await eventsOf(diffBackups({ from: one, to: other }))).filter((event) => event.type === 'change');

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  const rows = Array.from(
    { length: 2 * METERS },
    (_, at) => `(${at % 2}, 's${(at >> 1) % 7}', 'm${at >> 1}', 'kind', ${at})`,
  );
  await run(
    from,
    'table: create database grid',
    'table: create table grid.meters (site string tag, meter string tag, model string attribute, v int64 field)',
    `table: insert into grid.meters (time, site, meter, model, v) values ${rows.join()}`,
    ...AWKWARD.map((tags, at) => `table: insert into grid.meters (time, site, meter, v) values (1, ${tags}, ${at})`),
    ...[1, 2, 3, 4, 5].map(
      (at) => `table: insert into grid.meters (time, site, meter, model, v) values (99, 'idle', 'i${at}', 'old', 1)`,
    ),
    'table: delete from grid.meters where time = 99',
    'table: create table grid.total (v int64 field)',
    'table: insert into grid.total (time, v) values (1, 1)',
  );
  await summaryOf(exportData({ ...JOB, folder: whole }));
});
afterAll(() => Promise.all([erase(from), erase(to)]));

test('each shard takes a part of a table, and together they are the same backup as one job takes', async () => {
  const shards = await sideBySide(2, (shard) => summaryOf(exportData({ ...JOB, folder: split, shard })));
  for (const { points } of shards) expect(Math.abs(points / WHOLE.points - 0.5)).toBeLessThan(0.05);
  expect(await summaryOf(verifyBackup({ ...source, folder: split }))).toMatchObject({ ...WHOLE, newerPoints: 0 });
  expect(await eventsOf(listBackup({ folder: split }))).toMatchObject([
    { ...WHOLE, shards: 2 },
    { name: 'grid.meters', points: WHOLE.points - 1 },
    { name: 'grid.total', points: 1 },
  ]);
  await summaryOf(convertBackup({ folder: split, to: join(root, 'flat') }));
  expect(await changesBetween(whole, split)).toEqual([]);
  expect(await changesBetween(whole, join(root, 'flat'))).toEqual([]);
});

test.each([
  [split, 4],
  [split, 3],
  [whole, 2],
])('shards of an import write each row of %s once, when there are %i', async (folder, count) => {
  await erase(to);
  const job = { ...target, folder, ifExists: 'fail', verify: true } as const;
  const shards = await sideBySide(count, (shard) => summaryOf(importData({ ...job, shard })));
  expect(shards.reduce((sum, { points }) => sum + points, 0)).toBe(WHOLE.points);
  for (const { points } of shards) expect(points).toBeGreaterThan((0.8 * WHOLE.points) / count);
  expect(await stateOf(to)).toEqual(await stateOf(from));
});

test('a copy and a repository split tables too, also under another name', async () => {
  await erase(to);
  const ends = { ...source, toHost: target.host, toPort: target.port, toPassword: target.password };
  await sideBySide(2, (shard) => summaryOf(copyData({ ...ends, database: 'grid', verify: true, shard })));
  expect(await stateOf(to)).toEqual(await stateOf(from));
  await erase(to);
  const repo = join(root, 'repo');
  await sideBySide(2, (shard) =>
    summaryOf(backupData({ ...source, database: 'grid', rename: 'grid=net', repo, shard })),
  );
  await sideBySide(2, (shard) => summaryOf(restoreData({ ...target, rename: 'net=grid', repo, shard })));
  expect(await stateOf(to)).toEqual(await stateOf(from));
});

test("replacing from one shard's folder leaves the devices of the others", async () => {
  const folder = join(split, 'shard-1-of-2');
  const summary = await summaryOf(importData({ ...target, folder, ifExists: 'replace', where: 'time < 50' }));
  expect(summary.removedPoints ?? 0).toBe(0);
  expect(await stateOf(to)).toEqual(await stateOf(from));
});

test('a shard goes on after any row', async () => {
  const selection = new Selection({ table: ['grid.meters'], shard: '1/2', splitsTables: true }, 'ms', 0);
  const [table] = (await listEntities(from, selection)) as Table[];
  const request = { times: selection.times, tags: [], isWanted: selection.deviceTest(table) };
  const keysOf = async (after?: ReturnType<typeof keyAt>) =>
    (await collect(readTable(from, table, { ...request, after }))).flatMap((batch) =>
      Array.from(batch.times, (time, row) => ({ time, tags: deviceAt(batch, row) })),
    );
  const all = await keysOf();
  expect(all.length).toBeGreaterThan(2100);
  for (const at of [0, 701, 1000, all.length - 5, all.length - 1])
    expect(await keysOf(all[at])).toEqual(all.slice(at + 1));
});

test('a diff names the one device that changed', async () => {
  await run(from, "table: insert into grid.meters (time, site, meter, v) values (0, 's0', 'm7', -1)");
  const folder = join(root, 'next');
  await sideBySide(2, (shard) => summaryOf(exportData({ ...JOB, folder, since: split, shard })));
  for (const before of [split, whole])
    expect(await changesBetween(before, folder)).toMatchObject([{ kind: 'table' }, { tags: { meter: 'm7' } }]);
});

test.each(['csv', 'lz4'] as const)('columns that a table gains between its %s shards come back', async (format) => {
  const job = { ...JOB, format, folder: join(root, `grown-${format}`) };
  await summaryOf(exportData({ ...job, shard: '1/2' }));
  await run(
    from,
    `table: alter table grid.meters add column ${format}_tag string tag`,
    `table: alter table grid.meters add column ${format}_w double field`,
  );
  await summaryOf(exportData({ ...job, shard: '2/2' }));
  await erase(to);
  expect(await summaryOf(verifyBackup({ folder: job.folder }))).toMatchObject(WHOLE);
  await summaryOf(importData({ ...target, folder: job.folder }));
  expect(await stateOf(to)).toEqual(await stateOf(from));
});

test('a column that has another type in each shard is refused, and the rest can be restored', async () => {
  const job = { ...JOB, folder: join(root, 'retyped') };
  await summaryOf(exportData({ ...job, shard: '1/2' }));
  await run(
    from,
    'table: alter table grid.meters drop column csv_w',
    'table: alter table grid.meters add column csv_w text field',
  );
  await summaryOf(exportData({ ...job, shard: '2/2' }));
  await erase(to);
  await expect(eventsOf(importData({ ...target, folder: job.folder }))).rejects.toThrow('with different types');
  expect(await summaryOf(importData({ ...target, folder: job.folder, ignoreFields: 'csv_w' }))).toMatchObject(WHOLE);
});

test('a shard of wide devices asks for the series of its own alone', async () => {
  const names = Array.from({ length: 300 }, (_, at) => `s${at}`);
  const devices = [0, 1, 2, 3, 4, 5].map((at) => `root.wide.d${at}`);
  await run(
    from,
    ...devices.map((path) => `insert into ${path}(time, ${names.join()}) values (1, ${names.map(() => 1).join()})`),
  );
  const listed: string[] = [];
  for (const shard of ['1/3', '2/3', '3/3']) {
    const server = await open(source);
    const asked: string[] = [];
    const { run: runOn } = server;
    server.run = ((work: Parameters<typeof runOn>[0], dialect: Parameters<typeof runOn>[1]) =>
      runOn.call(
        server,
        (session) =>
          work(
            Object.assign(Object.create(session), { query: (sql: string) => (asked.push(sql), session.query(sql)) }),
          ),
        dialect,
      )) as typeof runOn;
    const entities = await listEntities(server, new Selection({ include: ['root.wide.**'], shard }, 'ms', 0));
    expect(entities.map(({ columns }) => columns.length)).toEqual(entities.map(() => names.length));
    expect(asked.filter((sql) => sql.startsWith('show timeseries'))).toHaveLength(entities.length);
    listed.push(...entities.map(({ name }) => name));
  }
  expect(listed.sort()).toEqual(devices);
});
