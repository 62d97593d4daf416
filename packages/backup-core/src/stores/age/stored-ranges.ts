import { type ByteRanges, uniteRanges } from '../byte-ranges.js';
import { readAll, type Store } from '../store.js';
import { changed, MOST_HEADER_BYTES, parseHeader } from './header.js';
import { CHUNK_BYTES, SEALED_CHUNK_BYTES } from './payload.js';

/** The bytes of an age file that it takes to read these plain ones. Needs no key. */
export async function sealedRangesOf(store: Store, name: string, plain: ByteRanges): Promise<ByteRanges> {
  const place = `${store.location}/${name}`;
  const header = parseHeader(await readAll(store, name, { start: 0, end: MOST_HEADER_BYTES }), place);
  if (!header) throw changed(place);
  const chunks = plain.map(({ start, end }) => ({
    start: header.length + Math.floor(start / CHUNK_BYTES) * SEALED_CHUNK_BYTES,
    end: header.length + Math.ceil(end / CHUNK_BYTES) * SEALED_CHUNK_BYTES,
  }));
  return uniteRanges([{ start: 0, end: header.length }, ...chunks]);
}
