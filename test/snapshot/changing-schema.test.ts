import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { exportData, importData } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { finish, loginOf, newFolder } from '../resilience/support.js';
import { actingBefore, intercepting } from '../schema-changes/support.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { serverFilesIn } from './support.js';

let from: Server;
let to: Server;
const autoCreation = (isOn: boolean) => run(to, `set configuration 'enable_auto_create_schema'='${isOn}'`);
const take = (database: string[], folder: string, login = loginOf(source)) =>
  finish(exportData({ ...login, snapshot: true, database, folder }));
const restore = (folder: string, more = {}) => finish(importData({ ...loginOf(target), folder, ...more }));

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await Promise.all([erase(from), erase(to)]);
  await autoCreation(false);
});
afterAll(() => autoCreation(true));

test('what is created or dropped while a snapshot is taken is named, and the rest restores without auto-creation', async () => {
  await run(
    from,
    'create database root.live',
    'insert into root.live.d(time, a) values (1, 1)',
    'table: create database live',
    'table: create table live.t (id string tag, note string attribute, v int32 field)',
    'table: create table live.gone (id string tag, v int32 field)',
    "table: insert into live.t (time, id, note, v) values (1, 'a', 'old', 1)",
    "table: insert into live.gone (time, id, v) values (1, 'a', 1)",
    'insert into root.brief.d(time, a) values (1, 1)',
    'flush',
    'insert into root.live.d(time, a) values (2, 2)',
    "table: insert into live.t (time, id, v) values (2, 'a', 2)",
  );
  const login = await actingBefore(source, /select count/, () =>
    run(
      from,
      'insert into root.live.d(time, n) values (3, 3)',
      'insert into root.live.new(time, a) values (3, 3)',
      'table: alter table live.t add column site string tag',
      "table: insert into live.t (time, id, site, note, v) values (3, 'a', 'far', 'new', 3)",
      'table: create table live.new (id string tag, v int32 field)',
      "table: insert into live.new (time, id, v) values (3, 'a', 3)",
      'table: drop table live.gone',
      'drop database root.brief',
    ),
  );
  const folder = newFolder();
  const { notes } = await take(['root.live', 'root.brief', 'live'], folder, login);
  expect(notes.join('\n')).toMatch(/left out: root\.live\.d\.n, root\.live\.new, live\.new, live\.t\.site/);
  expect(notes.join('\n')).toMatch(/dropped .*: .*live\.gone/);
  expect(serverFilesIn(folder).length).toBeGreaterThanOrEqual(2);
  await restore(folder);
  expect(await lines(to, 'select * from root.live.**')).toEqual(['1', '2']);
  expect(await lines(to, 'table: select * from live.t')).toEqual(['1|a|old|1', '2|a|old|2']);
});

test('a snapshot of format 1 whose files hold more than its schema restores without auto-creation', async () => {
  await restore(new URL('outgrown-schema', import.meta.url).pathname);
  const series = ['al.a', 'al.n', 'd.a', 'd.n', 'new.a', 'tp.new.a', 'tp.new.more', 'tp.old.a'];
  expect(await lines(to, `select ${series.join()} from root.s`)).toEqual(['1||1|||||1', '|2|1|2.5|1|1|7|']);
  expect(await lines(to, 'count timeseries root.s.**')).toEqual(['9']);
  expect(await lines(to, 'table: show tables from s')).toEqual(['new|INF', 't|INF']);
  expect(await lines(to, 'table: select time, id, v from s.t')).toEqual(['1|a|1', '2|b|1']);
  expect(await lines(to, 'table: select * from s.new')).toEqual(['1|a|1']);
});

test('floats that the target would round when it compacts travel as rows, and hidden values are named', async () => {
  await run(
    from,
    'create database root.fine',
    'create timeseries root.fine.coarse.v with datatype=DOUBLE, encoding=RLE',
    'insert into root.fine.coarse(time, v) values (1, 1.25), (2, 2.5)',
    'create aligned timeseries root.fine.aligned(v float encoding=TS_2DIFF)',
    'insert into root.fine.aligned(time, v) aligned values (1, 1.25)',
    'insert into root.fine.expired(time, v) values (1, 1)',
    'flush',
    "create timeseries root.fine.d.v with datatype=DOUBLE, encoding=RLE, 'max_point_number'='5'",
    'insert into root.fine.d(time, v) values (1, 1.23456)',
    'delete from root.fine.coarse.v where time = 2',
    'set ttl to root.fine.expired 1000',
  );
  const folder = newFolder();
  const { notes } = await take(['root.fine'], folder);
  expect(notes).toEqual([
    expect.stringContaining('the files of root.fine still hold deleted values'),
    expect.stringContaining('the files of root.fine.expired still hold values past their TTL'),
  ]);
  expect(serverFilesIn(folder).reduce((sum, file) => sum + file.points, 0)).toBe(4);
  await restore(folder, { ttl: 'skip' });
  expect(await lines(to, 'select coarse.v, d.v from root.fine')).toEqual(['1.25|1.23456']);
  expect(await to.list('show timeseries root.fine.d.v')).toMatchObject([{ Encoding: 'GORILLA' }]);
});

/** Interrupts the import of a snapshot after two files, and then deletes and changes points of those. */
async function changedHalfway(database: string, ...lateWrites: string[]) {
  await run(from, `create database ${database}`);
  for (const [index, device] of ['a', 'b', 'c'].entries()) {
    const rows = Array.from({ length: 300 - index * 100 }, (_, row): [bigint, number] => [BigInt(row), Math.sin(row)]);
    await write(from, `${database}.${device}`, { v: 'DOUBLE' }, rows);
    await run(from, 'flush');
  }
  await run(from, ...lateWrites);
  const [folder, status] = [newFolder(), newFolder()];
  await take([database], folder);
  const stop = new AbortController();
  let loads = 0;
  const login = await intercepting(target, (request) => {
    // The first handshake only asks whether the server takes files.
    if (request.includes('loadTsFileStrategy') && ++loads === 4) stop.abort();
  });
  const options = { ...login, status, parallel: 1 };
  await expect(restore(folder, { ...options, signal: stop.signal })).rejects.toMatchObject({ code: 'INTERRUPTED' });
  await run(to, `delete from ${database}.a.v where time < 50`, `insert into ${database}.b(time, v) values (5, 9)`);
  return (more = {}) => restore(folder, { ...options, resume: true, ...more });
}

test('a resumed import puts what was loaded to the conflict rule', async () => {
  const resume = await changedHalfway('root.again');
  await expect(resume()).rejects.toThrow('but the server has 9');
  await resume({ ifExists: 'overwrite' });
  expect(await contentsOf(to, 'root.again')).toEqual(await contentsOf(from, 'root.again'));
});

test('and does so too where some files overwrite others', async () => {
  const resume = await changedHalfway('root.late', 'insert into root.late.a(time, v) values (100, 7)');
  await expect(resume()).rejects.toThrow('but the server has 9');
  await resume({ ifExists: 'overwrite' });
  expect(await contentsOf(to, 'root.late')).toEqual(await contentsOf(from, 'root.late'));
});
