import { expect, test } from '@jest/globals';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { convertBackup } from '../../src/jobs/convert.js';
import type { ConvertOptions } from '../../src/jobs/options/options.js';
import { newKey } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { finish } from '../support/memory.js';
import { crlf, failure, folderOf } from './support.js';

const FILES = { 'a.csv': 'time,v\n2,6\n3\n1,5\nnever,7\n' };
const GOOD = crlf('time,device,v', '1,"root.a.b",5', '2,"root.a.b",6');
const TWO_REFUSED = failure('REFUSED', /^2 rows were refused, the first because a.csv line 3/, /CAUSES.log/);

const read = (...names: string[]) => readFileSync(join(...names), 'utf8');
const newFile = (extension = '.csv') => newFolder() + extension;
const convert = (options: ConvertOptions) => finish(convertBackup(options));
const job = () => ({ folder: folderOf(FILES), device: 'root.a.b', to: newFolder(), errorOutput: newFolder() });

async function rowsOf(options: ConvertOptions): Promise<string> {
  const to = newFile();
  await convert({ ...options, to });
  return read(to);
}

function expectSaved(folder: string): void {
  expect(read(folder, 'a.csv')).toBe('time,v\n3\nnever,7\n');
  expect(read(folder, 'CAUSES.log')).toMatch(/^a.csv: a.csv line 3: .*\na.csv: a.csv line 5: .*\n$/);
}

test('a backup gets the good rows, and --resume saves the bad ones again', async () => {
  const options = job();
  for (const resume of [false, true]) {
    await expect(convert({ ...options, resume })).rejects.toMatchObject(TWO_REFUSED);
    expectSaved(options.errorOutput);
    expect(await rowsOf({ folder: options.to })).toBe(GOOD);
  }
});

test('a plain file gets the good rows', async () => {
  const options = { ...job(), to: newFile() };
  await expect(convert(options)).rejects.toMatchObject(TWO_REFUSED);
  expectSaved(options.errorOutput);
  expect(read(options.to)).toBe(GOOD);
});

test('the bad rows of an encrypted source are saved encrypted', async () => {
  const [{ identity, encryptTo }, sealed, errorOutput] = [newKey(), newFile(), newFolder()];
  await convert({
    folder: folderOf({ 'a.csv': 'time,device,v\n1,root.a.b,5\n2,root.a.b,hush\n' }),
    to: sealed,
    encryptTo,
  });
  const options = { folder: sealed, to: newFolder(), identity, types: 'v=INT32', errorOutput };
  await expect(convert(options)).rejects.toMatchObject(failure('REFUSED', /^1 row was refused/, /age -d/));
  for (const name of ['1.csv', 'CAUSES.log']) expect(read(errorOutput, name)).toMatch(/^age-encryption(?![^]*hush)/);
  expect(await rowsOf({ folder: errorOutput, identity, decrypt: true })).toContain('2,"root.a.b","hush"');
});

test('a dry run counts the bad rows and saves none', async () => {
  const options = { ...job(), dryRun: true };
  await expect(convert(options)).rejects.toMatchObject(failure('REFUSED', /^2 rows would be refused/));
  expect(existsSync(options.errorOutput)).toBe(false);
});

test('the saved rows of another job are refused before anything is written', async () => {
  const first = job();
  await expect(convert(first)).rejects.toMatchObject(TWO_REFUSED);
  const second = { ...first, to: newFolder(), resume: true };
  await expect(convert(second)).rejects.toMatchObject(failure('USAGE', /is not empty/));
  expect(existsSync(second.to)).toBe(false);
  expectSaved(first.errorOutput);
});

test.each(['parquet', 'avro', 'sql'])(
  '--device does not merge or pass over the devices of %s files',
  async (format) => {
    const [backup, loose] = [newFolder(), folderOf({})];
    const folder = folderOf({ 'a.csv': 'time,device,v\n1,root.a.x,5\n2,root.a.y,6\n' });
    await convert({ folder, to: backup, format });
    for (const name of [`1.${format}`, `2.${format}`])
      writeFileSync(join(loose, name), readFileSync(join(backup, name)));
    await expect(rowsOf({ folder: loose, device: 'root.b.c', errorOutput: newFolder() })).rejects.toMatchObject(
      failure('USAGE', /root\.a\.x/, /--rename/),
    );
  },
);

test('--device does not merge the devices of a plain Parquet file', async () => {
  const to = newFile('.parquet');
  await convert({ folder: folderOf({ 'a.csv': 'time,device,v,w\n1,root.a.x,5,1\n2,root.a.y,6,1\n' }), to });
  await expect(rowsOf({ folder: to, device: 'root.b.c' })).rejects.toMatchObject(failure('USAGE', /would merge/));
});
