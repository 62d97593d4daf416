import { copyBytes, repeatCell } from '../../model/column-rows.js';
import { bytesOf, type Column, columnBytes, fixedColumn, nullColumn, widthOf } from '../../model/column.js';
import { type BytesType, type DataType, type FixedType, isBytesType } from '../../model/data-type.js';
import { LIMITS } from '../../model/limits.js';
import { Input, ProtocolError } from './thrift.js';

const BOOLEANS = 0;
const WORDS = 1;
const LONGS = 2;
const BINARIES = 3;
const RUN = 4;

/** A page of a query's result. */
export interface TsBlock {
  readonly times: BigInt64Array;
  readonly columns: readonly Column[];
}

/** `types` gives the type of each value column; one that is undefined is read as whatever holds it. */
export function decodeTsBlock(bytes: Buffer, types: readonly (DataType | undefined)[]): TsBlock {
  const input = new Input(bytes);
  const width = input.integer(4);
  input.skip(width);
  const rows = input.integer(4);
  if (rows < 0 || rows > LIMITS.blockRows || rows * width > LIMITS.blockCells) {
    throw new ProtocolError(`a page claims ${rows} rows of ${width} columns`);
  }
  const encodings = input.take(width + 1);
  let runBytes = 0;
  const read = (encoding: number, type: DataType | undefined): Column => {
    if (encoding !== RUN) return readColumn(input, encoding, type, rows);
    const one = readColumn(input, input.integer(1), type, 1);
    if ((runBytes += columnBytes(one) * rows) > LIMITS.blockBytes) throw new ProtocolError('its runs are too long');
    return repeatCell(one, rows);
  };
  const times = read(encodings[0], 'INT64');
  const columns: Column[] = [];
  for (let index = 0; index < width; index++) columns.push(read(encodings[index + 1], types[index]));
  return { times: (times as { values: BigInt64Array }).values, columns };
}

const HOLDERS: readonly DataType[] = ['BOOLEAN', 'INT32', 'INT64', 'BLOB'];

function encodingOf(type: DataType): number {
  if (isBytesType(type)) return BINARIES;
  return type === 'BOOLEAN' ? BOOLEANS : widthOf(type) === 4 ? WORDS : LONGS;
}

function readColumn(input: Input, encoding: number, wanted: DataType | undefined, rows: number): Column {
  if (encoding < BOOLEANS || encoding > BINARIES) throw new ProtocolError(`unknown column encoding ${encoding}`);
  const type = wanted ?? HOLDERS[encoding];
  const nulls = input.integer(1) ? readNulls(input, rows) : undefined;
  if (encodingOf(type) !== encoding) {
    // The server gives a column of nulls whatever form is at hand.
    if (rows > 0 && (!nulls || nulls.includes(0))) throw new ProtocolError(`a ${type} column holds another type`);
    if (encoding === BOOLEANS) input.skip((rows + 7) >> 3);
    return nullColumn(type, rows);
  }
  if (isBytesType(type)) return readBinaries(input, type, rows, nulls);
  if (type !== 'BOOLEAN') return readNumbers(input, type, rows, nulls);
  const values = readBits(input, rows);
  if (nulls) for (let row = 0; row < rows; row++) values[row] &= nulls[row] ^ 1;
  return { type, values, nulls };
}

function readBits(input: Input, rows: number): Uint8Array {
  const { buffer } = input;
  const start = input.skip((rows + 7) >> 3);
  const flags = new Uint8Array(rows);
  for (let row = 0; row < rows; row++) flags[row] = (buffer[start + (row >> 3)] >> (7 - (row & 7))) & 1;
  return flags;
}

function readNulls(input: Input, rows: number): Uint8Array | undefined {
  const start = input.at;
  let any = 0;
  for (let at = start, end = start + ((rows + 7) >> 3); at < end; at++) any |= input.buffer[at];
  if (any) return readBits(input, rows);
  input.skip((rows + 7) >> 3);
  return undefined;
}

function readNumbers(input: Input, type: FixedType, rows: number, nulls: Uint8Array | undefined): Column {
  const column = fixedColumn(type, rows, nulls);
  const width = widthOf(type);
  const target = bytesOf(column.values);
  if (!nulls) {
    input.buffer.copy(target, 0, input.skip(target.length), input.at);
  } else {
    for (let row = 0, end; row < rows; row = end + 1) {
      for (end = row; end < rows && !nulls[end];) end++;
      const length = (end - row) * width;
      copyBytes(input.buffer, input.skip(length), target, row * width, length);
    }
  }
  if (width === 4) target.swap32();
  else target.swap64();
  return column;
}

function readBinaries(input: Input, type: BytesType, rows: number, nulls: Uint8Array | undefined): Column {
  const { buffer } = input;
  const offsets = new Uint32Array(rows + 1);
  let from = input.at;
  for (let row = 0; row < rows; row++) {
    let length = 0;
    if (!nulls?.[row]) {
      const at = input.skip(4);
      length = (buffer[at] << 24) | (buffer[at + 1] << 16) | (buffer[at + 2] << 8) | buffer[at + 3];
      input.skip(length);
    }
    offsets[row + 1] = offsets[row] + length;
  }
  const bytes = new Uint8Array(offsets[rows]);
  for (let row = 0; row < rows; row++) {
    if (nulls?.[row]) continue;
    const length = offsets[row + 1] - offsets[row];
    copyBytes(buffer, from + 4, bytes, offsets[row], length);
    from += 4 + length;
  }
  return { type, offsets, bytes, nulls };
}
