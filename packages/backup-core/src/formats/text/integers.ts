import type { ByteWriter } from '../../util/bytes.js';
import { MINUS, PLUS, ZERO } from './ascii.js';

const WORD = 2 ** 32;
const MILLION = 1_000_000;
/** Any run of this many digits is exact as a number. */
export const EXACT_DIGITS = 15;
/** So few digits add up in 32 bits, which is faster. */
export const SMALL_DIGITS = 9;

/** Writes exactly `count` digits of a value below 2^31, with leading zeros. */
export function writeDigits(out: ByteWriter, value: number, count: number): void {
  const bytes = out.reserve(count);
  const start = out.length;
  let rest = value | 0;
  for (let at = start + count - 1; at >= start; at--) {
    const tens = (rest / 10) | 0;
    bytes[at] = ZERO + rest - tens * 10;
    rest = tens;
  }
  out.length = start + count;
}

function digitCount(value: number): number {
  if (value < 1e4) return value < 100 ? (value < 10 ? 1 : 2) : value < 1e3 ? 3 : 4;
  if (value < 1e7) return value < 1e5 ? 5 : value < 1e6 ? 6 : 7;
  return value < 1e8 ? 8 : 9;
}

/** Writes a whole number of less than 2^53 in size. */
export function writeInteger(out: ByteWriter, value: number): void {
  if (value < 0) out.byte(MINUS);
  const size = Math.abs(value);
  if (size < 1e9) {
    writeDigits(out, size, digitCount(size));
    return;
  }
  const billions = Math.floor(size / 1e9);
  writeDigits(out, billions, digitCount(billions));
  writeDigits(out, size - billions * 1e9, 9);
}

/** Writes the 64-bit value in slot `row` of `wordsOf(values)`. */
export function writeInt64(out: ByteWriter, words: Int32Array, row: number): void {
  let low = words[2 * row] >>> 0;
  let high = words[2 * row + 1];
  if (high > -(2 ** 21) && high < 2 ** 21) {
    writeInteger(out, high * WORD + low);
    return;
  }
  if (high < 0) {
    out.byte(MINUS);
    high = low === 0 ? -high : ~high;
    low = -low >>> 0;
  }
  // 2^32 is 4,294 millions and 967,296, which divides by a million in steps that stay below 2^53.
  const rest = high * 967_296 + low;
  const millions = Math.floor(rest / MILLION);
  writeInteger(out, high * 4294 + millions);
  writeDigits(out, rest - millions * MILLION, 6);
}

/** The value of one or more digits, or -1 for anything else. Exact below 2^53. */
export function parseDigits(bytes: Uint8Array, start: number, end: number): number {
  let small = start < end ? 0 : -1;
  let at = start;
  for (const stop = Math.min(end, start + SMALL_DIGITS); at < stop; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return -1;
    small = (Math.imul(small, 10) + digit) | 0;
  }
  let value = small;
  for (; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

/** Stores an optional sign and digits in slot `row`; false if the text is anything else, or out of range. */
export function parseInt32(bytes: Uint8Array, start: number, end: number, values: Int32Array, row: number): boolean {
  const negative = bytes[start] === MINUS;
  const size = parseDigits(bytes, negative || bytes[start] === PLUS ? start + 1 : start, end);
  if (size < 0 || size > (negative ? 2 ** 31 : 2 ** 31 - 1)) return false;
  values[row] = negative ? -size : size;
  return true;
}

/** As `parseInt32`, into slot `row` of `wordsOf(values)`. */
export function parseInt64(bytes: Uint8Array, start: number, end: number, words: Int32Array, row: number): boolean {
  const negative = bytes[start] === MINUS;
  const first = negative || bytes[start] === PLUS ? start + 1 : start;
  if (end - first <= SMALL_DIGITS) {
    const size = parseDigits(bytes, first, end) | 0;
    if (size < 0) return false;
    const value = negative ? -size | 0 : size;
    words[2 * row] = value;
    words[2 * row + 1] = value >> 31;
    return true;
  }
  let high = 0;
  let low: number;
  if (end - first <= EXACT_DIGITS) {
    low = parseDigits(bytes, first, end);
    if (low < 0) return false;
  } else {
    const millions = parseDigits(bytes, first, end - 6);
    const units = parseDigits(bytes, end - 6, end);
    if (millions < 0 || units < 0 || millions >= 1e13) return false;
    const upper = Math.floor(millions / WORD);
    high = upper * MILLION;
    low = (millions - upper * WORD) * MILLION + units;
  }
  const carry = Math.floor(low / WORD);
  high += carry;
  low -= carry * WORD;
  if (high >= 2 ** 31 && !(negative && high === 2 ** 31 && low === 0)) return false;
  words[2 * row] = negative ? -low : low;
  words[2 * row + 1] = negative ? (low === 0 ? -high : ~high) : high;
  return true;
}
