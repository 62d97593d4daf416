import { readFileSync, renameSync, rmSync, writeFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  backupData,
  type Batch,
  columnOf,
  convertBackup,
  fromFolder,
  fromRepository,
  listRepository,
  mapBatches,
  toRepository,
  verifyRepository,
} from '../../../src/index.js';
import { anyBatchOf, anyDevice } from '../../support/arbitraries.js';
import { HOUR, letPass } from '../../support/clock.js';
import { backUp as exportTo, expectHolds as expectFolderHolds, flipByte, newKey } from '../../support/exports.js';
import { filesIn, newFolder } from '../../support/folders.js';
import { finish, fromBatches, ramp, range, rowsOf } from '../../support/memory.js';
import { backUp, bytesIn, eventsOf, expectHolds, farm, listed, noisy, prune, SERVER, statusOf } from './support.js';

function withChangedPoint(batch: Batch, row: number): Batch {
  const values = [...(batch.columns[0] as { values: Float64Array }).values];
  return { ...batch, columns: [columnOf('DOUBLE', values.with(row, values[row] + 1))] };
}

test('any devices come back exactly, also from blocks that an earlier backup stored', async () => {
  const repo = newFolder();
  const devices = fc.uniqueArray(
    anyDevice.chain((entity) => anyBatchOf(entity)),
    { maxLength: 4, selector: ({ entity }) => entity.name },
  );
  const check = fc.asyncProperty(devices, async (batches) => {
    await backUp(batches, { repo });
    const reversed = batches.map(({ entity, times, columns }) => ({
      times,
      entity: { ...entity, columns: [{ name: 'added later', type: 'TEXT' as const }, ...entity.columns.toReversed()] },
      columns: [columnOf('TEXT', Array(times.length).fill(null)), ...columns.toReversed()],
    }));
    const { id, points, unchangedPoints } = await backUp(reversed, { repo });
    expect(unchangedPoints).toBe(points);
    await expectHolds({ repo, backup: id }, reversed);
  });
  await fc.assert(check, { seed: 14, numRuns: 20 });
});

describe.each([
  ['many small devices', 2000, 20],
  ['a few long devices', 6, 100_000],
])('%s', (_, devices, rows) => {
  test('five nights with a few changed points take under 1.25 times one, in few files, and each stands alone', async () => {
    const repo = newFolder();
    const nights = [farm(devices, rows)];
    const ids = [(await backUp(nights[0], { repo })).id];
    const first = bytesIn(repo);
    for (let night = 1; night < 5; night++) {
      const changed = range(devices > 100 ? 3 : 1, 333, night * 701).map((device) => device % devices);
      nights.push(
        nights[night - 1].map((batch, device) => (changed.includes(device) ? withChangedPoint(batch, night) : batch)),
      );
      ids.push((await backUp(nights[night], { repo })).id);
    }
    expect(bytesIn(repo) / first).toBeLessThan(1.25);
    expect(filesIn(repo).length).toBeLessThan(100);
    await prune({ repo, backup: [ids[0], ids[1], ids[3], ids[4]] });
    await expectHolds({ repo }, nights[2]);
  });
});

test('a failed run leaves no backup, and the next stores only the rest', async () => {
  const [repo, cacheDir, { encryptTo, identity }] = [newFolder(), newFolder(), newKey()];
  const batches = farm(4, 100);
  const failing = mapBatches((batch) => {
    if (batch.entity === batches[3].entity) throw new Error('halfway');
    return batch;
  });
  await expect(
    finish(fromBatches(batches).pipe(failing, toRepository({ repo, encryptTo, cacheDir, parallel: 1 }))),
  ).rejects.toThrow('halfway');
  expect(await listed(repo)).toEqual([]);
  expect(await backUp(batches, { repo, encryptTo, cacheDir })).toMatchObject({ points: 400, unchangedPoints: 300 });
  await expectHolds({ repo, identity }, batches);
});

