import { pipeline, Readable, type Transform } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { InputFile } from '../rows/rows.js';
import { damaged, messageOf, systemCodeOf } from '../../util/errors.js';
import { readAll, type Store } from '../../stores/store.js';

const START_BYTES = 1024;
const UNPACKED_CHUNK_BYTES = 128 * 1024;
const GZIP_START = Buffer.of(0x1f, 0x8b, 0x08);

/** Undefined if the store has no such file. */
export async function inputFile(store: Store, name: string, signal: AbortSignal): Promise<InputFile | undefined> {
  const size = await store.size(name);
  if (size === undefined) return undefined;
  return {
    name,
    size,
    read: (start, end) => readAll(store, name, { start, end }),
    async *chunks() {
      for await (const chunk of contentOf(name, store.read(name))) {
        signal.throwIfAborted();
        yield chunk;
      }
    },
  };
}

function isGzip(name: string, start: Buffer): boolean {
  return /\.gz$/i.test(name) || start.subarray(0, GZIP_START.length).equals(GZIP_START);
}

/** The bytes of a file, unpacked if its name or its start shows gzip. */
export async function* contentOf(name: string, stored: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const chunks = stored[Symbol.asyncIterator]();
  let start: Buffer = Buffer.alloc(0);
  async function* all(): AsyncGenerator<Buffer> {
    if (start.length > 0) yield start;
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) yield next.value;
  }
  const damage = (fault: string): Error =>
    damaged(`the gzip data is damaged (${fault})`, 'Fetch another copy of the file.');
  try {
    while (start.length < GZIP_START.length) {
      const next = await chunks.next();
      if (next.done) break;
      start = start.length === 0 ? next.value : Buffer.concat([start, next.value]);
    }
    yield* isGzip(name, start) ? unpacked(all(), createGunzip({ chunkSize: UNPACKED_CHUNK_BYTES }), damage) : all();
  } finally {
    // Not awaited, since it waits behind a read of a pipe that may never end.
    chunks.return?.().catch(() => undefined);
  }
}

/** `unpacker` is a stream of zlib, and `damage` makes the error for what it finds. */
export async function* unpacked(
  packed: AsyncIterable<Buffer>,
  unpacker: Transform,
  damage: (fault: string) => Error,
): AsyncGenerator<Buffer> {
  try {
    // A failure of either stream reaches the loop, through the last.
    yield* pipeline(Readable.from(packed, { objectMode: false }), unpacker, () => undefined) as AsyncIterable<Buffer>;
  } catch (error) {
    throw systemCodeOf(error)?.startsWith('Z_') ? damage(messageOf(error)) : error;
  }
}

/** The first bytes of a file's content, and whether they had to be unpacked. */
export async function startOf(file: InputFile): Promise<{ start: Buffer; isPacked: boolean }> {
  const stored = await file.read(0, START_BYTES);
  if (!isGzip(file.name, stored)) return { start: stored, isPacked: false };
  for await (const chunk of file.chunks()) return { start: chunk.subarray(0, START_BYTES), isPacked: true };
  return { start: Buffer.alloc(0), isPacked: true };
}
