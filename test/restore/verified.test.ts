import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { fromFolder, importData, type ImportOptions, type JobEvent } from '@tool/backup-core';
import { concatMap, defer, filter } from 'rxjs';
import { checkedCopy } from '../../packages/backup-core/src/jobs/checked-copy.js';
import { toServer } from '../../packages/backup-core/src/jobs/to-server.js';
import { outcomeOf } from '../checks/support.js';
import { loginFlags, succeed } from '../support/command.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { backUp, rowsOf, T0 } from './support.js';

const [from, to] = [await open(source), await open(target)];
const NOW = BigInt(Date.now());
let folder: string;
const verified = (options: ImportOptions) => outcomeOf(importData({ ...target, folder, verify: true, ...options }));

beforeAll(async () => {
  await erase(from);
  await write(from, 'root.yard.a', { v: 'INT32' }, [...rowsOf(10, (row) => [row]), [NOW, 1]]);
  await write(
    from,
    'root.yard.b',
    { v: 'INT32' },
    rowsOf(5, (row) => [row]),
  );
  await run(
    from,
    'table: create database yard',
    'table: create table yard.t (id string tag, v int32 field)',
    `table: insert into yard.t (time, id, v) values (${T0}, 'a', 1), (${T0}, null, 2)`,
  );
  folder = await backUp({ all: true });
});

beforeEach(() => erase(to));

test('an import is checked under its choice, its renames and its rule', async () => {
  await write(to, 'root.moved.a', { v: 'INT32' }, [
    [T0 - 1n, 7],
    [T0, 7],
  ]);
  const choice = [
    '-i',
    'root.yard.a',
    '--table',
    'yard.t',
    '-w',
    `time < ${T0 + 5n}`,
    '--rename',
    'root.yard=root.moved',
  ];
  const { stdout } = await succeed(
    'import',
    ...loginFlags(target),
    '-f',
    folder,
    ...choice,
    '--if-exists',
    'keep',
    '--verify',
  );
  expect(stdout).toMatch(
    /7 points.*every value of the source except 1 point for which it kept its own, and 1 point more/,
  );
  await erase(to);
  const shards = [
    await verified({ shard: '1/2', ifExists: 'fail' }),
    await verified({ shard: '2/2', ifExists: 'fail' }),
  ];
  expect(shards).toMatchObject(Array(2).fill({ summary: { verified: true, extraPoints: 0 } }));
});

test('loose files are checked too, whatever the order of their rows', async () => {
  const files = tempFolder();
  writeFileSync(join(files, '1.csv'), `Time,root.yard.c.v\n${T0 + 1n},1\n${T0},2\n`);
  writeFileSync(join(files, '2.csv'), `Time,root.yard.c.w\n${T0 + 1n},3\n`);
  await write(to, 'root.yard.c', { v: 'INT32' }, [[T0, 7]]);
  expect((await verified({ folder: files, ifExists: 'keep' })).summary).toMatchObject({
    verified: true,
    keptPoints: 1,
  });
  expect((await verified({ folder: files, ifExists: 'overwrite' })).summary).toMatchObject({
    verified: true,
    points: 3,
  });
});

/** A resumed import, with something that happens between it and its check. */
function importAround(between: () => Promise<unknown>, folderOf = () => folder) {
  const pause = concatMap(async (event: JobEvent) => (event.type === 'summary' ? between().then(() => event) : event));
  const settings = { startedMs: Number(NOW), ifExists: undefined, isResumed: true };
  const slices = defer(() => fromFolder({ folder: folderOf() }));
  const withoutCounts = filter((event: JobEvent) => event.type !== 'done');
  return outcomeOf(
    checkedCopy(slices, (more) => (each) => each.pipe(toServer(target, more), pause, withoutCounts), target, settings),
  );
}

test('a lost point is a difference however recent it is, since a backup gains none', async () => {
  const { code, warnings } = await importAround(() => run(to, `delete from root.yard.a.v where time = ${NOW}`));
  expect(code).toBe('DIFFERENT');
  expect(warnings.map(({ difference }) => difference?.missing?.points)).toEqual([1]);
});

test('another backup in the place of the one that was imported is not taken for it', async () => {
  let current = folder;
  const { message } = await importAround(
    async () => (current = await backUp({ all: true })),
    () => current,
  );
  expect(message).toMatch(/has changed since it was read/);
});
