import type { FileRecord } from '../model/server-file.js';
import { type ByteRange, readAll, type Store } from './store.js';

const CHUNK_BYTES = 1 << 20;

export interface RandomAccessFile {
  readonly size: number;
  read(start: number, end: number): Promise<Buffer>;
}

export function fileIn(store: Store, { name, size }: Pick<FileRecord, 'name' | 'size'>): RandomAccessFile {
  return { size, read: (start, end) => readAll(store, name, { start, end }) };
}

/** What is read shares its memory with `bytes`. */
export function fileOfBytes(bytes: Buffer): RandomAccessFile {
  return { size: bytes.length, read: (start, end) => Promise.resolve(bytes.subarray(start, end)) };
}

export function partOf(file: RandomAccessFile, offset: number, size: number): RandomAccessFile {
  return { size, read: (start, end) => file.read(offset + start, offset + end) };
}

export async function* chunksIn(file: RandomAccessFile, range?: ByteRange): AsyncGenerator<Buffer> {
  const end = Math.min(range?.end ?? Infinity, file.size);
  for (let at = range?.start ?? 0; at < end; at += CHUNK_BYTES)
    yield await file.read(at, Math.min(at + CHUNK_BYTES, end));
}
