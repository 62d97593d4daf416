import { expect, test } from '@jest/globals';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { verifyRepository } from '../../src/index.js';
import * as repository from '../repository/packed/support.js';
import { backUp, expectHolds, failAtLast, newKey } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { ramp } from '../support/memory.js';

const batchesOf = (value: number) => ['a', 'b', 'c', 'd'].map((name) => ramp(`root.p.${name}`, [1, 2], () => value));
const foldersIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ parentPath, name }) => join(parentPath, name));

/** As if someone had opened the folder, and each one inside it, on a Mac and on Windows. */
function browse(top: string) {
  mkdirSync(top, { recursive: true });
  for (const folder of [top, ...foldersIn(top)]) {
    const shadows = readdirSync(folder).flatMap((name) => (name.startsWith('.') ? [] : `._${name}`));
    for (const name of ['.DS_Store', 'Thumbs.db', 'desktop.ini', ...shadows]) writeFileSync(join(folder, name), 'x');
  }
}

test.each([
  ['plain', {}],
  ['encrypted', newKey()],
])('a %s export that is browsed at each step is begun, replaced, resumed and read', async (_, keys) => {
  const folder = newFolder();
  const identity = 'identity' in keys ? { identity: keys.identity } : {};
  browse(folder);
  await backUp(batchesOf(1), { folder, ...keys });
  browse(folder);
  await expectHolds(folder, batchesOf(1), identity);
  await failAtLast(batchesOf(2), { folder, overwrite: true, ...keys });
  browse(folder);
  expect(foldersIn(folder)).toContain(join(folder, 'replacement'));
  await backUp(batchesOf(2), { folder, overwrite: true, resume: true, ...keys });
  expect(foldersIn(folder)).toEqual([]);
  await expectHolds(folder, batchesOf(2), identity);
});

test('a repository that is browsed at each step is made, added to, pruned, checked and read', async () => {
  const repo = newFolder();
  for (const value of [1, 2]) {
    browse(repo);
    await repository.backUp(batchesOf(value), { repo });
  }
  browse(repo);
  await repository.prune({ repo, keepLast: 1 });
  expect(await repository.listed(repo)).toHaveLength(1);
  const events = await repository.eventsOf(verifyRepository({ repo }));
  expect(events.filter(({ type }) => type === 'warning')).toEqual([]);
  await repository.expectHolds({ repo }, batchesOf(2));
});
