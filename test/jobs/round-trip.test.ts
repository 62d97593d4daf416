import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { convertBackup, copyData, exportData, importData, verifyBackup } from '@tool/backup-core';
import { FORMAT_NAMES } from '../../packages/backup-core/src/formats/registry.js';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { source, startIotdb, target, tempFolder } from '../support/servers.js';
import { loadAwkward, rows, T0 } from './awkward.js';

const [from, to] = [await open(source), await open(target)];
const toTarget = { toHost: target.host, toPort: target.port, toPassword: target.password };
const TABLE = 'table: select * from shop.t';
const DEVICES = 'table: show devices from shop.t';
let expected: Record<string, string>;

beforeAll(async () => {
  await erase(from);
  await loadAwkward(from);
  await run(
    from,
    'table: create database shop',
    "table: create table shop.t (id string tag, model string attribute, v double field comment 'volts') comment 'it''s'",
    "table: insert into shop.t (time, id, model, v) values (1, 'a', 'm', 0.5), (2, 'a', 'm', null), (1, null, '', 1), (1, 'idle', 'x', 1)",
    "table: delete from shop.t where id = 'idle'",
  );
  expected = await contentsOf(from);
});

async function expectWhole() {
  await run(to, 'flush');
  expect(await contentsOf(to)).toEqual(expected);
  for (const sql of [TABLE, DEVICES, 'table: show create table shop.t', 'show databases'])
    expect(await lines(to, sql)).toEqual(await lines(from, sql));
}

test.each(FORMAT_NAMES)('everything comes back through %s', async (format) => {
  const folder = tempFolder();
  await erase(to);
  const exported = await finish(exportData({ ...source, folder, all: true, format }));
  const imported = await finish(importData({ ...target, folder }));
  expect(exported).toMatchObject({ devices: 42, tables: 1 });
  expect(imported).toMatchObject({ devices: 42, tables: 1, points: exported.points });
  await expectWhole();
  expect(await finish(verifyBackup({ ...target, folder }))).toMatchObject({ verified: true, points: exported.points });
});

test('everything comes back through copy, and a second copy finds it there', async () => {
  await erase(to);
  const copy = () => finish(copyData({ ...source, ...toTarget, all: true, verify: true }));
  const { points } = await copy();
  await expectWhole();
  expect(await copy()).toMatchObject({ verified: true, points, existingPoints: points });
});

test('everything comes back through files that a copy builds', async () => {
  await erase(to);
  const { warnings } = await finish(copyData({ ...source, ...toTarget, all: true, writeAs: 'files' }));
  expect(warnings.join()).not.toContain('tablets');
  await expectWhole();
});

test('without the structure, values, types and alignment still come back', async () => {
  const folder = tempFolder();
  await erase(to);
  await finish(exportData({ ...source, folder, include: 'root.**', structure: false }));
  await finish(importData({ ...target, folder }));
  const bare = (contents: object) =>
    Object.entries(contents)
      .map(([path, text]) => `${path} ${text.replace(/\[.*("DataType":"\w+").*/, '$1')}`)
      .sort();
  expect(bare(await contentsOf(to))).toEqual(bare(expected));
});

test('a choice of series, times and names applies on export, convert and import alike', async () => {
  const choice = {
    include: ['root.odd.plain', 'root.odd.labelled'],
    ignoreFields: ['t', 's'],
    exclude: 'root.**.o',
    where: `time > ${T0} and time < 9000000000000000000`,
    rename: 'root.odd=root.even',
  };
  const [whole, exported, converted] = [tempFolder(), tempFolder(), tempFolder()];
  await finish(exportData({ ...source, folder: whole, all: true, format: 'lz4' }));
  await finish(exportData({ ...source, folder: exported, ...choice }));
  await finish(convertBackup({ folder: whole, to: converted, format: 'json', ...choice }));
  for (const options of [{ folder: exported }, { folder: converted }, { folder: whole, ...choice }]) {
    await erase(to);
    await finish(importData({ ...target, ...options }));
    expect(await lines(to, 'select count(*) from root.** align by device')).toHaveLength(1);
    expect(await lines(to, 'select count(b), count(f), count(day) from root.even.plain')).toEqual(['1|5|2']);
    expect(await lines(to, 'count timeseries root.**')).toEqual(['7']);
  }
});

