import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { exportData, importData } from '@tool/backup-core';
import { loginOf, newFolder } from '../resilience/support.js';
import { finish, T0 } from '../restore/support.js';
import { intercepting } from '../schema-changes/support.js';
import { contentsOf, erase, open, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';

/** The first is found to be sparse as it is read, and the second by a sample. */
const WIDTHS = { a: 100, b: 260 };
const [SERIES, POINTS] = [WIDTHS.a + WIDTHS.b, 100];
const TYPES = ['DOUBLE', 'TEXT', 'BOOLEAN', 'INT64'] as const;
const [from, to] = [await open(source), await open(target)];

beforeAll(async () => {
  await erase(from);
  for (const [device, width] of Object.entries(WIDTHS)) {
    for (let series = 0; series < width; series++) {
      const cell = (row: number) => [row / 4, `text ${row}`, row % 3 === 0, BigInt(row)][series % 4];
      // One time in fifty is shared by all.
      const timeOf = (row: number) => T0 + BigInt(row * 300 + (row % 50 === 0 ? 0 : series));
      const rows = Array.from({ length: POINTS }, (_, row): [bigint, ReturnType<typeof cell>] => [
        timeOf(row),
        cell(row),
      ]);
      await write(from, `root.sparse.${device}`, { [`s${series}`]: TYPES[series % 4] }, rows);
    }
  }
});
afterAll(() => Promise.all([erase(from), erase(to)]));

test.each(['tablets', 'files'] as const)(
  'series with times of their own are read apart, and written apart as %s',
  async (writeAs) => {
    const folder = newFolder();
    const widths: number[] = [];
    const reading = await intercepting(source, (request) => {
      const names = /executeStatementV2[^]*select (`s\d+`[^ ]*) from/.exec(request);
      if (names) widths.push(names[1].split(',').length);
    });
    const summary = await finish(exportData({ ...reading, folder, all: true, format: 'lz4' }));
    expect(summary.points).toBe(SERIES * POINTS);
    expect(widths.filter((width) => width <= 4).length).toBeGreaterThanOrEqual(SERIES / 4);

    await erase(to);
    let sentBytes = 0;
    const writing = await intercepting(target, (request) => void (sentBytes += request.length));
    await finish(importData({ ...writing, folder, writeAs }));
    expect(sentBytes).toBeLessThan(30 * summary.points);
    expect(await contentsOf(to)).toEqual(await contentsOf(from));
  },
);

test('series with times of their own are compared with a target that has them, under each rule', async () => {
  const folder = newFolder();
  await finish(exportData({ ...loginOf(source), folder, all: true, format: 'lz4' }));
  await erase(to);
  const into = { ...loginOf(target), folder };
  await finish(importData(into));
  await write(to, 'root.sparse.b', { s7: 'INT64' }, [[T0 + 907n, -1n]]);
  await to.execute(`delete from root.sparse.b.s9 where time < ${T0 + 3000n}`);

  await expect(finish(importData(into))).rejects.toThrow(/root\.sparse\.b\.s7 .* is 3, but the server has -1/);
  await to.execute(`delete from root.sparse.b.s9 where time < ${T0 + 3000n}`);
  await to.execute(`delete from root.sparse.b.s11 where time > ${T0 + 29_000n}`);
  const kept = await finish(importData({ ...into, ifExists: 'keep' }));
  expect(kept).toMatchObject({ existingPoints: SERIES * POINTS - 14, keptPoints: 1 });
  await finish(importData({ ...into, ifExists: 'replace', where: 'time > 0' }));
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
});
