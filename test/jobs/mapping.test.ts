import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import {
  backupData,
  convertBackup,
  copyData,
  exportData,
  fromFolder,
  fromRepository,
  fromServer,
  importData,
  mapBatches,
  readRows,
  rename,
  type Slice,
  verifyBackup,
} from '@tool/backup-core';
import { type Observable, tap } from 'rxjs';
import { quoteNode } from '../../packages/backup-core/src/sql/quoting.js';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { command, loginFlags, startCommand, succeed } from '../support/command.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { source, startValkey, target, tempFolder } from '../support/servers.js';
import { ALL_ROWS, ALL_TYPES, rows, T0 } from './awkward.js';

const [from, to] = [await open(source), await open(target)];
const toTarget = { toHost: target.host, toPort: target.port, toPassword: target.password };
const TO_FLAGS = ['--to-host', target.host, '--to-port', String(target.port), '--to-password', target.password];
const CENTURY = 100 * 365 * 86_400_000;
const THERE = [
  'root.site.farm.{site}.{turbine}=wind.turbines',
  'root.site.names.{name}.{below?}=wind.names',
  'root.site.types=wind.types',
];
const BACK = THERE.map((rule) => rule.split('=').reverse().join('='));
const ALL = { include: ['root.site.**'], rename: THERE };
const FARM = { include: ['root.site.farm.**'], rename: [THERE[0]] };
const TURBINES = 'table: select site, turbine, model, power, state from wind.turbines';
const ROWS = ['north|1|E-82|0.5|ok', 'north|1|E-82|1.5|', 'south|a.b||2.5|'];
let expected: Record<string, string>;

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  const power = (path: string, model: string) =>
    `create timeseries root.site.farm.${path}.Power(kw) with datatype=DOUBLE, encoding=PLAIN, compressor=ZSTD tags(${model} unit=kW)`;
  await run(
    from,
    'create database root.site',
    power('north.`1`', "Model='E-82',"),
    "create timeseries root.site.farm.north.`1`.state with datatype=TEXT tags(Model='E-82')",
    power('south.`a.b`', ''),
    power('south.idle', `Model='it''s "new"',`),
    `set ttl to root.site.farm.** ${CENTURY}`,
  );
  await write(from, 'root.site.farm.north.`1`', { Power: 'DOUBLE', state: 'TEXT' }, rows([0.5, 1.5], ['ok']));
  await write(from, 'root.site.farm.south.`a.b`', { Power: 'DOUBLE' }, rows([2.5]));
  await write(from, 'root.site.types', ALL_TYPES, [[-5n, true], ...ALL_ROWS, [2n ** 53n + 1n, false]], true);
  for (const name of ['123', 'a.b', 'a`b', '../up', '*', 'true', 'null', 'pump', 'Pump', 'a,"b"', "it's", '设备']) {
    const columns = { [name === 'pump' ? 'p' : name]: 'INT32', Device: 'TEXT' } as const;
    await write(from, `root.site.names.${quoteNode(name)}`, columns, rows([1], [name]));
  }
  await write(from, 'root.site.names.pump.inner', { Device: 'TEXT' }, rows(['deeper']));
  expected = await contentsOf(from);
});

async function expectTree() {
  expect(await contentsOf(to)).toEqual(expected);
  expect(await lines(to, 'show all ttl')).toEqual(await lines(from, 'show all ttl'));
}

test('a copy makes tables of devices, and a copy back gives the source', async () => {
  const there = await finish(copyData({ ...source, ...toTarget, ...ALL, verify: true }));
  expect(there).toMatchObject({ devices: 0, tables: 3, verified: true });
  expect(there.warnings).toEqual([expect.stringMatching(/^some devices lack a FIELD.*: wind.(turbines|names), wind/)]);
  expect(await lines(to, TURBINES)).toEqual(ROWS);
  expect(await lines(to, 'table: show devices from wind.turbines')).toContain('south|idle|it\'s "new"');
  expect(await lines(to, 'table: show tables from wind')).toEqual(['names|INF', `turbines|${CENTURY}`, 'types|INF']);
  expect(await lines(to, 'show databases')).toEqual([]);
  const back = await finish(copyData({ ...target, ...toTarget, database: ['wind'], rename: BACK, verify: true }));
  expect(back).toMatchObject({ devices: 17, tables: 0, points: there.points, verified: true, warnings: [] });
  await expectTree();
});

