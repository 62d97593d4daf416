import { DOT, MINUS, ZERO } from '../../formats/text/ascii.js';
import { writeInt64 } from '../../formats/text/integers.js';
import type { ByteWriter } from '../../util/bytes.js';

// The values of Avro and Parquet that no type of IoTDB holds. A decimal is left as digits, so that its column decides.

const MOST_WRITTEN_PLACES = 400;
const LONG_BYTES = 8;
const HEX_DIGITS = Buffer.from('0123456789abcdef');
const scratch = new Int32Array(2);

/** Of the 64-bit integer in slot `at`, with `scale` of its digits after the point. */
export function writeDecimal(text: ByteWriter, words: Int32Array, at: number, scale: number): void {
  const start = text.length;
  writeInt64(text, words, at);
  placePoint(text, start, scale);
}

/** Likewise of big-endian bytes in two's complement. */
export function writeStoredDecimal(text: ByteWriter, bytes: Buffer, start: number, end: number, scale: number): void {
  const sign = start < end ? (bytes[start] << 24) >> 31 : 0;
  while (end - start > LONG_BYTES && bytes[start] === (sign & 255) && bytes[start + 1] >> 7 === (sign & 1)) start++;
  if (end - start > LONG_BYTES) {
    const first = text.length;
    text.ascii(String(BigInt.asIntN(8 * (end - start), BigInt(`0x${bytes.toString('hex', start, end)}`))));
    placePoint(text, first, scale);
    return;
  }
  let low = sign;
  let high = sign;
  for (let at = start; at < end; at++) {
    high = (high << 8) | (low >>> 24);
    low = (low << 8) | bytes[at];
  }
  scratch[0] = low;
  scratch[1] = high;
  writeDecimal(text, scratch, 0, scale);
}

/** Into the integer that the text ends with, from `start` on. */
function placePoint(text: ByteWriter, start: number, scale: number): void {
  if (scale === 0) return;
  if (scale < 0 || scale >= MOST_WRITTEN_PLACES) {
    text.ascii(`e${-scale}`);
    return;
  }
  const first = text.bytes[start] === MINUS ? start + 1 : start;
  const added = 1 + Math.max(0, scale + 1 - (text.length - first));
  const bytes = text.reserve(added);
  let from = text.length - 1;
  text.length += added;
  const point = text.length - 1 - scale;
  for (let at = text.length - 1; at > point; at--) bytes[at] = from >= first ? bytes[from--] : ZERO;
  bytes[point] = DOT;
  if (from < first) bytes[first] = ZERO;
}

export function writeUuid(text: ByteWriter, bytes: Buffer, start: number, end: number): void {
  for (let at = 0; at < end - start; at++) {
    if (at === 4 || at === 6 || at === 8 || at === 10) text.byte(MINUS);
    text.byte(HEX_DIGITS[bytes[start + at] >> 4]);
    text.byte(HEX_DIGITS[bytes[start + at] & 15]);
  }
}
