import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { importData, type ImportOptions } from '@tool/backup-core';
import { erase, open, run, write } from '../support/iotdb.js';
import { target, tempFolder } from '../support/servers.js';
import { csvOf, finish, T0, valuesOf } from './support.js';

const to = await open(target);
const restore = (folder: string, options: ImportOptions = {}) => finish(importData({ ...target, folder, ...options }));
const changed = (text: string) => ({ code: 'REFUSED', message: expect.stringContaining(text) });
let devices = 0;

async function declare(type: string, rest: string) {
  const device = `root.kept.d${++devices}`;
  await run(to, `create timeseries ${device}.s with datatype=${type}, ${rest}`);
  return { device, series: `${device}.s` };
}

beforeAll(() => erase(to));

test.each(['RLE', 'TS_2DIFF'])(
  'a series in %s keeps its value, under every rule and in a dry run',
  async (encoding) => {
    const { device, series } = await declare('DOUBLE', `encoding=${encoding}`);
    await write(to, device, { s: 'DOUBLE' }, [[T0, 7.5]]);
    const file = csvOf(series, 'DOUBLE', [1.23456, 2.34567]);
    for (const dryRun of [true, false]) {
      await expect(restore(file, { ifExists: 'overwrite', dryRun })).rejects.toMatchObject(changed('is 1.23456, and'));
      await expect(restore(file, { ifExists: 'keep', dryRun })).rejects.toMatchObject(changed('is 2.34567, and'));
    }
    expect(await valuesOf(to, series)).toEqual([7.5]);
  },
);

test('it takes the values that it keeps, and only the others are set aside', async () => {
  const { series } = await declare('FLOAT', 'encoding=RLE');
  const errorOutput = tempFolder();
  await expect(restore(csvOf(series, 'FLOAT', [0.1, 0.125, 'NaN', 1e30]), { errorOutput })).rejects.toThrow(/^1 row/);
  expect(await valuesOf(to, series)).toEqual([Math.fround(0.1), NaN, Math.fround(1e30)]);
  expect(readFileSync(join(errorOutput, 'rows.csv'), 'utf8')).toContain('0.125');
});

test.each([
  ['fewer places than the server', 'DOUBLE', 1, [0.5, 0.25]],
  ['so many places that a large value overflows at the flush', 'FLOAT', 5, [0.5, 30000.25]],
] as const)('a series with %s is found out, though no listing shows it', async (_, type, places, values) => {
  const { device, series } = await declare(type, `encoding=TS_2DIFF, 'max_point_number'='${places}'`);
  await write(to, device, { s: type }, [[T0 + 1n, 7.5]]);
  const file = csvOf(series, type, [...values, values[1]]);
  await expect(restore(file, { ifExists: 'overwrite' })).rejects.toMatchObject(changed(`is ${values[1]}, and`));
  await run(to, 'flush');
  expect(await valuesOf(to, series)).toEqual([0.5, 7.5]);
  await expect(restore(file, { ifExists: 'keep' })).rejects.toMatchObject(
    changed(`at ${new Date(Number(T0) + 2).toISOString()}`),
  );
  await run(to, 'flush');
  expect(await valuesOf(to, series)).toEqual([0.5, 7.5]);
  expect((await restore(file, { ifExists: 'keep', dryRun: true })).notes).toEqual([
    expect.stringContaining('only a write shows'),
  ]);
});

test('finding that out takes no point of another series, for a user who may not flush', async () => {
  const device = 'root.patterned.d';
  await run(
    to,
    `create timeseries ${device}.\`a.b\` with datatype=DOUBLE, encoding=TS_2DIFF, 'max_point_number'='1'`,
    `insert into ${device}(time, \`a b\`) values (${T0}, 3.5), (${T0 + 1n}, 4.5)`,
    "create user patterned 'Writes-only-12345'",
    'grant read, write on root.** to user patterned',
  );
  const file = csvOf(`${device}.\`a.b\``, 'DOUBLE', [0.25, 0.25]);
  await expect(restore(file, { user: 'patterned', password: 'Writes-only-12345' })).rejects.toMatchObject(
    changed('is 0.25, and'),
  );
  expect(await valuesOf(to, `${device}.\`a b\``)).toEqual([3.5, 4.5]);
});

test('SPRINTZ is refused a value that is a long step from one that the series has', async () => {
  const { device, series } = await declare('INT32', 'encoding=SPRINTZ');
  await write(to, device, { s: 'INT32' }, [[T0 - 5n, -2_000_000_000]]);
  await expect(restore(csvOf(series, 'INT32', [100, 101]))).rejects.toMatchObject(changed('SPRINTZ would change'));
  await restore(csvOf(series, 'INT32', [-1_500_000_000, -900_000_000, -1, 900_000_000]));
  expect(await valuesOf(to, series)).toEqual([-2_000_000_000, -1_500_000_000, -900_000_000, -1, 900_000_000]);
});