describe('with a public key alone', () => {
  const { encryptTo, identity } = newKey();
  const batches = [ramp('root.secret_plant.turbine', range(500), () => 1234.5678), noisy(1, 500)];

  test('a backup is incremental, and a lost or spoilt cache costs only space', async () => {
    const options = { repo: newFolder(), encryptTo, cacheDir: newFolder() };
    const { repo, cacheDir } = options;
    await backUp(batches, options);
    expect(await backUp(batches, options)).toMatchObject({ unchangedPoints: 1000, warnings: [] });
    for (const name of filesIn(cacheDir)) flipByte(join(cacheDir, name), 30);
    expect(await backUp(batches, options)).toMatchObject({ unchangedPoints: 0 });
    rmSync(cacheDir, { recursive: true });
    expect(await backUp(batches, options)).toMatchObject({ unchangedPoints: 0 });
    expect(await backUp(batches, { ...options, cacheDir: newFolder(), identity })).toMatchObject({
      unchangedPoints: 1000,
    });
    expect(new Set((await listed(repo)).map(({ job }) => job)).size).toBe(1);
    for (const { id } of await listed(repo)) await expectHolds({ repo, identity, backup: id }, batches);
  });

  test('a cache that knows of pruned packs is not believed', async () => {
    const options = { repo: newFolder(), encryptTo, cacheDir: newFolder() };
    const { id } = await backUp(batches, options);
    await prune({ repo: options.repo, backup: id });
    expect(await backUp(batches, options)).toMatchObject({ unchangedPoints: 0 });
    await expectHolds({ repo: options.repo, identity }, batches);
  });

  test('a backup to a new key uses nothing that only the old one opens', async () => {
    const [repo, cacheDir, next] = [newFolder(), newFolder(), newKey()];
    await backUp(batches, { repo, encryptTo, cacheDir });
    await backUp(batches, { repo, encryptTo: next.encryptTo, cacheDir, identity });
    await expectHolds({ repo, identity: next.identity }, batches);
  });

  test('nothing readable shows a name, a value or a digest, and all but a restore needs no key', async () => {
    const [repo, plain, cacheDir] = [newFolder(), newFolder(), newFolder()];
    const origin = { selection: { include: ['root.secret_plant.**'] } };
    await backUp(batches, { repo, encryptTo, cacheDir }, origin);
    await backUp(batches, { repo: plain }, origin);
    const readable = (folder: string, name: string) => {
      const bytes = readFileSync(join(folder, name));
      const footer = /^(packs|contents)/.test(name) ? bytes.readUInt32BE(bytes.length - 4) + 8 : 0;
      return (
        name + (bytes[0] === 0x1f ? gunzipSync(bytes.subarray(0, bytes.length - footer)) : bytes).toString('latin1')
      );
    };
    // Those of the blocks. The record has that of the index's root, which holds a random id.
    const digests = filesIn(cacheDir)
      .filter((name) => name.endsWith('-1'))
      .flatMap((name) =>
        JSON.parse(gunzipSync(readFileSync(join(cacheDir, name))).toString()).entries.map(
          ([digest]: string[]) => digest,
        ),
      );
    const secrets = new RegExp(['secret_plant', 'turbine', 'memory', encryptTo, ...digests].join('|'));
    expect(
      filesIn(plain).filter((name) => name.startsWith('contents') && secrets.test(readable(plain, name))),
    ).not.toEqual([]);
    expect(filesIn(repo).filter((name) => secrets.test(readable(repo, name)))).toEqual([]);

    expect(await statusOf({ repo, maxAge: '1h' })).toMatchObject({ isHealthy: true });
    expect((await eventsOf(verifyRepository({ repo }))).at(-1)).toMatchObject({ type: 'checked', backups: 1 });
    expect((await eventsOf(verifyRepository({ repo, backup: 'latest' }))).at(-1)).toMatchObject({ type: 'checked' });
    await expect(rowsOf(fromRepository({ repo }))).rejects.toMatchObject({ code: 'ACCESS' });
    await expect(eventsOf(verifyRepository({ repo, identity: newKey().identity }))).rejects.toMatchObject({
      code: 'ACCESS',
    });
    await expect(backUp(batches, { repo })).rejects.toThrow(/is encrypted, and no key/);
    await expect(backUp(batches, { repo: plain, encryptTo })).rejects.toThrow(/is not encrypted/);
  });
});