test('shards export tables, and import and verify map them back', async () => {
  const folder = tempFolder();
  await erase(to);
  for (const shard of ['1/2', '2/2']) await finish(exportData({ ...source, ...ALL, folder, shard, format: 'LZ4' }));
  for (const shard of ['1/2', '2/2']) await finish(importData({ ...target, folder, rename: BACK, shard }));
  await expectTree();
  expect(await finish(verifyBackup({ ...target, folder, rename: BACK }))).toMatchObject({ verified: true });
  await run(to, 'delete from root.site.names.`123`.Device where time > 0');
  await expect(finish(verifyBackup({ ...target, folder, rename: BACK }))).rejects.toMatchObject({ code: 'DIFFERENT' });
});

test('a snapshot is converted to tables, which replace removes stale points from, and no others', async () => {
  const [snapshot, folder] = [tempFolder(), tempFolder()];
  await finish(exportData({ ...source, include: ['root.site.**'], folder: snapshot, snapshot: true }));
  await finish(convertBackup({ folder: snapshot, to: folder, ...FARM, format: 'PARQUET' }));
  await finish(importData({ ...target, folder }));
  await run(
    to,
    `table: insert into wind.turbines (time, site, turbine, power) values (${T0 + 9n}, 'north', '1', 9), (${T0}, 'west', 'w', 7)`,
  );
  const replacing = { ifExists: 'replace', where: 'time > 0' } as const;
  const leavingOut = { ...source, ...toTarget, ...FARM, ...replacing, exclude: ['root.site.farm.north.`1`.Power'] };
  await expect(finish(copyData(leavingOut))).rejects.toThrow('a series that the choice left out');
  const { removedPoints, warnings } = await finish(importData({ ...target, folder, ...replacing, verify: true }));
  expect(removedPoints).toBe(1);
  expect(warnings.join()).toContain('devices that the source lacks, or has only outside `where`, keep their rows');
  expect(await lines(to, TURBINES)).toEqual([...ROWS, 'west|w||7|']);
  expect(await finish(verifyBackup({ ...target, folder: snapshot, ...FARM }))).toMatchObject({ verified: true });
});

test('a mapped device that has no rows in the source is compared, and loses its rows to replace', async () => {
  const copy = { ...source, ...toTarget, ...FARM, verify: true };
  await run(to, `table: insert into wind.turbines (time, site, turbine, power) values (${T0}, 'south', 'idle', 8)`);
  expect(await finish(copyData(copy))).toMatchObject({ extraPoints: 1 });
  const replaced = await finish(copyData({ ...copy, ifExists: 'replace', where: 'time > 0' }));
  expect(replaced).toMatchObject({ removedPoints: 1, extraPoints: 0, verified: true });
  expect(await lines(to, TURBINES)).toEqual([...ROWS, 'west|w||7|']);
});

test('workers copy the devices of one table side by side', async () => {
  const { url: queue } = await startValkey();
  await erase(to);
  const worker = startCommand(['worker', '--queue', queue, ...loginFlags(source), ...TO_FLAGS]);
  const copying = finish(copyData({ ...FARM, toPort: target.port, queue, shards: 3, verify: true }));
  const summary = await copying.finally(() => worker.child.kill());
  await worker.ended;
  expect(summary).toMatchObject({ tables: 1, points: 4, verified: true });
  expect(await lines(to, TURBINES)).toEqual(ROWS);
});

