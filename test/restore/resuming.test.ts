import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { importData, type ImportOptions } from '@tool/backup-core';
import { namesIn, newFolder } from '../resilience/support.js';
import { newKey } from '../scale/support.js';
import { intercepting } from '../schema-changes/support.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { backUp, finish, interruptAfter, rowsOf, T0, valuesOf } from './support.js';

const [from, to] = [await open(source), await open(target)];
const ROWS = 10_000;
let folder: string;
let status: string;
let expected: unknown;

const contents = async (server = to) => [
  await contentsOf(server, 'root.again'),
  await lines(server, 'table: select * from again.t'),
];
const job = (options: ImportOptions) => importData({ ...target, folder, status, resume: true, ...options });
/** By default all is written by then, and nothing flushed. */
const interrupt = (options: ImportOptions = {}, after = 'again.t') =>
  interruptAfter(after, (signal) => job({ parallel: 1, signal, ...options }));

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await write(
    from,
    'root.again.d',
    { s: 'INT64', real: 'DOUBLE', text: 'TEXT' },
    rowsOf(ROWS, (row) => [BigInt(row), 0.1, 'abc']),
  );
  const values = Array.from({ length: ROWS }, (_, row) => `(${row >> 1},'secret${row % 2}','old',${row})`);
  await run(
    from,
    'table: create database again',
    'table: create table again.t (id string tag, model string attribute, v int32 field)',
    `table: insert into again.t (time, id, model, v) values ${values.join()}`,
  );
  folder = await backUp({ all: true });
  expected = await contents(from);
});

beforeEach(async () => {
  status = newFolder();
  // Quicker than dropping the databases, since the server keeps their regions.
  if ((await lines(to, 'show timeseries root.again.**')).length > 0) await run(to, 'delete timeseries root.again.**');
  if ((await lines(to, 'table: show databases')).some((line) => line.startsWith('again|')))
    await run(to, 'table: drop table if exists again.t');
});

test.each(['check', 'overwrite'] as const)(
  'under %s, what the target still has is not sent again',
  async (ifExists) => {
    let sentBytes = 0;
    const login = await intercepting(target, (request) => void (sentBytes += request.length));
    await interrupt({ ...login, ifExists });
    const firstBytes = sentBytes;
    expect(await finish(job({ ...login, ifExists }))).toMatchObject({ points: 4 * ROWS, existingPoints: 4 * ROWS });
    expect(sentBytes - firstBytes).toBeLessThan(firstBytes / 10);
    expect(await contents()).toEqual(expected);
  },
);

test.each(['check', 'keep'] as const)(
  'under %s, rows that were moved or dropped meanwhile are restored',
  async (ifExists) => {
    await interrupt({ ifExists });
    await run(
      to,
      `delete from root.again.d.s where time = ${T0 + 5n}`,
      "table: delete from again.t where time = 7 and id = 'secret0'",
      "table: insert into again.t (time, id, v) values (7, 'secret', 14)",
    );
    await finish(job({ ifExists }));
    await run(to, "table: delete devices from again.t where id = 'secret'");
    expect(await contents()).toEqual(expected);
  },
);

const EXCHANGE = `insert into root.again.d(time, s) values (${T0 + 5n}, 6), (${T0 + 6n}, 5)`;

test('each value that was changed meanwhile is a conflict, also where counts and sums are as before', async () => {
  await interrupt();
  const changes: [string, RegExp][] = [
    [EXCHANGE, /is 5, but the server has 6/],
    [`insert into root.again.d(time, real) values (${T0}, 0.10000000000000002)`, /server has 0.10000000000000002/],
    [`insert into root.again.d(time, text) values (${T0}, 'abd')`, /server has .abd./],
    ["table: insert into again.t (time, id, v) values (0, 'secret0', 1), (0, 'secret1', 0)", /is 0, but .* has 1/],
    ["table: update again.t set model = 'new' where id = 'secret0'", /server has .new./],
  ];
  for (const [statement, conflict] of changes) {
    await run(to, statement);
    await expect(finish(job({}))).rejects.toThrow(conflict);
    await interrupt({ ifExists: 'overwrite' });
  }
  await finish(job({}));
  expect(await contents()).toEqual(expected);
});

