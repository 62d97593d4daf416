import { randomUUID } from 'node:crypto';
import { fileOfBytes, type RandomAccessFile } from './random-access.js';
import { shelfStore } from './shelf-store.js';
import type { FileWriter, Store } from './store.js';

/** A new, empty folder in this process's memory, for tests and small backups. `at` leads to folders in it and beside it. */
export function memoryStore(): Store {
  const files = new Map<string, RandomAccessFile>();
  const create = (path: string): FileWriter => {
    let pieces: Uint8Array[] = [];
    return {
      write: (bytes) => Promise.resolve(void pieces.push(bytes)),
      close: () => Promise.resolve(void files.set(path, fileOfBytes(Buffer.concat(pieces)))),
      abort: () => Promise.resolve(void (pieces = [])),
    };
  };
  return shelfStore({ location: `memory://${randomUUID().slice(0, 8)}`, files, create }, 'backup');
}