test('a passphrase opens a repository after one copy of its key is damaged, a wrong one writes nothing, and a lost key is seen', async () => {
  const [repo, batches] = [newFolder(), farm(2, 10)];
  await backUp(batches, { repo, passphrase: 'right' });
  const before = filesIn(repo);
  await expect(backUp(batches, { repo, passphrase: 'wrong' })).rejects.toMatchObject({ code: 'ACCESS' });
  expect(filesIn(repo)).toEqual(before);
  writeFileSync(
    join(
      repo,
      before.find((name) => name.startsWith('keys/'))!,
    ),
    'junk',
  );
  await expectHolds({ repo, passphrase: 'right' }, batches);
  await expect(eventsOf(verifyRepository({ repo }))).rejects.toThrow(/two copies/);
  await backUp(batches, { repo, passphrase: 'right' });
  await eventsOf(verifyRepository({ repo }));
  rmSync(join(repo, 'keys'), { recursive: true });
  await expect(eventsOf(verifyRepository({ repo }))).rejects.toThrow(/which the passphrase opens, is missing/);
  expect(await statusOf({ repo })).toMatchObject({ code: 'DAMAGED' });
});

describe('choosing a backup', () => {
  test('takes the latest, an id, or the last that had finished by a time', async () => {
    const repo = newFolder();
    const versions = [0, 1, 2].map((version) => farm(1, 5, version));
    for (const batches of versions) {
      await backUp(batches, { repo });
      letPass(HOUR);
    }
    const [first, second] = await listed(repo);
    const justBefore = (date: string) => new Date(Date.parse(date) - 1).toISOString();
    await expectHolds({ repo }, versions[2]);
    await expectHolds({ repo, backup: first.id.slice(0, 8).toUpperCase() }, versions[0]);
    await expectHolds({ repo, asOf: second.finished }, versions[1]);
    await expectHolds(
      { repo, asOf: justBefore(second.finished).replace('Z', '').replace('T', ' '), timeZone: 'UTC' },
      versions[0],
    );
    await expectHolds({ repo, asOf: 'now() - 90m' }, versions[1]);
    await expect(rowsOf(fromRepository({ repo, asOf: justBefore(first.finished) }))).rejects.toThrow(
      /no backup had finished/,
    );
    await expect(rowsOf(fromRepository({ repo, asOf: 'yesterday' }))).rejects.toThrow(/`asOf` yesterday is not a time/);

    const to = newFolder();
    const { events } = await finish(convertBackup({ repo, backup: second.id, to, format: 'CSV' }));
    expect(events[0]).toMatchObject({ type: 'chosen', id: second.id, finished: second.finished });
    await expectFolderHolds(to, versions[1]);
    await expect(rowsOf(fromFolder({ folder: repo }))).rejects.toThrow(/is a repository/);
  });

  test('asks where there are several selections, which still share their blocks', async () => {
    const [repo, batches] = [newFolder(), farm(2, 5)];
    const { job } = await backUp(batches.slice(1), { repo }, { selection: { include: ['root.farm.t1'] } });
    expect(await backUp(batches, { repo })).toMatchObject({ unchangedPoints: 5 });
    await expect(rowsOf(fromRepository({ repo }))).rejects.toThrow(
      /2 servers or selections.*root\.farm\.t1.*everything/,
    );
    await expectHolds({ repo, job }, batches.slice(1));
  });
});

test('shards make one backup once all are there, and never with those of another night', async () => {
  const repo = newFolder();
  const shard = (index: number, version: number) =>
    backUp([noisy(index - 1, 5, version)], { repo }, { selection: { shard: `${index}/2` } });
  expect(await shard(1, 0)).toMatchObject({ missingShards: 1 });
  await expect(rowsOf(fromRepository({ repo }))).rejects.toThrow(/no finished backup/);
  letPass(2 * HOUR);
  await shard(2, 1);
  expect((await listed(repo)).map(({ state }) => state)).toEqual(['unfinished', 'unfinished']);
  await shard(1, 1);
  await expectHolds({ repo }, farm(2, 5, 1));
  await Promise.all([shard(1, 2), shard(2, 2)]);
  await shard(2, 3);
  await expectHolds({ repo }, farm(2, 5, 2));
  await prune({ repo, keepLast: 1 });
  await shard(1, 3);
  expect((await listed(repo)).map(({ state }) => state)).toEqual(['good', 'good']);
  await expectHolds({ repo }, farm(2, 5, 3));
});

