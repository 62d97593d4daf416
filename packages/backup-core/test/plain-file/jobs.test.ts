import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import {
  convertBackup,
  type ConvertOptions,
  exportData,
  type ExportOptions,
  mapBatches,
  toFile,
  toRepository,
} from '../../src/index.js';
import { deviceBatch } from '../support/device-batch.js';
import { backUp, expectHolds, newKey } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { finish, fromBatches, ramp, range } from '../support/memory.js';

const BATCHES = [ramp('root.a', [1, 2]), ramp('root.b', [2])];
const CSV = 'time,device,v\r\n1,"root.a",0.25\r\n2,"root.a",0.5\r\n2,"root.b",0.5\r\n';

const newFile = () => `${newFolder()}.csv`;
const read = (file: string) => readFileSync(file, 'utf8');
const convert = (options: ConvertOptions) => finish(convertBackup(options));

async function newBackup(keys = {}) {
  const folder = newFolder();
  await backUp(BATCHES, { folder, format: 'lz4', ...keys });
  return folder;
}

test('a file is replaced only with overwrite, and only by a whole one', async () => {
  const [folder, to] = [await newBackup(), newFile()];
  writeFileSync(to, 'old');
  for (const dryRun of [false, true]) await expect(convert({ folder, to, dryRun })).rejects.toThrow('exists already');
  const failing = mapBatches((batch) => {
    if (batch.entity.name === 'root.b') throw new Error('halfway');
    return batch;
  });
  const job = fromBatches(BATCHES).pipe(failing, toFile({ file: to, overwrite: true }));
  await expect(finish(job)).rejects.toThrow('halfway');
  expect(await convert({ folder, to, overwrite: true, dryRun: true })).toMatchObject({ dryRun: true, points: 3 });
  expect([read(to), readdirSync(dirname(to))]).toEqual(['old', ['backup.csv']]);
  expect(await convert({ folder, to, overwrite: true })).toMatchObject({ devices: 2, points: 3, bytes: CSV.length });
  expect([read(to), readdirSync(dirname(to))]).toEqual([CSV, ['backup.csv']]);
});

test('a file that appears during the job stays', async () => {
  const file = newFile();
  const meddling = mapBatches((batch) => (writeFileSync(file, 'other'), batch));
  await expect(finish(fromBatches(BATCHES).pipe(meddling, toFile({ file })))).rejects.toThrow('exists already');
  expect([read(file), readdirSync(dirname(file))]).toEqual(['other', ['backup.csv']]);
});

test('a folder that exists, also behind a link, or a name with a slash, gets a backup', async () => {
  const folder = await newBackup();
  const [existing, link, linked, slashed] = [newFile(), newFile(), newFolder(), `${newFile()}/`];
  mkdirSync(existing);
  mkdirSync(linked);
  symlinkSync(linked, link);
  for (const to of [existing, link, slashed]) {
    await convert({ folder, to });
    await expectHolds(to, BATCHES);
  }
  await expect(convert({ folder, to: join(existing, '1.csv'), overwrite: true })).rejects.toThrow('holds a backup');
});

test('- is the stream, which is left open, and sets the pace', async () => {
  const stream = new PassThrough();
  const received = text(stream);
  await convert({ folder: await newBackup(), to: '-', stream, include: 'root.b', format: 'json' });
  stream.end('more');
  expect(await received).toBe('{"device":"root.b","time":"1970-01-01T00:00:00.002Z","v":0.5}\nmore');

  let rowsRead = 0;
  const counting = mapBatches((batch) => ((rowsRead += batch.times.length), batch));
  const stop = new AbortController();
  const stuck = new Writable({ write: () => void setTimeout(() => stop.abort(), 50) });
  const many = range(20).map((index) => ramp(`root.d${index}`, range(10_000)));
  const job = fromBatches(many).pipe(counting, toFile({ file: stuck, parallel: 2, signal: stop.signal }));
  await expect(finish(job)).rejects.toMatchObject({ code: 'INTERRUPTED', hint: expect.not.stringMatching('resume') });
  expect(rowsRead).toBeLessThanOrEqual(20_000);
});

test('a reader that leaves fails the job', async () => {
  const file = new Writable({ write: (_, __, done) => done(Object.assign(new Error('write'), { code: 'EPIPE' })) });
  await expect(finish(fromBatches(BATCHES).pipe(toFile({ file })))).rejects.toMatchObject({
    code: 'STORAGE',
    message: expect.stringContaining('its reader has left'),
  });
});

