import { readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import {
  BackupError,
  fromRepository,
  localStore,
  mapBatches,
  pruneRepository,
  type SummaryEvent,
  toRepository,
  verifyRepository,
} from '../../../src/index.js';
import { thenPrune } from '../../../src/jobs/repository/prune.js';
import { offsetsOf } from '../../../src/model/time-zone.js';
import { noteFailure } from '../../../src/repository/packed/failures.js';
import { newRunId } from '../../../src/repository/packed/names.js';
import { reasonsToKeep, type Rules } from '../../../src/repository/packed/prune/retention.js';
import type { StoredBackup } from '../../../src/repository/packed/stored-backups.js';
import { withChanges } from '../../../src/stores/store.js';
import { DAY, HOUR, letPass } from '../../support/clock.js';
import { newKey } from '../../support/exports.js';
import { filesIn, newFolder } from '../../support/folders.js';
import { finish, fromBatches, range, rowsOf } from '../../support/memory.js';
import { backUp, bytesIn, eventsOf, expectHolds, farm, listed, noisy, prune, SERVER, statusOf } from './support.js';

describe('rules', () => {
  // Every 12 hours from Friday 1 January to Wednesday 3 March.
  const times = range(124, 12 * HOUR, Date.parse('2027-01-01T08:00Z'));
  const backups = times.map((finishedMs) => ({ finishedMs, isWhole: true, hasPoints: true }) as StoredBackup);
  const kept = (rules: Partial<Rules>, isDamaged = (backup: StoredBackup) => !backup) =>
    [...reasonsToKeep(backups, { offsetAt: offsetsOf('UTC'), nowMs: times.at(-1)! + HOUR, ...rules }, isDamaged).keys()]
      .map(({ finishedMs }) => new Date(finishedMs).toISOString().slice(5, 13))
      .sort();

  test.each([
    [{ keepLast: 2 }, ['03-03T08', '03-03T20']],
    [{ keepWithinMs: 25 * HOUR }, ['03-02T20', '03-03T08', '03-03T20']],
    [{ keepWithinMs: 1 }, ['03-03T20']],
    [{ keepDaily: 2 }, ['03-02T20', '03-03T20']],
    [{ keepDaily: 3, offsetAt: offsetsOf('Asia/Shanghai') }, ['03-02T08', '03-03T08', '03-03T20']],
    [{ keepWeekly: 3 }, ['02-21T20', '02-28T20', '03-03T20']],
    [{ keepMonthly: 9, keepLast: 2 }, ['01-31T20', '02-28T20', '03-03T08', '03-03T20']],
  ])('%j', (rules, expected) => expect(kept(rules)).toEqual(expected));

  test("a damaged backup takes no good one's place", () => {
    expect(kept({ keepLast: 1 }, ({ finishedMs }) => finishedMs >= times.at(-2)!)).toEqual(['03-02T20', '03-03T20']);
  });
});

test('prune needs a rule, and keeps the last good backup of each job, and the last with points', async () => {
  const repo = newFolder();
  const other = await backUp(farm(1, 5), { repo }, { selection: { include: ['root.farm.t0'] } });
  await backUp(farm(2, 5), { repo });
  const [full, empty] = [await backUp(farm(3, 5), { repo }), await backUp([], { repo })];
  letPass(30 * DAY);
  await expect(prune({ repo })).rejects.toThrow('needs a rule');
  await expect(prune({ repo, keepWithin: '3M' })).rejects.toThrow('not a duration');
  await expect(prune({ repo, keepLast: 0 })).rejects.toMatchObject({ code: 'USAGE' });
  await expect(prune({ repo, backup: [full.id, 'none'] })).rejects.toThrow('has no backup none');
  await expect(prune({ repo, backup: full.id[0] })).rejects.toThrow('too short');
  expect(await prune({ repo, keepWithin: '1 D' })).toMatchObject({ removedBackups: 1, keptBackups: 3 });
  expect((await listed(repo)).map(({ id }) => id)).toEqual([other.id, full.id, empty.id]);
});

test.each([
  ['plain', undefined],
  ['encrypted', newKey()],
])('prune frees the unused parts of %s packs without a key, as its dry run said', async (_, key) => {
  const [repo, fresh, batches] = [newFolder(), newFolder(), farm(12, 16_000)];
  const options = { encryptTo: key?.encryptTo, cacheDir: newFolder(), parallel: 1 };
  await backUp(batches, { repo, ...options });
  for (const left of [batches.filter((_, at) => at % 6 < 3), batches.slice(7, 9)]) {
    expect(await backUp(left, { repo, ...options })).toMatchObject({ unchangedPoints: left.length * 16_000 });
    const [names, before] = [filesIn(repo), bytesIn(repo)];
    const planned = await prune({ repo, keepLast: 1, dryRun: true });
    expect(filesIn(repo)).toEqual(names);
    const { freedBytes } = await prune({ repo, keepLast: 1 });
    expect(planned.freedBytes / freedBytes).toBeCloseTo(1, 2);
    expect((before - bytesIn(repo)) / freedBytes).toBeCloseTo(1, 2);
    await expectHolds({ repo, identity: key?.identity }, left);
    await eventsOf(verifyRepository({ repo }));
  }
  await backUp(batches.slice(7, 9), { repo: fresh, ...options });
  expect(bytesIn(repo) - bytesIn(fresh)).toBeLessThan(key ? 140_000 : 5000);
  await backUp(batches, { repo, ...options });
  await expectHolds({ repo, identity: key?.identity }, batches);
});

test('a backup that a prune takes for dead fails, and leaves no record', async () => {
  const repo = newFolder();
  await backUp(farm(1, 5), { repo });
  const stalling = mapBatches(async (batch) => {
    letPass(2 * HOUR);
    await prune({ repo, keepLast: 1 });
    return batch;
  });
  await expect(
    finish(fromBatches(farm(1, 5, 1), { server: SERVER }).pipe(stalling, toRepository({ repo }))),
  ).rejects.toThrow('took this backup for dead');
  const { jobs } = await statusOf({ repo });
  expect(jobs[0].runs.map(({ state, cause }) => cause ?? state)).toEqual(['good', 'KILLED']);
});

test.each([/^backups/, /^packs.*-1$/])(
  'no rule removes the last good backup when a later one has lost %s unnoticed',
  async (lost) => {
    const repo = newFolder();
    await backUp(farm(1, 50), { repo });
    const before = filesIn(repo);
    await backUp(farm(1, 50, 1), { repo });
    truncateSync(
      join(
        repo,
        filesIn(repo).find((name) => lost.test(name) && !before.includes(name))!,
      ),
      20,
    );
    await prune({ repo, keepLast: 1 }).catch(({ code }) => expect(code).toBe('DAMAGED'));
    const [good, spoilt] = await listed(repo);
    expect(spoilt.state).toBe('damaged');
    await expectHolds({ repo, backup: good.id }, farm(1, 50));
  },
);

test('a backup that was taken with a fast clock is not healthy, and does not displace later ones', async () => {
  const repo = newFolder();
  letPass(365 * DAY);
  await backUp(farm(1, 5), { repo });
  letPass(-365 * DAY);
  expect(await statusOf({ repo, maxAge: '26h' })).toMatchObject({ code: 'OVERDUE' });
  await backUp(farm(1, 5, 1), { repo });
  await expectHolds({ repo }, farm(1, 5, 1));
  await prune({ repo, keepLast: 1 });
  await expectHolds({ repo }, farm(1, 5, 1));
  expect(await statusOf({ repo, maxAge: '26h' })).toMatchObject({ isHealthy: true });
});

test('no rule removes a backup while it is read', async () => {
  const repo = newFolder();
  const { id } = await backUp(farm(3, 5), { repo });
  await backUp(farm(3, 5, 1), { repo });
  const pruning = mapBatches(async (batch) => {
    expect(await eventsOf(pruneRepository({ repo, keepLast: 1 }))).toMatchObject([{ reasons: ['being read'] }, {}, {}]);
    return batch;
  });
  expect(await rowsOf(fromRepository({ repo, backup: id }).pipe(pruning))).toHaveLength(3);
  expect(await prune({ repo, keepLast: 1 })).toMatchObject({ removedBackups: 1 });
});

test('a backup that lacks a shard stays for a day, and for as long as its job is at work', async () => {
  const repo = newFolder();
  const reasons = async () => (await eventsOf(pruneRepository({ repo, keepLast: 1, dryRun: true })))[0];
  await backUp(farm(1, 5), { repo }, { selection: { shard: '1/2' } });
  expect(await reasons()).toMatchObject({ reasons: ['unfinished'] });
  letPass(2 * DAY);
  expect(await reasons()).toMatchObject({ reasons: [] });
  let meanwhile: unknown;
  const looking = mapBatches(async (batch) => {
    meanwhile = await reasons();
    return batch;
  });
  const shard = fromBatches(farm(1, 5), { server: SERVER, selection: { shard: '2/2' } });
  await finish(shard.pipe(looking, toRepository({ repo })));
  expect(meanwhile).toMatchObject({ reasons: ['unfinished'] });
});

test('past a hundred backups, every other round frees space', async () => {
  const repo = newFolder();
  for (const version of range(102)) await backUp(farm(1, 1, version), { repo });
  const freed: boolean[] = [];
  for (const version of range(4, 1, 102)) {
    const summary = await backUp(farm(1, 1, version), { repo });
    const [pruned] = await eventsOf(thenPrune({ repo, keepLast: 102 }, summary));
    expect(pruned).toMatchObject({ removedBackups: 1 });
    freed.push((pruned as SummaryEvent).freedBytes! > 0);
  }
  expect(freed).toEqual([false, true, false, true]);
});

test('a prune reads the footer of each pack once', async () => {
  const folder = newFolder();
  for (const count of [1, 2, 3]) await backUp(farm(count, 5), { repo: folder });
  const store = localStore(folder);
  const reads: string[] = [];
  const repo = withChanges(store, {
    read: (name, range) => (reads.push(`${name} ${range?.start}`), store.read(name, range)),
  });
  await prune({ repo, keepLast: 3 });
  const ofPacks = reads.filter((read) => read.startsWith('packs/'));
  expect(ofPacks.length).toBeGreaterThan(3);
  expect(ofPacks).toEqual([...new Set(ofPacks)]);
});

test('prune frees what it can on a full disk', async () => {
  const folder = newFolder();
  const batches = farm(4, 2000);
  await backUp(batches, { repo: folder });
  await backUp(farm(4, 2000, 1), { repo: folder });
  await backUp(batches.slice(0, 1), { repo: folder });
  await backUp(farm(1, 2000, 1), { repo: folder });
  const store = localStore(folder);
  const full = () => Promise.reject(new BackupError('STORAGE', 'the disk is full'));
  const repo = withChanges(store, {
    create: full,
    put: (name, bytes) => (bytes.length > 0 ? full() : store.put(name, bytes)),
  });
  const before = bytesIn(folder);
  await prune({ repo, keepLast: 1 });
  expect(bytesIn(folder)).toBeLessThan(0.6 * before);
  await expectHolds({ repo }, farm(1, 2000, 1));
});

test('a job that has never succeeded stays overdue while another succeeds', async () => {
  const repo = newFolder();
  await backUp(farm(1, 5), { repo });
  await noteFailure(localStore(repo), {
    endedMs: Date.now(),
    job: 'aaaaaaaa-bbbbbbbb',
    cause: 'CONNECTION',
    run: newRunId(),
  });
  letPass(HOUR);
  await backUp(farm(1, 5), { repo });
  await prune({ repo, keepLast: 1 });
  expect(await statusOf({ repo, maxAge: '2h' })).toMatchObject({
    code: 'OVERDUE',
    jobs: [{ isOverdue: false }, { isOverdue: true }],
  });
  expect(await statusOf({ repo, maxAge: '30m' })).toMatchObject({ isHealthy: true });
});

test('frequent backups do not leave ever more packs in use', async () => {
  const repo = newFolder();
  const batches = range(70).map((device) => noisy(device, 3));
  for (let count = 1; count <= batches.length; count++) await backUp(batches.slice(0, count), { repo });
  await prune({ repo, keepLast: 1 });
  expect(filesIn(repo).length).toBeLessThan(batches.length);
  await expectHolds({ repo }, batches);
});

test('list and status read only names, however many backups there are', async () => {
  const folder = newFolder();
  for (const version of range(20)) await backUp(farm(1, 2, version), { repo: folder });
  const store = localStore(folder);
  const read = new Set<string>();
  const repo = withChanges(store, { read: (name, range) => (read.add(name), store.read(name, range)) });
  expect(await listed(repo)).toHaveLength(20);
  await statusOf({ repo });
  // The latest record and its index name the server.
  expect(read.size).toBe(2);
});

test('status fails when the last good backup is too old, and writes metrics that others can read either way', async () => {
  const [repo, metricsFile] = [newFolder(), newFolder()];
  const metrics = () => readFileSync(metricsFile, 'utf8');
  expect(await statusOf({ repo, metricsFile })).toMatchObject({ code: 'USAGE' });
  expect(metrics()).toContain(`iotdb_backup_healthy{repo="${repo}"} 0\n`);
  const { job } = await backUp(farm(1, 5), { repo });
  letPass(25 * HOUR);
  expect(await statusOf({ repo, maxAge: '26h', metricsFile })).toMatchObject({ isHealthy: true, code: undefined });
  expect(metrics()).toContain(`iotdb_backup_backups{repo="${repo}",job_id="${job}"} 1\n`);
  expect(statSync(metricsFile).mode & 0o044).toBe(0o044 & ~process.umask());
  letPass(2 * HOUR);
  expect(await statusOf({ repo, maxAge: '26h', metricsFile })).toMatchObject({ isHealthy: false, code: 'OVERDUE' });
  expect(metrics()).toContain(`iotdb_backup_healthy{repo="${repo}"} 0\n`);
  expect(await statusOf({ repo, metricsFile: join(metricsFile, 'inside') })).toMatchObject({ code: 'STORAGE' });
  expect(await eventsOf(pruneRepository({ repo, keepLast: 1 }))).toMatchObject([
    { reasons: ['last'] },
    { freedBytes: 0 },
  ]);
});