test('--content takes the schema or the data alone', async () => {
  await erase(to);
  const copy = (content: 'schema' | 'data') =>
    finish(copyData({ ...source, ...toTarget, include: 'root.odd.labelled', table: 'shop.t', content }));
  expect((await copy('schema')).points).toBe(0);
  expect(await lines(to, 'select speed from root.odd.labelled')).toEqual([]);
  expect(await lines(to, DEVICES)).toEqual(await lines(from, DEVICES));
  await copy('data');
  expect(await lines(to, 'select speed from root.odd.labelled')).toEqual(['1', '2', '3', '4']);
  expect(await lines(to, TABLE)).toEqual(await lines(from, TABLE));
});

test('a tag whose value looks like two tags stays one', async () => {
  await erase(to);
  await run(
    from,
    `create timeseries root.tagged.one with datatype=INT32 tags(k='v","j":"w')`,
    `create timeseries root.tagged.two with datatype=INT32 tags(k=v, j=w)`,
  );
  await finish(copyData({ ...source, ...toTarget, include: 'root.tagged' }));
  const holders = async (condition: string) =>
    (await to.list(`show timeseries root.** where ${condition}`)).map((row) => row.Timeseries);
  expect(await holders("tags(j)='w'")).toEqual(['root.tagged.two']);
  expect(await holders(`tags(k)='v","j":"w'`)).toEqual(['root.tagged.one']);
  await run(from, 'drop database root.tagged');
});

test('values beat encodings, and only where they must', async () => {
  await erase(to);
  await run(
    from,
    'create timeseries root.lossy.d.cents with datatype=DOUBLE, encoding=RLE',
    "create timeseries root.lossy.d.fine with datatype=DOUBLE, encoding=TS_2DIFF, 'max_point_number'='5'",
    'create timeseries root.lossy.d.signs with datatype=FLOAT, encoding=SPRINTZ',
    "create timeseries root.lossy.d.band with datatype=DOUBLE, 'deadband'='sdt', 'compdev'='2'",
  );
  const values = Array.from({ length: 30 }, (_, row) => (row * 37 - 400) / 100);
  await write(from, 'root.lossy.d', { cents: 'DOUBLE', fine: 'DOUBLE' }, rows(values, [1.23457, 2]));
  await run(from, 'flush');
  // The source shows these as they were written only until its next flush.
  await write(from, 'root.lossy.d', { signs: 'FLOAT', band: 'DOUBLE' }, rows(values, values));
  const query = 'select cents, fine, signs, band from root.lossy.d';
  const written = await lines(from, query);
  const { warnings } = await finish(copyData({ ...source, ...toTarget, include: 'root.lossy.**' }));
  expect(await lines(to, query)).toEqual(written);
  await run(to, 'flush');
  expect(await lines(to, query)).toEqual(written);
  expect((await to.list('show timeseries root.lossy.d.cents'))[0].Encoding).toBe('RLE');
  expect(warnings.sort()).toEqual([
    expect.stringMatching(/GORILLA, since SPRINTZ would change.*d\.signs$/),
    expect.stringMatching(/GORILLA, since TS_2DIFF would change.*d\.fine$/),
    expect.stringMatching(/without their deadband.*d\.band$/),
  ]);
  await run(from, 'drop database root.lossy');
});

