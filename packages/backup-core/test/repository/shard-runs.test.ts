import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { convertBackup, fromFolder, type ToFolderOptions, verifyBackup } from '../../src/index.js';
import { DAY, HOUR, letPass } from '../support/clock.js';
import { backUp, expectHolds, failAtLast, listed, newKey, rewriteHeader } from '../support/exports.js';
import { filesIn, newFolder } from '../support/folders.js';
import { finish, ramp, rowsOf } from '../support/memory.js';

const ALL = [1, 2, 3];
const overwrite = { overwrite: true };
const rowsAt = (night: number, index: number) => [ramp(`root.a.d${index}`, [night])];
const wholeOf = (night: number) => ALL.flatMap((index) => rowsAt(night, index));
const originOf = (index: number) => ({ selection: { shard: `${index}/3` } });
const shard = (folder: string, night: number, index: number, options: ToFolderOptions = {}) =>
  backUp(rowsAt(night, index), { folder, ...options }, originOf(index));
const failedShard = (folder: string, night: number, index: number, options: ToFolderOptions = {}) =>
  failAtLast(rowsAt(night, index), { folder, ...options }, originOf(index));
const PENDING = [expect.stringContaining('shards of a later export')];
const PAUSED = [expect.stringContaining('may be of different exports')];

async function inTurn(folder: string, night: number, indexes = ALL, options: ToFolderOptions = {}) {
  for (const index of indexes) await shard(folder, night, index, options);
}

async function sideBySide(folder: string, night: number, indexes = ALL, options: ToFolderOptions = {}) {
  await Promise.all(indexes.map((index) => shard(folder, night, index, options)));
}

async function expectRefused(folder: string, text: string) {
  const readers = [
    () => finish(verifyBackup({ folder })),
    () => listed(folder),
    () => rowsOf(fromFolder({ folder })),
    () => finish(convertBackup({ folder, to: newFolder() })),
    () => shard(join(folder, '../next'), 9, 1, { since: folder }),
  ];
  for (const read of readers)
    await expect(read()).rejects.toMatchObject({ code: 'DAMAGED', message: expect.stringContaining(text) });
}

