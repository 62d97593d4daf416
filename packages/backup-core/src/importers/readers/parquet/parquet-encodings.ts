import type { Encoding, ParquetType, SchemaElement } from 'hyparquet';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import type { ByteReader } from '../../../util/bytes.js';
import { LIMITS } from '../../../util/limits.js';
import { expectEnd, pageReader, walkRuns } from './parquet-page-input.js';

const VALUE_BYTES: Readonly<Partial<Record<ParquetType, number>>> = {
  INT32: 4,
  INT64: 8,
  INT96: 12,
  FLOAT: 4,
  DOUBLE: 8,
};

/** The values of one page that are not null. */
export interface PageValues {
  readonly bytes: Uint8Array;
  readonly count: number;
  readonly encoding: Encoding;
}

/**
 * Throws a plain error unless the bytes are exactly that many values of the column. The library would fill what is
 * missing with zeros, or take it from the bytes that follow. `entries` is the size of the column's dictionary.
 */
export function checkValues({ bytes, count, encoding }: PageValues, element: SchemaElement, entries: number): void {
  if (count === 0 && bytes.length === 0) return;
  const input = pageReader(bytes);
  const { type } = element;
  const isFixed = type === 'FIXED_LEN_BYTE_ARRAY';
  const isFloat = type === 'FLOAT' || type === 'DOUBLE';
  if (encoding === 'PLAIN') skipPlain(input, element, count);
  else if (encoding.endsWith('_DICTIONARY') && type !== 'BOOLEAN') skipIndexes(input, count, entries);
  else if (encoding === 'RLE' && type === 'BOOLEAN') {
    walkRuns(input.take(input.littleEndian(4)), { count, width: 1, bound: 2 }, () => undefined);
  } else if (encoding === 'DELTA_BINARY_PACKED' && (type === 'INT32' || type === 'INT64')) skipDeltas(input, count);
  else if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && type === 'BYTE_ARRAY') skipByteArrays(input, count);
  else if (encoding === 'DELTA_BYTE_ARRAY' && (type === 'BYTE_ARRAY' || isFixed)) {
    skipPrefixed(input, count, isFixed ? bytesOfValue(element) : undefined);
  } else if (encoding === 'BYTE_STREAM_SPLIT') {
    // The count decides where each stream starts, so padding would mix them up.
    if (input.left !== count * bytesOfValue(element)) throw new Error('a page has not as many bytes as its values');
    return;
  } else if (encoding === 'ALP' && isFloat) skipAlp(input, count, bytesOfValue(element));
  else throw new Error(`${String(type)} values cannot be in the encoding ${encoding}`);
  expectEnd(input);
}

function bytesOfValue({ type, type_length: length }: SchemaElement): number {
  const bytes = type === 'FIXED_LEN_BYTE_ARRAY' ? length : type && VALUE_BYTES[type];
  if (bytes === undefined || !(bytes > 0)) throw new Error('a column does not say how long its values are');
  return bytes;
}

function skipPlain(input: ByteReader, element: SchemaElement, count: number): void {
  if (element.type === 'BOOLEAN') input.skip(Math.ceil(count / 8));
  else if (element.type !== 'BYTE_ARRAY') input.skip(count * bytesOfValue(element));
  else for (let index = 0; index < count; index++) input.skip(input.littleEndian(4));
}

function skipIndexes(input: ByteReader, count: number, entries: number): void {
  const width = input.byte();
  // The only entry of a dictionary needs no bits, and some writers give it no run either.
  if (width === 0 && entries === 1 && input.left === 0) return;
  walkRuns(input.take(input.left), { count, width, bound: entries }, () => undefined);
}

/** Blocks of differences, each cut into miniblocks of one bit width. */
function skipDeltas(input: ByteReader, count: number): void {
  const blockSize = input.varint();
  const miniblocks = input.varint();
  const miniblockSize = blockSize / miniblocks;
  if (blockSize === 0 || blockSize > LIMITS.blockCells || miniblockSize % 8 !== 0) {
    throw new Error('a block of differences has a wrong size');
  }
  if (input.varint() !== count) throw new Error('a page has not as many differences as values');
  input.varint(Infinity); // the first value
  for (let left = count - 1; left > 0;) {
    input.varint(Infinity); // the least difference
    for (const width of input.take(miniblocks)) {
      if (left <= 0) break;
      if (width > 64) throw new Error('a bit width is out of range');
      const needed = Math.ceil((Math.min(left, miniblockSize) * width) / 8);
      // The padding of a miniblock that ends its page may be missing.
      input.skip(needed === input.left ? needed : (miniblockSize * width) / 8);
      left -= miniblockSize;
    }
  }
}

function readLengths(input: ByteReader, count: number): Int32Array {
  const reader = { view: input.view, offset: input.at };
  skipDeltas(input, count);
  const lengths = new Int32Array(count);
  deltaBinaryUnpack(reader, count, lengths);
  if (lengths.some((length) => length < 0)) throw new Error('a value has a negative length');
  return lengths;
}

/** Gives their lengths. */
function skipByteArrays(input: ByteReader, count: number): Int32Array {
  const lengths = readLengths(input, count);
  input.skip(lengths.reduce((sum, length) => sum + length, 0));
  return lengths;
}

/** Each value is a start of the one before it, and a suffix of its own. */
function skipPrefixed(input: ByteReader, count: number, fixedLength: number | undefined): void {
  const prefixes = readLengths(input, count);
  const suffixes = skipByteArrays(input, count);
  let length = 0;
  let total = 0;
  for (let index = 0; index < count; index++) {
    if (prefixes[index] > length) throw new Error('a value shares more with the one before than that one has');
    length = prefixes[index] + suffixes[index];
    if (fixedLength !== undefined && length !== fixedLength) throw new Error('a value has a wrong length');
    total += length;
  }
  if (total > LIMITS.blockBytes) throw new Error(`the values of a page take more than ${LIMITS.blockBytes >> 20} MiB`);
}

/** Vectors of floats as scaled integers, each with exceptions that are stored whole. */
function skipAlp(input: ByteReader, count: number, valueBytes: number): void {
  input.skip(2); // two modes, which the library checks
  const vectorSize = 2 ** input.byte();
  if (input.littleEndian(4) !== count) throw new Error('a page has not as many values as it claims');
  const start = input.at;
  const vectors = Math.ceil(count / vectorSize);
  const offsets = pageReader(input.take(4 * vectors));
  for (let vector = 0; vector < vectors; vector++) {
    if (start + offsets.littleEndian(4) !== input.at) throw new Error('a vector is not where its page says');
    const size = Math.min(vectorSize, count - vector * vectorSize);
    const scales = input.take(2);
    const exceptions = input.littleEndian(2);
    input.skip(valueBytes); // the least value
    const width = input.byte();
    const largestScale = valueBytes === 4 ? 10 : 18;
    if (Math.max(...scales) > largestScale || width > 8 * valueBytes) throw new Error('a vector has a wrong header');
    input.skip(Math.ceil((size * width) / 8));
    for (let index = 0; index < exceptions; index++) {
      if (input.littleEndian(2) >= size) throw new Error('an exception lies outside its vector');
    }
    input.skip(exceptions * valueBytes);
  }
}
