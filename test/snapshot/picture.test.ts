import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { exportData } from '@tool/backup-core';
import { range } from '../../packages/backup-core/test/support/memory.js';
import { FULL, picturesOf } from '../../packages/backup-core/test/support/picture.js';
import { finish, newFolder } from '../resilience/support.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source } from '../support/servers.js';

const DAY = 86_400_000;
const START = 1_700_000_000_123;
const server = await open(source);

/** The server keeps each week in files of its own, so these have from one point to thousands in a chunk. */
const REGULAR = {
  seconds: range(10, 1000, START),
  minutes: range(50_000, 60_000, START),
  hours: range(700, DAY / 24, START),
  days: range(36, DAY, START),
  threeDays: range(12, 3 * DAY, START),
  fourDays: range(9, 4 * DAY, START),
  weeks: range(5, 7 * DAY, START),
};
const INTERRUPTED = REGULAR.days.filter((_, day) => day < 10 || day >= 22);

beforeAll(async () => {
  await erase(server);
  await run(server, 'table: create database shop');
  for (const [name, times] of Object.entries({ ...REGULAR, interrupted: INTERRUPTED })) {
    await write(
      server,
      `root.plant.${name}`,
      { v: 'INT32' },
      times.map((time) => [BigInt(time), 1]),
    );
    const rows = [...'abc'].flatMap((tag) => times.slice(0, 700).map((time) => `(${time}, '${tag}', 1)`));
    await run(
      server,
      `table: create table shop.t_${name}(k string tag, v int32 field)`,
      `table: insert into shop.t_${name}(time, k, v) values ${rows.join()}`,
    );
  }
});
afterAll(() => erase(server));

test.each([false, true])('list draws regular data evenly, and shows a gap (snapshot: %s)', async (snapshot) => {
  const folder = newFolder();
  await finish(exportData({ ...source, all: true, format: 'LZ4', snapshot, folder }));
  const gap = expect.stringMatching(/^█{8}\S {10}\S█{12}$/);
  const pictures = [...Object.keys(REGULAR).map((name) => [name, FULL] as const), ['interrupted', gap] as const];
  expect(await picturesOf(folder)).toEqual(
    Object.fromEntries(
      pictures.flatMap(([name, picture]) => [
        [`root.plant.${name}`, picture],
        [`shop.t_${name.toLowerCase()}`, picture],
      ]),
    ),
  );
});
