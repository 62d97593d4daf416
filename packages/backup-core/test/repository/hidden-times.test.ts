import { expect, test } from '@jest/globals';
import { backUp, expectHolds, newKey } from '../support/exports.js';
import { filesIn, newFolder } from '../support/folders.js';
import { ramp } from '../support/memory.js';

const rows = [ramp('root.a.d1', [1_700_000_000_000, 1_700_090_000_000]), ramp('root.a.d2', [2e13])];

test.each([
  [{ format: 'parquet', partitionBy: 'day' as const }, ['devices/1.parquet', 'devices/2.parquet', 'devices/3.parquet']],
  [{ format: 'tsfile', partitionSeconds: 86_400, groups: 7 }, ['1.tsfile', '2.tsfile', '3.tsfile']],
])('encrypted, %j shows no time in a name', async (layout, names) => {
  const [folder, { identity, encryptTo }] = [newFolder(), newKey()];
  await backUp(rows, { folder, encryptTo, ...layout });
  expect(filesIn(folder).filter((name) => name.endsWith(layout.format))).toEqual(names);
  await expectHolds(folder, rows, { identity });
});
