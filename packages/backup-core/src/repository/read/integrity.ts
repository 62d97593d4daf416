import { createHash, type Hash } from 'node:crypto';
import type { FileRecord } from '../../model/server-file.js';
import type { Store } from '../../stores/store.js';
import { drain } from '../../util/async.js';
import { damaged, hasCode, unlessCode } from '../../util/errors.js';

export const DAMAGE_HINT =
  'Use another copy of the backup, or --skip-damaged for the rest of this one. "iotdb-backup verify" names all that is damaged.';

/** Hashes as much of a file as its record speaks of, so that writing can go on from there. */
export async function hashStart(store: Store, { name, size }: FileRecord): Promise<Hash> {
  const hash = createHash('sha256');
  for await (const chunk of store.read(name, { start: 0, end: size })) hash.update(chunk);
  return hash;
}

export function checkSize(store: Store, file: FileRecord, size: number | undefined): void {
  if (size === file.size) return;
  const fault =
    size === undefined
      ? 'is missing'
      : size < file.size
        ? `is cut short: ${size} of ${file.size} bytes`
        : `is longer than its ${file.size} bytes`;
  throw damaged(`${store.location}/${file.name} ${fault}`, DAMAGE_HINT);
}

/** A file's bytes. Fails with DAMAGED, at the latest after the last, unless they are to the bit what its record says. */
export async function* readChecked(store: Store, file: FileRecord, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  let size = 0;
  signal?.throwIfAborted();
  try {
    for await (const chunk of store.read(file.name)) {
      signal?.throwIfAborted();
      hash.update(chunk);
      size += chunk.length;
      if (size > file.size) break;
      yield chunk;
    }
  } catch (error) {
    throw hasCode(error, 'DAMAGED') && error.hint === undefined ? damaged(error.message, DAMAGE_HINT) : error;
  }
  checkSize(store, file, size);
  checkHash(store, file, hash);
}

/** `hash` has taken all of the file. */
export function checkHash(store: Store, file: FileRecord, hash: Hash): void {
  if (hash.digest('hex') !== file.sha256)
    throw damaged(`${store.location}/${file.name} is damaged: its SHA-256 is not the manifest's`, DAMAGE_HINT);
}

export function checkFile(store: Store, file: FileRecord, signal?: AbortSignal): Promise<void> {
  return drain(readChecked(store, file, signal));
}

export function isIntact(store: Store, file: FileRecord): Promise<boolean> {
  return checkFile(store, file)
    .then(() => true, unlessCode('DAMAGED'))
    .then(Boolean);
}

/** The message of the first fault, and how many there are. */
export function describeFaults(first: string, count: number): string {
  return count > 1 ? `${first} (the first of ${count} faults)` : first;
}
