import type { ByteWriter } from '../../util/bytes.js';

/** Writes text between quotes, with `escape` before each quote or escape in it. The two may be the same byte. */
export function writeQuoted(
  out: ByteWriter,
  text: Uint8Array,
  start: number,
  end: number,
  quote: number,
  escape: number,
): void {
  const bytes = out.reserve(2 * (end - start) + 2);
  let to = out.length;
  bytes[to++] = quote;
  for (let at = start; at < end; at++) {
    const byte = text[at];
    if (byte === quote || byte === escape) bytes[to++] = escape;
    bytes[to++] = byte;
  }
  bytes[to++] = quote;
  out.length = to;
}

/** Where the quoted text that opens at `start` ends, after its closing quote; -1 if `writeQuoted` did not write it. */
export function endOfQuoted(bytes: Uint8Array, start: number, quote: number, escape: number): number {
  for (let at = start + 1; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === escape && (bytes[at + 1] === quote || bytes[at + 1] === escape)) at++;
    else if (byte === quote) return at + 1;
    else if (byte === escape) return -1;
  }
  return -1;
}

/** Writes what stands between the quotes of text that `endOfQuoted` has measured. */
export function writeUnquoted(out: ByteWriter, quoted: Uint8Array, start: number, end: number, escape: number): void {
  const bytes = out.reserve(end - start);
  let to = out.length;
  for (let at = start + 1; at < end - 1; at++) bytes[to++] = quoted[at] === escape ? quoted[++at] : quoted[at];
  out.length = to;
}
