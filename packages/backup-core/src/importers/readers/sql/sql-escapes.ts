import { BACKSLASH, PERCENT, ZERO } from '../../../formats/text/ascii.js';
import { parseHexDigits } from '../../../formats/text/hex.js';
import { writeCodePoint } from '../../../formats/text/utf8.js';
import type { ByteWriter } from '../../../util/bytes.js';
import type { Escapes } from './sql-dialect.js';

export const NO_QUOTE = -1;

const [LETTER_X, LETTER_U, CAPITAL_U, UNDERSCORE] = Buffer.from('xuU_');
const UNICODE_ESCAPE = /\\(?:\\|u?([\da-fA-F]{4})|\+([\da-fA-F]{6})|U([\da-fA-F]{8})|)/g;

/** By the byte after a backslash: the one that the two stand for. */
function tableOf(letters: string, meanings: string): Uint8Array {
  const table = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  for (const [at, letter] of Buffer.from(letters).entries()) table[letter] = meanings.charCodeAt(at);
  return table;
}

const ESCAPED: Readonly<Record<Escapes, Uint8Array>> = {
  mysql: tableOf('0bnrtZ', '\0\b\n\r\t\x1a'),
  postgres: tableOf('bfnrtv', '\b\f\n\r\t\v'),
};

/** Copies a text without its doubled quotes and its escapes. False if one of those is wrong. */
export function writeUnescaped(
  out: ByteWriter,
  bytes: Uint8Array,
  start: number,
  end: number,
  quote: number,
  escapes: Escapes | undefined,
): boolean {
  const text = out.reserve(end - start);
  for (let at = start; at < end;) {
    const byte = bytes[at++];
    if (byte !== BACKSLASH || escapes === undefined || at === end) {
      text[out.length++] = byte;
      if (byte === quote) at++;
      continue;
    }
    const past = escapes === 'postgres' ? writeNumbered(out, bytes, at, end) : at;
    if (past < 0) return false;
    if (past > at) {
      at = past;
      continue;
    }
    // MySQL keeps these two for patterns.
    if (escapes === 'mysql' && (bytes[at] === PERCENT || bytes[at] === UNDERSCORE)) text[out.length++] = BACKSLASH;
    text[out.length++] = ESCAPED[escapes][bytes[at++]];
  }
  return true;
}

/** Writes PostgreSQL's `\101`, `\x41` or `\u0041`, and gives its end; `start` for another escape, and -1 for a wrong one. */
function writeNumbered(out: ByteWriter, bytes: Uint8Array, start: number, end: number): number {
  const letter = bytes[start];
  if (letter === LETTER_U || letter === CAPITAL_U) {
    const past = start + (letter === LETTER_U ? 5 : 9);
    const point = past > end ? -1 : parseHexDigits(bytes, start + 1, past);
    if (point < 0 || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return -1;
    out.length = writeCodePoint(out.bytes, out.length, point);
    return past;
  }
  const isHex = letter === LETTER_X;
  const first = isHex ? start + 1 : start;
  let value = 0;
  let at = first;
  for (; at < end && at < start + 3; at++) {
    const digit = isHex ? parseHexDigits(bytes, at, at + 1) : bytes[at] - ZERO;
    if (digit < 0 || (!isHex && digit > 7)) break;
    value = value * (isHex ? 16 : 8) + digit;
  }
  if (at === first) return start;
  out.bytes[out.length++] = value;
  return at;
}

/** The text of `U&'\00e9'` or of `unistr('\u00e9')`; undefined if an escape is wrong. */
export function withoutUnicodeEscapes(text: string): string | undefined {
  const halfOfAPair = '\ud800 ';
  const plain = text.replace(UNICODE_ESCAPE, (escape: string, short?: string, long?: string, longest?: string) => {
    const point = parseInt(short ?? long ?? longest ?? '', 16);
    if (escape === '\\\\') return '\\';
    return point <= 0x10ffff ? String.fromCodePoint(point) : halfOfAPair;
  });
  return plain.isWellFormed() ? plain : undefined;
}
