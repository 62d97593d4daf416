import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { importData, type ImportOptions } from '@tool/backup-core';
import { newFolder } from '../resilience/support.js';
import { loginFlags, succeed } from '../support/command.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { backUp, counting, finish, rowsOf, T0, valuesOf } from './support.js';

const WEEK = 604_800_000n;
const [from, to] = [await open(source), await open(target)];
let folder: string;
const byFiles = (options: ImportOptions = {}) =>
  finish(importData({ ...target, folder, writeAs: 'files', ...options }));
const TABLE = ['table: select * from built.t', 'table: show devices from built.t'];
const all = async (server = to) => [
  await contentsOf(server, 'root.built'),
  ...(await Promise.all(TABLE.map((sql) => lines(server, sql)))),
];

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  for (const first of [T0, T0 + WEEK])
    for (const name of ['a', 'b'])
      await write(
        from,
        `root.built.${name}`,
        { v: 'INT32', t: 'TEXT' },
        rowsOf(300, (row) => [row, `${first} ${row}`], first),
        name === 'b',
      );
  const rows = ['x', 'y'].flatMap((id) =>
    [0n, 1n, 2n, WEEK].map((time) => `(${T0 + time}, '${id}', 'model ${id}', ${time === 1n ? null : time})`),
  );
  await run(
    from,
    'table: create database built',
    'table: create table built.t (id string tag, model string attribute, v double field)',
    `table: insert into built.t (time, id, model, v) values ${rows.join()}`,
  );
  folder = await backUp({ all: true });
});
beforeEach(() => erase(to));
afterAll(() => Promise.all([erase(from), erase(to)]));

test('rows go in a file for each time partition, and only the attributes of a table in a tablet', async () => {
  const { login, sent } = await counting(target);
  expect(await byFiles(login)).toMatchObject({ points: 2406, notes: [] });
  expect(sent).toEqual({ files: 4, tablets: 1 });
  expect(await all()).toEqual(await all(from));
  for (const sql of ['select last * from root.built.*', 'table: select id, last(v) from built.t group by id'])
    expect(await lines(to, sql)).toEqual(await lines(from, sql));
});

test('rows that meet values of the target are put to the rule, and the others still go in files', async () => {
  await write(to, 'root.built.a', { v: 'INT32' }, [[T0 + 5n, -1]]);
  await expect(byFiles()).rejects.toThrow('is 5, but the server has -1');
  const { login, sent } = await counting(target);
  expect(await byFiles({ ...login, ifExists: 'keep' })).toMatchObject({ keptPoints: 1 });
  expect(sent.files).toBeGreaterThan(0);
  expect((await valuesOf(to, 'root.built.a.v')).slice(4, 7)).toEqual([4, -1, 6]);
  await byFiles({ ifExists: 'overwrite' });
  expect(await all()).toEqual(await all(from));
});

test('the rows of a file that the server refuses go as tablets', async () => {
  const { login } = await counting(target, (request) => request.replaceAll('TsFile', 'NoFile'));
  expect((await byFiles(login)).notes).toEqual([expect.stringContaining('rows go as tablets')]);
  expect(await all()).toEqual(await all(from));
});

test('a user may write by files just what it may by tablets', async () => {
  const [user, password] = ['builder', 'Builder-1234!'];
  await byFiles({ content: 'schema' });
  await run(to, `create user ${user} '${password}'`, `grant read, write on root.built.a.** to user ${user}`);
  const { login, sent } = await counting(target);
  const limited = { ...login, user, password, content: 'data' } as const;
  await byFiles({ ...limited, include: 'root.built.a' });
  expect(sent).toEqual({ files: 2, tablets: 0 });
  expect(await valuesOf(to, 'root.built.a.v')).toHaveLength(600);
  await run(to, `grant read on root.built.** to user ${user}`);
  await expect(byFiles({ ...limited, include: 'root.built.b' })).rejects.toMatchObject({ code: 'ACCESS' });
  expect(await valuesOf(to, 'root.built.b.v')).toEqual([]);
});

test('a job that stops between two files is finished by --resume', async () => {
  const [status, stop] = [newFolder(), new AbortController()];
  const { login, sent } = await counting(target, () => void (sent.files === 3 && stop.abort()));
  await expect(byFiles({ ...login, status, signal: stop.signal })).rejects.toMatchObject({ code: 'INTERRUPTED' });
  const { existingPoints, points } = await byFiles({ status, resume: true });
  expect(existingPoints).toBeGreaterThan(0);
  expect(existingPoints).toBeLessThan(points);
  expect(await all()).toEqual(await all(from));
});

test('by default a large job builds files, unless the target has triggers, and a small one does not', async () => {
  const columns = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`s${at}`, 'INT32' as const]));
  await write(
    from,
    'root.large.d',
    columns,
    rowsOf(50_000, (row) => Array<number>(40).fill(row % 7)),
    true,
  );
  const large = await backUp({ database: 'root.large' });
  const filesOf = async (folder: string, name: string, intercept?: (request: string) => string) => {
    const { login, sent } = await counting(target, intercept);
    await succeed(
      'import',
      ...loginFlags(login),
      '-f',
      folder,
      '--rename',
      `root.large=root.${name}`,
      '--allow-unmatched',
      '--verify',
    );
    return sent.files;
  };
  expect(await filesOf(large, 'first')).toBe(1);
  // Any row will do for a trigger, whose class no test server has.
  expect(await filesOf(large, 'second', (request) => request.replace('show triggers', 'show version '))).toBe(0);
  expect(await filesOf(folder, 'small')).toBe(0);
});

test.each([true, false])('files create usual devices as declared, also if auto-creation is %s', async (isOn) => {
  const names = [1, 2, 3, 4, 5, 6].map((at) => `root.usual.d${at}`);
  for (const name of names)
    await write(
      from,
      name,
      { v: 'INT32', t: 'TEXT' },
      rowsOf(200, (row) => [row, name === names[5] ? null : 'x']),
      true,
    );
  const usual = await backUp({ include: 'root.usual.**' });
  const state = async (server: typeof to) => [
    await contentsOf(server, 'root.usual'),
    await lines(server, 'show timeseries root.usual.**'),
    await lines(server, 'show devices root.usual.**'),
  ];
  await run(to, `set configuration 'enable_auto_create_schema'='${isOn}'`);
  try {
    const { login, sent } = await counting(target);
    expect((await byFiles({ ...login, folder: usual })).notes).toEqual([]);
    expect(sent.tablets).toBe(0);
  } finally {
    await run(to, "set configuration 'enable_auto_create_schema'='true'");
  }
  expect(await state(to)).toEqual(await state(from));
  await run(from, 'drop database root.usual');
});