describe('one backup is made', () => {
  test('by shards that are started hours apart, with only a public key', async () => {
    const [folder, { identity, encryptTo }] = [newFolder(), newKey()];
    for (const index of [2, 3, 1]) {
      await shard(folder, 1, index, { encryptTo });
      letPass(9 * HOUR);
    }
    await expectHolds(folder, wholeOf(1), { identity }, PAUSED);
  });

  test.each([
    ['upwards', inTurn, ALL],
    ['downwards', inTurn, [3, 2, 1]],
    ['side by side', sideBySide, ALL],
  ])('each time that shards replace it %s, and nothing of the old one stays', async (_, run, order) => {
    const folder = newFolder();
    for (const night of [1, 2, 3, 4]) {
      await run(folder, night, order, overwrite);
      await expectHolds(folder, wholeOf(night));
      expect(readdirSync(folder)).toHaveLength(night === 1 ? 4 : 7);
    }
  });

  test('by shards in place of a backup without any, which stands until they are all there, and the reverse', async () => {
    const folder = newFolder();
    await backUp(wholeOf(1), { folder });
    await expect(shard(folder, 2, 1)).rejects.toThrow('already holds a backup');
    await inTurn(folder, 2, [1, 2], overwrite);
    await expectHolds(folder, wholeOf(1), {}, PENDING);
    await shard(folder, 2, 3, overwrite);
    await expectHolds(folder, wholeOf(2));
    await expect(backUp(wholeOf(3), { folder })).rejects.toThrow('already holds a backup');
    await failAtLast(wholeOf(3), { folder, ...overwrite });
    expect(await rowsOf(fromFolder({ folder }))).toMatchObject(ALL.map(() => ({ times: ['2'] })));
    await backUp(wholeOf(3), { folder, resume: true });
    await expectHolds(folder, wholeOf(3));
    expect(filesIn(folder).filter((name) => name.includes('/'))).toEqual([]);
  });

  test('and not replaced by shards whose times matched no point', async () => {
    const folder = newFolder();
    await inTurn(folder, 1);
    const empty = (index: number) =>
      backUp(
        [ramp(`root.a.d${index}`, [])],
        { folder, ...overwrite },
        { selection: { shard: `${index}/3`, where: 'time < 0' } },
      );
    await empty(1);
    await empty(2);
    await expect(empty(3)).rejects.toThrow('`where` matches no point');
    await expectHolds(folder, wholeOf(1), {}, PENDING);
  });

  test.each([{ resume: true }, overwrite])('when a failed shard is run again with %j', async (again) => {
    const folder = newFolder();
    for (const night of [1, 2]) {
      await failedShard(folder, night, 2, overwrite);
      await inTurn(folder, night, [1, 3], overwrite);
      await shard(folder, night, 2, again);
      await expectHolds(folder, wholeOf(night));
    }
  });

  test('by --resume of an unfinished whole, days later', async () => {
    const folder = newFolder();
    await shard(folder, 1, 1);
    await failedShard(folder, 1, 2);
    letPass(3 * DAY);
    expect(await shard(folder, 1, 1, { resume: true })).toHaveProperty('finishedEarlier');
    await shard(folder, 1, 2, { resume: true });
    await shard(folder, 1, 3, { resume: true });
    await expectHolds(folder, wholeOf(1));
    expect(await shard(folder, 1, 1, { resume: true })).toHaveProperty('finishedEarlier');
    letPass(2 * HOUR);
    await expect(shard(folder, 1, 1, { resume: true })).rejects.toThrow('was finished at');
  });

  test('by shards that were moved without the record of their run', async () => {
    const folder = newFolder();
    await inTurn(folder, 1, [1, 2]);
    rmSync(join(folder, 'BACKUP_RUNS'), { recursive: true });
    await shard(folder, 1, 3);
    await expectHolds(folder, wholeOf(1));
  });

  test('in a folder whose shards were deleted', async () => {
    const folder = newFolder();
    await inTurn(folder, 1, [1, 2]);
    for (const index of [1, 2]) rmSync(join(folder, `shard-${index}-of-3`), { recursive: true });
    await sideBySide(folder, 2, [3, 2, 1]);
    await expectHolds(folder, wholeOf(2));
  });
});

test("shards from the disks of several machines are one backup if they are one night's", async () => {
  const [folder, gathered] = [newFolder(), newFolder()];
  const exportOn = async (machine: string, night: number, index: number) => {
    await shard(folder, night, index);
    const name = `shard-${index}-of-3`;
    rewriteHeader(join(folder, name), (header) => ({ ...header, writtenAt: { ...header.writtenAt!, machine } }));
    cpSync(join(folder, name), join(gathered, name), { recursive: true });
    rmSync(folder, { recursive: true });
  };
  for (const index of ALL) await exportOn(`host ${index}`, 1, index);
  await expectHolds(gathered, wholeOf(1));
  letPass(DAY);
  await exportOn('host 2', 2, 2);
  await expectRefused(gathered, 'shards of different exports');
});

test('shards with no run recorded restore, with a warning if they are days apart', async () => {
  const folder = newFolder();
  for (const index of ALL) {
    await shard(folder, 1, index, { resume: true });
    letPass(DAY);
  }
  rmSync(join(folder, 'BACKUP_RUNS'), { recursive: true });
  for (const index of ALL)
    rewriteHeader(join(folder, `shard-${index}-of-3`), (header) => ({ ...header, run: undefined }));
  await expectHolds(folder, wholeOf(1), {}, PAUSED);
});

