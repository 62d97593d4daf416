import { type BytesColumn, bytesOf, type Column, columnBytes, isBytesColumn, widthOf } from '../../model/column.js';
import { copyBytes } from '../../util/bytes.js';

export function encodeTimes(times: BigInt64Array): Buffer {
  return Buffer.from(bytesOf(times)).swap64();
}

/** The values of a tablet: each column big-endian with a slot for every row, then each column's null bitmap. */
export function encodeTabletValues(columns: readonly Column[], rows: number): Buffer {
  const bitmapBytes = (rows >> 3) + 1;
  const hasNulls = columns.some((column) => column.nulls);
  let size = 0;
  for (const column of columns) size += columnBytes(column) + (hasNulls ? 1 : 0) + (column.nulls ? bitmapBytes : 0);
  const out = Buffer.allocUnsafe(size);
  let at = 0;
  for (const column of columns) {
    if (isBytesColumn(column)) {
      at = writeBinaries(column, out, at);
      continue;
    }
    const slots = out.subarray(at, (at += bytesOf(column.values).copy(out, at)));
    if (widthOf(column.type) === 4) slots.swap32();
    else if (widthOf(column.type) === 8) slots.swap64();
  }
  out.fill(0, at);
  for (const { nulls } of hasNulls ? columns : []) {
    out[at++] = nulls ? 1 : 0;
    if (!nulls) continue;
    for (let row = 0; row < rows; row++) out[at + (row >> 3)] |= nulls[row] << (row & 7);
    at += bitmapBytes;
  }
  return out;
}

function writeBinaries({ offsets, bytes }: BytesColumn, out: Buffer, at: number): number {
  for (let row = 1; row < offsets.length; row++) {
    const length = offsets[row] - offsets[row - 1];
    out[at] = length >>> 24;
    out[at + 1] = length >>> 16;
    out[at + 2] = length >>> 8;
    out[at + 3] = length;
    copyBytes(bytes, offsets[row - 1], out, at + 4, length);
    at += 4 + length;
  }
  return at;
}
