import type { ByteReader } from '../../util/bytes.js';

/** So many bits lie within four bytes wherever they start. No dictionary of a page's size needs more. */
export const WIDEST_PACKED = 24;
/** Writers fill their last packed run up to a block of their own size. */
const MOST_PACKED_PADDING = 1024;
const LONGEST_LOOP = 32;

export interface Runs {
  /** Bits in a number. */
  readonly width: number;
  /** Every number is below this. */
  readonly bound: number;
  /** How far the last repeated run may reach past the last number. */
  readonly padding?: number;
}

/** Fills `numbers` from Parquet's mix of repeated and bit-packed runs. The rest of the input must hold just so many. */
export function readRuns<Numbers extends Uint8Array | Int32Array>(
  input: ByteReader,
  numbers: Numbers,
  { width, bound, padding = 0 }: Runs,
): Numbers {
  if (width > 32) throw input.errorFor('a bit width out of range');
  const count = numbers.length;
  for (let at = 0; at < count;) {
    const header = input.varint();
    const isPacked = header % 2 === 1;
    const length = isPacked ? 4 * (header - 1) : header / 2;
    if (length > count - at + (isPacked ? MOST_PACKED_PADDING : padding)) {
      throw input.errorFor('a run longer than its page');
    }
    const end = Math.min(at + length, count) | 0;
    const largest = isPacked ? unpack(input, length, width, numbers, at, end) : repeat(input, width, numbers, at, end);
    if (end > at && largest >= bound) throw input.errorFor('a level or a dictionary index out of range');
    at = end;
  }
  // DuckDB may end with a run of no numbers.
  if (input.left > 0 && input.varint() > 1) throw input.errorFor('more runs than values');
  return numbers;
}

/** Gives the number. */
function repeat(input: ByteReader, width: number, numbers: Uint8Array | Int32Array, at: number, end: number): number {
  const value = input.littleEndian((width + 7) >> 3);
  if (end - at > LONGEST_LOOP) numbers.fill(value, at, end);
  else while (at < end) numbers[at++] = value;
  return value;
}

/** Gives the largest number. `length` counts the run's padding too. */
function unpack(
  input: ByteReader,
  length: number,
  width: number,
  numbers: Uint8Array | Int32Array,
  at: number,
  end: number,
): number {
  if (width > WIDEST_PACKED) throw input.errorFor(`numbers packed in more than ${WIDEST_PACKED} bits`);
  if (length === 0) throw input.errorFor('an empty packed run');
  const lacksPadding = (length * width) / 8 > input.left;
  let from = input.skip(Math.ceil(((lacksPadding ? end - at : length) * width) / 8));
  if (lacksPadding) expectOnlyZeros(input);
  const { bytes } = input;
  const mask = (1 << width) - 1;
  let largest = 0;
  for (let held = 0, bits = 0; at < end; bits -= width, held >>>= width) {
    for (; bits < width; bits += 8) held |= bytes[from++] << bits;
    const value = held & mask;
    if (value > largest) largest = value;
    numbers[at++] = value;
  }
  return largest;
}

/** Some writers pad a page with zeros. */
export function expectOnlyZeros(input: ByteReader): void {
  while (input.left > 0) if (input.byte() !== 0) throw input.errorFor('bytes left over');
}
