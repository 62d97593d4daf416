import type { Encoding, SchemaElement } from 'hyparquet';
import { alpDecode } from 'hyparquet/src/alp.js';
import type { ZigzagReader } from '../../../formats/interchange/zigzag-reader.js';
import { readPlain } from '../../../formats/parquet/plain-values.js';
import { expectOnlyZeros, readRuns } from '../../../formats/parquet/runs.js';
import { type Column, widthOf } from '../../../model/column.js';
import type { ByteReader } from '../../../util/bytes.js';
import { readByteArrays, readDeltaInts, readDeltaLongs, readPrefixed } from './parquet-deltas.js';
import { pageReader } from './parquet-page-input.js';

const INT96_BYTES = 12;

/** The values of one page that are not null, as they are stored. */
export interface PageValues {
  readonly bytes: Buffer;
  readonly count: number;
  readonly encoding: Encoding;
}

/**
 * The values in their physical type, in which all byte arrays and INT96 are BLOBs. Throws a plain error unless the
 * bytes are exactly so many values.
 */
export function readValues({ bytes, count, encoding }: PageValues, element: SchemaElement): Column {
  const input = pageReader(bytes);
  const values = decode(input, count, count === 0 && bytes.length === 0 ? 'PLAIN' : encoding, element);
  expectOnlyZeros(input);
  return values;
}

/** Fills `indexes` with places in a dictionary of so many entries. */
export function readIndexes(bytes: Buffer, indexes: Int32Array, entries: number): void {
  if (indexes.length === 0 && bytes.length === 0) return;
  const input = pageReader(bytes);
  const width = input.byte();
  // The only entry of a dictionary needs no bits, and some writers give it no run either.
  if (width === 0 && entries === 1 && input.left === 0) return;
  readRuns(input, indexes, { width, bound: entries });
}

function decode(input: ZigzagReader, count: number, encoding: Encoding, element: SchemaElement): Column {
  const { type } = element;
  if (encoding === 'PLAIN') return plainValues(input, count, element);
  if (encoding === 'RLE' && type === 'BOOLEAN') {
    const runs = pageReader(input.take(input.littleEndian(4)));
    return { type, values: readRuns(runs, new Uint8Array(count), { width: 1, bound: 2 }) };
  }
  if (encoding === 'DELTA_BINARY_PACKED' && type === 'INT32') return { type, values: readDeltaInts(input, count) };
  if (encoding === 'DELTA_BINARY_PACKED' && type === 'INT64') return { type, values: readDeltaLongs(input, count) };
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && type === 'BYTE_ARRAY') return readByteArrays(input, count);
  if (encoding === 'DELTA_BYTE_ARRAY' && type === 'BYTE_ARRAY') return readPrefixed(input, count, undefined);
  if (encoding === 'DELTA_BYTE_ARRAY' && type === 'FIXED_LEN_BYTE_ARRAY') {
    return readPrefixed(input, count, bytesOfValue(element));
  }
  if (encoding === 'BYTE_STREAM_SPLIT') {
    return plainValues(pageReader(joinStreams(input.take(input.left), count, bytesOfValue(element))), count, element);
  }
  if (encoding === 'ALP' && (type === 'FLOAT' || type === 'DOUBLE')) {
    // The library believes every count and width, so they are checked first.
    const reader = { view: input.view, offset: input.at };
    skipAlp(input, count, widthOf(type));
    return { type, values: alpDecode(reader, count, type) } as Column;
  }
  throw new Error(`${String(type)} values cannot be in the encoding ${encoding}`);
}

function bytesOfValue({ type, type_length: length = 0 }: SchemaElement): number {
  if (type === 'INT96') return INT96_BYTES;
  if (type === 'FIXED_LEN_BYTE_ARRAY' && length > 0) return length;
  if (type === 'INT32' || type === 'INT64' || type === 'FLOAT' || type === 'DOUBLE') return widthOf(type);
  throw new Error('a column does not say how long its values are');
}

function plainValues(input: ByteReader, count: number, element: SchemaElement): Column {
  const { type } = element;
  if (type === 'BYTE_ARRAY') return readPlain(input, 'BLOB', count);
  if (type && type !== 'INT96' && type !== 'FIXED_LEN_BYTE_ARRAY') return readPlain(input, type, count);
  const length = bytesOfValue(element);
  const bytes = input.take(count * length);
  const offsets = new Uint32Array(count + 1);
  for (let at = 1; at <= count; at++) offsets[at] = at * length;
  return { type: 'BLOB', offsets, bytes };
}

/** The first bytes of all values are one stream, their second bytes the next, and so on. */
function joinStreams(streams: Buffer, count: number, valueBytes: number): Buffer {
  // The count decides where each stream starts, so padding would mix them up.
  if (streams.length !== count * valueBytes) throw new Error('a page has not as many bytes as its values');
  const plain = Buffer.allocUnsafe(streams.length);
  const view = new DataView(plain.buffer, plain.byteOffset, plain.length);
  let stream = 0;
  for (; count > 0 && stream + 4 <= valueBytes; stream += 4) {
    for (let at = stream, from = stream * count; at < plain.length; at += valueBytes, from++) {
      const high = (streams[from + 2 * count] << 16) | (streams[from + 3 * count] << 24);
      view.setInt32(at, streams[from] | (streams[from + count] << 8) | high, true);
    }
  }
  for (let from = stream * count; from < streams.length; stream++) {
    for (let at = stream; at < plain.length; at += valueBytes) plain[at] = streams[from++];
  }
  return plain;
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