test('an incremental catches late, changed and deleted points, and dropped series', async () => {
  const home = tempFolder();
  const backUp = (name: string, since?: string) =>
    finish(
      exportData({
        ...source,
        folder: join(home, name),
        since: since && join(home, since),
        include: 'root.inc.**',
        format: 'gzip',
      }),
    );
  for (const name of ['a', 'b', 'c'])
    await write(
      from,
      `root.inc.${name}`,
      { v: 'INT64', w: 'INT32' },
      rows(
        Array.from({ length: 50_000 }, (_, row) => BigInt(row)),
        [1],
      ),
    );
  await backUp('full');
  await write(from, 'root.inc.a', { v: 'INT64' }, [
    [T0 - 1n, 7n],
    [T0 + 30_000n, 30_001n],
    [T0 + 30_001n, 30_000n],
  ]);
  await run(
    from,
    `delete from root.inc.b.v where time = ${T0 + 45_000n}`,
    'delete timeseries root.inc.c.w',
    'alter timeseries root.inc.b.v add tags k=v',
  );
  const { points, unchangedPoints } = await backUp('next', 'full');
  expect(unchangedPoints! / points).toBeGreaterThan(0.5);
  await erase(to);
  await finish(importData({ ...target, folder: join(home, 'next') }));
  expect(await contentsOf(to)).toEqual(await contentsOf(from, 'root.inc'));
  await run(from, 'drop database root.inc');
});

test('2.0.1-beta, counting nanoseconds, takes and gives exact times, and nothing is rounded on the way back', async () => {
  const older = await startIotdb({
    version: '2.0.1-beta',
    properties: { timestamp_precision: 'ns', default_int32_encoding: 'RLE' },
  });
  const nanos = await open(older);
  const [there, back, finer] = [tempFolder(), tempFolder(), tempFolder()];
  const near = { include: 'root.**', ignoreFields: 'at', where: 'time < 2100-01-01' };
  await finish(exportData({ ...source, folder: there, include: 'root.**', format: 'snappy' }));
  await expect(finish(importData({ ...loginOf(older), folder: there }))).rejects.toThrow('cannot be held exactly');
  await finish(importData({ ...loginOf(older), folder: there, ...near, writeAs: 'files' }));
  expect(await lines(nanos, 'select min_time(v) from root.odd.long')).toEqual([String(T0 * 1_000_000n)]);
  await finish(exportData({ ...loginOf(older), folder: back, include: 'root.**', format: 'csv' }));
  await erase(to);
  await finish(importData({ ...target, folder: back }));
  const comparable = (contents: object) =>
    Object.entries(contents)
      .filter(([path]) => !/\.at$|labelled\.s$/.test(path))
      .sort();
  expect(comparable(await contentsOf(to))).toEqual(comparable(expected));

  await write(nanos, 'root.fine.d', { v: 'INT32' }, [[T0 * 1_000_000n + 1n, 1]]);
  await finish(exportData({ ...loginOf(older), folder: finer, include: ['root.deep.**', 'root.fine.**'] }));
  await erase(to);
  await expect(finish(importData({ ...target, folder: finer }))).rejects.toMatchObject({
    code: 'REFUSED',
    message: expect.stringContaining('root.fine.d'),
  });
  expect(await lines(to, 'show databases')).toEqual([]);
});

test('a server that creates nothing by itself gets every series declared', async () => {
  const autoCreation = (isOn: boolean) => run(to, `set configuration 'enable_auto_create_schema'='${isOn}'`);
  const folder = tempFolder();
  await erase(to);
  await finish(exportData({ ...source, folder, include: 'root.odd.fleet.**' }));
  await autoCreation(false);
  try {
    await expect(run(to, 'insert into root.undeclared.d(time, v) values (1, 1)')).rejects.toThrow();
    await finish(importData({ ...target, folder }));
  } finally {
    await autoCreation(true);
  }
  expect(await contentsOf(to)).toEqual(await contentsOf(from, 'root.odd.fleet'));
});

function loginOf({ host, port, user, password }: typeof source) {
  return { host, port, user, password };
}
