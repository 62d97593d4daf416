import type { ByteWriter } from '../../util/bytes.js';

const DIGITS = Buffer.from('0123456789ABCDEF');
const DIGIT_VALUES = Int8Array.from({ length: 256 }, (_, byte) => {
  const value = parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(value) ? -1 : value;
});
const NO_PREFIX = new Uint8Array(0);

/** Writes two upper-case digits for each byte, each pair after `prefix`. */
export function writeHex(
  out: ByteWriter,
  from: Uint8Array,
  start: number,
  end: number,
  prefix: Uint8Array = NO_PREFIX,
): void {
  const bytes = out.reserve((end - start) * (prefix.length + 2));
  let to = out.length;
  for (let at = start; at < end; at++) {
    for (let index = 0; index < prefix.length; index++) bytes[to++] = prefix[index];
    bytes[to++] = DIGITS[from[at] >>> 4];
    bytes[to++] = DIGITS[from[at] & 15];
  }
  out.length = to;
}

/** Writes the bytes that `writeHex` spelled, in either letter case; for anything else, nothing, and returns false. */
export function parseHex(
  out: ByteWriter,
  from: Uint8Array,
  start: number,
  end: number,
  prefix: Uint8Array = NO_PREFIX,
): boolean {
  const count = (end - start) / (prefix.length + 2);
  if (!Number.isInteger(count) || count < 0) return false;
  const bytes = out.reserve(count);
  let to = out.length;
  for (let at = start; at < end; at += 2) {
    for (let index = 0; index < prefix.length; index++) if (from[at++] !== prefix[index]) return false;
    const byte = (DIGIT_VALUES[from[at]] << 4) | DIGIT_VALUES[from[at + 1]];
    if (byte < 0) return false;
    bytes[to++] = byte;
  }
  out.length = to;
  return true;
}

/** The value of up to seven digits, or -1 for anything else. */
export function parseHexDigits(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) value = (value << 4) | DIGIT_VALUES[bytes[at]];
  return value < 0 ? -1 : value;
}
