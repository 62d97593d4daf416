import {
  gzipCodec,
  lz4Codec,
  type Pack,
  type ReadOnlyCodec,
  snappyCodec,
  unpackXz,
  zstdCodec,
} from '../../codecs/codecs.js';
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

const CODECS: Readonly<Partial<Record<number, ReadOnlyCodec>>> = {
  [COMPRESSOR.snappy]: snappyCodec,
  [COMPRESSOR.gzip]: gzipCodec,
  [COMPRESSOR.lz4]: lz4Codec,
  [COMPRESSOR.zstd]: zstdCodec,
};

export async function inflatePage(compressor: number, stored: Buffer, size: number): Promise<Buffer> {
  const codec = CODECS[compressor];
  if (codec) return (await codec.loadUnpack())(stored, size);
  // What TsFile calls LZMA2 is a whole XZ stream.
  if (compressor === COMPRESSOR.lzma2) return unpackXz(stored, size);
  if (compressor !== COMPRESSOR.none) throw unsupported(`the compressor ${OTHER_NAMES[compressor] ?? compressor}`);
  if (stored.length !== size) throw malformed('a page is not of its size');
  return stored;
}
