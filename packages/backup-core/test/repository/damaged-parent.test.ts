import { cpSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { backUp, expectHolds, failAtLast, flipByte, listed, newKey } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { ramp, range } from '../support/memory.js';

const rows = [ramp('root.a.long', range(40_000)), ramp('root.a.d2', [5, 6]), ramp('root.a.d3', [7])];
const FAULTS: [string, (file: string) => void][] = [
  ['missing', (file) => rmSync(file)],
  ['short', (file) => truncateSync(file, 300)],
  ['changed in a block', (file) => flipByte(file, 5000)],
  ['changed before its first block', (file) => flipByte(file, 1)],
];

async function withParent(options = {}) {
  const home = newFolder();
  const [sun, mon, tue] = ['sun', 'mon', 'tue'].map((name) => join(home, name));
  await backUp(rows, { folder: sun, ...options });
  return { sun, mon, tue };
}

describe('--since stores again what was in a file that is', () => {
  test.each(FAULTS)('%s', async (_, spoil) => {
    for (const keys of [{}, { identity: newKey().identity }]) {
      const { sun, mon } = await withParent(keys);
      spoil(join(sun, '1.csv'));
      expect(await backUp(rows, { folder: mon, since: sun, ...keys })).toMatchObject({
        unchangedPoints: 3,
        warnings: [expect.stringMatching(/1\.csv.*stored again/)],
      });
      await expectHolds(mon, rows, keys);
    }
  });

  test('damaged in a grandparent, and shared by all devices', async () => {
    const { sun, mon, tue } = await withParent({ format: 'tsfile' });
    await backUp(rows, { folder: mon, since: sun });
    flipByte(join(sun, '0-0.tsfile'));
    const summary = await backUp(rows, { folder: tue, since: mon });
    expect(summary).toMatchObject({ unchangedPoints: 0, warnings: [expect.stringContaining('0-0.tsfile')] });
    await expectHolds(tue, rows);
  });

  test('damaged between an export and its --resume', async () => {
    const { sun, mon } = await withParent();
    await failAtLast(rows, { folder: mon, since: sun });
    flipByte(join(sun, '2.csv'));
    await backUp(rows, { folder: mon, since: sun, resume: true });
    await expectHolds(mon, rows);
  });
});

test("an incremental needs none of its parent's structure file", async () => {
  const { sun, mon } = await withParent();
  flipByte(join(sun, 'TIMESERIES_STRUCTURE.STRUCTURE'));
  expect(await backUp(rows, { folder: mon, since: sun })).toMatchObject({ unchangedPoints: 40_003 });
  await expectHolds(mon, rows);
});

describe('list fails', () => {
  const damage = (text: string) => ({ code: 'DAMAGED', message: expect.stringContaining(text) });

  test('for a missing or swapped ancestor', async () => {
    const { sun, mon, tue } = await withParent();
    await backUp(rows, { folder: mon, since: sun });
    await backUp(rows, { folder: tue, since: mon });
    expect(await listed(tue)).toHaveLength(4);
    rmSync(sun, { recursive: true });
    await expect(listed(tue)).rejects.toMatchObject(damage('that is missing'));
    cpSync((await withParent()).sun, sun, { recursive: true });
    await expect(listed(tue)).rejects.toMatchObject(damage('another one is there'));
  });

  test.each(FAULTS.slice(0, 2))('for a %s file, borrowed or its own', async (_, spoil) => {
    const { sun, mon } = await withParent();
    await backUp(rows, { folder: mon, since: sun });
    spoil(join(sun, '1.csv'));
    for (const folder of [sun, mon]) await expect(listed(folder)).rejects.toMatchObject(damage('1.csv'));
    rmSync(join(mon, 'TIMESERIES_STRUCTURE.STRUCTURE'));
    await expect(listed(mon)).rejects.toMatchObject(damage('2 faults'));
  });
});
