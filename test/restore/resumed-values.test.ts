import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { importData, type ImportOptions } from '@tool/backup-core';
import type { Value } from '../../packages/backup-core/src/model/column.js';
import type { DataType } from '../../packages/backup-core/src/model/data-type.js';
import { chunksOf } from '../../packages/backup-core/src/util/async.js';
import { newFolder } from '../resilience/support.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { backUp, finish, interruptAfter, rowsOf, T0 } from './support.js';

const [from, to] = [await open(source), await open(target)];
const ROWS = 10_000;
/** For each device: its type, its value in a row, and another one in SQL. */
const DEVICES: Record<string, [DataType, (row: number) => Value, string]> = {
  text: ['TEXT', () => 'abc', "'abd'"],
  string: ['STRING', () => 'abc', "'abd'"],
  blob: ['BLOB', () => Buffer.of(1), "X'02'"],
  flag: ['BOOLEAN', () => true, 'false'],
  day: ['DATE', () => 20240101, "'2024-01-02'"],
  instant: ['TIMESTAMP', () => 5n, '6'],
  small: ['INT32', () => 2 ** 31 - 1, String(2 ** 31 - 2)],
  large: ['INT64', () => 2n ** 60n, String(2n ** 60n + 1n)],
  real: ['DOUBLE', () => 0.1, '0.1000001'],
  with_nan: ['DOUBLE', (row) => (row === 0 ? NaN : 1), '2'],
  with_outlier: ['FLOAT', (row) => (row === 0 ? 3e38 : 1), '2'],
};
const PATHS = Object.keys(DEVICES).map((name) => `root.kinds.${name}`);
const DEVICE_POINTS = PATHS.length * ROWS;
let folder: string;

/** Interrupts an import into an empty target, and gives the command that finishes it. */
async function interrupted(points: number, maxRate: number, given: ImportOptions) {
  await erase(to);
  const options = { ...target, folder, status: newFolder(), resume: true, parallel: 1, ...given };
  await interruptAfter(points, (signal) => importData({ ...options, maxRate, signal }));
  return (more: ImportOptions = {}) => finish(importData({ ...options, ...more }));
}

beforeAll(async () => {
  await erase(from);
  for (const [name, [type, valueOf]] of Object.entries(DEVICES)) {
    const rows = rowsOf(ROWS, (row) => [valueOf(row)]);
    await write(from, `root.kinds.${name}`, { v: type }, rows);
  }
  const rows = rowsOf(8 * ROWS, (row) => [`row ${row}`]);
  await write(from, 'root.kinds.zz', { v: 'TEXT' }, rows);
  const values = Array.from({ length: 3 * ROWS }, (_, row) => `(${row},'d${Math.floor(row / ROWS)}','old',1,'abc')`);
  await run(
    from,
    'table: create database kinds',
    'table: create table kinds.t (id string tag, model string attribute, n int32 field, v text field)',
    ...chunksOf(values, ROWS).map((part) => `table: insert into kinds.t (time, id, model, n, v) values ${part.join()}`),
  );
  folder = await backUp({ all: true });
});

const ofDevices = (options: ImportOptions) =>
  interrupted(DEVICE_POINTS + 3 * ROWS, 60_000, { include: 'root.kinds.*', ...options });
const ofTable = () => interrupted(2.5 * ROWS, 20_000, { table: 'kinds.t' });

test('one replaced value of any type is found, also in a device that is half done', async () => {
  const resume = await ofDevices({ ifExists: 'overwrite' });
  const others = [...Object.entries(DEVICES).map(([name, [, , other]]) => [name, other]), ['zz', "'other'"]];
  for (const [name, other] of others)
    await run(to, `insert into root.kinds.${name}(time, v) values (${T0 + 5n}, ${other})`);
  await resume();
  for (const [name] of others) {
    const query = `select v from root.kinds.${name} where time = ${T0 + 5n}`;
    expect([name, await lines(to, query)]).toEqual([name, await lines(from, query)]);
  }
});

test('devices of any type that are as they were left are not gone through again', async () => {
  const resume = await ofDevices({});
  const { existingPoints, points } = await resume();
  expect(points).toBe(DEVICE_POINTS + 8 * ROWS);
  expect(existingPoints).toBeLessThan(ROWS);
});

test('nor is a table with text and an attribute', async () => {
  const resume = await ofTable();
  expect((await resume()).existingPoints).toBeLessThan(ROWS);
});

test.each([
  ['text', "insert into kinds.t (time, id, v) values (5, 'd0', 'new')"],
  ['attribute', "update kinds.t set model = 'new' where id = 'd0'"],
])("a table's replaced %s is a conflict", async (_, statement) => {
  const resume = await ofTable();
  await run(to, `table: ${statement}`);
  await expect(resume()).rejects.toThrow(/but the server has .new./);
});

test('so is a replaced text that came from a file in no order', async () => {
  const files = tempFolder();
  for (const name of ['a', 'b']) {
    const rows = Array.from({ length: 3 * ROWS }, (_, row) => `${T0 + BigInt((row * 7919) % (3 * ROWS))},abc\n`);
    writeFileSync(join(files, `${name}.csv`), `Time,root.loose.${name}.v\n${rows.join('')}`);
  }
  const resume = await interrupted(4 * ROWS, 20_000, { folder: files });
  await run(to, `insert into root.loose.a(time, v) values (${T0 + 5n}, 'new')`);
  await expect(resume()).rejects.toThrow(/but the server has .new./);
});
