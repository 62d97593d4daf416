import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { convertBackup } from '../../src/jobs/convert.js';
import type { ConvertOptions } from '../../src/jobs/options/options.js';
import { newFolder } from '../support/folders.js';
import { finish } from '../support/memory.js';
import { crlf, failure, type Files, folderOf } from './support.js';

async function convert(files: Files, options: ConvertOptions): Promise<string> {
  const to = newFolder();
  await finish(convertBackup({ folder: folderOf(files), to, device: 'root.a.b', timeZone: 'Z', ...options }));
  return to;
}

const csvIn = (folder: string) => readFileSync(join(folder, '1.csv'), 'utf8');

async function throughLz4(files: Files, options: ConvertOptions): Promise<string> {
  const to = newFolder();
  await finish(convertBackup({ folder: await convert(files, { format: 'lz4', ...options }), to }));
  return csvIn(to);
}

const MARKS = { delimiter: '#', quote: "'", escape: '\\' };
const MARKED = { 'a.csv': "time#note\n1#'it\\'s #1'\n" };
const PLAIN = { 'a.csv': 'time,note\n1,"it\'s #1"\n' };

test('marks describe loose files when the new backup is not CSV', async () => {
  expect(await throughLz4(MARKED, MARKS)).toBe(crlf('Time,root.a.b.note', '1,"it\'s #1"'));
  const dates = { 'a.csv': 'time,v\n1970-01-01T00:00:02Z,5\n' };
  expect(await throughLz4(dates, { timeFormat: 'iso' })).toBe(crlf('Time,root.a.b.v', '2000,5'));
});

test('marks describe a new CSV backup, and only those files that use them', async () => {
  const written = crlf('Time#root.a.b.note', "1#'it\\'s #1'");
  expect(csvIn(await convert(MARKED, MARKS))).toBe(written);
  expect(csvIn(await convert(PLAIN, MARKS))).toBe(written);
  const german = { 'a.csv': 'time;v\n1;2,5\n' };
  expect(csvIn(await convert(german, { delimiter: ',' }))).toBe(crlf('Time,root.a.b.v', '1,2.5'));
});

test('marks that neither end can use are refused', async () => {
  const job = convertBackup({ folder: await convert(PLAIN, {}), to: newFolder(), format: 'lz4', delimiter: ';' });
  await expect(finish(job)).rejects.toMatchObject(failure('USAGE', /are for CSV, not LZ4/));
});

test('--from-format picks the files to read', async () => {
  const files = { 'a.csv': 'time,v\n1,1\n', 'b.jsonl': '{"time":2,"v":2}\n' };
  expect(csvIn(await convert(files, { fromFormat: 'json' }))).toBe(crlf('Time,root.a.b.v', '2,2'));
});

test('--if-exists settles two rows with one time', async () => {
  const files = { 'a.csv': 'time,v\n1,5\n1,6\n' };
  expect(csvIn(await convert(files, { ifExists: 'keep' }))).toContain('1,5');
  expect(csvIn(await convert(files, { ifExists: 'overwrite' }))).toContain('1,6');
  await expect(convert(files, {})).rejects.toMatchObject(failure('DAMAGED', /line 3.*same time/, /--if-exists/));
});
