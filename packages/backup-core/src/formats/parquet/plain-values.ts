import {
  type BytesColumn,
  bytesOf,
  type Column,
  columnBytes,
  fixedColumn,
  isBytesColumn,
  widthOf,
} from '../../model/column.js';
import { type BytesType, type DataType, isBytesType } from '../../model/data-type.js';
import { type ByteReader, copyBytes, TextCopier } from '../../util/bytes.js';
import { type BackupError, damaged } from '../../util/errors.js';

// Parquet's PLAIN encoding, which for numbers is the memory that a column already has.

const LENGTH_BYTES = 4;

export function malformedRowGroup(what: string): BackupError {
  return damaged(`a Parquet row group has ${what}`, 'The file is damaged; use another copy of it.');
}

/** Of a column without nulls. */
export function plainBytes(column: Column): Uint8Array {
  if (isBytesColumn(column)) return withLengths(column);
  if (column.type !== 'BOOLEAN') return bytesOf(column.values);
  const bits = new Uint8Array(Math.ceil(column.values.length / 8));
  for (let row = 0; row < column.values.length; row++) bits[row >> 3] |= column.values[row] << (row & 7);
  return bits;
}

/** Takes so many values from the input. */
export function readPlain(input: ByteReader, type: DataType, count: number): Column {
  if (isBytesType(type)) return withoutLengths(input, type, count);
  const plain = input.take(type === 'BOOLEAN' ? Math.ceil(count / 8) : count * widthOf(type));
  const column = fixedColumn(type, count);
  if (column.type !== 'BOOLEAN') bytesOf(column.values).set(plain);
  else for (let row = 0; row < count; row++) column.values[row] = (plain[row >> 3] >> (row & 7)) & 1;
  return column;
}

function withLengths(column: BytesColumn): Uint8Array {
  const { offsets, bytes } = column;
  const plain = Buffer.allocUnsafe(columnBytes(column));
  for (let row = 0, at = 0; row < offsets.length - 1; row++) {
    const length = offsets[row + 1] - offsets[row];
    at = plain.writeUInt32LE(length, at);
    copyBytes(bytes, offsets[row], plain, at, length);
    at += length;
  }
  return plain;
}

function withoutLengths(input: ByteReader, type: BytesType, count: number): BytesColumn {
  if (input.left < LENGTH_BYTES * count) throw input.errorFor('too few bytes');
  const offsets = new Uint32Array(count + 1);
  const bytes = new Uint8Array(input.left - LENGTH_BYTES * count);
  const copier = new TextCopier(input.bytes, bytes);
  for (let row = 0; row < count; row++) {
    const length = input.view.getUint32(input.skip(LENGTH_BYTES), true);
    if (length > bytes.length - offsets[row]) throw input.errorFor('too few bytes');
    copier.copy(input.skip(length), offsets[row], length);
    offsets[row + 1] = offsets[row] + length;
  }
  return { type, offsets, bytes: bytes.subarray(0, offsets[count]) };
}
