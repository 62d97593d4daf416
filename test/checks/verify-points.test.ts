import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  compareWithServer,
  convertBackup,
  exportData,
  fromFolder,
  importData,
  verifyBackup,
  type VerifyOptions,
} from '@tool/backup-core';
import { columnOf } from '../../packages/backup-core/src/model/column.js';
import { finish, fromBatches, range } from '../../packages/backup-core/test/support/memory.js';
import { command, loginFlags } from '../support/command.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { outcomeOf } from './support.js';

const [from, to] = [await open(source), await open(target)];
const folder = tempFolder();
const [T0, HOUR, DEVICES] = [Date.UTC(2024, 0, 1), 3_600_000, 30];
const hour = (count: number) => T0 + count * HOUR;
const hourly = (hours: number[], value = 1) => hours.map((at): [bigint, number] => [BigInt(hour(at)), value]);
const verify = (options: VerifyOptions = {}) => outcomeOf(verifyBackup({ ...target, folder, ...options }));
const linesOf = ({ warnings }: Awaited<ReturnType<typeof verify>>) => warnings.map(({ message }) => message).sort();
const insertRows = (table: string, rows: string[]) => `table: insert into ${table} values (${rows.join('), (')})`;

async function restore(options = {}) {
  await erase(to);
  await finish(importData({ ...target, folder, ...options }));
}

beforeAll(async () => {
  await erase(from);
  for (const device of range(DEVICES)) await write(from, `root.live.d${device}`, { v: 'INT32' }, hourly(range(72)));
  const keys = ["'north', 'b'", "'north', 'c'", "'south', 'a'", "'south', null"];
  await run(
    from,
    'table: create database yard',
    'table: create table yard.t (site string tag, id string tag, model string attribute, v int32 field)',
    insertRows(
      'yard.t (time, site, id, model, v)',
      [...keys, "'west', 'idle'"].flatMap((key) => [0, 2, 4].map((at) => `${hour(at)}, ${key}, 'm', 1`)),
    ),
    "table: delete from yard.t where id = 'idle'",
  );
  await finish(exportData({ ...source, folder, all: true, format: 'lz4' }));
});

describe('beside a writer', () => {
  beforeAll(async () => {
    await restore();
    for (const device of range(DEVICES)) await write(to, `root.live.d${device}`, { v: 'INT32' }, hourly([80, 81]));
    for (const device of ['d0', 'new1', 'new2']) await write(to, `root.live.${device}`, { w: 'INT32' }, hourly([1]));
    await run(
      to,
      insertRows('yard.t (time, site, id, v)', [`${hour(9)}, 'north', 'b', 1`, `${hour(1)}, 'east', 'z', 1`]),
      'table: alter table yard.t add column w int32 field',
      insertRows('yard.t (time, site, id, w)', [`${hour(0)}, 'north', 'c', 1`]),
      'table: create table yard.u (id string tag, v int32 field)',
      insertRows('yard.u (time, id, v)', ["1, 'a', 1"]),
    );
  });

  test('newer points, series, devices and tables are counted, and pass', async () => {
    expect(await verify()).toMatchObject({ summary: { verified: true, newerPoints: 2 * DEVICES + 7 }, warnings: [] });
    expect(await command('verify', '-f', folder, ...loginFlags(target))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('the server has every value of the backup, and 67 newer points.'),
    });
  });

  test('they hide no difference, and each device gets a line and its figures', async () => {
    await write(to, 'root.live.d9', { v: 'INT32' }, [...hourly([3], 8), ...hourly([4.5, 4.75])]);
    await run(
      to,
      `delete from root.live.d9.v where time >= ${hour(24)} and time < ${hour(48)}`,
      `delete from root.live.d9.v where time = ${hour(71)}`,
      `delete from root.live.*.v where time = ${hour(0)}`,
      `table: delete from yard.t where id = 'a' and time >= ${hour(2)}`,
      insertRows('yard.t (time, site, id, model, v)', [`${hour(1)}, 'north', 'c', 'n', 1`]),
      "table: delete devices from yard.t where id = 'idle'",
    );
    const outcome = await verify();
    expect(outcome).toMatchObject({
      code: 'DIFFERENT',
      message: expect.stringMatching(/of 33 differences.*67 points$/),
    });
    expect(linesOf(outcome).slice(-4)).toEqual([
      'root.live.d9: 26 points missing (2024-01-01T00:00:00.000Z, 2024-01-02T00:00:00.000Z to 2024-01-02T23:00:00.000Z, 2024-01-03T23:00:00.000Z); ' +
        '1 point changed (2024-01-01T03:00:00.000Z), such as v at 2024-01-01T03:00:00.000Z, which is 1, but the server has 8; ' +
        '2 points extra (2024-01-01T04:30:00.000Z to 2024-01-01T04:45:00.000Z)',
      'yard.t [site="north", id="c"]: the attribute model is "m", but the server has "n"; 1 point extra (2024-01-01T01:00:00.000Z)',
      'yard.t [site="south", id="a"]: 2 points missing (2024-01-01T02:00:00.000Z to 2024-01-01T04:00:00.000Z)',
      'yard.t [site="west", id="idle"]: this device, which has no rows, is not on the server',
    ]);
    const { stdout, code } = await command('verify', '-f', folder, ...loginFlags(target), '--json');
    const events = stdout.trim().split('\n');
    const differences = events.map((line) => JSON.parse(line).difference).filter(Boolean);
    expect([code, differences.length]).toEqual([7, 33]);
    expect(differences).toContainEqual({
      kind: 'table',
      name: 'yard.t',
      tags: { site: 'south', id: 'a' },
      missing: { points: 2, ranges: [{ first: String(hour(2)), last: String(hour(4)) }] },
    });
  });
});

