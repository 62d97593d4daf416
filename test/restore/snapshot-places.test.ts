import { expect, test } from '@jest/globals';
import { exportData, importData } from '@tool/backup-core';
import { newFolder } from '../resilience/support.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { finish, T0, valuesOf } from './support.js';

const [from, to] = [await open(source), await open(target)];

test('a snapshot goes as rows into a server that would round the floats in its files', async () => {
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
    await finish(importData({ ...target, folder }));
    expect(await valuesOf(to, 'root.rounded.d.s')).toEqual([1.25]);
    expect(await to.list('show timeseries root.rounded.d.s')).toMatchObject([{ Encoding: 'GORILLA' }]);
    expect(await valuesOf(to, 'root.exact.d.s')).toEqual([1.25]);
  } finally {
    await run(to, "set configuration 'float_precision'='2'");
  }
});
