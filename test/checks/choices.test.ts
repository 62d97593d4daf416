import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { convertBackup, copyData, exportData, type ExportOptions, importData, verifyBackup } from '@tool/backup-core';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { command, loginFlags } from '../support/command.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { outcomeOf, queueWithWorker, TO_TARGET } from './support.js';

const [from, to] = [await open(source), await open(target)];
const [backup, loose] = [tempFolder(), tempFolder()];
const fresh = () => join(tempFolder(), 'new');
const SHARDS = ['1/3', '2/3', '3/3'];

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await run(
    from,
    'create database root.fleet',
    'set ttl to root.fleet 3153600000000',
    "create timeseries root.fleet.a.speed with datatype=INT32 tags(site='north', owner='Ada') attributes(owner2='Bo', unit='kmh')",
    ...['a', 'b', 'c', 'd'].map((name) => `insert into root.fleet.${name}(time, speed, driver) values (1, 5, 'Cy')`),
    'insert into root.other.x(time, v) values (1, 1)',
    'table: create database yard',
    ...['t', 'u', 'v'].flatMap((name) => [
      `table: create table yard.${name} (site string tag, model string attribute, v int32 field, driver string field)`,
      `table: insert into yard.${name} (time, site, model, v, driver) values (1, 'in ${name}', 'm${name}', 1, 'Cy')`,
    ]),
  );
  await finish(exportData({ ...source, folder: backup, all: true }));
  const devices = ['a', 'b', 'c', 'd'].map((name) => `root.fleet.${name}`);
  const header = devices.flatMap((name) => [`${name}.speed`, `${name}.driver`]);
  writeFileSync(join(loose, 'tree.csv'), `Time,${header.join()},root.other.x.v\n1,${'5,Cy,'.repeat(4)}1\n`);
  for (const name of ['t', 'u', 'v']) {
    const columns = 'Time,site(STRING TAG),model(STRING ATTRIBUTE),v(INT32),driver(STRING)';
    writeFileSync(join(loose, `yard.${name}.csv`), `${columns}\n1,in ${name},m${name},1,Cy\n`);
  }
});

const SOURCES = {
  'a server': (options: ExportOptions, folder = fresh()) =>
    outcomeOf(exportData({ ...source, folder, all: !options.include, ...options })),
  'a backup': (options: ExportOptions, to = fresh()) => outcomeOf(convertBackup({ folder: backup, to, ...options })),
  'loose files': (options: ExportOptions, to = fresh()) => outcomeOf(convertBackup({ folder: loose, to, ...options })),
};

describe.each(Object.entries(SOURCES))('from %s', (_, take) => {
  test.each<[ExportOptions, string]>([
    [{ whereTag: 'siet=in t' }, '`whereTag` siet=in t matches nothing'],
    [{ whereTag: 'site=nrth' }, '`whereTag` site=nrth matches nothing'],
    [{ whereTag: 'model=x' }, '`whereTag` model=x matches nothing'],
    [{ whereTag: ['site=in t', 'model=mu'] }, 'model=mu with `whereTag` site=in t matches nothing'],
    [{ exclude: ['root.fleet.a', 'root.fleet.e'] }, '`exclude` root.fleet.e matches nothing'],
    [{ exclude: 'root.fleet' }, '`exclude` root.fleet matches nothing'],
    [{ exclude: 'yard.w' }, '`exclude` yard.w matches nothing'],
    [{ ignoreFields: ['speed', 'drvier'] }, '`ignoreFields` drvier matches nothing'],
    [{ include: ['root.fleet.a', 'root.flet.**'] }, 'root.flet.** matches no device'],
    [{ include: 'root.fleet.a.sped' }, 'root.fleet.a.sped matches no device'],
    [{ include: 'root.fleet' }, 'root.fleet matches no device'],
    [{ include: 'root.fleet.*', exclude: 'root.fleet.**' }, 'leaves out all that was chosen'],
    [{ rename: 'root.flet=root.x' }, '`rename` root.flet=root.x matches nothing'],
  ])('%j is refused, in a shard too, unless it is allowed', async (options, message) => {
    for (const shard of [undefined, '2/3']) {
      const folder = fresh();
      const refusal = { code: 'USAGE', message: expect.stringContaining(message) };
      expect(await take({ ...options, shard }, folder)).toMatchObject(refusal);
      expect(existsSync(folder)).toBe(false);
    }
    const { code, warnings } = await take({ ...options, allowUnmatched: true });
    expect(code).toBeUndefined();
    expect(warnings).toContainEqual({ type: 'warning', code: 'NO_EFFECT', message: expect.stringContaining(message) });
  });

  test.each<ExportOptions>([
    { whereTag: 'site=in u' },
    { whereTag: 'model=mv', ignoreFields: 'model', where: 'time > 100' },
    { exclude: ['root.fleet.a.driver', 'yard.t'], ignoreFields: 'driver' },
    { include: 'root.fleet.a.speed' },
    { rename: ['root.fleet.a=root.fleet.z', 'yard.t=yard.z'] },
  ])('%j matches in one shard, which is enough for all', async (options) => {
    for (const shard of SHARDS) expect(await take({ ...options, shard })).toMatchObject({ code: undefined });
  });

  test('a pattern chooses series, beside one that chooses a device', async () => {
    const file = `${fresh()}.csv`;
    await take({ include: ['root.fleet.*.speed', 'root.other.x'], exclude: 'root.fleet.c' }, file);
    expect(readFileSync(file, 'utf8').replaceAll('.0', '')).toBe(
      'time,device,speed,v\r\n1,"root.fleet.a",5,\r\n1,"root.fleet.b",5,\r\n1,"root.fleet.d",5,\r\n1,"root.other.x",,1\r\n',
    );
  });

  test('rows are chosen by an attribute that is not written', async () => {
    const folder = fresh();
    expect(await take({ whereTag: 'model=mv', ignoreFields: 'model' }, folder)).toMatchObject({
      summary: { points: 2 },
    });
    const files = readdirSync(folder).filter((name) => name.endsWith('.csv'));
    expect(files.map((name) => readFileSync(join(folder, name), 'utf8')).join()).not.toMatch(/mv|model/);
  });

  test('an exclusion of something that is there, but was not chosen, only warns', async () => {
    const exclude = ['root.other.**', 'root.other.x.v', 'yard.t'];
    const { code, warnings } = await take({ include: 'root.fleet.**', exclude });
    expect(code).toBeUndefined();
    expect(warnings.filter(({ message }) => message.includes('has no effect'))).toHaveLength(3);
  });

  test.each([
    ...['b', 'c', 'd'].map((name) => `root.fleet.a=root.fleet.${name}`),
    ...['u', 'v'].map((name) => `yard.t=yard.${name}`),
  ])('every shard refuses --rename %s', async (rename) => {
    for (const shard of SHARDS)
      expect(await take({ rename, shard })).toMatchObject({ code: 'USAGE', message: expect.stringMatching(/both/) });
  });
});