test('a table of many devices is read in stretches, where its source can begin at any of them', async () => {
  const machines = Array.from({ length: 20_000 }, (_, n) => n);
  const values = machines.map((n) => `(${n}, 's${n % 3}', 'm${n}', ${n}), (${n + 1}, 's${n % 3}', 'm${n}', ${-n})`);
  await run(
    from,
    'table: create database crowd',
    'table: create table crowd.t (site string tag, id string tag, v int32 field, w int32 field)',
    `table: insert into crowd.t (time, site, id, v) values ${values.join()}`,
  );
  const table = { ...source, table: 'crowd.t' };
  const readMapped = async (slices: Observable<Slice>) => {
    const [found, sizes] = [[] as string[], [] as number[]];
    const mapped = slices.pipe(rename({ rename: 'crowd.t=root.crowd.{id}.{site}' }));
    for await (const row of readRows(mapped.pipe(tap(({ entities }) => sizes.push(entities.length)))))
      found.push(`${row.entity.name} ${row.time} ${row.values.v}`);
    return { found: found.sort(), largestSlice: Math.max(...sizes) };
  };
  const rowsOf = (n: number, site = `s${n % 3}`) =>
    [`${n} ${n}`, `${n + 1} ${-n}`].map((row) => `root.crowd.m${n}.${site} ${row}`);
  const found = machines.flatMap((n) => rowsOf(n)).sort();
  expect(await readMapped(fromServer(table))).toEqual({ found, largestSlice: 2500 });
  const staged = fromServer(table).pipe(mapBatches((batch) => batch));
  expect(await readMapped(staged)).toEqual({ found, largestSlice: machines.length });

  const [folder, repo, snapshot, unsorted] = [tempFolder(), tempFolder(), tempFolder(), tempFolder()];
  for (const shard of ['1/2', '2/2']) await finish(exportData({ ...table, folder, shard, format: 'LZ4' }));
  await finish(exportData({ ...source, database: 'crowd', folder: snapshot, snapshot: true }));
  await finish(backupData({ ...table, repo }));
  await finish(exportData({ ...table, folder: unsorted, setTag: 'site=all' }));
  for (const backup of [fromFolder({ folder }), fromFolder({ folder: snapshot }), fromRepository({ repo })])
    expect(await readMapped(backup)).toEqual({ found, largestSlice: 2500 });
  expect((await readMapped(fromRepository({ repo, where: 'time >= 9000' }))).found).toEqual(
    found.filter((row) => Number(row.split(' ')[1]) >= 9000),
  );
  expect(await readMapped(fromFolder({ folder: unsorted }))).toEqual({
    found: machines.flatMap((n) => rowsOf(n, 'all')).sort(),
    largestSlice: machines.length,
  });
});

test('loose files are mapped both ways', async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'a.csv'), 'Time,root.loose.b.v,root.loose.a.v\n2,0.5,1.5\n1,,2.5\n');
  writeFileSync(join(folder, 'b.csv'), 'Time,root.loose.a.w\n1,3.5\n');
  await finish(importData({ ...target, folder, rename: ['root.loose.{id}=wind.loose'], verify: true }));
  expect(await lines(to, 'table: select time, id, v, w from wind.loose')).toEqual([
    '1|a|2.5|3.5',
    '2|a|1.5|',
    '2|b|0.5|',
  ]);
  const file = join(tempFolder(), 'rows.csv');
  writeFileSync(file, 'time,id,v\n2,a,0.5\n1,b,1.5\n1,a,2.5\n');
  const rule = 'wind.loose=root.loose.{id}';
  await finish(importData({ ...target, folder: file, table: ['wind.loose'], rename: [rule], verify: true }));
  expect(await lines(to, 'select v from root.loose.* align by device')).toEqual([
    'root.loose.a|0.5',
    'root.loose.a|2.5',
    'root.loose.b|1.5',
  ]);
});

test('the command lists obstacles before it writes, and says where the rows of a view lie', async () => {
  const copy = ['copy', ...loginFlags(source), ...TO_FLAGS];
  const { code, stderr } = await command(...copy, '-i', 'root.site.**', '--rename', 'root.site.names.{device}=no.t');
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/another depth.*root\.site\.names\.pump\.inner;.*letter case.*\{device\} and root\.site/);
  expect((await lines(to, 'table: show databases')).join()).not.toContain('no|');
  await run(from, 'table: create database seen', 'table: create view seen.v (site string tag) as root.site.farm.**');
  const exported = await succeed('export', ...loginFlags(source), '--table', 'seen.v', '-f', tempFolder());
  expect(exported.stderr).toContain(
    'seen.v is a view, whose rows lie in the tree: take them with -i "root.site.farm.**"',
  );
});
