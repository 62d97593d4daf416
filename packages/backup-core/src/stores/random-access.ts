import type { FileRecord } from '../model/server-file.js';
import { readAll, type Store } from './store.js';

export interface RandomAccessFile {
  readonly size: number;
  read(start: number, end: number): Promise<Buffer>;
}

export function fileIn(store: Store, { name, size }: Pick<FileRecord, 'name' | 'size'>): RandomAccessFile {
  return { size, read: (start, end) => readAll(store, name, { start, end }) };
}
