import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { exportData, importData } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { crashAt, finish, loginOf, newFolder } from '../resilience/support.js';
import { actingBefore, intercepting, withGate } from '../schema-changes/support.js';
import { loginFlags, startCommand } from '../support/command.js';
import { contentsOf, erase, open, run, write } from '../support/iotdb.js';
import { ageCommands, source, startS3, target, tempFolder } from '../support/servers.js';
import { serverFilesIn, until } from './support.js';

const WEEK = 604_800_000;
/** Each of the two large files has a little more. A server sends a first piece of 5 MiB before it can be told to skip. */
const FILE_BYTES = 16_000_000;
const PIECE_BYTES = 5 << 20;
const BIG = ['--snapshot', '--database', 'root.big'];
let from: Server;
let to: Server;

const take = (folder: string, more = {}) =>
  finish(exportData({ ...loginOf(source), snapshot: true, database: ['root.big'], folder, ...more }));

async function expectRestored(folder: string, path = 'root.big') {
  const listed = serverFilesIn(folder).flatMap(({ name, deletions }) => [name, deletions?.name ?? []].flat());
  const present = readdirSync(join(folder, 'server-files')).map((name) => `server-files/${name}`);
  expect(present.sort()).toEqual(listed.sort());
  await erase(to);
  await finish(importData({ ...loginOf(target), folder }));
  expect(await contentsOf(to, path)).toEqual(await contentsOf(from, path));
}

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await erase(from);
  await run(from, 'create database root.big');
  for (const week of [0, 1]) {
    const noise = (row: number) => createHash('shake256', { outputLength: 16_000 }).update(`${week} ${row}`).digest();
    const rows = Array.from({ length: 1000 }, (_, row): [bigint, Buffer] => [BigInt(week * WEEK + row), noise(row)]);
    await write(from, 'root.big.d', { b: 'BLOB' }, rows);
  }
  await run(from, `insert into root.big.small(time, a) values (${3 * WEEK}, 1)`, 'flush');
});

test('a retry fetches only what is missing, and keeps only what the last attempt names', async () => {
  await run(from, `insert into root.big.brief(time, a) values (${2 * WEEK}, 1)`);
  // The first attempt lacks a point that was counted, and the second finds a deletion beside a file that it holds.
  const deletions = ['delete from root.big.brief.a', 'delete from root.big.d.b where time < 10'];
  const login = await intercepting(source, (request) => request.includes('flush ') && run(from, deletions.shift()!));
  const folder = newFolder();
  const { notes, receivedBytes } = await take(folder, login);
  expect(notes.filter((note) => note.includes('asked again'))).toHaveLength(1);
  expect(receivedBytes).toBeLessThan(2 * (FILE_BYTES + PIECE_BYTES) * 1.02);
  await expectRestored(folder);
});

test('--resume after kill -9 skips the files that are sound, and fetches one that is damaged', async () => {
  const folder = newFolder();
  await crashAt(/backup\.manifest/, ['export', ...loginFlags(source), ...BIG, '-f', folder]);
  const paths = readdirSync(join(folder, 'server-files')).map((name) => join(folder, 'server-files', name));
  const damaged = paths.find((path) => statSync(path).size > FILE_BYTES)!;
  writeFileSync(damaged, readFileSync(damaged).fill(0, 8_000_000, 8_000_010));
  const { receivedBytes } = await take(folder, { resume: true });
  expect(receivedBytes).toBeGreaterThan(FILE_BYTES + PIECE_BYTES);
  expect(receivedBytes).toBeLessThan((FILE_BYTES + PIECE_BYTES) * 1.02);
  await expectRestored(folder);
});

test('a file is recorded before the pipe has ended', async () => {
  const folder = newFolder();
  const { login, close } = await withGate(source);
  close((request) => request.includes('drop pipe'));
  const job = startCommand(['export', ...loginFlags(login), ...BIG, '-f', folder]);
  await until('a file is recorded', () => existsSync(join(folder, 'in-progress', 'journal-1')));
  job.child.kill('SIGKILL');
  await job.ended;
  const { serverFile } = JSON.parse(readFileSync(join(folder, 'in-progress', 'journal-1'), 'utf8').split('\n')[1]);
  await take(folder, { resume: true });
  expect(serverFilesIn(folder).map(({ name }) => name)).toContain(serverFile.name);
  await expectRestored(folder);
});

test('--resume after Ctrl-C skips files that were cut, in S3 and encrypted', async () => {
  const [s3, { keygen }, key] = [await startS3(), await ageCommands(), join(tempFolder(), 'key')];
  execFileSync(keygen, ['-o', key], { stdio: 'ignore' });
  const recipient = execFileSync(keygen, ['-y', key], { encoding: 'utf8' }).trim();
  const place = ['-f', `s3://${s3.bucket}/cut`, '--s3-endpoint', s3.endpoint];
  const taking = ['export', ...BIG, '-w', 'time >= 500', '--encrypt-to', recipient, ...place];
  const start = (...args: string[]) => startCommand(args, { env: s3.env });
  const login = await actingBefore(source, /drop pipe/, async () => first.child.kill('SIGINT'));
  const first = start(...taking, ...loginFlags(login));
  expect(await first.ended).toMatchObject({ code: 130 });
  const { stdout } = await start(...taking, ...loginFlags(source), '--resume', '--identity', key, '--json').ended;
  expect(JSON.parse(stdout.trim().split('\n').at(-1)!).receivedBytes).toBeLessThan(2 * PIECE_BYTES * 1.02);
  await erase(to);
  expect(await start('import', ...loginFlags(target), '--identity', key, ...place).ended).toMatchObject({ code: 0 });
  await run(from, 'delete from root.big.d.b where time < 500');
  expect(await contentsOf(to, 'root.big')).toEqual(await contentsOf(from, 'root.big'));
});

test('attempts go on while each brings a file, and end after five that bring none', async () => {
  const weeks = [20, 21, 22];
  const rows = weeks.map((week): [bigint, number] => [BigInt(week * WEEK), week]);
  await write(from, 'root.weeks.d', { a: 'INT32' }, rows);
  await run(from, 'flush');
  let attempts = 0;
  // Each pipe sends one more week than the last, but never the first week.
  const login = await intercepting(source, (request) =>
    request.replace(/(?<=start-time'=')\d+/, () => String(Math.max(21, 23 - ++attempts) * WEEK)),
  );
  const [folder, choice] = [newFolder(), { database: ['root.weeks'], where: `time >= ${20 * WEEK}` }];
  await expect(take(folder, { ...choice, ...login })).rejects.toThrow('counts 3 points in root.weeks.d, and 2 arrived');
  expect(attempts).toBe(2 + 5);
  await take(folder, { ...choice, resume: true });
  await expectRestored(folder, 'root.weeks');
});