test('a shard uses again what the last whole backup stored, however that was cut', async () => {
  const [repo, batches] = [newFolder(), farm(6, 5)];
  await backUp(batches, { repo });
  for (const count of [2, 3, 3, 2]) {
    for (const index of range(count, 1, 1)) {
      const own = batches.filter((_, at) => at % count === index - 1);
      const { unchangedPoints } = await backUp(own, { repo }, { selection: { shard: `${index}/${count}` } });
      expect([count, index, unchangedPoints]).toEqual([count, index, 5 * own.length]);
    }
  }
  await backUp(batches.slice(0, 1), { repo }, { selection: { shard: '1/4' } });
  expect(await backUp(batches, { repo })).toMatchObject({ unchangedPoints: 30 });
});

test('shards that had another now() claim only the times that all of them cover', async () => {
  const repo = newFolder();
  for (const index of [1, 2]) {
    const resolved = { nowMs: index, times: [[String(index), String(100 + index)] as const] };
    await backUp([noisy(index, 1)], { repo }, { selection: { where: 'time < now()', resolved, shard: `${index}/2` } });
  }
  const [item] = await eventsOf(listRepository({ repo, backup: 'latest' }));
  expect(item).toMatchObject({ shards: 2, selection: { resolved: { times: [['2', '101']] } } });
});

test('a chain of folders is brought in with its own times, once, and a later backup builds on it', async () => {
  const [repo, monday, { encryptTo, identity }] = [newFolder(), newFolder(), newKey()];
  const tuesday = join(monday, '../tuesday');
  const versions = [farm(3, 50), [...farm(2, 50), noisy(2, 50, 1)]];
  await exportTo(versions[0], { folder: monday, format: 'CSV' }, { server: SERVER });
  letPass(HOUR);
  await exportTo(versions[1], { folder: tuesday, format: 'CSV', since: monday }, { server: SERVER });
  letPass(HOUR);
  const options = { repo, encryptTo, cacheDir: newFolder() };
  expect(await finish(backupData({ ...options, from: tuesday }))).toMatchObject({
    broughtBackups: 2,
    unchangedPoints: 100,
  });
  expect(await finish(backupData({ ...options, from: tuesday }))).toMatchObject({ broughtBackups: 0 });
  expect(await backUp(versions[1], options)).toMatchObject({ unchangedPoints: 150 });
  await expectHolds({ repo, identity, asOf: 'now() - 90m' }, versions[0]);
  await expectHolds({ repo, identity, asOf: 'now() - 30m' }, versions[1]);
  expect(await listed(repo)).toHaveLength(3);
});

test('a folder that is brought in by shards of two counts gives two whole backups', async () => {
  const [repo, from, batches] = [newFolder(), newFolder(), farm(8, 5)];
  await exportTo(batches, { folder: from }, { server: SERVER });
  for (const shard of ['1/2', '1/3', '2/3', '2/2', '3/3']) await finish(backupData({ repo, from, shard }));
  const backups = await listed(repo);
  expect(backups.map(({ state }) => state)).toEqual(['good', 'good']);
  for (const { id } of backups) await expectHolds({ repo, backup: id }, batches);
});

test('an encrypted folder is not brought into a plain repository', async () => {
  const [repo, from, { encryptTo, identity }] = [newFolder(), newFolder(), newKey()];
  await exportTo(farm(1, 5), { folder: from, encryptTo });
  await backUp(farm(1, 5), { repo });
  for (const dryRun of [true, false])
    await expect(finish(backupData({ repo, from, identity, dryRun }))).rejects.toThrow(/not encrypted/);
});

test('a folder with other files is not made a repository, and a moved one works', async () => {
  const [used, repo, moved] = [newFolder(), newFolder(), newFolder()];
  mkdirSync(join(used, 'backups'), { recursive: true });
  writeFileSync(join(used, 'backups', 'notes.txt'), 'mine');
  await expect(backUp(farm(1, 5), { repo: used })).rejects.toThrow(/holds backups\/notes.txt/);
  await expect(eventsOf(listRepository({ repo: used }))).rejects.toThrow(/is not a repository/);
  await backUp(farm(1, 5), { repo });
  renameSync(repo, moved);
  await expectHolds({ repo: moved }, farm(1, 5));
});