test('import and copy write nothing after a misspelt choice', async () => {
  const jobs = [
    importData({ ...target, folder: loose, ignoreFields: 'drvier' }),
    importData({ ...target, folder: backup, exclude: 'yard.w' }),
    copyData({ ...source, ...TO_TARGET, all: true, whereTag: 'site=nrth' }),
  ];
  for (const job of jobs) expect(await outcomeOf(job)).toMatchObject({ code: 'USAGE' });
  expect(await lines(to, 'show databases')).toEqual([]);
});

test('a backup of some series is restored, verified and replaces only those', async () => {
  const [folder, include] = [tempFolder(), 'root.**.speed'];
  expect(await finish(exportData({ ...source, folder, include }))).toMatchObject({ devices: 4, points: 4 });
  expect(await finish(verifyBackup({ ...source, folder }))).toMatchObject({ verified: true, warnings: [] });
  await finish(copyData({ ...source, ...TO_TARGET, include: 'root.fleet.b.speed', verify: true }));
  await run(to, "insert into root.fleet.b(time, speed, driver) values (2, 6, 'Di')");
  const replacing = importData({ ...target, folder, ifExists: 'replace', where: 'time < 9', verify: true });
  expect(await finish(replacing)).toMatchObject({ removedPoints: 1, verified: true });
  expect(await lines(to, 'select driver from root.fleet.*')).toEqual(['Di']);
  await erase(to);
});

test('an empty result does not replace a backup', async () => {
  const folder = tempFolder();
  const { points } = await finish(exportData({ ...source, folder, all: true }));
  const overwrite = ['export', '-f', folder, '--all', '--overwrite'];
  expect(await command(...overwrite, ...loginFlags(source), '--where-tag', 'site=nrth')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--allow-unmatched'),
  });
  const wiped = { ...target, folder, all: true, overwrite: true };
  expect(await outcomeOf(exportData(wiped))).toMatchObject({ message: expect.stringContaining('would replace') });
  expect(await finish(verifyBackup({ folder }))).toMatchObject({ points });
  expect(await command(...overwrite, ...loginFlags(target), '--allow-unmatched')).toMatchObject({ code: 0 });
  expect(await finish(exportData(wiped))).toMatchObject({ points: 0 });
  expect(readFileSync(join(folder, 'backup.manifest'), 'utf8')).not.toMatch(/unmatched/i);
});

test('ignored names leave no series tag or attribute, though one chooses, and the same options import', async () => {
  const [folder, options] = [tempFolder(), { whereTag: 'site=north', ignoreFields: ['owner', 'owner2', 'site'] }];
  expect(await finish(exportData({ ...source, folder, include: 'root.**', ...options }))).toMatchObject({ points: 1 });
  const written = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  expect(written.join()).not.toMatch(/Ada|"Bo"|"site":/);
  for (const each of [folder, backup]) {
    await erase(to);
    await finish(importData({ ...target, folder: each, include: 'root.**', ...options }));
    expect(await to.list('show timeseries root.fleet.**')).toMatchObject([
      { Tags: null, Attributes: '{"unit":"kmh"}' },
    ]);
  }
  await erase(to);
});

test('workers refuse what matches in no shard, and what would empty a backup', async () => {
  const root = tempFolder();
  const queue = await queueWithWorker('-f', root);
  const job = (options: ExportOptions) =>
    outcomeOf(exportData({ queue, shards: 3, all: true, folder: join(root, 'b'), overwrite: true, ...options }));
  const bare = { whereTag: 'site=in u', rename: 'yard.u=yard.z', structure: false };
  expect(await job(bare)).toMatchObject({ summary: { tables: 3, points: 2 } });
  for (const options of [{ whereTag: 'site=x' }, { ignoreFields: 'drvier' }, { exclude: ['root.**', 'yard'] }])
    expect(await job(options)).toMatchObject({ code: 'USAGE' });
  expect(await finish(verifyBackup({ folder: join(root, 'b') }))).toMatchObject({ points: 2 });
  expect(await job({ exclude: 'yard.w', allowUnmatched: true })).toMatchObject({ summary: { devices: 5 } });
});
