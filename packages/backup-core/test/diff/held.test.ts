import { expect, test } from '@jest/globals';
import { HoldingSearch } from '../../src/repository/diff/what-backup-holds.js';
import { ramp, range } from '../support/memory.js';
import { backupOf, choose, opened, rowBackup, signal } from './support.js';

const SPAN = 32_768;
const long = ramp('root.a.long', range(4 * 16_384, 2));

test('only the blocks at the edges of the chosen times are read, and only for the first backup that has them', async () => {
  const selection = choose({ include: ['root.a.long'], where: `time >= 5 and time <= ${3 * SPAN + 1}` });
  const search = new HoldingSearch(signal);
  const held = { devices: 1, tables: 0, points: 3 * 16_384 - 2, first: '6', last: `${3 * SPAN}`, precision: 'ms' };
  const [first, second] = [await opened(await rowBackup([long])), await opened(await rowBackup([long]))];
  expect(await search.whatBackupHolds(first.backup, selection)).toEqual(held);
  expect(first.blocksRead().map((block) => Number(block.first))).toEqual([0, 3 * SPAN]);
  expect(await search.whatBackupHolds(second.backup, selection)).toEqual(held);
  expect(second.reads).toEqual([]);
});

test('a time between two points, and a pattern that matches nothing, are not held', async () => {
  const { backup } = await opened(await rowBackup([long]));
  expect(await new HoldingSearch(signal).whatBackupHolds(backup, choose({ where: 'time = 7' }))).toBeUndefined();
  expect(await new HoldingSearch(signal).whatBackupHolds(backup, choose({ include: ['root.b.**'] }))).toBeUndefined();
});

test("a snapshot's files are read once for all snapshots that have them, and its expired points are not held", async () => {
  const contents = { entities: [long.entity], batches: [], files: [{ version: 1, batches: [long] }] };
  const [selection, search] = [choose({ where: 'time < 100' }), new HoldingSearch(signal)];
  const ask = async (expiredBefore?: bigint) => {
    const { backup, reads } = await opened(await backupOf({ ...contents, expiredBefore }));
    return { ...(await search.whatBackupHolds(backup, selection)), wasRead: reads.length > 0 };
  };
  expect(await ask()).toMatchObject({ points: 50, first: '0', last: '98', wasRead: true });
  expect(await ask()).toMatchObject({ points: 50, wasRead: false });
  expect(await ask(11n)).toMatchObject({ points: 44, first: '12' });
});