test.each([{}, { resume: true }, overwrite])(
  "the next hour's shard that fills a gap with %j says so, and so does whatever reads the backup",
  async (flags) => {
    const folder = newFolder();
    await inTurn(folder, 1, [2, 3], flags);
    letPass(HOUR);
    expect((await shard(folder, 2, 1, flags)).warnings).toEqual(PAUSED);
    await expectHolds(folder, [...rowsAt(2, 1), ...wholeOf(1).slice(1)], {}, PAUSED);
    expect((await listed(folder))[0]).toMatchObject({ warnings: PAUSED });
    expect((await finish(convertBackup({ folder, to: newFolder() }))).warnings).toEqual(PAUSED);
  },
);

test('an export that begins a minute after a failed one never takes its shards for its own', async () => {
  const [plain, resumed, replaced] = [newFolder(), newFolder(), newFolder()];
  for (const folder of [plain, resumed, replaced]) await inTurn(folder, 1, [2, 3]);
  letPass(HOUR / 60);
  await expect(inTurn(plain, 2)).rejects.toThrow('already holds');
  await shard(resumed, 2, 1, { resume: true });
  expect(await shard(resumed, 2, 2, { resume: true })).toHaveProperty('finishedEarlier');
  await inTurn(replaced, 2, ALL, overwrite);
  await expectHolds(replaced, wholeOf(2));
});

test('shards that follow each other closely get no warning, however long they take together', async () => {
  const folder = newFolder();
  for (const index of ALL) {
    expect((await shard(folder, 1, index)).warnings).toEqual([]);
    letPass(HOUR / 15);
  }
  await expectHolds(folder, wholeOf(1));
});

describe('no backup is made', () => {
  test("by converting shards of two nights' backups", async () => {
    const [monday, tuesday, to] = [newFolder(), newFolder(), newFolder()];
    await inTurn(monday, 1);
    await inTurn(tuesday, 2);
    const convert = (from: string, index: number) =>
      finish(convertBackup({ folder: join(from, `shard-${index}-of-3`), to }));
    await convert(monday, 1);
    await expect(convert(tuesday, 2)).rejects.toThrow('another job or source');
    for (const index of [2, 3]) await convert(monday, index);
    await expectHolds(to, wholeOf(1));
  });

  test("by shards copied from two nights' folders", async () => {
    const [monday, tuesday] = [newFolder(), newFolder()];
    await inTurn(monday, 1);
    await inTurn(tuesday, 2);
    cpSync(join(tuesday, 'shard-2-of-3'), join(monday, 'shard-2-of-3'), { recursive: true });
    await expectRefused(monday, 'shards of different exports');
    await inTurn(monday, 3, ALL, overwrite);
    await expectHolds(monday, wholeOf(3));
  });

  test('by filling in a shard days later', async () => {
    const [partial, robbed] = [newFolder(), newFolder()];
    await inTurn(partial, 1, [1, 2]);
    await inTurn(robbed, 1);
    rmSync(join(robbed, 'shard-3-of-3'), { recursive: true });
    letPass(3 * DAY);
    await expect(shard(partial, 4, 3)).rejects.toThrow('would not be of the same run');
    await expect(shard(robbed, 4, 3, { resume: true })).rejects.toThrow('would not be of the same run');
    await shard(partial, 4, 3, overwrite);
    for (const folder of [partial, robbed]) await expectRefused(folder, 'is not whole');
  });

  test('by a shard of another selection, other times or no encryption', async () => {
    const [folder, keys] = [newFolder(), { identity: newKey().identity }];
    const chosen = (index: number, nowMs: number) => ({
      selection: {
        shard: `${index}/3`,
        where: 'time < now()',
        resolved: { nowMs, times: [['0', String(nowMs)] as const] },
      },
    });
    await backUp(rowsAt(1, 1), { folder, ...keys }, chosen(1, 50));
    await expect(backUp(rowsAt(1, 2), { folder, ...keys }, chosen(2, 51))).rejects.toThrow('chosen by other times');
    await expect(backUp(rowsAt(1, 2), { folder }, chosen(2, 50))).rejects.toThrow('another job');
    await expect(shard(folder, 1, 2, keys)).rejects.toThrow('another job');
  });
});

