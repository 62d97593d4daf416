import { createHash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from '@jest/globals';
import { backupData, exportData, pruneRepository, restoreData, verifyBackup } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { newKey } from '../../packages/backup-core/test/support/exports.js';
import { crashAt, finish, loginOf, newFolder } from '../resilience/support.js';
import { actingBefore, intercepting } from '../schema-changes/support.js';
import { pipeNames, tablesOf, until, writeHistory } from '../snapshot/support.js';
import { loginFlags, startCommand } from '../support/command.js';
import { contentsOf, erase, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';

const WEEK = 604_800_000;
/** A large file has a little more. A server sends a first piece of 5 MiB before it can be told to skip. */
const FILE_BYTES = 8_000_000;
const PIECE_BYTES = 5 << 20;
/** More than all the small files together. */
const SMALL_BYTES = 100_000;
const ALL = { all: true };
const PLANT = { database: ['root.plant'] };
const [repo, beforePrune, cacheDir] = [newFolder(), newFolder(), newFolder()];
const { identity, encryptTo } = newKey();
const toRestore: { backup: string; expected: object }[] = [];
let from: Server;

async function writeLargeFile(week: number) {
  const noise = (row: number) => createHash('shake256', { outputLength: 16_000 }).update(`${week} ${row}`).digest();
  const rows = Array.from({ length: 500 }, (_, row): [bigint, Buffer] => [BigInt(week * WEEK + row), noise(row)]);
  await write(from, 'root.plant.big', { b: 'BLOB' }, rows);
}

const everythingIn = async (server: Server) => ({ ...(await contentsOf(server)), tables: await tablesOf(server) });

/** With only the public key. The backup must equal the server, and count as many points as a query gives. */
async function backUp(choice: object = ALL, login = loginOf(source)) {
  const summary = await finish(backupData({ ...login, ...choice, snapshot: true, repo, encryptTo, cacheDir }));
  const backup = summary.backup!;
  const queried = await finish(exportData({ ...loginOf(source), ...choice, folder: newFolder(), format: 'LZ4' }));
  const compared = await finish(verifyBackup({ ...loginOf(source), repo, backup, identity }));
  expect([summary.points, compared.points]).toEqual([queried.points, queried.points]);
  expect(summary.notes.filter((note) => note.includes('asked again'))).toEqual([]);
  return { ...summary, backup, receivedBytes: summary.receivedBytes! };
}

/** Each of so many large files must have cost one piece, and nothing of them be stored again. */
function expectSkipped({ receivedBytes, bytes }: { receivedBytes: number; bytes: number }, largeFiles: number) {
  expect(receivedBytes).toBeLessThan(largeFiles * PIECE_BYTES + SMALL_BYTES);
  expect(bytes).toBeLessThan(SMALL_BYTES);
}

beforeAll(async () => {
  from = await open(source);
  await erase(from);
  await writeHistory(from);
  await writeLargeFile(10);
  await run(
    from,
    'create timeseries root.plant.fine.v with datatype=DOUBLE, encoding=PLAIN',
    'create timeseries root.plant.calm.b int32',
    `insert into root.plant.calm(time, a, b) values (${11 * WEEK}, 1, 1), (${11 * WEEK + 5}, 2, 2)`,
    `insert into root.plant.fine(time, v) values (${12 * WEEK}, 1.5)`,
    `insert into root.plant.brief(time, a) values (${12 * WEEK}, 1)`,
  );
});

test('the first snapshot stores every file, and the next neither stores nor counts what they hold', async () => {
  const full = await backUp();
  expect(full.bytes).toBeGreaterThan(FILE_BYTES);
  const counting: string[] = [];
  const login = await intercepting(source, (request) => void (request.includes('count(') && counting.push(request)));
  expectSkipped(await backUp(ALL, login), 1);
  expect(counting.join()).toContain('`one`');
  expect(counting.join()).not.toMatch(/`big`|`calm`/);
});

test('overwrites, deletions, late points and changes of schema reach the next snapshot', async () => {
  await run(
    from,
    `insert into root.plant.calm(time, a) values (${11 * WEEK}, 7), (${11 * WEEK + 1}, 8)`,
    `insert into root.plant.calm(time, c) values (${11 * WEEK + 9}, 9)`,
    `delete from root.plant.big.b where time < ${10 * WEEK + 10}`,
    'delete timeseries root.plant.brief.a',
    'alter timeseries root.plant.calm.b set data type int64',
    'set ttl to root.plant.three 1000000',
    "table: insert into shop.kept(time, k, v) values (1, 'a', 5)",
    "table: delete from shop.kept where k = 'd' and time = 9",
  );
  expectSkipped(await backUp(), 1);
  await run(from, 'unset ttl from root.plant.three');
  toRestore.push({ backup: (await backUp()).backup, expected: await everythingIn(from) });
});

test('a file that goes between the measuring and the pipe, or comes then, spoils nothing', async () => {
  await run(from, `insert into root.plant.gone(time, a) values (${13 * WEEK}, 1)`);
  const meanwhile = [
    `insert into root.plant.calm(time, a) values (${11 * WEEK + 20}, 1)`,
    'delete from root.plant.gone.a',
  ];
  await backUp(PLANT, await actingBefore(source, /create pipe/, () => run(from, ...meanwhile)));
});

test('a snapshot whose pipe leaves out some files is taken again', async () => {
  await run(from, `insert into root.plant.calm(time, a) values (${11 * WEEK + 5}, 9)`);
  let pipes = 0;
  const login = await intercepting(source, (request) =>
    request.includes('create pipe') && pipes++ === 0
      ? request.replace(`'${11 * WEEK}'`, `'${11 * WEEK + 6}'`)
      : request,
  );
  await backUp({ ...PLANT, where: `time >= ${11 * WEEK}` });
  await backUp({ ...PLANT, where: `time >= ${11 * WEEK}` }, login);
  expect(pipes).toBe(2);
});

test('a run that waits for its rate can be interrupted, and one that was killed leaves its files to the next', async () => {
  await writeLargeFile(20);
  const flags = ['--database', 'root.plant', '--snapshot', '--repo', repo, '--encrypt-to', encryptTo];
  const command = ['backup', ...loginFlags(source), ...flags, '--cache-dir', cacheDir];
  const slow = startCommand([...command, '--max-rate', '1kB']);
  await until('its pipe is there', async () => (await pipeNames(from)).length > 0);
  await sleep(1000);
  slow.child.kill('SIGINT');
  expect(await slow.ended).toMatchObject({ code: 130, stderr: expect.not.stringContaining('left on the server') });
  await crashAt(/create .*\/backups\//, command);
  expectSkipped(await backUp(PLANT), 2);
});

test('each selection that cuts a database uses again only its own copies', async () => {
  const [one, two] = [{ include: ['root.plant.one'] }, { include: ['root.plant.one', 'root.plant.two'] }];
  expect((await backUp(one)).receivedBytes).toBeGreaterThan(2 * FILE_BYTES);
  await backUp(two);
  await run(from, 'delete from root.plant.one.b where time = 4');
  expectSkipped(await backUp(one), 2);
  expectSkipped(await backUp(PLANT), 2);
});

test('a lost cache costs only space, and a prune keeps what lets files be skipped', async () => {
  rmSync(cacheDir, { recursive: true });
  expect((await backUp(PLANT)).bytes).toBeGreaterThan(2 * FILE_BYTES);
  cpSync(repo, beforePrune, { recursive: true });
  await finish(pruneRepository({ repo, keepLast: 1 }));
  await run(from, `insert into root.plant.calm(time, a) values (${11 * WEEK}, 70)`);
  const last = await backUp(PLANT);
  expectSkipped(last, 2);
  toRestore.push({ backup: last.backup, expected: await contentsOf(from) });
});

test('an earlier snapshot and the last restore exactly', async () => {
  const to = await open(target);
  for (const [index, { backup, expected }] of toRestore.entries()) {
    await erase(to);
    await finish(restoreData({ ...loginOf(target), repo: index === 0 ? beforePrune : repo, backup, identity }));
    expect(await (index === 0 ? everythingIn(to) : contentsOf(to))).toEqual(expected);
  }
  expect(toRestore).toHaveLength(2);
});
