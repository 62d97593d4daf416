import { createHash, type Hash } from 'node:crypto';
import { damaged, hasCode } from '../../util/errors.js';
import type { Store } from '../../stores/store.js';
import type { FileRecord } from '../lines.js';

export const DAMAGE_HINT = 'Use another copy of the backup. "iotdb-backup verify" names all that is damaged.';

/** Hashes a file, or its first `length` bytes. Reading stops one chunk past that, whatever the file's size. */
export async function hashFile(
  store: Store,
  name: string,
  length: number,
  isPrefix: boolean,
  signal?: AbortSignal,
): Promise<{ hash: Hash; size: number }> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of store.read(name, isPrefix ? { start: 0, end: length } : undefined)) {
    signal?.throwIfAborted();
    hash.update(chunk);
    if ((size += chunk.length) > length) break;
  }
  return { hash, size };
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

/** Fails with DAMAGED unless the file is, to the bit, what its record says. */
export async function checkFile(store: Store, file: FileRecord, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  const { hash, size } = await hashFile(store, file.name, file.size, false, signal).catch((error: unknown) => {
    throw hasCode(error, 'DAMAGED') && error.hint === undefined ? damaged(error.message, DAMAGE_HINT) : error;
  });
  checkSize(store, file, size);
  if (hash.digest('hex') !== file.sha256)
    throw damaged(`${store.location}/${file.name} is damaged: its SHA-256 is not the manifest's`, DAMAGE_HINT);
}
