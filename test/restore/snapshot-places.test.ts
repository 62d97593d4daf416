import { expect, test } from '@jest/globals';
import { exportData, importData } from '@tool/backup-core';
import { newFolder } from '../resilience/support.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { finish, T0, valuesOf } from './support.js';

const [from, to] = [await open(source), await open(target)];

test('a snapshot is not loaded into a server that would round its floats', async () => {
  await Promise.all([erase(from), erase(to)]);
  await run(
    from,
    'create timeseries root.rounded.d.s with datatype=DOUBLE, encoding=RLE',
    `insert into root.rounded.d(time, s) values (${T0}, 1.25)`,
    `insert into root.exact.d(time, s) values (${T0}, 1.25)`,
  );
  const folder = newFolder();
  await finish(exportData({ ...source, folder, snapshot: true, database: ['root.rounded', 'root.exact'] }));
  await run(to, "set configuration 'float_precision'='1'");
  try {
    await expect(finish(importData({ ...target, folder }))).rejects.toThrow(/float_precision of 1 .* root\.rounded/);
    expect(await lines(to, 'show databases')).toEqual([]);
    await finish(importData({ ...target, folder, database: ['root.exact'] }));
    expect(await valuesOf(to, 'root.exact.d.s')).toEqual([1.25]);
  } finally {
    await run(to, "set configuration 'float_precision'='2'");
  }
});