test('so is one that came from a file in no order', async () => {
  const files = tempFolder();
  const rows = Array.from({ length: ROWS }, (_, row) => `${T0 + BigInt((row * 7919) % ROWS)},${(row * 7919) % ROWS}\n`);
  writeFileSync(join(files, 'a.csv'), `Time,root.again.d.s(INT64)\n${rows.join('')}`);
  const stop = new AbortController();
  const login = await intercepting(target, (request) => request.includes('flush ') && stop.abort());
  await expect(finish(job({ ...login, folder: files, signal: stop.signal }))).rejects.toThrow('interrupted');
  await run(to, EXCHANGE);
  await expect(finish(job({ folder: files }))).rejects.toThrow(/is 5, but the server has 6/);
});

test('a table that was dropped is not taken for done by the run after next', async () => {
  await interrupt();
  await run(to, 'table: drop database again');
  await interrupt({}, 'root.again.d');
  await finish(job({}));
  expect(await contents()).toEqual(expected);
});

test('refused rows are all saved, once, whatever became of what the first run saved', async () => {
  const errorOutput = newFolder();
  await write(to, 'root.again.d', { s: 'INT64' }, [[T0 + 1n, 99n]]);
  await interrupt({ errorOutput });
  await interrupt({ errorOutput });
  expect(namesIn(errorOutput)).toEqual(['CAUSES.log', 'rows.csv']);
  const elsewhere = newFolder();
  await expect(finish(job({ errorOutput: elsewhere }))).rejects.toThrow(/^1 row was refused/);
  expect(readFileSync(join(elsewhere, 'rows.csv'), 'utf8')).toContain(`${T0 + 1n},0.1,1,`);
});

test('a half-loaded snapshot replaces its own old values, and protects those of others', async () => {
  const writeAll = (value: number) => [
    `insert into root.layers.d(time, s, dropped) values ${[1, 2, 3].map((time) => `(${time},${value},0)`).join()}`,
    `table: insert into layers.t (time, id, v) values (1,'a',${value}), (1,'b',${value}), (2,'b',${value})`,
    'flush',
  ];
  await run(
    from,
    'table: create database layers',
    'table: create table layers.t (id string tag, v int32 field)',
    ...[10, 20, 30].flatMap(writeAll),
    'delete timeseries root.layers.d.dropped',
  );
  const folder = await backUp({ database: ['root.layers', 'layers'], snapshot: true, format: undefined });

  // The two sequence files are loaded first. The job stops as it is about to send another.
  const stop = new AbortController();
  const sent = new Set<string>();
  const login = await intercepting(target, (request) => {
    const name = /[0-9a-f]{64}\.tsfile/.exec(request.toString('latin1'));
    if (name && sent.add(name[0]).size === 3) stop.abort();
  });
  await expect(finish(job({ ...login, folder, parallel: 1, signal: stop.signal }))).rejects.toThrow('interrupted');
  expect(await valuesOf(to, 'root.layers.d.s')).toEqual([10, 10, 10]);

  await run(to, 'insert into root.layers.d(time, s) values (2, 99)', 'create timeseries root.layers.d.theirs INT32');
  await expect(finish(job({ folder }))).rejects.toThrow(/is 30, but the server has 99/);
  await run(to, "table: insert into layers.t (time, id, v) values (1, 'b', 99)");
  expect(await finish(job({ folder, ifExists: 'keep' }))).toMatchObject({ keptPoints: 2 });
  expect(await valuesOf(to, 'root.layers.d.s')).toEqual([30, 99, 30]);
  expect(await lines(to, 'table: select id, v from layers.t')).toEqual(['a|30', 'b|30', 'b|99']);
  const series = await to.list('show timeseries root.layers.**');
  expect(series.map(({ Timeseries }) => Timeseries).sort()).toEqual(['root.layers.d.s', 'root.layers.d.theirs']);
});

test('the checkpoint of an encrypted snapshot shows no name or tag', async () => {
  const identity = newKey().file;
  const snapshot = await backUp({ database: ['root.again', 'again'], snapshot: true, format: undefined, identity });
  await interrupt({ identity, folder: snapshot }, 'root.again.d');
  const names = namesIn(status);
  expect(names.some((name) => name.includes('journal'))).toBe(true);
  for (const name of names) expect(readFileSync(join(status, name), 'latin1')).not.toMatch(/again|secret/);
});
