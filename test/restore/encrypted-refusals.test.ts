import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { importData, type ImportOptions } from '@tool/backup-core';
import { queueWithWorker } from '../checks/support.js';
import { newFolder } from '../resilience/support.js';
import { age, namesIn, newKey } from '../scale/support.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { backUp, finish, interruptAfter, rowsOf, T0 } from './support.js';

const [from, to] = [await open(source), await open(target)];
const key = newKey();
const identity = key.file;
const TABLES = ['hushyard.hushtable', 'hushyard."hush.odd*"'];
let folder: string;
let errorOutput: string;

async function fill(server: typeof to, text: string) {
  await erase(server);
  await write(server, 'root.hushdb.hushone', { hushseries: 'TEXT' }, [[T0, text]]);
  await run(server, 'table: create database hushyard');
  for (const table of TABLES) {
    await run(
      server,
      `table: create table ${table} (hushsite string tag, v text field)`,
      `table: insert into ${table} (time, hushsite, v) values (1, 'hushnorth', '${text}')`,
    );
  }
}

async function valuesOnTarget() {
  const queries = [
    'select hushseries from root.hushdb.hushone',
    ...TABLES.map((name) => `table: select v from ${name}`),
  ];
  return (await Promise.all(queries.map((query) => lines(to, query)))).flat();
}

const filesIn = (place: string) => namesIn(place).filter((name) => statSync(join(place, name)).isFile());
const restore = (options: ImportOptions) => finish(importData({ ...target, folder, ...options }));

function expectNothingToShow(place: string) {
  expect(filesIn(place).length).toBeGreaterThan(3);
  expect(filesIn(place).join()).not.toMatch(/hush/);
  for (const name of filesIn(place))
    expect(readFileSync(join(place, name), 'latin1')).toMatch(/^age-encryption(?![^]*hush)/);
}

beforeAll(async () => {
  await fill(from, 'hush\\"value');
  const rows = rowsOf(10, (row) => [row]);
  await write(from, 'root.hushdb.long', { v: 'INT32' }, rows);
  folder = await backUp({ all: true, encryptTo: key.recipient });
});

beforeEach(async () => {
  errorOutput = newFolder();
  await fill(to, 'hushother');
});

test('the rows of an encrypted backup are saved encrypted, and can be opened, mended and imported', async () => {
  await expect(restore({ identity, errorOutput })).rejects.toThrow(/^3 rows were refused/);
  expectNothingToShow(errorOutput);
  const mended = tempFolder();
  for (const name of filesIn(errorOutput)) {
    const text = execFileSync(age, ['-d', '-i', identity, join(errorOutput, name)], { encoding: 'utf8' });
    mkdirSync(dirname(join(mended, name)), { recursive: true });
    writeFileSync(join(mended, name), text.replace('value', 'mended'));
  }
  await restore({ folder: mended, ifExists: 'overwrite' });
  expect(await valuesOnTarget()).toEqual(Array(3).fill('hush\\"mended'));
});

test('rows that are refused a second time are still encrypted, and still know their tables', async () => {
  const again = newFolder();
  await expect(restore({ identity, errorOutput })).rejects.toThrow(/^3 rows/);
  await expect(restore({ identity, folder: errorOutput, errorOutput: again })).rejects.toThrow(/^3 rows/);
  expectNothingToShow(again);
  await restore({ identity, folder: again, ifExists: 'overwrite' });
  expect(await valuesOnTarget()).toEqual(Array(3).fill('hush\\"value'));
});

test('a resumed job replaces what a killed one saved, and no other file', async () => {
  const options = { identity, errorOutput, status: newFolder(), resume: true };
  await interruptAfter('root.hushdb.long', (signal) =>
    importData({ ...target, folder, ...options, parallel: 1, signal }),
  );
  truncateSync(join(errorOutput, 'CAUSES.log'));
  writeFileSync(join(errorOutput, '77.csv'), 'age-encr');
  const mine = newFolder();
  mkdirSync(mine);
  for (const name of ['CAUSES.log', 'notes.txt']) writeFileSync(join(mine, name), '');
  await expect(restore({ ...options, errorOutput: mine })).rejects.toThrow('is not empty');
  await expect(restore(options)).rejects.toThrow(/^3 rows/);
  expect(filesIn(errorOutput)).toEqual(['1.csv', '2.csv', '3.csv', 'CAUSES.log']);
  expectNothingToShow(errorOutput);
});

test("the shards of a queue save theirs under one key, which the backup's passphrase opens", async () => {
  const passphrase = 'only for this test';
  const passphraseFile = join(tempFolder(), 'passphrase');
  writeFileSync(passphraseFile, passphrase);
  const locked = await backUp({ all: true, passphrase });
  const queue = await queueWithWorker('-f', locked, '--error-output', errorOutput, '--passphrase-file', passphraseFile);
  for (const resume of [false, true])
    await expect(restore({ queue, folder: locked, errorOutput, shards: 2, resume })).rejects.toThrow(
      'not stored whole',
    );
  expectNothingToShow(errorOutput);
  expect(await restore({ passphrase, folder: errorOutput, ifExists: 'overwrite' })).toMatchObject({ points: 3 });
  expect(await valuesOnTarget()).toEqual(Array(3).fill('hush\\"value'));
});

test('in plain files too, a table whose name fits no file gets its own rows back', async () => {
  await expect(restore({ folder: await backUp({ all: true }), errorOutput })).rejects.toThrow(/^3 rows/);
  expect(filesIn(errorOutput)).toContain('hushyard.hushtable.csv');
  await restore({ folder: errorOutput, ifExists: 'overwrite' });
  expect(await valuesOnTarget()).toEqual(Array(3).fill('hush\\"value'));
});
