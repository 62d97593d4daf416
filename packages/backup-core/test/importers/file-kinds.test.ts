import { expect, test } from '@jest/globals';
import { gzipSync } from 'node:zlib';
import { nameForRecords } from '../../src/importers/folder/file-kinds.js';
import { crlf, failure, load } from './support.js';
import { bookOf, linksTo, zipOf } from './workbook-files.js';

const CSV = 'time,v\n1,5\n';
const device = 'root.a.b';
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const tar = latin1(`${'a.csv'.padEnd(257, '\0')}ustar\0${'\0'.repeat(249)}${CSV}`);
const compoundFile = latin1('\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0');
const book = bookOf({
  Data: [
    ['time', 'w'],
    [1, 6],
  ],
});
const loadAlone = (name: string, content: Buffer | string) => load({ [name]: content }, { only: name, device });

test.each([
  ['a zip archive', 'a.zip', zipOf({ 'a.csv': CSV })],
  ['a tar archive', 'a.tar', tar],
  ['a tar archive', 'a.tar.gz', gzipSync(tar)],
  ['a 7z archive', 'a.7z', latin1("7z\xbc\xaf'\x1c\0")],
  ['a rar archive', 'a.rar', latin1('Rar!\x1a\x07\0')],
  ['compressed with bzip2', 'a.csv.bz2', latin1('BZh91AY&SY\0')],
  ['compressed with xz', 'a.csv.xz', latin1('\xfd7zXZ\0')],
  ['compressed with zstd', 'a.csv.zst', latin1('(\xb5/\xfd\0')],
  ['of the old kind (.xls)', 'a.xls', compoundFile],
  ['(.xlsb)', 'a.xlsb', zipOf({ '_rels/.rels': linksTo([['officeDocument', 'xl/workbook.bin']]) })],
  ['(.ods)', 'a.ods', latin1(`${'PK\x03\x04'.padEnd(30, '\0')}mimetypeapplication/vnd.oasis.opendocument.spreadsheet`)],
])('a file that is %s is named so: %s', async (description, name, content) => {
  const refusal = {
    code: 'USAGE',
    message: expect.stringContaining(description),
    hint: expect.stringMatching(/Unpack|Save/),
  };
  for (const each of [name, 'data', 'data.csv']) await expect(loadAlone(each, content)).rejects.toMatchObject(refusal);
  await expect(load({ [name]: content })).rejects.toMatchObject(refusal);
  expect((await load({ [name]: content, 'b.csv': CSV }, { device })).notices).toContain(description);
});

test('a workbook with a password is named so', async () => {
  await expect(loadAlone('a.xlsx', compoundFile)).rejects.toMatchObject(failure('USAGE', /protected by a password/));
});

test('CSV, gzip and workbooks are known under names that say otherwise', async () => {
  const points = { 'root.a.b.v INT64': [[1, 5n]] };
  expect((await loadAlone('a.xls', CSV)).series).toEqual(points);
  expect((await loadAlone('a.csv', gzipSync(CSV))).series).toEqual(points);
  expect((await loadAlone('a', gzipSync('{"time":1,"v":5}\n'))).series).toEqual(points);
  for (const name of ['a', 'a.csv', 'a.xls'])
    expect((await loadAlone(name, book)).series).toEqual({ 'root.a.b.w INT64': [[1, 6n]] });
  await expect(loadAlone('a.xlsx.gz', gzipSync(book))).rejects.toMatchObject(failure('USAGE', /gzip/, /-f -/));
});

test("a folder's workbooks and logger tables are taken, and other .dat files are listed", async () => {
  const logger = crlf('"TOA5","Mast","CR1000"', '"TIMESTAMP","u"', '"TS","m/s"', '"","Avg"', '"1970-01-01 00:00:01",7');
  const files = { 'a.csv': CSV, 'b.XLSM': book, '~$b.xlsx': 'lock', 'c.dat': logger, 'd.dat': '\0\x01' };
  const { series, notices } = await load(files, { device });
  expect(series).toEqual({
    'root.a.b.v INT64': [[1, 5n]],
    'root.a.b.w INT64': [[1, 6n]],
    'root.a.b.u INT64': [[1000, 7n]],
  });
  expect(notices).toMatch(/d\.dat: left out/);
});

test.each([
  ['root.a.b.xlsx', CSV, 'root.a.b.csv'],
  ['mast.dat', CSV, 'mast.csv'],
  ['standard input', '{"time":1}', 'standard input.json'],
  ['a.tsv.gz', CSV, 'a.tsv'],
])('the bad rows of %s are saved under a name that a folder takes', (name, start, saved) => {
  expect(nameForRecords(name, Buffer.from(start))).toBe(saved);
});
