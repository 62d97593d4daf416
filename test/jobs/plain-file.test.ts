import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { exportData, type ExportOptions, importData, type ImportOptions, verifyBackup } from '@tool/backup-core';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { ALL_ROWS, ALL_TYPES, rows } from './awkward.js';

const [from, to] = [await open(source), await open(target)];
const backup = tempFolder();

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await write(from, 'root.plant.a', ALL_TYPES, ALL_ROWS);
  await write(from, 'root.plant.`b,"1"`', { i: 'INT64', device: 'TEXT', '=x': 'INT32' }, rows([5n], ['-'], [1]), true);
  await run(
    from,
    'table: create database yard',
    'table: create table yard.t (device string tag, model string attribute, dt float field, note text field)',
    "table: insert into yard.t (time, device, model, dt, note) values (1, 'a', 'm', 0.1, '=1'), (1, 'b', null, null, '')",
    'table: insert into yard.t (time, device, dt) values (2, null, 3)',
  );
  await finish(exportData({ ...source, folder: backup, include: 'root.plant.**', database: 'yard' }));
  await finish(importData({ ...target, folder: backup, content: 'schema' }));
});

const SPREADSHEET = { timeFormat: 'dd.MM.yyyy HH:mm:ss,SSS', timeZone: 'Asia/Kolkata' };

test.each<[string, ExportOptions, ImportOptions]>([
  ['csv', {}, {}],
  ['csv', { ...SPREADSHEET, decimalComma: true, bom: true }, SPREADSHEET],
  ['parquet', {}, {}],
  ['jsonl', {}, {}],
])('a plain %s file with %j brings every value back', async (ending, writing, reading) => {
  const [devices, table] = ['devices', 'table'].map((name) => join(tempFolder(), `${name}.${ending}`));
  await finish(exportData({ ...source, folder: devices, include: 'root.plant.**', ...writing }));
  await finish(exportData({ ...source, folder: table, table: 'yard.t', ...writing }));
  await run(to, 'delete from root.plant.**', 'table: delete from yard.t');
  await finish(importData({ ...target, folder: devices, ...reading }));
  await finish(
    importData({
      ...target,
      folder: table,
      ...reading,
      ...(ending === 'csv' && { table: 'yard.t', dialect: 'standard' }),
    }),
  );
  expect(await finish(verifyBackup({ ...target, folder: backup }))).toMatchObject({ verified: true, warnings: [] });
});
