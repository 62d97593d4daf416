import { beforeAll, expect, test } from '@jest/globals';
import { diffBackups, type DiffOptions, exportData, fromFolder, toRepository } from '@tool/backup-core';
import { lastValueFrom, toArray } from 'rxjs';
import { finish, newFolder } from '../resilience/support.js';
import { succeed } from '../support/command.js';
import { erase, open, run } from '../support/iotdb.js';
import { source } from '../support/servers.js';
import { writeHistory } from './support.js';

const server = await open(source);
const [before, after] = [0, 1].map(() => ({ rows: newFolder(), snapshot: newFolder() }));

async function backUp({ rows, snapshot }: typeof before, since?: string) {
  await finish(exportData({ ...source, all: true, folder: rows }));
  await finish(exportData({ ...source, all: true, folder: snapshot, snapshot: true, since }));
}

beforeAll(async () => {
  await erase(server);
  await writeHistory(server);
  await backUp(before);
  await run(
    server,
    'delete from root.plant.three.a where time >= 2 and time <= 3',
    'insert into root.plant.one(time, b) values (604800001, -1), (604800009, 9)',
    'insert into root.plant.fresh(time, t) values (1, "")',
    "alter timeseries root.plant.one.a upsert alias = first tags(unit = 'm')",
    "table: update shop.kept set note = 'moved' where k = 'd'",
    "table: delete devices from shop.kept where k = 'e'",
    "table: insert into shop.kept(time, k, v) values (9, 'a', 5), (1, 'c', 1), (4, 'z', null)",
    'table: create database depot',
  );
  await backUp(after, before.snapshot);
});

test('the command says what a server went through between two snapshots', async () => {
  const { stdout, stderr } = await succeed('diff', before.snapshot, after.snapshot);
  expect(stderr).toBe('');
  expect(stdout.trimEnd().split('\n').slice(2)).toEqual([
    '+ table database depot',
    '~ root.plant.one',
    '    ~ a: alias none -> first; tag unit none -> m',
    '    ~ b: 1 point added (1970-01-08T00:00:00.009Z); 1 point changed (1970-01-08T00:00:00.001Z), the first 0 -> -1',
    '~ root.plant.three',
    '    ~ a: 2 points removed (1970-01-01T00:00:00.002Z to 1970-01-01T00:00:00.003Z)',
    '~ table shop.kept',
    '~ shop.kept [k="a"]',
    '    ~ v: 1 point changed (1970-01-01T00:00:00.009Z), the first 2 -> 5',
    '~ shop.kept [k="c"]',
    '    ~ v: 1 point added (1970-01-01T00:00:00.001Z)',
    '~ shop.kept [k="d"]: attribute note n2 -> moved',
    '- shop.kept [k="e"]',
    '    - v INT32: 4 points removed (1970-01-01T00:00:00.001Z to 1970-01-01T00:00:00.009Z)',
    '+ shop.kept [k="z"]',
    '    ~ rows with no value: 1 row added (1970-01-01T00:00:00.004Z)',
    '+ root.plant.fresh',
    '    + t TEXT: 1 point added (1970-01-01T00:00:00.001Z)',
    'Catalog: 1 added. Devices: 1 added, 2 changed. Tables: 1 changed. Devices of tables: 1 added, 1 removed, 3 changed. ' +
      'Series: 1 added, 1 removed, 5 changed. Points: 3 added, 6 removed, 2 changed.',
  ]);
});

test('the commands search and compare the backups of a repository', async () => {
  const repo = newFolder();
  for (const { rows } of [before, after]) await finish(fromFolder({ folder: rows }).pipe(toRepository({ repo })));
  const search = async (where: string) =>
    (await succeed('list', '--repo', repo, '-i', 'root.plant.one', '-w', where)).stdout.trimEnd().split('\n').slice(1);
  expect(await search('time > 604800002')).toEqual([
    expect.stringMatching(/^ {2}\w+ {2}\S+Z$/),
    '    1 device, 1 point, 1970-01-08T00:00:00.009Z',
    'What was chosen is in 1 of 2 backups.',
  ]);
  const [first] = (await search('time = 1'))[0].trim().split(' ');
  const { stdout } = await succeed('diff', '--repo', repo, first, 'latest', '--json');
  expect(JSON.parse(stdout.trimEnd().split('\n').at(-1)!).points).toEqual({ added: 3, removed: 6, changed: 2 });
});

test.each<DiffOptions>([
  {},
  { where: 'time >= 3 and time < 604800009', ignoreFields: 'note' },
  { whereTag: 'note=n2' },
])('snapshots and rows give the same changes, in any pairing: %j', async (choice) => {
  const changes = async (from: string, to: string) => {
    const items = await lastValueFrom(diffBackups({ from, to, ...choice }).pipe(toArray()));
    return items.filter(({ type }) => type === 'change');
  };
  const expected = await changes(before.rows, after.rows);
  expect(expected).not.toEqual([]);
  expect(await changes(before.snapshot, after.snapshot)).toEqual(expected);
  expect(await changes(before.snapshot, after.rows)).toEqual(expected);
  expect(await changes(before.rows, after.snapshot)).toEqual(expected);
  expect(await changes(after.rows, after.snapshot)).toEqual([]);
});
