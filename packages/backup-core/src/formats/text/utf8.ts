import { isUtf8 } from 'node:buffer';
import type { BytesColumn } from '../../model/column.js';

/** Tells which cells of a column are UTF-8: with one native call for all of them, if they all are. */
export function utf8Test({ offsets, bytes }: BytesColumn): (row: number) => boolean {
  const end = offsets[offsets.length - 1];
  let whole = isUtf8(bytes.subarray(offsets[0], end));
  // A character may straddle two cells, each of which is then broken.
  for (let row = 1; whole && row < offsets.length; row++) {
    whole = offsets[row] === end || (bytes[offsets[row]] & 0xc0) !== 0x80;
  }
  return (row) => whole || isUtf8(bytes.subarray(offsets[row], offsets[row + 1]));
}

/** Writes one character at `at`, and gives its end. */
export function writeCodePoint(bytes: Uint8Array, at: number, point: number): number {
  const more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes[at] = more === 0 ? point : (0xff << (7 - more)) | (point >> (6 * more));
  for (let index = 1; index <= more; index++) bytes[at + index] = 0x80 | ((point >> (6 * (more - index))) & 0x3f);
  return at + more + 1;
}
