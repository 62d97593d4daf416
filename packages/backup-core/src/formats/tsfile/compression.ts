import { bytesOf } from '../../model/column.js';
import { type Codec, gzipCodec, lz4Codec, type Pack, snappyCodec } from '../../codecs/codecs.js';
import { loadZstd } from '../../codecs/zstd.js';
import { malformed, unsupported } from './bytes.js';

const COMPRESSOR = { none: 0, snappy: 1, gzip: 2, lz4: 7, zstd: 8, lzma2: 9 } as const;
/** Named by early releases, which never wrote them. */
const OTHER_NAMES: Readonly<Partial<Record<number, string>>> = { 3: 'LZO', 4: 'SDT', 5: 'PAA', 6: 'PLA' };

/** The server's default, since loading a file creates its series with the file's compressor. */
export const OUR_COMPRESSOR: number = COMPRESSOR.lz4;

/** Below this, looking for repeats costs much and saves next to nothing. */
const LEAST_PACKED_BYTES = 100;

export async function loadPagePacker(): Promise<Pack> {
  const pack = await lz4Codec.loadPack();
  return (plain) => (plain.length < LEAST_PACKED_BYTES ? asLz4Literals(plain) : pack(plain));
}

function asLz4Literals(plain: Uint8Array): Buffer {
  const isShort = plain.length < 15;
  const packed = Buffer.allocUnsafe(plain.length + (isShort ? 1 : 2));
  packed[0] = Math.min(plain.length, 15) << 4;
  packed[1] = plain.length - 15;
  packed.set(plain, isShort ? 1 : 2);
  return packed;
}

const CODECS: Readonly<Partial<Record<number, Codec>>> = {
  [COMPRESSOR.snappy]: snappyCodec,
  [COMPRESSOR.gzip]: gzipCodec,
  [COMPRESSOR.lz4]: lz4Codec,
};

export async function inflatePage(compressor: number, stored: Buffer, size: number): Promise<Buffer> {
  const codec = CODECS[compressor];
  if (codec) return (await codec.loadUnpack())(stored, size);
  let plain: Uint8Array | undefined;
  if (compressor === COMPRESSOR.none) plain = stored;
  else if (compressor === COMPRESSOR.zstd) plain = await unpackZstd(stored, size);
  else if (compressor === COMPRESSOR.lzma2) plain = await unpackXz(stored, size);
  else throw unsupported(`the compressor ${OTHER_NAMES[compressor] ?? compressor}`);
  if (plain?.length !== size) throw malformed('a page does not unpack to its size');
  return bytesOf(plain);
}

async function unpackZstd(stored: Buffer, size: number): Promise<Uint8Array | undefined> {
  const unpack = await loadZstd();
  try {
    return unpack(stored, size);
  } catch {
    return undefined;
  }
}

/** What TsFile calls LZMA2 is a whole XZ stream. */
async function unpackXz(stored: Buffer, size: number): Promise<Uint8Array | undefined> {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const pieces: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const piece of new XzReadableStream(new Blob([stored]).stream())) {
      length += piece.length;
      if (length > size) return undefined;
      pieces.push(Buffer.from(piece));
    }
  } catch {
    return undefined;
  }
  return Buffer.concat(pieces);
}
