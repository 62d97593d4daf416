import { bytesOf } from '../../model/column.js';
import type { ByteWriter } from '../../util/bytes.js';
import { BACKSLASH } from '../text/ascii.js';

export const QUOTE = 0x22;
export const COLON = 0x3a;

const FIRST_PRINTABLE = 0x20;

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
  if (isVerbatim(bytes, start + 1, end - 1)) {
    out.copy(bytes, start + 1, end - 1);
    return true;
  }
  try {
    const text = JSON.parse(bytes.toString('utf8', start, end)) as string;
    out.utf8(text);
    return text.isWellFormed();
  } catch {
    return false;
  }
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
