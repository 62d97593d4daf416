import { isUtf8 } from 'node:buffer';
import { ByteWriter } from '../../util/bytes.js';
import { APOSTROPHE, BACKSLASH, byteSet, hasAt, PERCENT } from '../text/ascii.js';
import { parseHex, writeHex } from '../text/hex.js';
import { endOfQuoted, writeQuoted, writeUnquoted } from '../text/quoted.js';

const CONTROLS = String.fromCharCode(...Array(32).keys(), 0x7f).replace('\t', '');
/** The official CLI ends a statement at these, or takes them for keys that edit the line, even inside quotes. */
const BREAKS_CLI = byteSet(`;${CONTROLS}`);
const PERCENT_MARK = Buffer.from('pct:');
const BINARY_START = Buffer.from("X'");
const UNICODE_START = Buffer.from("U&'");
const UNICODE_ESCAPE = Buffer.from('\\00');

export function breaksCli(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (BREAKS_CLI[bytes[at]]) return true;
  return false;
}

export function looksPercentEscaped(bytes: Uint8Array, start: number, end: number): boolean {
  return end - start >= PERCENT_MARK.length && hasAt(bytes, start, PERCENT_MARK);
}

/** `pct:` and then the text, with `%XX` for `%`, for what breaks the CLI and, unless it is UTF-8, for all but ASCII. */
export function percentEscape(text: Uint8Array): Buffer {
  const highest = isUtf8(text) ? 0xff : 0x7f;
  const out = new ByteWriter(text.length + 16);
  out.copy(PERCENT_MARK);
  for (let at = 0; at < text.length; at++) {
    if (BREAKS_CLI[text[at]] || text[at] === PERCENT || text[at] > highest) {
      out.byte(PERCENT);
      writeHex(out, text, at, at + 1);
    } else out.byte(text[at]);
  }
  return out.written();
}

/** A name as a statement has it. Neither dialect has escapes in names. */
export function escapeSqlName(name: string): string {
  const bytes = Buffer.from(name);
  const needed = breaksCli(bytes, 0, bytes.length) || looksPercentEscaped(bytes, 0, bytes.length);
  return needed ? percentEscape(bytes).toString() : name;
}

export function writeSqlString(
  out: ByteWriter,
  bytes: Uint8Array,
  start: number = 0,
  end: number = bytes.length,
): void {
  writeQuoted(out, bytes, start, end, APOSTROPHE, APOSTROPHE);
}

/** `X'00FF'`. */
export function writeBinary(out: ByteWriter, bytes: Uint8Array, start: number, end: number): void {
  out.copy(BINARY_START);
  writeHex(out, bytes, start, end);
  out.byte(APOSTROPHE);
}

/** `U&'a\003Bb'`, which only the table dialect has. */
export function writeUnicodeString(out: ByteWriter, bytes: Uint8Array, start: number, end: number): void {
  out.copy(UNICODE_START);
  for (let at = start; at < end; at++) {
    if (BREAKS_CLI[bytes[at]] || bytes[at] === BACKSLASH || bytes[at] === APOSTROPHE) {
      writeHex(out, bytes, at, at + 1, UNICODE_ESCAPE);
    } else out.byte(bytes[at]);
  }
  out.byte(APOSTROPHE);
}

/** Where the string that opens at `start` ends, after its closing quote; or -1. */
export function endOfSqlString(bytes: Uint8Array, start: number): number {
  return bytes[start] === APOSTROPHE ? endOfQuoted(bytes, start, APOSTROPHE, APOSTROPHE) : -1;
}

/** Each parser takes one whole literal, and appends its value. */
export function parseSqlString(out: ByteWriter, bytes: Uint8Array, start: number, end: number): boolean {
  if (bytes[start] !== APOSTROPHE) return false;
  writeUnquoted(out, bytes, start, end, APOSTROPHE);
  return true;
}

export function parseBinary(out: ByteWriter, bytes: Uint8Array, start: number, end: number): boolean {
  return hasAt(bytes, start, BINARY_START) && parseHex(out, bytes, start + BINARY_START.length, end - 1);
}

export function parseUnicodeString(out: ByteWriter, bytes: Uint8Array, start: number, end: number): boolean {
  if (!hasAt(bytes, start, UNICODE_START)) return false;
  return unescapeHex(out, bytes.subarray(start + UNICODE_START.length, end - 1), UNICODE_ESCAPE);
}

/** A string that may hold a `percentEscape`. */
export function parseEscapedString(out: ByteWriter, bytes: Uint8Array, start: number, end: number): boolean {
  const first = out.length;
  if (!parseSqlString(out, bytes, start, end)) return false;
  if (!looksPercentEscaped(out.bytes, first, out.length)) return true;
  const escaped = Buffer.from(out.bytes.subarray(first + PERCENT_MARK.length, out.length));
  out.length = first;
  return unescapeHex(out, escaped, Uint8Array.of(PERCENT));
}

/** Copies text in which `prefix` and two digits stand for a byte. */
function unescapeHex(out: ByteWriter, text: Uint8Array, prefix: Uint8Array): boolean {
  for (let at = 0; at < text.length;) {
    if (text[at] !== prefix[0]) {
      out.byte(text[at++]);
      continue;
    }
    const end = at + prefix.length + 2;
    if (end > text.length || !parseHex(out, text, at, end, prefix)) return false;
    at = end;
  }
  return true;
}
