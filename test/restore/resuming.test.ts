import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { importData, type ImportOptions } from '@tool/backup-core';
import { namesIn, newFolder } from '../resilience/support.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { backUp, finish, interruptAfter, rowsOf, T0 } from './support.js';

const [from, to] = [await open(source), await open(target)];
const ROWS = 30_000;
const PASSPHRASE = { passphrase: 'only for this test' };
let folder: string;
let status: string;
let expected: string[];

const contents = async (server = to) => [
  ...(await lines(server, 'select count(s), sum(s) from root.again.d')),
  ...(await lines(server, 'table: select id, count(v), sum(v) from again.t group by id')),
];
const job = (options: ImportOptions) => importData({ ...target, folder, status, resume: true, ...options });
/** By then the device is whole, and the table is in its second device. */
const interrupt = (options: ImportOptions = {}) =>
  interruptAfter(ROWS * 1.55, (signal) => job({ parallel: 1, maxRate: 10_000, signal, ...options }));
const interruptSooner = (options: ImportOptions) =>
  interruptAfter(ROWS, (signal) => job({ parallel: 1, maxRate: 20_000, signal, ...options }));

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await write(
    from,
    'root.again.d',
    { s: 'INT64' },
    rowsOf(ROWS, (row) => [BigInt(row)]),
  );
  const values = Array.from(
    { length: ROWS },
    (_, row) => `(${row % (ROWS / 2)},'secret${Math.floor(row / (ROWS / 2))}',${row})`,
  );
  await run(
    from,
    'table: create database again',
    'table: create table again.t (id string tag, v int32 field)',
    `table: insert into again.t (time, id, v) values ${values.join()}`,
  );
  folder = await backUp({ all: true });
  expected = await contents(from);
});

beforeEach(async () => {
  status = newFolder();
  await erase(to);
});

test('a target that is as it was left is not sent, or asked for, its rows again', async () => {
  const proxy = await startFaultProxy(target);
  const through = { host: proxy.host, port: proxy.port };
  await interrupt(through);
  const { existingPoints, points } = await finish(job(through));
  expect(points).toBe(2 * ROWS);
  expect(existingPoints).toBeLessThan(ROWS / 2);
  expect(await contents()).toEqual(expected);
});

test.each([
  ['deleted', [`delete from root.again.d.s where time < ${T0 + 1240n}`, 'table: delete from again.t where time = 7']],
  [
    'deleted, and as many others written',
    [
      `delete from root.again.d.s where time = ${T0 + 5n}`,
      `insert into root.again.d(time, s) values (${T0 - 1n}, 0)`,
      'table: delete from again.t',
    ],
  ],
])('rows that were %s meanwhile are restored', async (_, statements) => {
  await interrupt();
  await run(to, ...statements);
  await finish(job({}));
  await run(to, `delete from root.again.d.s where time < ${T0}`);
  expect(await contents()).toEqual(expected);
});

test('a value that was changed meanwhile is a conflict, as in a fresh run', async () => {
  await interrupt();
  await run(to, `insert into root.again.d(time, s) values (${T0 + 5n}, 6)`);
  await expect(finish(job({}))).rejects.toThrow(/is 5, but the server has 6/);
});

test('a table that was dropped is not taken for done by the run after next', async () => {
  await interrupt();
  await run(to, 'table: drop database again', 'delete timeseries root.again.d.s');
  await interruptAfter(1, (signal) => job({ parallel: 1, maxRate: 10_000, signal }));
  await finish(job({}));
  expect(await contents()).toEqual(expected);
});

test('values that one run kept are overwritten by a run that is told to', async () => {
  await write(to, 'root.again.d', { s: 'INT64' }, [
    [T0 + 1n, 2n],
    [T0 + 2n, 1n],
  ]);
  await interrupt({ ifExists: 'keep' });
  await finish(job({ ifExists: 'overwrite' }));
  expect(await lines(to, `select s from root.again.d where time = ${T0 + 1n}`)).toEqual(['1']);
});

test('refused rows are all saved, once, whatever became of what the first run saved', async () => {
  const errorOutput = newFolder();
  await write(to, 'root.again.d', { s: 'INT64' }, [[T0 + 1n, 99n]]);
  await interruptSooner({ errorOutput });
  await interruptSooner({ errorOutput });
  expect(namesIn(errorOutput)).toEqual(['CAUSES.log', 'rows.csv']);
  const elsewhere = newFolder();
  await expect(finish(job({ errorOutput: elsewhere }))).rejects.toThrow(/^1 row was refused/);
  expect(readFileSync(join(elsewhere, 'rows.csv'), 'utf8')).toContain(`${T0 + 1n},1`);
});

test('the checkpoint of an encrypted backup shows no name or tag', async () => {
  await interruptSooner({ ...PASSPHRASE, folder: await backUp({ all: true, ...PASSPHRASE }) });
  const names = namesIn(status);
  expect(names.some((name) => name.includes('journal'))).toBe(true);
  for (const name of names) {
    const text = readFileSync(join(status, name), 'latin1');
    expect(text + Buffer.from(text, 'base64').toString('latin1')).not.toMatch(/again|secret/);
  }
});
