import {
  asLz4Literals,
  gzipCodec,
  lz4Codec,
  type Pack,
  type ReadOnlyCodec,
  snappyCodec,
  unpackXz,
  zstdCodec,
} from '../../codecs/codecs.js';
import { mayShrink } from '../../codecs/repeats.js';
import { malformed, unsupported } from './bytes.js';

export const COMPRESSOR = { UNCOMPRESSED: 0, SNAPPY: 1, GZIP: 2, LZ4: 7, ZSTD: 8, LZMA2: 9 } as const;
/** Named by early releases, which never wrote them. */
const OTHER_NAMES: Readonly<Partial<Record<number, string>>> = { 3: 'LZO', 4: 'SDT', 5: 'PAA', 6: 'PLA' };

/** Below this, looking for repeats costs much and saves next to nothing. */
const LEAST_PACKED_BYTES = 100;

const PACKERS = {
  UNCOMPRESSED: (): Promise<Pack> => Promise.resolve((plain) => plain),
  SNAPPY: (): Promise<Pack> => snappyCodec.loadPack(),
  GZIP: (): Promise<Pack> => gzipCodec.loadPack(),
  async LZ4(): Promise<Pack> {
    const pack = await lz4Codec.loadPack();
    return (plain) => (plain.length >= LEAST_PACKED_BYTES && mayShrink(plain) ? pack(plain) : asLz4Literals(plain));
  },
};

export type WrittenCompressor = keyof typeof PACKERS;
export type PagePackers = Readonly<Record<WrittenCompressor, Pack>>;

export function canCompress(name: string): name is WrittenCompressor {
  return Object.hasOwn(PACKERS, name);
}

/** The result has only these. */
export async function loadPagePackers(names: readonly WrittenCompressor[]): Promise<PagePackers> {
  const packers: Partial<Record<WrittenCompressor, Pack>> = {};
  for (const name of new Set(names)) packers[name] = await PACKERS[name]();
  return packers as PagePackers;
}

const CODECS: Readonly<Partial<Record<number, ReadOnlyCodec>>> = {
  [COMPRESSOR.SNAPPY]: snappyCodec,
  [COMPRESSOR.GZIP]: gzipCodec,
  [COMPRESSOR.LZ4]: lz4Codec,
  [COMPRESSOR.ZSTD]: zstdCodec,
};

export async function inflatePage(compressor: number, stored: Buffer, size: number): Promise<Buffer> {
  const codec = CODECS[compressor];
  if (codec) return (await codec.loadUnpack())(stored, size);
  // What TsFile calls LZMA2 is a whole XZ stream.
  if (compressor === COMPRESSOR.LZMA2) return unpackXz(stored, size);
  if (compressor !== COMPRESSOR.UNCOMPRESSED)
    throw unsupported(`the compressor ${OTHER_NAMES[compressor] ?? compressor}`);
  if (stored.length !== size) throw malformed('a page is not of its size');
  return stored;
}
