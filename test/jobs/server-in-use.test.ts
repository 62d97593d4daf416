import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { exportData, importData, type ImportOptions } from '@tool/backup-core';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { rows, T0 } from './awkward.js';

const [from, to] = [await open(source), await open(target)];
const folder = tempFolder();
const restore = (options: ImportOptions = {}) => finish(importData({ ...target, folder, ...options }));
const stored = () => lines(to, 'select a, b from root.use.d');
const ROWS = 'table: select id, model, v from "use".t';
const refusal = (text: string | RegExp) => ({
  code: 'REFUSED',
  message: typeof text === 'string' ? expect.stringContaining(text) : expect.stringMatching(text),
});

beforeAll(async () => {
  await erase(from);
  await write(from, 'root.use.d', { a: 'INT32', b: 'DOUBLE' }, rows([1, 2, 3], [0.125, 0.25, 0.375]));
  await run(
    from,
    'table: create database "use"',
    'table: create table "use".t (id string tag, model string attribute, v int32 field)',
  );
  await run(
    from,
    `table: insert into "use".t (time, id, model, v) values (${T0}, 'x', 'new', 1), (${T0}, 'y', 'new', 2)`,
  );
  await finish(exportData({ ...source, folder, all: true, format: 'gzip' }));
});

beforeEach(() => erase(to));

describe('a point that the server has', () => {
  const put = (value: number) => write(to, 'root.use.d', { a: 'INT32' }, [[T0 + 1n, value]]);

  test('passes if it is equal, unless the rule is to fail', async () => {
    await put(2);
    await expect(restore({ ifExists: 'fail' })).rejects.toMatchObject(
      refusal(`root.use.d.a at ${new Date(Number(T0) + 1).toISOString()} is on the server already`),
    );
    expect((await restore({ include: 'root.**' })).existingPoints).toBe(1);
    expect(await stored()).toEqual(['1|0.125', '2|0.25', '3|0.375']);
  });

  test('stops the import if it differs, and is kept or overwritten on request', async () => {
    await put(9);
    await expect(restore()).rejects.toMatchObject(
      refusal(`root.use.d.a at ${new Date(Number(T0) + 1).toISOString()} is 2, but the server has 9`),
    );
    expect(await stored()).toEqual(['9|']);
    expect((await restore({ ifExists: 'keep' })).keptPoints).toBe(1);
    expect(await stored()).toEqual(['1|0.125', '3|0.375', '9|0.25']);
    await restore({ ifExists: 'overwrite' });
    expect(await stored()).toEqual(['1|0.125', '2|0.25', '3|0.375']);
  });

  test('is protected in a table too, as is an attribute', async () => {
    await run(
      to,
      'table: create database "use"',
      'table: create table "use".t (id string tag, model string attribute, v int32 field)',
    );
    await run(to, `table: insert into "use".t (time, id, model, v) values (5, 'x', 'old', 7)`);
    await expect(restore()).rejects.toMatchObject(refusal(/\["x"\] column model.* is "new", but the server has "old"/));
    await restore({ ifExists: 'keep' });
    expect(await lines(to, ROWS)).toEqual(['x|old|1', 'x|old|7', 'y|new|2']);
  });

  test('can be set aside, mended and imported', async () => {
    await put(9);
    const errorOutput = tempFolder();
    await expect(restore({ errorOutput })).rejects.toMatchObject(refusal('1 row was refused'));
    expect(await stored()).toEqual(['1|0.125', '3|0.375', '9|']);
    const saved = join(errorOutput, 'rows.csv');
    writeFileSync(saved, readFileSync(saved, 'utf8').replace(',2,', ',9,'));
    expect((await restore({ folder: errorOutput })).warnings).toEqual([]);
    expect(await stored()).toEqual(['1|0.125', '3|0.375', '9|0.25']);
  });
});

test('another type stops the import before anything is written', async () => {
  await run(to, 'create timeseries root.use.d.a with datatype=INT64');
  await expect(restore({ ifExists: 'overwrite' })).rejects.toMatchObject(
    refusal('root.use.d: a is INT32 but the server has INT64'),
  );
  expect(await lines(to, 'count timeseries root.**')).toEqual(['1']);
});

test.each([
  [
    'create timeseries root.use.d.b with datatype=DOUBLE, encoding=RLE',
    /root\.use\.d\.b at \S+Z is 0\.125, and the target's encoding RLE would change it/,
  ],
  [
    "create timeseries root.use.d.b with datatype=DOUBLE, 'deadband'='sdt', 'compdev'='2'",
    /root\.use\.d\.b .*deadband would drop/,
  ],
  ['set ttl to root.use.** 1000', /root\.use\.d/],
])('points that the target would lose are an error: %s', async (statement, message) => {
  await run(to, statement);
  await expect(restore()).rejects.toMatchObject(refusal(message));
});

test("rows of a user's file that contradict each other are refused, however far apart", async () => {
  const file = join(tempFolder(), 'twice.csv');
  const middle = Array.from({ length: 300_000 }, (_, row) => `${T0 + BigInt(row)},${row}.5`);
  writeFileSync(file, ['time,v', ...middle, `${T0 + 5n},0.25`].join('\n'));
  await expect(restore({ folder: file, device: 'root.use.f' })).rejects.toMatchObject(
    refusal(/line 300002.*is 0\.25, but .* 5\.5/),
  );
});

test('a loose file takes the types of the device that it is renamed to', async () => {
  await run(to, 'create timeseries root.moved.d.code with datatype=TEXT');
  const file = join(tempFolder(), 'codes.csv');
  writeFileSync(file, `Time,root.use.d.code\n${T0},10\n`);
  await restore({ folder: file, rename: 'root.use=root.moved' });
  expect(await to.list('select code from root.moved.d')).toEqual([{ 'root.moved.d.code': '10' }]);
});

test('a user who cannot see everything gets no backup, unless that is accepted', async () => {
  const login = { ...source, user: 'partial', password: 'Partial-pass-123' };
  await write(from, 'root.hidden.d', { a: 'INT32' }, rows([1]));
  await run(from, `create user partial '${login.password}'`, 'grant read on root.use.** to user partial');
  const options = { ...login, folder: tempFolder(), include: 'root.**' };
  await expect(finish(exportData(options))).rejects.toMatchObject({
    code: 'ACCESS',
    message: expect.stringContaining('READ_DATA on root.**'),
  });
  expect(await finish(exportData({ ...options, onlyVisible: true }))).toMatchObject({ devices: 1 });
  expect(readFileSync(join(options.folder, 'backup.manifest'), 'utf8')).toContain('"onlyVisible":true');
});
