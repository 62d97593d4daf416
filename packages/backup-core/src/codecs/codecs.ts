import { bytesOf } from '../model/column.js';
import { once } from '../util/async.js';
import { type BackupError, damaged } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';
import { measureLz4, measureSnappy } from './lz-streams.js';
import { loadZstd } from './zstd.js';

export type Pack = (plain: Uint8Array) => Uint8Array;

/** Gives exactly `plainLength` bytes or fails with a DAMAGED error, and never inflates further than that. */
export type Unpack = (packed: Uint8Array, plainLength: number) => Buffer;

/** A compressor that we only read. Its library is loaded on first use. */
export interface ReadOnlyCodec {
  loadUnpack(): Promise<Unpack>;
}

export interface Codec extends ReadOnlyCodec {
  loadPack(): Promise<Pack>;
}

const GZIP_LEVEL = 4;
const GZIP_CHUNK_BYTES = 1 << 20;
const LZ4_HASHES = 1 << 16;
/** lz4js starts a match as late as 10 bytes from the end, where the format demands 12. */
const LZ4_HELD_BACK = 2;

/** One gzip member. Native code takes under a third of pako's time, both ways. */
export const gzipCodec: Codec = {
  loadPack: once(async (): Promise<Pack> => {
    const { gzipSync } = await import('node:zlib');
    return (plain) => gzipSync(plain, { level: GZIP_LEVEL });
  }),
  loadUnpack: once(async (): Promise<Unpack> => {
    const { gunzipSync } = await import('node:zlib');
    return toExactLength('gzip', (packed, most) =>
      gunzipSync(packed, { maxOutputLength: most + 1, chunkSize: Math.min(most + 64, GZIP_CHUNK_BYTES) }),
    );
  }),
};

/** Raw Snappy, without framing. */
export const snappyCodec: Codec = {
  loadPack: once(async (): Promise<Pack> => {
    const { default: snappy } = await import('snappyjs');
    return (plain) => snappy.compress(bytesOf(plain));
  }),
  loadUnpack: once(async (): Promise<Unpack> => {
    const { default: snappy } = await import('snappyjs');
    return (packed, plainLength) => {
      checkLimit(plainLength);
      if (measureSnappy(packed) !== plainLength) throw broken('Snappy', plainLength);
      return snappy.uncompress(bytesOf(packed));
    };
  }),
};

/** One LZ4 block, without a frame. */
export const lz4Codec: Codec = {
  loadPack: once(async (): Promise<Pack> => {
    const { default: lz4 } = await import('lz4js');
    const hashes = new Uint32Array(LZ4_HASHES);
    return (plain) => {
      const packed = Buffer.allocUnsafe(lz4.compressBound(plain.length));
      const length = lz4.compressBlock(plain, packed, 0, plain.length - LZ4_HELD_BACK, hashes.fill(0));
      const { lastToken = 0, matchedUpTo = 0 } = measureLz4(packed.subarray(0, length)) ?? {};
      return endWithLiterals(packed, lastToken, plain.subarray(matchedUpTo));
    };
  }),
  loadUnpack: once(async (): Promise<Unpack> => {
    const { default: lz4 } = await import('lz4js');
    return (packed, plainLength) => {
      checkLimit(plainLength);
      if (measureLz4(packed)?.plainLength !== plainLength) throw broken('LZ4', plainLength);
      const plain = Buffer.alloc(plainLength);
      lz4.decompressBlock(packed, plain, 0, packed.length, 0);
      return plain;
    };
  }),
};

export const zstdCodec: ReadOnlyCodec = {
  loadUnpack: once(async () => toExactLength('zstd', await loadZstd())),
};

export const brotliCodec: ReadOnlyCodec = {
  loadUnpack: once(async () => {
    const { brotliDecompressSync } = await import('node:zlib');
    return toExactLength('Brotli', (packed, most) => brotliDecompressSync(packed, { maxOutputLength: most }));
  }),
};

/** As an `Unpack`, for a whole XZ stream. Its library has no synchronous call. */
export async function unpackXz(packed: Uint8Array, plainLength: number): Promise<Buffer> {
  checkLimit(plainLength);
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const pieces: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const piece of new XzReadableStream(new Blob([packed]).stream())) {
      length += piece.length;
      if (length > plainLength) break;
      pieces.push(Buffer.from(piece));
    }
  } catch {
    throw broken('XZ', plainLength);
  }
  if (length !== plainLength) throw broken('XZ', plainLength);
  return Buffer.concat(pieces);
}

/** `unpackAtMost` throws an error of its own kind on bad input, and rather than pass `most` bytes. */
function toExactLength(codec: string, unpackAtMost: (packed: Uint8Array, most: number) => Buffer): Unpack {
  return (packed, plainLength) => {
    checkLimit(plainLength);
    let plain: Buffer;
    try {
      plain = unpackAtMost(packed, plainLength);
    } catch {
      throw broken(codec, plainLength);
    }
    if (plain.length !== plainLength) throw broken(codec, plainLength);
    return plain;
  };
}

/** An LZ4 block that repeats nothing. */
export function asLz4Literals(plain: Uint8Array): Uint8Array {
  return endWithLiterals(Buffer.allocUnsafe(plain.length + Math.ceil(plain.length / 255) + 2), 0, plain);
}

function endWithLiterals(packed: Buffer, at: number, literals: Uint8Array): Uint8Array {
  packed[at++] = Math.min(literals.length, 15) << 4;
  for (let rest = literals.length - 15; rest >= 0; rest -= 255) packed[at++] = Math.min(rest, 255);
  packed.set(literals, at);
  return packed.subarray(0, at + literals.length);
}

function checkLimit(plainLength: number): void {
  if (plainLength > LIMITS.blockBytes) {
    throw damaged(`packed data claims ${plainLength} bytes, over the limit of ${LIMITS.blockBytes}`, HINT);
  }
}

const HINT = 'The file is damaged; use another copy of it.';

function broken(codec: string, plainLength: number): BackupError {
  return damaged(`${codec} data does not unpack to its ${plainLength} bytes`, HINT);
}
