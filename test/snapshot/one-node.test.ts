import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, statSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { flipByte } from '../../packages/backup-core/test/support/exports.js';
import { command, loginFlags, startCommand, succeed } from '../support/command.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { ageCommands, source, startS3, target, tempFolder } from '../support/servers.js';
import { pipeNames, tablesOf, until, writeBulk, writeHistory } from './support.js';

const home = tempFolder();
const at = (name: string) => join(home, name);
const take = (name: string, ...more: string[]) => [
  'export',
  ...loginFlags(source),
  '--snapshot',
  '-f',
  at(name),
  ...more,
];
const restore = (name: string, ...more: string[]) => ['import', ...loginFlags(target), '-f', at(name), ...more];
const summaryOf = ({ stdout }: { stdout: string }) => JSON.parse(stdout.trim().split('\n').at(-1)!);
const BULK = ['--database', 'root.bulk'];
let from: Server;
let to: Server;

async function expectSame(path = 'root') {
  expect(await contentsOf(to, path)).toEqual(await contentsOf(from, path));
}

/** A job that will take a long time, once its pipe is there. */
async function startSlow(name: string) {
  const before = await pipeNames(from);
  const jobOf = (pipe: string) => pipe.split('_')[2];
  const job = startCommand(take(name, ...BULK, '--max-rate', '20kB'));
  let pipe: string | undefined;
  await until(
    'the pipe is there',
    async () =>
      !!(pipe = (await pipeNames(from)).find((each) => !before.some((other) => jobOf(other) === jobOf(each)))),
  );
  return { ...job, pipe: pipe! };
}

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await Promise.all([erase(from), erase(to)]);
  await writeHistory(from);
  await writeBulk(from, 'root.bulk', 8);
  await succeed(...take('full', '--all'));
});

describe('a snapshot', () => {
  test('restores overwritten, deleted, retyped and far points exactly', async () => {
    expect(await pipeNames(from)).toEqual([]);
    const { points } = summaryOf(await succeed(...restore('full', '--json')));
    await expectSame();
    expect(await tablesOf(to)).toEqual(await tablesOf(from));
    const inTree = Object.values(await contentsOf(from)).reduce((sum, text) => sum + (parseInt(text) || 0), 0);
    expect(points).toBe(inTree + Number(await lines(from, 'table: select count(v) from shop.kept')));
    expect(summaryOf(await succeed('verify', '-f', at('full'), '--json'))).toMatchObject({ points, warnings: 0 });
    const listed = (await succeed('list', '-f', at('full'), '--json')).stdout.trim().split('\n').slice(1);
    const asRows = listed.map((line) => JSON.parse(line)).filter(({ bytes }) => bytes > 0);
    expect(asRows).toMatchObject([
      { name: 'root.plant.far', points: 4 },
      { name: 'root.plant.retyped', points: 2 },
    ]);
    expect(summaryOf(await succeed(...restore('full', '--json')))).toMatchObject({ points, existingPoints: points });
  });

  test('is not taken where it could not be what was asked for', async () => {
    await erase(to);
    const refusals: [string[], RegExp][] = [
      [take('no', '--all', '--rename', 'root.plant=root.other'), /nothing may rename.*when you import/],
      [take('no', '--all', '-c', 'csv'), /-c CSV does not work with a snapshot/],

      [['export', ...loginFlags(source), '--all', '-f', at('no'), '--since', at('full')], /a chain is of one kind/],
    ];
    for (const [args, words] of refusals)
      expect(await command(...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(words) });
    expect(existsSync(at('no'))).toBe(false);
    expect(await lines(to, 'show databases')).toEqual([]);
  });

  test('with a flipped bit is caught by verify and a dry run, and its file is never loaded', async () => {
    cpSync(at('full'), at('flipped'), { recursive: true });
    const folder = join(at('flipped'), 'server-files');
    const paths = readdirSync(folder).map((name) => join(folder, name));
    const [file] = paths.sort((one, other) => statSync(other).size - statSync(one).size);
    flipByte(file, statSync(file).size >> 1);
    for (const args of [['verify', '-f', at('flipped')], restore('flipped', '--dry-run')])
      expect((await command(...args)).stderr).toContain(`${file} is damaged`);
    expect(await lines(to, 'show databases')).toEqual([]);

    expect((await command(...restore('flipped', ...BULK))).stderr).toContain(`${file} is damaged`);
    const counted = 'select count(*) from root.bulk.** group by level = 1';
    expect(await lines(to, counted)).not.toEqual(await lines(from, counted));
    await erase(to);
  });

  test('is finished by --resume after its import was killed', async () => {
    const { child, ended } = startCommand(restore('full', ...BULK, '--max-rate', '100kB'));
    await until('the schema is there', async () => (await lines(to, 'show devices root.bulk.**')).length === 8);
    child.kill('SIGKILL');
    await ended;
    await succeed(...restore('full', ...BULK, '--resume'));
    await expectSame('root.bulk');
    expect(await lines(to, 'show databases')).toHaveLength(1);
  });

  test('with --since keeps only new files, and catches deletions from old ones', async () => {
    await write(from, 'root.bulk.late', { a: 'INT32' }, [[1000n, 1]]);
    await run(from, 'delete from root.bulk.bulk0.b where time < 50');
    const { bytes, unchangedPoints } = summaryOf(
      await succeed(...take('next', '--all', '--since', at('full'), '--json')),
    );
    expect(unchangedPoints).toBeGreaterThanOrEqual(750);
    expect(bytes).toBeLessThan(100_000);
    await erase(to);
    await succeed(...restore('next'));
    await expectSame();
  });

  test('streams into S3, encrypted with only a public key, and replaces an earlier one', async () => {
    const [s3, { keygen }] = [await startS3(), await ageCommands()];
    execFileSync(keygen, ['-o', at('key')], { stdio: 'ignore' });
    const recipient = execFileSync(keygen, ['-y', at('key')], { encoding: 'utf8' }).trim();
    const place = ['-f', `s3://${s3.bucket}/snapshot`, '--s3-endpoint', s3.endpoint];
    const taking = ['export', ...loginFlags(source), '--snapshot', '--encrypt-to', recipient];
    const key = ['--identity', at('key')];
    await run(to, 'drop database root.bulk');
    for (const args of [
      [...taking, '--all'],
      [...taking, ...BULK, '--overwrite', ...key],
      ['verify', ...key],
      ['import', ...loginFlags(target), ...key],
    ])
      expect(await startCommand([...args, ...place], { env: s3.env }).ended).toMatchObject({
        code: 0,
        stderr: expect.not.stringContaining('stray'),
      });
    await expectSame('root.bulk');
  });

  test('holds every point that was acknowledged before it began, while a writer goes on', async () => {
    let [acknowledged, isWriting] = [0, true];
    const writing = (async () => {
      for (; isWriting; acknowledged++) await write(from, 'root.live.d', { a: 'INT32' }, [[BigInt(acknowledged), 1]]);
    })();
    await until('some is written', () => acknowledged > 20);
    const promised = acknowledged;
    await succeed(...take('live', '--database', 'root.live')).finally(() => (isWriting = false));
    await writing;
    await succeed(...restore('live'));
    expect(await lines(to, `select count(a) from root.live.d where time < ${promised}`)).toEqual([String(promised)]);
  });
});

