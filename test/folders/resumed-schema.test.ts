import { afterAll, expect, test } from '@jest/globals';
import { join } from 'node:path';
import { exportData, fromServer, importData, mapBatches, toFolder, verifyBackup } from '@tool/backup-core';
import { finish } from '../resilience/support.js';
import { contentsOf, erase, lines, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';

const [from, to] = [await open(source), await open(target)];
afterAll(() => Promise.all([erase(from), erase(to)]));

const TABLES = ['added', 'dropped', 'gone', 'remade', 'tagged', 'z'];

test('an export that is resumed after its schema changed restores what the server then held', async () => {
  await Promise.all([erase(from), erase(to)]);
  await run(
    from,
    'create database root.plant',
    'create schema template pump (flow DOUBLE)',
    'set schema template pump to root.plant.line',
    'insert into root.plant.line(time, flow) values (1, 1.5)',
    'insert into root.plant.loose(time, v) values (1, 1)',
    'insert into root.gone.d(time, v) values (1, 1)',
    'table: create database yard',
    ...TABLES.flatMap((name) => [
      `table: create table yard.${name} (site string tag, note string attribute, v int32 field, w int32 field)`,
      `table: insert into yard.${name} (time, site, note, v, w) values (1, 'north', 'n', 1, 2), (1, 'idle', 'i', 3, 4)`,
      `table: delete from yard.${name} where site = 'idle'`,
    ]),
  );
  const folder = join(tempFolder(), 'backup');
  const failingAtLast = mapBatches((batch) => {
    if (batch.entity.name === 'yard.z') throw new Error('halfway');
    return batch;
  });
  const first = fromServer({ ...source, all: true }).pipe(failingAtLast, toFolder({ folder, parallel: 1 }));
  await expect(finish(first)).rejects.toThrow('halfway');

  await run(
    from,
    'drop database root.gone',
    'deactivate schema template pump from root.plant.line',
    'unset schema template pump from root.plant.line',
    'drop schema template pump',
    'insert into root.plant.line(time, flow) values (2, 2.5)',
    'delete timeseries root.plant.loose.v',
    "insert into root.plant.loose(time, v) aligned values (2, 'text')",
    'table: drop table yard.gone',
    'table: drop table yard.remade',
    'table: create table yard.remade (site string tag, note string attribute, v text field)',
    "table: insert into yard.remade (time, site, v) values (2, 'south', 'text')",
    'table: alter table yard.dropped drop column w',
    'table: alter table yard.added add column x double field',
    "table: insert into yard.added (time, site, x) values (2, 'idle', 0.5)",
    'table: alter table yard.tagged add column unit string tag',
    "table: insert into yard.tagged (time, site, unit, v) values (1, 'north', 'u', 9)",
  );
  const { notes } = await finish(exportData({ ...source, all: true, folder, resume: true }));
  expect(notes).toEqual([
    expect.stringContaining('read again'),
    expect.stringMatching(/left out: root\.gone\.d, yard\.gone$/),
  ]);
  expect(await finish(verifyBackup({ folder }))).toMatchObject({ notes: [] });
  await finish(importData({ ...target, folder }));
  expect(await contentsOf(to, 'root.plant')).toEqual(await contentsOf(from, 'root.plant'));
  const queries = TABLES.filter((name) => name !== 'gone').flatMap((name) => [
    `table: select * from yard.${name}`,
    `table: show devices from yard.${name}`,
  ]);
  for (const query of ['show databases', 'show schema templates', 'table: show tables from yard', ...queries])
    expect([query, await lines(to, query)]).toEqual([query, await lines(from, query)]);
});
