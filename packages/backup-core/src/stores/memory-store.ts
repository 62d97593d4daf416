import { randomUUID } from 'node:crypto';
import type { RandomAccessFile } from './random-access.js';
import { shelfStore } from './shelf-store.js';
import type { FileWriter, Store } from './store.js';

/** A new, empty folder in this process's memory, for tests and small backups. `at` leads to folders in it and beside it. */
export function memoryStore(): Store {
  const files = new Map<string, RandomAccessFile>();
  const create = (path: string): FileWriter => {
    let pieces: Uint8Array[] = [];
    return {
      write: (bytes) => Promise.resolve(void pieces.push(bytes)),
      close: () => Promise.resolve(void files.set(path, copyingFile(Buffer.concat(pieces)))),
      abort: () => Promise.resolve(void (pieces = [])),
    };
  };
  return shelfStore({ location: `memory://${randomUUID().slice(0, 8)}`, files, create }, 'backup');
}

/** Each read gives a copy, as one from a disk does, so that no reader can change the file. */
function copyingFile(bytes: Buffer): RandomAccessFile {
  return { size: bytes.length, read: (start, end) => Promise.resolve(Buffer.from(bytes.subarray(start, end))) };
}
