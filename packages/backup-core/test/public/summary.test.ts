import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import {
  backupData,
  convertBackup,
  diffBackups,
  fromFolder,
  type JobEvent,
  listBackup,
  pruneRepository,
  repositoryStatus,
  summaryOf,
  toSink,
  verifyRepository,
} from '../../src/index.js';
import { folderOf } from '../importers/support.js';
import { newFolder } from '../support/folders.js';

const loose = { folder: folderOf({ 'a.csv': 'time,v\n1700000000000,1\n1700000000001,2\n' }), device: 'root.a.b' };

test('a job waits to be asked, and runs again for each summary', async () => {
  const to = newFolder();
  const job = convertBackup({ ...loose, to });
  await summaryOf(convertBackup({ ...loose, to: newFolder() }));
  expect(existsSync(to)).toBe(false);
  const events: JobEvent[] = [];
  const summary = await summaryOf(job, (event) => events.push(event));
  expect(summary).toMatchObject({ type: 'summary', devices: 1, points: 2 });
  expect(events).toContainEqual({ type: 'done', kind: 'device', name: 'root.a.b', points: 2 });
  expect(events.at(-1)).toBe(summary);
  await expect(summaryOf(job)).rejects.toMatchObject({ code: 'USAGE', hint: expect.stringContaining('`overwrite`') });
});

test('every kind of job but a listing has a summary', async () => {
  const [folder, repo] = [newFolder(), newFolder()];
  await summaryOf(convertBackup({ ...loose, to: folder }));
  expect(await summaryOf(backupData({ repo, from: folder }))).toMatchObject({ points: 2 });
  expect(await summaryOf(diffBackups({ from: folder, to: folder }))).toMatchObject({ isEqual: true });
  expect(await summaryOf(repositoryStatus({ repo }))).toMatchObject({ isHealthy: true });
  expect(await summaryOf(verifyRepository({ repo }))).toMatchObject({ type: 'checked', backups: 1 });
  expect(await summaryOf(pruneRepository({ repo, keepLast: 1 }))).toMatchObject({ type: 'pruned' });
  await expect(summaryOf(listBackup({ folder }))).rejects.toThrow('without a summary');
});

test("a program's own sink needs no options, and its job has a summary", async () => {
  const times: bigint[] = [];
  const sink = toSink(async (_, { signal }) => ({
    async write(slice) {
      for await (const batch of slice.read({ signal })) times.push(...batch.times);
    },
    finish: async () => ({ bytes: 16 }),
    close: async () => undefined,
  }));
  expect(await summaryOf(fromFolder(loose).pipe(sink))).toMatchObject({ bytes: 16 });
  expect(times).toEqual([1700000000000n, 1700000000001n]);
});

test("a listener's error ends the job", async () => {
  const own = new Error('enough');
  const stop = (): void => {
    throw own;
  };
  await expect(summaryOf(convertBackup({ ...loose, to: newFolder() }), stop)).rejects.toBe(own);
});
