import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import {
  fromRepository,
  type JobEvent,
  localStore,
  verifyRepository,
  type VerifyRepositoryOptions,
} from '../../../src/index.js';
import { withChanges } from '../../../src/stores/store.js';
import { flipByte, newKey } from '../../support/exports.js';
import { filesIn, newFolder } from '../../support/folders.js';
import { rowsOf } from '../../support/memory.js';
import { backUp, bytesIn, expectHolds, farm, listed, noisy, prune, statusOf } from './support.js';

async function verify(options: VerifyRepositoryOptions) {
  const warnings: string[] = [];
  const error = await verifyRepository(options)
    .forEach(
      (event) => void ((event as JobEvent).type === 'warning' && warnings.push((event as { message: string }).message)),
    )
    .catch((failure) => failure);
  return { code: error?.code, message: error?.message, warnings };
}

const largestIn = (repo: string) =>
  filesIn(repo)
    .map((name) => join(repo, name))
    .sort((one, other) => statSync(other).size - statSync(one).size)[0];

describe.each([
  ['plain', undefined],
  ['encrypted', newKey()],
])('a %s repository', (_, key) => {
  const [writing, reading] = [{ encryptTo: key?.encryptTo }, { identity: key?.identity }];

  test('names what one changed byte has cost, keeps the rest, and heals with the next backup', async () => {
    const [repo, cacheDir, batches] = [newFolder(), newFolder(), farm(4, 10_000)];
    const spared = await backUp(batches, { repo, cacheDir, ...writing, parallel: 1 });
    const later = [noisy(0, 10, 1), ...batches.slice(1)];
    const whole = await backUp(later, { repo, cacheDir, ...writing });
    flipByte(largestIn(repo), 5000);

    expect(await verify({ repo, ...reading })).toMatchObject({
      code: 'DAMAGED',
      warnings: [
        expect.stringMatching(`SHA-256 is wrong; that affects backup ${spared.id}$`),
        `lost in backup ${spared.id}: 10000 points of root.farm.t0 from 2027-01-15T08:00:00.000Z to 2027-01-15T10:46:39.000Z`,
      ],
    });
    expect((await listed(repo)).map(({ state }) => state)).toEqual(['damaged', 'good']);
    expect(await statusOf({ repo })).toMatchObject({ code: 'DAMAGED', damagedFiles: 1 });
    await expect(rowsOf(fromRepository({ repo, backup: spared.id, ...reading }))).rejects.toMatchObject({
      code: 'DAMAGED',
    });
    await expectHolds({ repo, backup: spared.id, include: 'root.farm.t3', ...reading }, batches.slice(3));
    await expectHolds({ repo, backup: spared.id, skipDamaged: true, ...reading }, batches.slice(1));
    await expectHolds({ repo, backup: whole.id, ...reading }, later);

    await backUp(batches, { repo, cacheDir, ...writing });
    await expectHolds({ repo, ...reading }, batches);
    await prune({ repo, keepLast: 1 });
    expect(await verify({ repo })).toEqual({ warnings: [] });
    expect(await statusOf({ repo })).toMatchObject({ isHealthy: true });
    expect(filesIn(repo).filter((name) => name.startsWith('damage'))).toEqual([]);
  });

  test('loses no more than one file holds, whichever is changed, cut or gone, and the next backup is whole unasked', async () => {
    const [model, cacheDir] = [newFolder(), newFolder()];
    const versions = [farm(2, 50), farm(2, 50, 1)];
    const ids: string[] = [];
    for (const batches of versions) ids.push((await backUp(batches, { repo: model, cacheDir, ...writing })).id);
    const faults = [
      (file: string) => flipByte(file, statSync(file).size >> 1),
      (file: string) => truncateSync(file, 20),
      rmSync,
    ];
    const repo = `${model}-original`;
    cpSync(model, repo, { recursive: true });
    for (const [index, name] of filesIn(repo).entries()) {
      rmSync(model, { recursive: true });
      cpSync(repo, model, { recursive: true });
      faults[index % faults.length](join(model, name));
      const restored = await Promise.allSettled(
        ids.map((backup, at) => expectHolds({ repo: model, backup, ...reading }, versions[at])),
      );
      const failed = restored.flatMap((result) => (result.status === 'rejected' ? [result.reason.code] : []));
      const holdsRows = /^backups|^packs.*-1$/.test(name);
      expect({ name, failed }).toEqual({ name, failed: holdsRows ? [expect.stringMatching(/DAMAGED|USAGE/)] : [] });
      const { id } = await backUp(versions[1], { repo: model, cacheDir, ...writing });
      await expectHolds({ repo: model, backup: id, ...reading }, versions[1]);
    }
  });
});

test('damage that a restore meets is known to status', async () => {
  const repo = newFolder();
  await backUp(farm(2, 5000), { repo });
  flipByte(largestIn(repo), 5000);
  await expect(rowsOf(fromRepository({ repo }))).rejects.toMatchObject({ code: 'DAMAGED' });
  expect(await statusOf({ repo })).toMatchObject({ code: 'DAMAGED' });
});

test('damage is forgotten once the file is put back', async () => {
  const repo = newFolder();
  await backUp(farm(2, 5000), { repo });
  const [file, bytes] = [largestIn(repo), readFileSync(largestIn(repo))];
  rmSync(file);
  expect(await verify({ repo, sample: '1%' })).toMatchObject({
    code: 'DAMAGED',
    message: expect.stringContaining('is missing'),
  });
  writeFileSync(file, bytes);
  expect(await verify({ repo })).toEqual({ warnings: [] });
  expect(await statusOf({ repo })).toMatchObject({ isHealthy: true });
});

test('a damaged record stops the freeing of space until its backup is given up', async () => {
  const repo = newFolder();
  const ids = [];
  for (const version of [0, 1, 2]) ids.push((await backUp(farm(1, 500, version), { repo })).id);
  flipByte(
    join(
      repo,
      filesIn(repo).find((name) => name.includes(ids[1]))!,
    ),
    40,
  );
  await expect(prune({ repo, keepLast: 2 })).rejects.toThrow(`what backup ${ids[1]} needs is unknown`);
  expect(await verify({ repo })).toMatchObject({ code: 'DAMAGED', message: expect.stringContaining(ids[1]) });
  expect((await prune({ repo, backup: ids[1] })).freedBytes).toBeGreaterThan(8000);
  await expectHolds({ repo }, farm(1, 500, 2));
});

test('verify reads shared data once, and a sample reads less', async () => {
  const folder = newFolder();
  for (let night = 1; night <= 10; night++) await backUp(farm(night, 10_000), { repo: folder });
  let read = 0;
  const store = localStore(folder);
  const repo = withChanges(store, {
    async *read(name, range) {
      for await (const chunk of store.read(name, range)) yield ((read += chunk.length), chunk);
    },
  });
  await verify({ repo });
  expect(read / bytesIn(folder)).toBeGreaterThan(0.99);
  expect(read / bytesIn(folder)).toBeLessThan(1.2);
  read = 0;
  await verify({ repo, sample: '10%' });
  expect(read / bytesIn(folder)).toBeLessThan(0.4);
  expect(await verify({ repo, sample: '10' })).toMatchObject({ code: 'USAGE' });
});