test.each([
  [1, 'failed', 'in turn', DAY],
  [3, 'never ran', 'in turn', DAY],
  [2, 'never ran', 'side by side', DAY],
  [1, 'never ran', 'in turn', 5],
  [3, 'failed', 'in turn', 5],
  [2, 'failed', 'side by side', 5],
])('if shard %d %s %s, the old backup stands, and the run %d ms later is in step', async (bad, fault, order, pause) => {
  const [folder, run] = [newFolder(), order === 'in turn' ? inTurn : sideBySide];
  await run(folder, 1);
  letPass(pause);
  if (fault === 'failed') await failedShard(folder, 2, bad, overwrite);
  await run(
    folder,
    2,
    ALL.filter((index) => index !== bad),
    overwrite,
  );
  await expectHolds(folder, wholeOf(1), {}, PENDING);
  for (const night of [3, 4]) {
    letPass(pause);
    await run(folder, night, ALL, overwrite);
    await expectHolds(folder, wholeOf(night));
  }
});

test("--resume --overwrite takes no shard of last night's failed run", async () => {
  const [folder, both] = [newFolder(), { resume: true, overwrite: true }];
  await inTurn(folder, 1, ALL, both);
  await inTurn(folder, 2, [1, 3], both);
  expect(await shard(folder, 2, 1, both)).toHaveProperty('finishedEarlier');
  letPass(DAY);
  await inTurn(folder, 3, ALL, both);
  await expectHolds(folder, wholeOf(3));
});

test("replacing says what it waits for, can change keys, and keeps other people's files", async () => {
  const [folder, old, next] = [newFolder(), newKey(), newKey()];
  const rekeying = { ...overwrite, identity: old.identity, encryptTo: next.encryptTo };
  await inTurn(folder, 1, ALL, old);
  writeFileSync(join(folder, 'shard-1-of-3', 'mine.csv'), 'mine');
  expect((await shard(folder, 2, 1, rekeying)).warnings).toEqual([expect.stringMatching(/stands until.*2\/3, 3\/3/)]);
  await inTurn(folder, 3, ALL, rekeying);
  await expectHolds(folder, wholeOf(3), { identity: next.identity }, [expect.stringContaining('mine.csv is stray')]);
});

test('shards are not replaced under a child, nor by one that builds on them', async () => {
  const folder = newFolder();
  const child = join(folder, '../a/b/c/d/e/child');
  await inTurn(folder, 1);
  await expect(shard(folder, 1, 1, { ...overwrite, since: folder })).rejects.toThrow('or is that backup');
  await shard(folder, 2, 1, overwrite);
  await inTurn(child, 1, ALL, { since: folder });
  await expect(inTurn(folder, 2, [2, 3], overwrite)).rejects.toThrow('builds on the backup');
  await expect(shard(folder, 3, 1, overwrite)).rejects.toThrow('builds on the backup');
  await expectHolds(child, wholeOf(1));
});

test('a shard that is alone in its folder is replaced where it is', async () => {
  const folder = newFolder();
  await shard(folder, 1, 2);
  for (const [night, pause, resume] of [
    [2, 0, false],
    [3, HOUR, false],
    [4, DAY, true],
  ] as const) {
    letPass(pause);
    await shard(folder, night, 2, { ...overwrite, resume });
    await expectHolds(join(folder, 'shard-2-of-3'), rowsAt(night, 2));
  }
  letPass(DAY);
  await failedShard(folder, 5, 2, overwrite);
  await inTurn(folder, 5, ALL, { resume: true });
  await expectHolds(folder, wholeOf(5));
});

test('failed runs do not pile up while one shard keeps failing', async () => {
  const folder = newFolder();
  await inTurn(folder, 1);
  for (const night of [2, 3, 4]) {
    letPass(DAY);
    await inTurn(folder, night, [1, 2], overwrite);
  }
  expect(filesIn(folder).filter((name) => name.endsWith('backup.manifest'))).toHaveLength(5);
  await expectHolds(folder, wholeOf(1), {}, PENDING);
});
