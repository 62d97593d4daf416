import fs from 'node:fs';
import { promisify } from 'node:util';
import { systemCodeOf } from '../util/errors.js';
import { onceFree } from './held-files.js';
import { failure } from './local-errors.js';

/** How network shares say that they have no way to open or sync a folder. */
const NO_FOLDER_SYNC = ['EINVAL', 'ENOTSUP', 'ENOSYS', 'ENOTTY', 'EBADF', 'EISDIR', 'EACCES', 'EPERM'];

export const fsync: (descriptor: number) => Promise<void> = promisify(fs.fsync);

async function syncPath(file: string, mode: string): Promise<void> {
  const descriptor = fs.openSync(file, mode);
  await fsync(descriptor).finally(() => fs.closeSync(descriptor));
}

function unlessHarmless(file: string, harmless: readonly string[] = []): (error: unknown) => void {
  return (error) => {
    if (!['ENOENT', ...harmless].includes(systemCodeOf(error) ?? '')) throw failure('write', file, error);
  };
}

export function syncFile(file: string): Promise<void> {
  return onceFree(() => syncPath(file, 'r+')).catch(unlessHarmless(file));
}

export async function syncFolder(folder: string): Promise<void> {
  // Windows cannot open a folder, and journals its entries by itself.
  if (process.platform !== 'win32') await syncPath(folder, 'r').catch(unlessHarmless(folder, NO_FOLDER_SYNC));
}
