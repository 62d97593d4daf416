import { bytesOf } from '../../model/column.js';
import type { ByteWriter } from '../../util/bytes.js';
import { BACKSLASH, QUOTE } from '../text/ascii.js';
import { parseHexDigits } from '../text/hex.js';
import { writeCodePoint } from '../text/utf8.js';

const FIRST_PRINTABLE = 0x20;
const LETTER_U = 0x75;
const UNIT_LENGTH = '\\u0000'.length;
/** By the byte after a backslash: the one that the two stand for, or 0. */
const ESCAPED = new Uint8Array(256);
for (const [at, letter] of Buffer.from('"\\/bfnrt').entries()) ESCAPED[letter] = '"\\/\b\f\n\r\t'.charCodeAt(at);

function isVerbatim(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    if (bytes[at] < FIRST_PRINTABLE || bytes[at] === QUOTE || bytes[at] === BACKSLASH) return false;
  }
  return true;
}

function isQuoted(bytes: Uint8Array, start: number, end: number): boolean {
  return end - start >= 2 && bytes[start] === QUOTE && bytes[end - 1] === QUOTE;
}

/** Writes UTF-8 as a JSON string. */
export function writeJsonString(out: ByteWriter, bytes: Uint8Array, start: number, end: number): void {
  if (!isVerbatim(bytes, start, end)) {
    out.utf8(JSON.stringify(bytesOf(bytes).toString('utf8', start, end)));
    return;
  }
  out.byte(QUOTE);
  out.copy(bytes, start, end);
  out.byte(QUOTE);
}

export function parseJsonString(out: ByteWriter, bytes: Buffer, start: number, end: number): boolean {
  if (!isQuoted(bytes, start, end)) return false;
  const last = end - 1;
  // No escape is shorter than what it stands for.
  const text = out.reserve(end - start);
  let to = out.length;
  for (let at = start + 1; at < last; at++) {
    const byte = bytes[at];
    if (byte < FIRST_PRINTABLE || byte === QUOTE) return false;
    if (byte !== BACKSLASH) text[to++] = byte;
    else if (++at < last && ESCAPED[bytes[at]] !== 0) text[to++] = ESCAPED[bytes[at]];
    else {
      const point = codePointAt(bytes, at - 1, last);
      if (point < 0) return false;
      to = writeCodePoint(text, to, point);
      at += (point > 0xffff ? 2 * UNIT_LENGTH : UNIT_LENGTH) - 2;
    }
  }
  out.length = to;
  return true;
}

/** Of `\u00e9`, or of a surrogate pair of such; -1 for anything else. */
function codePointAt(bytes: Uint8Array, at: number, end: number): number {
  const high = unitAt(bytes, at, end);
  if (high < 0xd800 || high > 0xdfff) return high;
  const low = unitAt(bytes, at + UNIT_LENGTH, end);
  return high < 0xdc00 && low >= 0xdc00 && low <= 0xdfff ? 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00) : -1;
}

function unitAt(bytes: Uint8Array, at: number, end: number): number {
  if (at + UNIT_LENGTH > end || bytes[at] !== BACKSLASH || bytes[at + 1] !== LETTER_U) return -1;
  return parseHexDigits(bytes, at + 2, at + UNIT_LENGTH);
}

export function writeBase64(out: ByteWriter, bytes: Uint8Array, start: number, end: number): void {
  out.utf8(`"${bytesOf(bytes).toString('base64', start, end)}"`);
}

export function parseBase64(out: ByteWriter, bytes: Buffer, start: number, end: number): boolean {
  if (!isQuoted(bytes, start, end)) return false;
  const text = bytes.toString('latin1', start + 1, end - 1);
  const decoded = Buffer.from(text, 'base64');
  out.copy(decoded);
  // Node skips what is not base64.
  return decoded.toString('base64') === text;
}

/** Just past the string that opens at `at`, or past the end of `bytes` if it never closes. */
export function endOfJsonString(bytes: Uint8Array, at: number): number {
  for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
  return at + 1;
}