test('rows of an encrypted backup or repository come out plain only with decrypt', async () => {
  const { identity, encryptTo } = newKey();
  const [folder, repo] = [await newBackup({ encryptTo }), newFolder()];
  await finish(fromBatches(BATCHES).pipe(toRepository({ repo, identity })));
  for (const source of [{ folder }, { repo }]) {
    const [file, sealed, plain] = [newFile(), newFolder(), newFolder()];
    await expect(convert({ ...source, identity, to: file })).rejects.toMatchObject({
      hint: expect.stringContaining('`decrypt`'),
    });
    expect(readdirSync(dirname(file))).toEqual([]);
    await convert({ ...source, identity, to: file, decrypt: true });
    expect(read(file)).toBe(CSV);
    expect((await convert({ ...source, identity, to: sealed })).encrypted).toBe(true);
    await expectHolds(sealed, BATCHES, { identity });
    expect((await convert({ ...source, identity, to: plain, decrypt: true })).encrypted).toBeUndefined();
    await expectHolds(plain, BATCHES);
  }
  const [sealed, opened] = [newFile(), newFile()];
  expect((await convert({ folder, identity, to: sealed, encryptTo })).encrypted).toBe(true);
  expect(read(sealed)).toMatch(/^age-encryption/);
  await convert({ folder: sealed, identity, to: opened, decrypt: true, precision: 'ms' });
  expect(read(opened)).toBe(CSV);
});

test('a time pattern describes the file that is written from a backup, but loose files that are read', async () => {
  const [written, again] = [newFile(), newFile()];
  const times = { timeFormat: 'yyyyMMdd HH:mm:ss.SSS', timeZone: '+02:00' };
  await convert({ folder: await newBackup(), to: written, ...times });
  expect(read(written)).toContain('\r\n19700101 02:00:00.001,"root.a",0.25\r\n');
  await convert({ folder: written, to: again, ...times });
  expect(read(again)).toBe(CSV);
  const sealing = { folder: await newBackup(), to: newFile(), encryptTo: newKey().encryptTo };
  expect(await convert({ ...sealing, ...times })).toMatchObject({ points: 3, encrypted: true });
});

test('texts are read back as they were, also where the times too stand in quotes', async () => {
  const texts = deviceBatch({ TEXT: ['', '1,5', '=1', 'a\\"b', '7'] });
  const [written, to] = [newFile(), newFolder()];
  const times = { timeFormat: 'MMM d, yyyy HH:mm:ss.SSS', timeZone: 'Z' };
  await finish(fromBatches([texts]).pipe(toFile({ file: written, ...times })));
  await convert({ folder: written, to, ...times });
  await expectHolds(to, [texts]);
});

test.each(['iso', 'MMM d, yyyy HH:mm:ss.SSS'])(
  'the texts of a table are read back with times in %s',
  async (timeFormat) => {
    const columns = [{ name: 'note', type: 'TEXT' }] as const;
    const entity = { kind: 'table', name: 'db.t', database: 'db', table: 't', timeColumn: 'at', columns } as const;
    const texts = { ...deviceBatch({ TEXT: ['', '=1', "'=1", '7'] }), entity };
    const [written, again] = [newFile(), newFile()];
    const times = { timeFormat, timeZone: 'Z' };
    await finish(fromBatches([texts]).pipe(toFile({ file: written, ...times })));
    await convert({ folder: written, to: again, table: 'db.t', dialect: 'standard', ...times });
    const cells = (file: string) =>
      read(file)
        .split('\r\n')
        .slice(1, -1)
        .map((line) => line.slice(line.lastIndexOf(',') + 1));
    expect(cells(again)).toEqual(['""', `"'=1"`, `"''=1"`, '"7"']);
  },
);

test('loose rows in no order come out by device and time', async () => {
  const [folder, to] = [newFile(), newFile()];
  writeFileSync(folder, 'time,device,v\n2,root.a,0.5\n2,root.b,0.5\n1,root.a,0.25\n');
  await convert({ folder, to });
  expect(read(to)).toBe(CSV);
});

test.each<[string, ExportOptions, string]>([
  ['out.csv', { resume: true }, '`resume` does not apply'],
  ['out.csv', { snapshot: true }, '`snapshot` does not apply'],
  ['out.csv', { numbered: false }, '`numbered` does not apply'],
  ['out.csv', { queue: 'redis://127.0.0.1:1' }, '`queue` does not apply'],
  ['out.csv', { content: 'schema' }, "`content: 'schema'`"],
  ['out.csv', { format: 'gzip' }, "`format: 'GZIP'` does not fit"],
  ['out.csv', { passphrase: 'words' }, 'only to a public key'],
  ['out.csv', { decimalComma: true, delimiter: ',' }, 'also the decimal mark'],
  ['out.csv', { timeFormat: 'yyyy-mm-dd' }, 'mixes up months and minutes'],
  ['out.csv', { timeFormat: 'yyyy-MM-dd hh:mm' }, 'without AM or PM'],
  ['out.csv', { timeFormat: 'ms' }, 'cannot be written'],
  ['out.parquet', { bom: true }, '`bom` is for CSV'],
  ['out', { decimalComma: true }, 'is for one plain file'],
  ['-', { format: 'lz4', stream: new PassThrough() }, 'cannot be LZ4'],
])('export to %s with %j is refused before it looks for a server', async (name, options, message) => {
  const parent = newFolder();
  const job = exportData({ folder: name === '-' ? name : join(parent, name), all: true, ...options });
  await expect(finish(job)).rejects.toMatchObject({ code: 'USAGE', message: expect.stringContaining(message) });
  expect(existsSync(parent)).toBe(false);
});