describe('its pipe', () => {
  test('is left alone while its job lives, and dropped by the next run once that is killed', async () => {
    const [live, killed] = [await startSlow('live-job'), await startSlow('killed-job')];
    killed.child.kill('SIGKILL');
    await killed.ended;
    const { stderr } = await succeed(...take('killed-job', ...BULK, '--resume'));
    expect(stderr).toContain(`dropped the pipe ${killed.pipe}`);
    expect(await pipeNames(from)).toEqual([live.pipe]);
    live.child.kill('SIGINT');
    expect((await live.ended).stderr).toContain('interrupted');
    expect(await pipeNames(from)).toEqual([]);
  });

  test('dropped by hand is made again', async () => {
    const job = await startSlow('dropped');
    await until('a file has begun', () => existsSync(join(at('dropped'), 'server-files')));
    await run(from, `drop pipe ${job.pipe}`);
    await until('there is another', async () => (await pipeNames(from)).length > 0);
    job.child.kill('SIGINT');
    expect(await job.ended).toMatchObject({ code: 130, stderr: expect.stringContaining('the pipe was dropped') });
    expect((await command('verify', '-f', at('dropped'))).stderr).toContain('unfinished');
  });

  test('is not made for a listener that the server cannot reach, or for a user who may read half', async () => {
    const wall = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(wall, 'listening');
    const { port } = wall.address() as AddressInfo;
    const unreachable = await command(...take('unreachable', ...BULK, '--advertise', `:${port}`));
    wall.close();
    expect(unreachable.stderr).toMatch(/cannot reach this job's listener.*--advertise/);
    await run(
      from,
      "create user halfway 'Half-way-1234'",
      'grant system on root.** to user halfway',
      'grant read_schema on root.** to user halfway',
      'grant read_data on root.bulk.bulk0.** to user halfway',
    );
    const login = loginFlags({ ...source, user: 'halfway', password: 'Half-way-1234' });
    const args = ['export', ...login, '--snapshot', ...BULK, '-f', at('half')];
    expect((await command(...args)).stderr).toContain('lacks READ_DATA on root.bulk.**');
    await run(from, 'grant read_data on root.bulk.** to user halfway');
    await succeed(...args);
    expect(await pipeNames(from)).toEqual([]);
  });
});