test('a point that comes late is newer only if its time is near the start of the backup', async () => {
  const [own, now] = [tempFolder(), Date.now()];
  const put = (...ages: number[]) =>
    write(
      to,
      'root.late.d',
      { v: 'INT32' },
      ages.map((age) => [BigInt(now - age), 1]),
    );
  await put(HOUR, 0);
  await finish(exportData({ ...target, folder: own, include: 'root.late.**' }));
  await put(5000);
  expect(await verify({ folder: own })).toMatchObject({ summary: { newerPoints: 1 } });
  await put(HOUR / 2);
  expect(await verify({ folder: own })).toMatchObject({ warnings: [{ difference: { extra: { points: 1 } } }] });
});

test('a part, restored under another name, is verified with the same flags, extras included', async () => {
  const choice = {
    include: ['root.live.d1', 'root.live.d2'],
    table: 'yard.t',
    where: `time < ${hour(3)}`,
    rename: ['root.live=root.copy', 'yard=central'],
    setTag: 'plant=p1',
  };
  await restore(choice);
  await run(to, insertRows('central.t (time, plant, site, id, v)', [`${hour(1)}, 'p2', 'north', 'b', 1`]));
  await write(to, 'root.copy.d1', { v: 'INT32' }, hourly([2.5, 10]));
  expect(await verify(choice)).toMatchObject({ summary: { devices: 2, tables: 1, points: 14, newerPoints: 1 } });
  await write(to, 'root.copy.d2', { v: 'INT32' }, hourly([0.5]));
  expect(linesOf(await verify(choice))).toEqual(['root.copy.d2: 1 point extra (2024-01-01T00:30:00.000Z)']);
  expect(linesOf(await verify({ table: 'yard.t', structure: false }))).toEqual([
    'yard.t: it is not on the server; 12 points missing (2024-01-01T00:00:00.000Z to 2024-01-01T04:00:00.000Z)',
  ]);
  expect(await verify({ exclude: 'root.liev.**' })).toMatchObject({ code: 'USAGE' });
});

test('offline, only the files of what is chosen are checked', async () => {
  const own = tempFolder();
  await finish(convertBackup({ folder, to: own, numbered: false }));
  rmSync(join(own, 'd2.csv'));
  const part = { folder: own, include: 'root.live.d1', where: `time < ${hour(3)}` };
  expect(await finish(verifyBackup(part))).toMatchObject({ devices: 1, points: 3, warnings: [] });
  expect(await finish(verifyBackup({ folder: own, whereTag: 'site=north' }))).toMatchObject({ tables: 1, points: 6 });
  writeFileSync(join(own, 'd1.csv'), readFileSync(join(own, 'd1.csv'), 'utf8').replace(/1\r\n$/, '2\r\n'));
  expect(await outcomeOf(verifyBackup(part))).toMatchObject({ code: 'DAMAGED' });
  expect(await outcomeOf(verifyBackup({ folder: own, include: 'root.live.x' }))).toMatchObject({ code: 'USAGE' });
});

