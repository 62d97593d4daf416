import type { FileRecord } from '../model/server-file.js';
import { readAll, type Store } from './store.js';

export interface RandomAccessFile {
  readonly size: number;
  read(start: number, end: number): Promise<Buffer>;
}

export function fileIn(store: Store, { name, size }: Pick<FileRecord, 'name' | 'size'>): RandomAccessFile {
  return { size, read: (start, end) => readAll(store, name, { start, end }) };
}

/** Each read gives a copy, as one from a disk does, so that no reader can change the file. */
export function fileOfBytes(bytes: Buffer): RandomAccessFile {
  return { size: bytes.length, read: (start, end) => Promise.resolve(Buffer.from(bytes.subarray(start, end))) };
}
