import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { backupData, restoreData } from '@tool/backup-core';
import { eventsOf, listed } from '../../packages/backup-core/test/repository/packed/support.js';
import { crashAt, finish, namesIn } from '../resilience/support.js';
import { newKey, startWorker, until } from '../scale/support.js';
import { BIN, command, loginFlags, startCommand, succeed } from '../support/command.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { contentsOf, erase, open, run } from '../support/iotdb.js';
import { source, startValkey, target, tempFolder } from '../support/servers.js';

const [from, to] = [await open(source), await open(target)];
const key = newKey();
const newRepository = () => join(tempFolder(), 'repository');
const backingUp = (repo: string, ...more: string[]) => [
  'backup',
  '--repo',
  repo,
  ...loginFlags(source),
  '--all',
  ...more,
];
let time = 10;
const writePoint = () => run(from, `insert into root.farm.t17(time, power) values (${++time}, ${time}.5)`);

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await run(
    from,
    ...[15, 16, 17, 18].map((n) => `insert into root.farm.t${n}(time, power) values (1, ${n}.5), (2, 2.5)`),
  );
});
afterAll(() => Promise.all([erase(from), erase(to)]));

test('a nightly command backs up, and a deleted turbine comes back from before the mistake', async () => {
  const [repo, cache] = [newRepository(), tempFolder()];
  const line = `iotdb-backup backup --repo ${repo} -h ${source.host}:${source.port} --all --encrypt-to ${key.recipient} --keep-within 14d`;
  const env = {
    ...process.env,
    PATH: `${BIN}:${process.env.PATH}`,
    IOTDB_PASSWORD: source.password,
    XDG_CACHE_HOME: cache,
  };
  const night = () => spawnSync('sh', ['-c', line], { env, encoding: 'utf8' });
  expect(night()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Backed up 4 devices, 8 points/) });
  const whole = await contentsOf(from);
  await run(from, 'delete from root.farm.t17.power where time = 1');
  expect(night()).toMatchObject({ status: 0, stdout: expect.stringContaining('6 points unchanged') });

  const [, id, finished] = /^ {2}(\w+) {2}(\S+)/m.exec((await succeed('list', '--repo', repo)).stdout)!;
  const restoring = ['restore', '--repo', repo, ...loginFlags(source), '--as-of', finished, '-i', 'root.farm.t17'];
  expect(await command(...restoring)).toMatchObject({ code: 3, stderr: expect.stringContaining('--identity') });
  const first = (await listed(repo))[0];
  const { stdout } = await succeed(...restoring.with(-3, first.finished), '--identity', key.file, '--verify');
  expect(stdout).toMatch(
    new RegExp(`^Taking backup ${id}, which finished at ${finished}, .* ago\\.\\nRestored 1 device, 2 points`),
  );
  expect(await contentsOf(from)).toEqual(whole);
  expect(await command('status', '--repo', repo, '--max-age', '26h')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Runs       ##\n'),
  });
  expect(await command('status', '--repo', repo, '--max-age', '1ms', '--json')).toMatchObject({
    code: 8,
    stdout: expect.stringContaining('"isOverdue":true'),
  });
});