describe("where the two sides order a table's devices differently", () => {
  const CHANGED = [{ difference: { tags: { id: 'a' }, changed: { points: 1 }, extra: { points: 1 } } }];
  const change = (tags: string, values: string) =>
    run(to, insertRows(`yard.t (time, ${tags}, v)`, [`${hour(0)}, ${values}, 7`, `${hour(1)}, ${values}, 7`]));

  test('by --set-tag on a leading tag', async () => {
    const choice = { table: 'yard.t', setTag: 'site=all' };
    await restore(choice);
    expect(await verify(choice)).toMatchObject({ summary: { newerPoints: 0 }, warnings: [] });
    await change('site, id', "'all', 'a'");
    expect(await verify(choice)).toMatchObject({ warnings: CHANGED });
  });

  test('by a target with more tags, in another order', async () => {
    await erase(to);
    await run(
      to,
      'table: create database yard',
      'table: create table yard.t (v int32 field, line string tag, id string tag, site string tag)',
      insertRows('yard.t (time, line, site, id, v)', [`${hour(1)}, 'l', 'north', 'b', 1`]),
    );
    await finish(importData({ ...target, folder, table: 'yard.t' }));
    expect(await verify({ table: 'yard.t' })).toMatchObject({ summary: { newerPoints: 1 }, warnings: [] });
    await change('site, id', "'south', 'a'");
    expect(await verify({ table: 'yard.t' })).toMatchObject({ warnings: CHANGED });
  });

  test('by a loose file, by its backup, and by a backup that has `a b` before `a`', async () => {
    const [file, own] = [join(tempFolder(), 'yard.t.csv'), tempFolder()];
    writeFileSync(file, 'Time,id(STRING TAG),v(INT32)\n2,a b,1\n1,,1\n1,a,1\n1,a b,1\n');
    await finish(convertBackup({ folder: file, to: own }));
    expect(readFileSync(join(own, '1.csv'), 'utf8')).toMatch(/,"?a"?,[^]*a b/);
    await restore({ folder: own });
    expect(await verify({ folder: own })).toMatchObject({ summary: { verified: true }, warnings: [] });
    const columns = [
      { name: 'id', type: 'STRING', role: 'tag' },
      { name: 'v', type: 'INT32' },
    ] as const;
    const earlierOrder = fromBatches([
      {
        entity: { kind: 'table', name: 'yard.t', database: 'yard', table: 't', timeColumn: 'time', columns },
        times: BigInt64Array.of(1n, 2n, 1n, 1n),
        columns: [columnOf('STRING', ['a b', 'a b', 'a', null]), columnOf('INT32', [1, 1, 1, 1])],
      },
    ]);
    for (const slices of [fromFolder({ folder: file }), earlierOrder])
      expect(await finish(slices.pipe(compareWithServer(target)))).toMatchObject({ points: 4, newerPoints: 0 });
  });
});

test('the library compares loose files whose rows are in no order', async () => {
  const own = tempFolder();
  writeFileSync(join(own, 'a.csv'), 'Time,root.loose.d.v,root.loose.e.v\n3,1,1\n1,1,\n');
  writeFileSync(join(own, 'b.csv'), 'Time,root.loose.d.v\n2,1\n1,1\n');
  await restore({ folder: own });
  const compare = () => outcomeOf(fromFolder({ folder: own }).pipe(compareWithServer(target)));
  expect(await compare()).toMatchObject({ summary: { verified: true, newerPoints: 0 } });
  await run(to, 'delete from root.loose.d.v where time = 2');
  expect(await compare()).toMatchObject({ code: 'DIFFERENT', message: expect.stringContaining('d: 1 point missing') });
});
