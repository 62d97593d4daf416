import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { convertBackup, copyData, importData, type ImportOptions } from '@tool/backup-core';
import { namesIn, newFolder } from '../resilience/support.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { backUp, finish, rowsOf, T0 } from './support.js';

const [from, to] = [await open(source), await open(target)];
let folder: string;
const tryImport = (options: ImportOptions = {}) => finish(importData({ ...target, folder, dryRun: true, ...options }));
const tryCopy = (options = {}) =>
  finish(
    copyData({
      ...source,
      all: true,
      toHost: target.host,
      toPort: target.port,
      toPassword: 'root',
      dryRun: true,
      ...options,
    }),
  );

beforeAll(async () => {
  await erase(from);
  await write(
    from,
    'root.dry.d',
    { s: 'INT32' },
    rowsOf(5000, (row) => [row]),
  );
  await run(
    from,
    'table: create database dry',
    'table: create table dry.t (id string tag, part string tag, v int32 field, w int32 field)',
    "table: insert into dry.t (time, id, part, v, w) values (1, 'x', null, 1, 1), (1, 'y', 'p', 2, 2)",
  );
  folder = await backUp({ all: true });
});

beforeEach(() => erase(to));

test.each([
  [{ where: `time >= ${T0 + 10n} and time < ${T0 + 46n}` }, 36],
  [{ database: 'dry', all: undefined, whereTag: 'id=x' }, 2],
])('it counts the points that the real run would move: %j', async (choice, points) => {
  expect(await tryImport(choice)).toMatchObject({ points, dryRun: true });
  expect(await tryCopy(choice)).toMatchObject({ points, dryRun: true });
  expect(await finish(convertBackup({ folder, to: newFolder(), dryRun: true, ...choice }))).toMatchObject({ points });
  expect([await lines(to, 'show databases'), await lines(to, 'table: show databases')].flat()).toHaveLength(1);
});

test('it stops on a conflict, and counts those that a rule would settle', async () => {
  await write(to, 'root.dry.d', { s: 'INT32' }, [
    [T0, 0],
    [T0 + 4000n, -1],
  ]);
  for (const attempt of [tryImport, tryCopy]) await expect(attempt()).rejects.toThrow(/is 4000, but the server has -1/);
  await expect(tryImport({ ifExists: 'fail' })).rejects.toThrow(/on the server already/);
  expect(await tryImport({ ifExists: 'keep' })).toMatchObject({ existingPoints: 1, keptPoints: 1 });
  const errorOutput = tempFolder();
  await expect(tryImport({ errorOutput })).rejects.toThrow(/^1 row would be refused/);
  expect(namesIn(errorOutput)).toEqual([]);
  expect(await lines(to, 'select count(s) from root.dry.d')).toEqual(['2']);
});

test('it compares with a table that has yet to gain columns', async () => {
  await run(
    to,
    'table: create database dry',
    'table: create table dry.t (id string tag, v int32 field)',
    "table: insert into dry.t (time, id, v) values (1, 'x', 1), (1, 'y', 9)",
  );
  expect(await tryImport({ database: 'dry' })).toMatchObject({ existingPoints: 1 });
  await run(to, "table: insert into dry.t (time, id, v) values (1, 'x', 8)");
  await expect(tryImport({ database: 'dry' })).rejects.toThrow(/is 1, but the server has 8/);
  expect(await lines(to, 'table: describe dry.t')).toHaveLength(3);
});

test('it finds rows of a file that contradict each other far apart', async () => {
  const file = join(tempFolder(), 'twice.csv');
  const rows = Array.from({ length: 300_000 }, (_, row) => `${T0 + BigInt(row)},${row}.5`);
  writeFileSync(file, ['time,v', ...rows, `${T0 + 5n},0.25`].join('\n'));
  await expect(tryImport({ folder: file, device: 'root.dry.f' })).rejects.toThrow(/line 300002.*is 0\.25, but .* 5\.5/);
});

test('it stops a user who may not write, or make the database', async () => {
  const login = { user: 'reader', password: 'Reader-pass-123', include: 'root.dry.**' };
  await run(to, `create user reader '${login.password}'`, 'grant read on root.** to user reader');
  await expect(tryImport(login)).rejects.toThrow(/lacks WRITE_DATA on root\.dry\.d\.s/);
  await run(to, 'grant write on root.** to user reader');
  await expect(tryImport(login)).rejects.toThrow(/creating the database root\.dry needs SYSTEM/);
  await run(to, 'create database root.dry');
  expect(await tryImport(login)).toMatchObject({ points: 5000 });
});
