import { bytesOf } from '../../../model/column.js';
import { ByteReader } from '../../../util/bytes.js';

/** The library unpacks wider numbers wrongly. No dictionary of a page's size needs them. */
const WIDEST_PACKED = 24;
/** Writers fill their last packed run up to a block of their own size. */
const MOST_PACKED_PADDING = 1024;

/** A reader of a part of a Parquet page. Its errors are plain. */
export function pageReader(bytes: Uint8Array): ByteReader {
  return new ByteReader(bytesOf(bytes), (fault) => new Error(`a page has ${fault}`));
}

/** Some writers pad a page with zeros. */
export function expectEnd(input: ByteReader): void {
  if (input.take(input.left).some((byte) => byte !== 0)) throw new Error('a page has bytes left over');
}

export interface Runs {
  readonly count: number;
  /** Bits in a number. */
  readonly width: number;
  /** Every number is below this. */
  readonly bound: number;
  /** How far the last repeated run may reach past `count`. */
  readonly padding?: number;
}

/** Walks a list of repeated and bit-packed runs, which must hold exactly the numbers that are expected. */
export function walkRuns(
  bytes: Uint8Array,
  { count, width, bound, padding = 0 }: Runs,
  visit: (value: number, repeats: number) => void,
): void {
  if (width > 32) throw new Error('a bit width is out of range');
  const input = pageReader(bytes);
  const add = (value: number, repeats: number): void => {
    if (value >= bound) throw new Error('a level or a dictionary index is out of range');
    visit(value, repeats);
  };
  for (let left = count; left > 0;) {
    const header = input.varint();
    const isPacked = header % 2 === 1;
    const length = isPacked ? 8 * Math.floor(header / 2) : header / 2;
    if (length > left + (isPacked ? MOST_PACKED_PADDING : padding)) throw new Error('a run is longer than its page');
    const used = Math.min(length, left);
    left -= used;
    if (!isPacked) {
      const value = input.littleEndian(Math.ceil(width / 8));
      if (used > 0) add(value, used);
      continue;
    }
    if (width > WIDEST_PACKED) throw new Error(`numbers are packed in more than ${WIDEST_PACKED} bits`);
    // The library reads a byte even for a run of no bytes, and loses its place.
    if (left > 0 && length === 0) throw new Error('a packed run is empty');
    const lacksPadding = (length * width) / 8 > input.left;
    const packed = input.take(Math.ceil(((lacksPadding ? used : length) * width) / 8));
    if (lacksPadding) expectEnd(input);
    for (let index = 0; index < used; index++) add(bitsAt(packed, index * width, width), 1);
  }
  // DuckDB may end with a run of no numbers.
  if (input.left > 0 && input.varint() > 1) throw new Error('a page has more runs than values');
}

function bitsAt(bytes: Uint8Array, position: number, width: number): number {
  const at = position >>> 3;
  const word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  return (word >>> (position & 7)) & ((1 << width) - 1);
}
