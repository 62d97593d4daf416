import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { InputFile } from '../rows/rows.js';
import { damaged, messageOf, systemCodeOf } from '../../util/errors.js';
import { readAll, type Store } from '../../stores/store.js';

const START_BYTES = 1024;
const UNPACKED_CHUNK_BYTES = 128 * 1024;

/** Undefined if the store has no such file. */
export async function inputFile(store: Store, name: string, signal: AbortSignal): Promise<InputFile | undefined> {
  const size = await store.size(name);
  if (size === undefined) return undefined;
  return {
    name,
    size,
    read: (start, end) => readAll(store, name, { start, end }),
    async *chunks() {
      for await (const chunk of /\.gz$/i.test(name) ? gunzipped(store.read(name)) : store.read(name)) {
        signal.throwIfAborted();
        yield chunk;
      }
    },
  };
}

async function* gunzipped(packed: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: UNPACKED_CHUNK_BYTES });
  try {
    // A failure of either stream reaches the loop, through the last.
    yield* pipeline(Readable.from(packed, { objectMode: false }), gunzip, () => undefined) as AsyncIterable<Buffer>;
  } catch (error) {
    if (!systemCodeOf(error)?.startsWith('Z_')) throw error;
    throw damaged(`the gzip data is damaged (${messageOf(error)})`, 'Fetch another copy of the file.');
  }
}

/** The first bytes of a file's content. */
export async function startOf(file: InputFile): Promise<Buffer> {
  if (!/\.gz$/i.test(file.name)) return file.read(0, START_BYTES);
  for await (const chunk of file.chunks()) return chunk.subarray(0, START_BYTES);
  return Buffer.alloc(0);
}