test('a backup and a prune that are killed are finished by the same command, which also clears up', async () => {
  const repo = newRepository();
  await succeed(...backingUp(repo));
  await succeed(...backingUp(repo));
  await writePoint();
  await crashAt(/create .*backups\/\d/, backingUp(repo));
  expect((await succeed('status', '--repo', repo)).stdout).toMatch(/Runs +##x\n[^]*failed +KILLED/);
  await crashAt(/delete .*packs\//, backingUp(repo, '--keep-last', '1'));
  const { stdout } = await succeed(...backingUp(repo, '--keep-last', '1'));
  expect(stdout).toMatch(/(\d+) points, .* \1 points unchanged.*1 old backup removed/);
  expect(namesIn(repo).filter((name) => name.startsWith('running'))).toEqual([]);
  await succeed('verify', '--repo', repo, ...loginFlags(source));
});

test('a restore that is resumed goes on with its own backup, though a newer one has come', async () => {
  const [repo, statusHome, stop] = [newRepository(), tempFolder(), new AbortController()];
  const { backup } = await finish(backupData({ ...source, repo, all: true }));
  const restoring = { ...target, repo, statusHome };
  await expect(
    finish(restoreData({ ...restoring, signal: stop.signal }), ({ type }) => type === 'done' && stop.abort()),
  ).rejects.toMatchObject({ code: 'INTERRUPTED' });
  await finish(backupData({ ...source, repo, all: true }));
  const [chosen] = await eventsOf(restoreData({ ...restoring, resume: true }));
  expect(chosen).toMatchObject({ id: backup });
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
  await erase(to);
});

test('--every outlives a failed round, and ends cleanly between two', async () => {
  const [repo, proxy] = [newRepository(), await startFaultProxy(source)];
  const login = loginFlags({ ...source, port: proxy.port });
  const { child, ended } = startCommand([
    'backup',
    '--repo',
    repo,
    ...login,
    '--all',
    '--retry-for',
    '0',
    '--every',
    '2s',
    '--json',
  ]);
  let output = '';
  child.stdout!.on('data', (text) => (output += text));
  const rounds = () => output.split('"type":"summary"').length - 1;
  await until(async () => rounds() === 1);
  proxy.inject({ kind: 'cut', afterBytes: 0 });
  await until(async () => output.includes('ROUND_FAILED'));
  const before = rounds();
  await until(async () => rounds() > before);
  child.kill('SIGTERM');
  // A slow round is followed by the next at once, which the signal then interrupts.
  expect([0, 130]).toContain((await ended).code);
  const backups = await listed(repo);
  expect(backups.length).toBeGreaterThan(1);
  for (const [index, { started }] of backups.slice(1).entries()) expect(started >= backups[index].finished).toBe(true);
});

test('--every ends if the login fails in its first round', async () => {
  const login = loginFlags({ ...source, user: 'nobody_here' });
  const ended = await command('backup', '--repo', newRepository(), ...login, '--all', '--every', '1h');
  expect(ended).toMatchObject({ code: 3 });
});

test('backup takes the flags of prune, and the backup of a config file is never one to remove', async () => {
  const [repo, config] = [newRepository(), join(tempFolder(), 'config.json')];
  const ids = async () => (await listed(repo)).map(({ id }) => id);
  const dryRun = async (keep: string) => (await succeed(...backingUp(repo, '--keep-last', keep, '--dry-run'))).stdout;
  expect(await dryRun('1')).toContain('Dry run: 4 devices. Nothing');
  for (let round = 0; round < 2; round++) await finish(backupData({ ...source, repo, all: true }));
  const [first, second] = await ids();
  expect(await dryRun('2')).toContain('Dry run: 4 devices; 1 old backup to remove.');
  writeFileSync(config, JSON.stringify({ repo, backup: first, keepLast: 9 }));
  await succeed('prune', '--config', config);
  await succeed(...backingUp(repo, '--config', config, '--backup', second));
  expect(await ids()).toEqual([first, expect.not.stringContaining(second)]);
});

test('workers back up in shards, prune, and restore', async () => {
  const [root, { url: queue }] = [tempFolder(), await startValkey()];
  const repo = join(root, 'repository');
  startWorker(queue, ['-f', root, '--encrypt-to', key.recipient, '--identity', key.file]);
  const queued = ['--repo', repo, '--queue', queue, '--shards', '2'];
  await succeed('backup', ...queued, '--all');
  await writePoint();
  expect((await succeed('backup', ...queued, '--all', '--keep-last', '1', '--dry-run')).stdout).toContain(
    '1 old backup to remove',
  );
  expect((await succeed('backup', ...queued, '--all', '--keep-last', '1')).stdout).toMatch(
    /6 points unchanged.*1 old backup removed/,
  );
  expect(await listed(repo)).toMatchObject([{ shards: 2, state: 'good' }]);
  await succeed('restore', ...queued, '-h', `${target.host}:${target.port}`);
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
});
