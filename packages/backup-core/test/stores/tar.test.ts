import { execFileSync } from 'node:child_process';
import { createReadStream, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PassThrough, Readable, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { delay, lastValueFrom, toArray } from 'rxjs';
import { type Header, pack } from 'tar-stream';
import {
  type Batch,
  columnOf,
  convertBackup,
  fromFolder,
  listBackup,
  mapBatches,
  toFolder,
  type ToFolderOptions,
  verifyBackup,
} from '../../src/index.js';
import { digestOf, noise } from '../../src/stores/conformance.js';
import type { RandomAccessFile } from '../../src/stores/random-access.js';
import { WaitingRoom } from '../../src/stores/tar/waiting-room.js';
import { backUp, expectHolds, failAtLast, listed, newKey } from '../support/exports.js';
import { filesIn, newFolder } from '../support/folders.js';
import { finish, fromBatches, ramp, range, rowsOf } from '../support/memory.js';

const LONG_NAME = `root.plant.${'温度'.repeat(20)}.${'d'.repeat(120)}`;
const BATCHES = [ramp('root.plant.secret_pump', range(40_000)), ramp(LONG_NAME, [1, 2]), ramp('root.plant.last', [5])];
const SMALL = BATCHES.slice(1);
const newTar = () => `${newFolder()}.tar`;

async function tarOf(batches: Batch[], options: Partial<ToFolderOptions> = {}) {
  const folder = new PassThrough();
  const bytes = buffer(folder);
  await backUp(batches, { ...options, folder });
  folder.end();
  return bytes;
}

function saved(bytes: Buffer) {
  const file = newTar();
  writeFileSync(file, bytes);
  return file;
}

function unpacked(file: string) {
  const folder = newFolder();
  mkdirSync(folder);
  execFileSync('tar', ['-xf', file, '-C', folder]);
  return folder;
}

function blobs(name: string, megabytes: number): Batch {
  const bytes = noise(megabytes << 20);
  const cells = range(megabytes * 16).map((row) => bytes.subarray(row << 16, (row + 1) << 16));
  return {
    entity: { kind: 'device', name, aligned: false, columns: [{ name: 'v', type: 'BLOB' }] },
    times: BigInt64Array.from(cells, (_, row) => BigInt(row)),
    columns: [columnOf('BLOB', cells)],
  };
}

test.each<Partial<ToFolderOptions>>([
  { format: 'csv', numbered: 'file' },
  { format: 'gzip', partBytes: 100 },
  { format: 'parquet', partitionBy: 'day' },
  { format: 'tsfile' },
])('a tar with %j is read where it lies, and tar x makes a backup folder of it', async (options) => {
  const file = newTar();
  await backUp(BATCHES, { ...options, folder: file });
  expect(filesIn(dirname(file))).toEqual([basename(file)]);
  await expectHolds(file, BATCHES);
  await expectHolds(unpacked(file), BATCHES);
  expect(await listed(file)).toHaveLength(4);
});

test('every job that reads takes a stream, gzipped or not', async () => {
  const bytes = await tarOf(SMALL);
  const stream = () => Readable.from([new Uint8Array(bytes)]);
  const expected = await rowsOf(fromBatches(SMALL));
  expect(await rowsOf(fromFolder({ folder: Readable.from([gzipSync(bytes)]) }))).toEqual(expected);
  expect((await finish(verifyBackup({ folder: stream() }))).points).toBe(3);
  expect(await lastValueFrom(listBackup({ folder: stream() }).pipe(toArray()))).toHaveLength(3);
  const to = newTar();
  await finish(convertBackup({ folder: stream(), to, format: 'lz4' }));
  await expectHolds(to, SMALL);
  await expect(finish(verifyBackup({ folder: createReadStream(newTar()) }))).rejects.toThrow('ENOENT');
});

test('an encrypted tar shows no name, and opens with its key alone', async () => {
  const { identity, encryptTo } = newKey();
  const bytes = await tarOf(BATCHES, { encryptTo, format: 'tsfile' });
  expect(bytes.includes('secret_pump')).toBe(false);
  const file = saved(bytes);
  for (const folder of [createReadStream(file), unpacked(file)])
    expect((await finish(verifyBackup({ folder, identity }))).points).toBe(40_003);
  await expect(finish(verifyBackup({ folder: file }))).rejects.toMatchObject({ code: 'ACCESS' });
  const passphrase = 'tulip';
  expect((await finish(verifyBackup({ folder: saved(await tarOf(SMALL, { passphrase })), passphrase }))).points).toBe(
    3,
  );
});

test('a tar that is cut off anywhere is no backup, nor is the folder that tar x makes of it', async () => {
  const bytes = await tarOf(SMALL);
  for (let length = 300; length < bytes.length; length += length % 512 === 0 ? 300 : 212) {
    const folder = Readable.from([bytes.subarray(0, length)]);
    await expect(rowsOf(fromFolder({ folder }))).rejects.toMatchObject({ code: 'DAMAGED' });
  }
  // Between two entries, tar itself notices nothing.
  const atManifest = bytes.lastIndexOf('backup.manifest\0');
  const folder = unpacked(saved(bytes.subarray(0, atManifest)));
  expect(filesIn(folder)).toContain('1.csv');
  await expect(rowsOf(fromFolder({ folder }))).rejects.toThrow('cut short');
});

test('a changed byte, or a run of zeros, is found or changes nothing', async () => {
  const bytes = await tarOf(SMALL, { format: 'gzip' });
  const expected = await rowsOf(fromBatches(SMALL));
  const codes = new Set<string>();
  for (let at = 0; at < bytes.length; at += 128) {
    const changed = Buffer.from(bytes);
    if (at % 512 === 0) changed.fill(0, at, Math.min(at + 1024, bytes.length));
    else changed[at - 120] ^= 1;
    const outcome = await rowsOf(fromFolder({ folder: saved(changed) })).catch((error) => void codes.add(error.code));
    expect(outcome ?? expected).toEqual(expected);
  }
  expect([...codes]).toEqual(['DAMAGED']);
});

test.each<Partial<Header> & { name: string }>([
  { name: '../1.csv' },
  { name: 'a/../../1.csv' },
  { name: '/tmp/1.csv' },
  { name: '..\\1.csv' },
  { name: '1.csv', type: 'symlink', linkname: '../other' },
  { name: '1.csv', type: 'link', linkname: 'other' },
])('a tar with the entry %j is refused', async (header) => {
  const packer = pack();
  packer.entry(header, '');
  packer.finalize();
  const folder = saved(await buffer(packer as AsyncIterable<Buffer>));
  await expect(rowsOf(fromFolder({ folder }))).rejects.toThrow(/leads out of it|neither a file nor a folder/);
});

test('a stream is read behind an operator that delays its slices', async () => {
  const folder = Readable.from([await tarOf(SMALL)]);
  expect(await rowsOf(fromFolder({ folder }).pipe(delay(100)))).toEqual(await rowsOf(fromBatches(SMALL)));
});

test('what tar c makes of a backup folder is read too', async () => {
  const folder = newFolder();
  await backUp(SMALL, { folder, numbered: 'file' });
  for (const what of [
    [folder, '.'],
    [dirname(folder), 'backup'],
  ])
    await expectHolds(saved(execFileSync('tar', ['-cf', '-', '-C', ...what])), SMALL);
});

test('a file gets its name only when it is whole, and is replaced only by --overwrite and a backup with rows', async () => {
  const folder = newTar();
  await finish(fromBatches(SMALL).pipe(toFolder({ folder, dryRun: true })));
  await failAtLast(BATCHES, { folder });
  expect(filesIn(dirname(folder))).toEqual([]);
  await backUp(SMALL, { folder });
  const before = readFileSync(folder);
  await expect(backUp(BATCHES, { folder })).rejects.toThrow('exists already');
  await expect(backUp([], { folder, overwrite: true })).rejects.toThrow('an empty backup would replace');
  await failAtLast(BATCHES, { folder, overwrite: true });
  expect([filesIn(dirname(folder)), readFileSync(folder).equals(before)]).toEqual([['backup.tar'], true]);
  await finish(convertBackup({ folder, to: folder, overwrite: true, format: 'gzip' }));
  await expectHolds(folder, SMALL);
});

test('what needs a folder is refused, and a folder may still have the name of a tar', async () => {
  const [folder, parent] = [newTar(), newTar()];
  await backUp(SMALL, { folder: parent, format: 'gzip' });
  await expect(backUp(SMALL, { folder, resume: true })).rejects.toThrow('does not apply to a tar');
  await expect(backUp(SMALL, { folder, format: 'gzip', since: newFolder() })).rejects.toThrow('not apply to a tar');
  await expect(backUp(SMALL, { folder }, { selection: { shard: '1/2' } })).rejects.toThrow('a shard cannot');
  await expect(backUp(SMALL, { folder: newFolder(), format: 'gzip', since: parent })).rejects.toThrow('name a tar');
  expect(existsSync(folder)).toBe(false);
  await backUp(SMALL, { folder: `${folder}/` });
  await backUp(BATCHES, { folder, overwrite: true });
  expect(existsSync(join(folder, 'backup.manifest'))).toBe(true);
  await expectHolds(folder, BATCHES);
});

test.each(['leaves', 'is interrupted'])('a stalled reader stops the source, until it %s', async (ending) => {
  const controller = new AbortController();
  let [rows, isStalled] = [0, false];
  const folder = new Writable({ write: () => void (isStalled = true) });
  const job = finish(
    fromBatches([blobs('root.a.big', 32)], { pageRows: 16 }).pipe(
      mapBatches((batch) => ((rows += batch.times.length), batch)),
      toFolder({ folder, format: 'lz4', signal: controller.signal }),
    ),
  );
  for (let seen = -1; !isStalled || seen !== rows; await new Promise((resolve) => setTimeout(resolve, 100)))
    seen = rows;
  expect(rows).toBeLessThan(16 * 16);
  if (ending === 'leaves') folder.destroy();
  else controller.abort();
  const error = await job.catch((each) => each);
  expect(error.code).toBe(ending === 'leaves' ? 'STORAGE' : 'INTERRUPTED');
  expect(error.hint).not.toContain('resume');
});

test('files that do not fit in memory wait on disk, and come back whole', async () => {
  const room = new WaitingRoom();
  const contents = [noise(40 << 20), noise(1000), noise(33 << 20)];
  const kept: RandomAccessFile[] = [];
  await Promise.all(
    contents.map(async (bytes, index) => {
      const writer = room.create(async (file) => void (kept[index] = await room.keep(file)));
      for (let at = 0; at < bytes.length; at += 3 << 20) await writer.write(bytes.subarray(at, at + (3 << 20)));
      await writer.close();
    }),
  );
  const read = await Promise.all(kept.map((file) => file.read(0, file.size)));
  expect(read.map(digestOf)).toEqual(contents.map(digestOf));
  await room.close();
  await expect(kept[0].read(0, 1)).rejects.toMatchObject({ code: 'STORAGE' });
});
