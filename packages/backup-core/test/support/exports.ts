import { createHash, generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { lastValueFrom, toArray } from 'rxjs';
import type { Header } from '../../src/repository/manifest.js';
import {
  type Batch,
  fromFolder,
  listBackup,
  mapBatches,
  type Origin,
  toFolder,
  type ToFolderOptions,
  verifyBackup,
} from '../../src/index.js';
import { encodeKey } from '../../src/stores/age/bech32.js';
import { plainBatch } from './arbitraries.js';
import { filesIn, newFolder } from './folders.js';
import { finish, fromBatches, rowsOf } from './memory.js';

export const backUp = (batches: Batch[], options: ToFolderOptions, origin: Partial<Origin> = {}) =>
  finish(fromBatches(batches, origin).pipe(toFolder(options)));

/** An export that writes the entities before the last one, and then fails. */
export async function failAtLast(batches: Batch[], options: ToFolderOptions, origin: Partial<Origin> = {}) {
  const failing = mapBatches((batch) => {
    if (batch.entity === batches.at(-1)?.entity) throw new Error('halfway');
    return batch;
  });
  const job = fromBatches(batches, origin).pipe(failing, toFolder({ ...options, parallel: 1 }));
  await expect(finish(job)).rejects.toThrow('halfway');
}

export const listed = (folder: string) => lastValueFrom(listBackup({ folder }).pipe(toArray()));

/** The folder verifies with these warnings alone, and gives back these rows. */
export async function expectHolds(folder: string, batches: Batch[], keys = {}, warnings: unknown[] = []) {
  expect((await finish(verifyBackup({ folder, ...keys }))).warnings.sort()).toEqual(warnings);
  const rows = await rowsOf(fromFolder({ folder, ...keys }));
  expect(rows).toHaveLength(batches.length);
  expect(rows).toEqual(expect.arrayContaining(batches.map(plainBatch)));
}

export function newKey() {
  const { d, x } = generateKeyPairSync('x25519').privateKey.export({ format: 'jwk' });
  const identity = newFolder();
  writeFileSync(identity, encodeKey('age-secret-key-', Buffer.from(d!, 'base64url')).toUpperCase());
  return { identity, encryptTo: encodeKey('age', Buffer.from(x!, 'base64url')) };
}

export function flipByte(file: string, at = -3) {
  const bytes = readFileSync(file);
  bytes[(at + bytes.length) % bytes.length] ^= 1;
  writeFileSync(file, bytes);
}

export const notesIn = (folder: string) =>
  filesIn(folder)
    .filter((name) => name.includes('BACKUP_CHILD'))
    .map((name) => join(folder, name));

/** Gives a finished backup another header, and the checksum to match. */
export function rewriteHeader(folder: string, change: (header: Header) => Header) {
  const file = join(folder, 'backup.manifest');
  const [header, ...rest] = readFileSync(file, 'utf8').split('\n').slice(0, -2);
  const body = `${[JSON.stringify(change(JSON.parse(header))), ...rest].join('\n')}\n`;
  writeFileSync(file, `${body}${JSON.stringify({ sha256: createHash('sha256').update(body).digest('hex') })}\n`);
}
