import { beforeAll, expect, test } from '@jest/globals';
import { copyData, importData, verifyBackup } from '@tool/backup-core';
import { TO_TARGET } from '../checks/support.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { backUp, finish, rowsOf, T0, valuesOf } from './support.js';

const [from, to] = [await open(source), await open(target)];
const FLUSHED = [-3.72, -3.64, 1.5];

async function writeUnflushed(device: string) {
  const rows = rowsOf(FLUSHED.length, (row) => [FLUSHED[row]]);
  await write(from, device, { s: 'DOUBLE' }, rows);
  expect(await valuesOf(from, `${device}.s`)).not.toEqual(FLUSHED);
}

beforeAll(() => Promise.all([erase(from), erase(to)]));

test('a template that rounds is restored from a source that had not flushed', async () => {
  await run(
    from,
    'create device template rounding (s DOUBLE encoding=TS_2DIFF)',
    'create database root.templated',
    'set device template rounding to root.templated',
  );
  await writeUnflushed('root.templated.d');
  const folder = await backUp({ include: ['root.templated.**'] });
  const { notes } = await finish(importData({ ...target, folder }));
  expect(notes).toEqual([expect.stringContaining('a last bit off')]);
  expect(await valuesOf(to, 'root.templated.d.s')).toEqual(FLUSHED);
  await finish(verifyBackup({ ...target, folder }));
});

test('a flush of the source makes neither a difference nor a conflict, and a new value does', async () => {
  await run(from, 'create timeseries root.plain.d.s with datatype=DOUBLE, encoding=RLE');
  await writeUnflushed('root.plain.d');
  const include = ['root.plain.**'];
  const folder = await backUp({ include });
  await finish(importData({ ...target, folder }));
  await run(from, 'flush');
  await finish(verifyBackup({ ...source, folder }));
  await finish(importData({ ...source, folder }));
  await finish(copyData({ ...source, ...TO_TARGET, include, verify: true }));
  await write(from, 'root.plain.d', { s: 'DOUBLE' }, [[T0, -3.73]]);
  await expect(finish(verifyBackup({ ...source, folder }))).rejects.toThrow('1 point changed');
  await expect(finish(importData({ ...source, folder }))).rejects.toThrow('but the server has -3.73');
});
