import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { backUp, expectHolds, failAtLast } from '../support/exports.js';
import { filesIn, newFolder } from '../support/folders.js';
import { ramp } from '../support/memory.js';

const rows = [ramp('root.a.d1', [1, 2]), ramp('root.a.d2', [3]), ramp('root.a.d3', [4])];
const strays = (names: string[]) => names.toSorted().map((name) => expect.stringContaining(`${name} is stray`));

function putMine(folder: string, names: string[]) {
  for (const name of names) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), 'mine');
  }
}

test.each([
  [{ resume: true }, {}, 'csv'],
  [{ overwrite: true }, {}, 'csv'],
  [{ resume: true }, { numbered: false }, 'csv'],
  [{ overwrite: true }, { format: 'tsfile' }, 'tsfile'],
  [{ resume: true }, { format: 'parquet', partitionBy: 'day' as const }, 'parquet'],
])("%j of an unfinished %j keeps other people's files", async (again, options, ending) => {
  const folder = newFolder();
  await failAtLast(rows, { folder, ...options });
  const stems = ['report', '2026', 'monday/1', 'table-devices/list', 'server-files/1', 'devices/dt=1999-01-01/1'];
  const mine = stems.map((stem) => `${stem}.${ending}`);
  putMine(folder, mine);
  await backUp(rows, { folder, ...options, ...again });
  await expectHolds(folder, rows, {}, strays(mine));
});

test('a backup inside an unfinished one outlives its --resume', async () => {
  const folder = newFolder();
  await failAtLast(rows, { folder });
  await backUp(rows, { folder: join(folder, 'monday') });
  await backUp(rows, { folder, resume: true });
  await expectHolds(join(folder, 'monday'), rows);
});

test('--overwrite deletes files that an unfinished export of another job never got to record', async () => {
  const folder = newFolder();
  await failAtLast(rows, { folder, numbered: 'file' });
  for (const name of filesIn(folder).filter((each) => each.includes('journal'))) rmSync(join(folder, name));
  await backUp([rows[2]], { folder, format: 'gzip', overwrite: true });
  await expectHolds(folder, [rows[2]]);
});

test("a job that needs the name of someone's file refuses", async () => {
  const folder = newFolder();
  await failAtLast(rows.slice(0, 2), { folder });
  putMine(folder, ['3.csv']);
  for (const again of [{ resume: true }, { overwrite: true }])
    await expect(backUp(rows, { folder, ...again })).rejects.toThrow('holds 3.csv');
  expect(readFileSync(join(folder, '3.csv'), 'utf8')).toBe('mine');
});

test('a subfolder that is called as our own keeps what is not ours', async () => {
  const folder = newFolder();
  await backUp(rows, { folder });
  putMine(folder, ['replacement/parts.csv']);
  await backUp([rows[0]], { folder, overwrite: true });
  await expectHolds(folder, [rows[0]], {}, strays(['replacement/parts.csv']));
});
