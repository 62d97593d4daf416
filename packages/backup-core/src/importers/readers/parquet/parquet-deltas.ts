import type { ZigzagReader } from '../../../formats/interchange/zigzag-reader.js';
import { WIDEST_PACKED } from '../../../formats/parquet/runs.js';
import { type BytesColumn, wordsOf } from '../../../model/column.js';
import { TextCopier } from '../../../util/bytes.js';
import { LIMITS } from '../../../util/limits.js';
import { checkPageBytes } from './parquet-page-input.js';

/** DELTA_BINARY_PACKED: blocks of differences, each cut into miniblocks of one bit width. */
export function readDeltaLongs(input: ZigzagReader, count: number): BigInt64Array {
  const blockSize = input.varint();
  const miniblocks = input.varint();
  const miniblockSize = blockSize / miniblocks;
  if (blockSize === 0 || blockSize > LIMITS.blockCells || miniblockSize % 8 !== 0) {
    throw new Error('a block of differences has a wrong size');
  }
  if (input.varint() !== count) throw new Error('a page has not as many differences as values');
  const values = new BigInt64Array(count);
  const words = wordsOf(values);
  words[0] = input.zigzagLong();
  words[1] = input.high;
  for (let at = 1; at < count;) {
    const leastLow = input.zigzagLong();
    const leastHigh = input.high;
    const widths = input.skip(miniblocks);
    for (let miniblock = 0; miniblock < miniblocks && at < count; miniblock++) {
      const width = input.bytes[widths + miniblock];
      if (width > 64) throw new Error('a bit width is out of range');
      const end = Math.min(at + miniblockSize, count) | 0;
      const needed = Math.ceil(((end - at) * width) / 8);
      // The padding of a miniblock that ends its page may be missing.
      const start = input.skip(needed === input.left ? needed : (miniblockSize * width) / 8);
      for (let bit = 0; at < end; at++, bit += width) {
        const low = wordAt(input.bytes, start, bit, Math.min(width, 32));
        const high = width > 32 ? wordAt(input.bytes, start, bit + 32, width - 32) : 0;
        const step = (leastLow + low) | 0;
        const sum = (words[2 * at - 2] + step) | 0;
        // A sum that is less than one of its terms has wrapped around.
        const carries = Number(step >>> 0 < low >>> 0) + Number(sum >>> 0 < step >>> 0);
        words[2 * at] = sum;
        words[2 * at + 1] = (words[2 * at - 1] + leastHigh + high + carries) | 0;
      }
    }
  }
  return values;
}

/** Up to 32 bits, from so many bits after the byte `start`. */
function wordAt(bytes: Buffer, start: number, bit: number, width: number): number {
  if (width <= WIDEST_PACKED) return bitsAt(bytes, start, bit, width);
  return bitsAt(bytes, start, bit, 16) | (bitsAt(bytes, start, bit + 16, width - 16) << 16);
}

function bitsAt(bytes: Buffer, start: number, bit: number, width: number): number {
  let word = 0;
  for (let at = start + (bit >>> 3), held = 0; held < (bit & 7) + width; held += 8) word |= bytes[at++] << held;
  return (word >>> (bit & 7)) & ((1 << width) - 1);
}

/** Sums wrap around, so these are the low words of the same sums in 64 bits. */
export function readDeltaInts(input: ZigzagReader, count: number): Int32Array {
  const words = wordsOf(readDeltaLongs(input, count));
  for (let at = 0; at < count; at++) words[at] = words[2 * at];
  return words.subarray(0, count);
}

function readLengths(input: ZigzagReader, count: number): Int32Array {
  const lengths = readDeltaInts(input, count);
  for (let at = 0; at < count; at++) if (lengths[at] < 0) throw new Error('a value has a negative length');
  return lengths;
}

/** DELTA_LENGTH_BYTE_ARRAY: all lengths, and then all bytes. */
export function readByteArrays(input: ZigzagReader, count: number): BytesColumn {
  const lengths = readLengths(input, count);
  const offsets = new Uint32Array(count + 1);
  let total = 0;
  for (let at = 0; at < count; at++) offsets[at + 1] = total += lengths[at];
  return { type: 'BLOB', offsets, bytes: input.take(total) };
}

/** DELTA_BYTE_ARRAY: each value is a start of the one before it, and a suffix of its own. */
export function readPrefixed(input: ZigzagReader, count: number, fixedLength: number | undefined): BytesColumn {
  const prefixes = readLengths(input, count);
  const suffixes = readByteArrays(input, count);
  const offsets = new Uint32Array(count + 1);
  let total = 0;
  for (let at = 0, length = 0; at < count; at++) {
    if (prefixes[at] > length) throw new Error('a value shares more with the one before than that one has');
    length = prefixes[at] + suffixes.offsets[at + 1] - suffixes.offsets[at];
    if (fixedLength !== undefined && length !== fixedLength) throw new Error('a value has a wrong length');
    offsets[at + 1] = total += length;
  }
  checkPageBytes(total);
  const bytes = Buffer.allocUnsafe(total);
  const [ofPrefixes, ofSuffixes] = [new TextCopier(bytes, bytes), new TextCopier(suffixes.bytes, bytes)];
  for (let at = 0; at < count; at++) {
    const suffixAt = offsets[at] + prefixes[at];
    if (at > 0) ofPrefixes.copy(offsets[at - 1], offsets[at], prefixes[at]);
    ofSuffixes.copy(suffixes.offsets[at], suffixAt, offsets[at + 1] - suffixAt);
  }
  return { type: 'BLOB', offsets, bytes };
}
