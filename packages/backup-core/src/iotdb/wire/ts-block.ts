import { bytesOf, type Column, fixedColumn, type FixedColumn, widthOf } from '../../model/column.js';
import { type BytesType, type DataType, isBytesType } from '../../model/data-type.js';
import { type ByteReader, copyBytes, TextCopier } from '../../util/bytes.js';
import { LIMITS } from '../../util/limits.js';
import { ProtocolError, wireReader } from './thrift.js';

const BOOLEANS = 0;
const WORDS = 1;
const LONGS = 2;
const BINARIES = 3;
const RUN = 4;
const HOLDERS: readonly DataType[] = ['BOOLEAN', 'INT32', 'INT64', 'BLOB'];

/** Some rows of a query's result. */
export interface TsBlock {
  readonly times: BigInt64Array;
  readonly columns: readonly Column[];
}

/** A serialised block, opened as far as its first column. */
interface Opened {
  readonly input: ByteReader;
  readonly rows: number;
  /** Of the times, and then of each value column. */
  readonly encodings: Buffer;
}

function open(bytes: Buffer): Opened {
  const input = wireReader(bytes);
  const width = input.int();
  input.skip(width);
  const rows = input.int();
  if (rows < 0 || rows > LIMITS.blockRows || rows * width > LIMITS.blockCells) {
    throw new ProtocolError(`a page claims ${rows} rows of ${width} columns`);
  }
  return { input, rows, encodings: input.take(width + 1) };
}

export function rowsOfBlock(bytes: Buffer): number {
  return open(bytes).rows;
}

/**
 * Decodes blocks of one result into one, since the server's are small. `types` gives the type of each value column;
 * one that is undefined is read as whatever holds it.
 */
export function decodeTsBlocks(serialised: readonly Buffer[], types: readonly (DataType | undefined)[]): TsBlock {
  const blocks = serialised.map(open).filter(({ rows }) => rows > 0);
  const rows = blocks.reduce((sum, block) => sum + block.rows, 0);
  const width = blocks.at(0)?.encodings.length ?? 1;
  if (rows * width > 2 * LIMITS.blockCells || blocks.some(({ encodings }) => encodings.length !== width)) {
    throw new ProtocolError('its pages do not make one result');
  }
  const room = { bytes: LIMITS.blockBytes };
  const read = (index: number, type: DataType | undefined): Column =>
    new ColumnReader(rows, type, room).read(blocks, index);
  const times = (read(0, 'INT64') as FixedColumn).values as BigInt64Array;
  return { times, columns: Array.from({ length: width - 1 }, (_, index) => read(index + 1, types[index])) };
}

function encodingOf(type: DataType): number {
  if (isBytesType(type)) return BINARIES;
  return type === 'BOOLEAN' ? BOOLEANS : widthOf(type) === 4 ? WORDS : LONGS;
}

/** Where the texts of some rows lie in a block. */
interface Texts {
  readonly buffer: Buffer;
  readonly from: number;
  readonly start: number;
  readonly end: number;
  readonly isRun: boolean;
}

/** Reads the next column of each block. */
class ColumnReader {
  private nulls: Uint8Array | undefined;
  private fixed: FixedColumn | undefined;
  private slots: Buffer | undefined;
  private offsets: Uint32Array | undefined;
  private readonly texts: Texts[] = [];

  constructor(
    private readonly rows: number,
    private type: DataType | undefined,
    /** What runs of text may still expand to. */
    private readonly room: { bytes: number },
  ) {}

  read(blocks: readonly Opened[], index: number): Column {
    let start = 0;
    for (const { input, rows, encodings } of blocks) {
      const isRun = encodings[index] === RUN;
      this.readPart(input, isRun ? input.byte() : encodings[index], start, (start += rows), isRun);
    }
    const { type = 'INT64', nulls, rows } = this;
    if (isBytesType(type)) return this.gatherTexts(type);
    if (widthOf(type) === 4) this.slots?.swap32();
    else if (widthOf(type) === 8) this.slots?.swap64();
    return { ...(this.fixed ?? fixedColumn(type, rows)), nulls };
  }

  private readPart(input: ByteReader, encoding: number, start: number, end: number, isRun: boolean): void {
    if (encoding < BOOLEANS || encoding > BINARIES) throw new ProtocolError(`unknown column encoding ${encoding}`);
    const type = (this.type ??= HOLDERS[encoding]);
    const count = isRun ? 1 : end - start;
    const nulls = input.byte() ? this.readNulls(input, start, count) : undefined;
    if (isRun && nulls) nulls.fill(1, start, end);
    const isOwn = encodingOf(type) === encoding;
    if (!isOwn) {
      // The server gives a column of nulls whatever form is at hand.
      if (!nulls || nulls.subarray(start, end).includes(0))
        throw new ProtocolError(`a ${type} column holds another type`);
      if (encoding === BOOLEANS) input.skip((count + 7) >> 3);
    }
    if (isBytesType(type)) {
      this.measureTexts(input, start, end, isRun);
    } else if (isOwn) {
      const slots = (this.slots ??= bytesOf((this.fixed = fixedColumn(type, this.rows)).values));
      const width = widthOf(type);
      if (type === 'BOOLEAN') readBooleans(input, slots, start, count, nulls);
      else readNumbers(input, slots, width, start, count, nulls);
      if (isRun)
        slots.fill(Buffer.from(slots.subarray(start * width, (start + 1) * width)), start * width, end * width);
    }
  }

  /** Undefined if these rows have no null after all. */
  private readNulls(input: ByteReader, start: number, count: number): Uint8Array | undefined {
    const { bytes: buffer } = input;
    const at = input.skip((count + 7) >> 3);
    let any = 0;
    for (let byte = at; byte < input.at; byte++) any |= buffer[byte];
    if (!any || (count === 1 && buffer[at] < 0x80)) return undefined;
    const nulls = (this.nulls ??= new Uint8Array(this.rows));
    for (let row = 0; row < count; row++) nulls[start + row] = (buffer[at + (row >> 3)] >> (7 - (row & 7))) & 1;
    return nulls;
  }

  private measureTexts(input: ByteReader, start: number, end: number, isRun: boolean): void {
    const { bytes: buffer } = input;
    const { nulls } = this;
    const offsets = (this.offsets ??= new Uint32Array(this.rows + 1));
    this.texts.push({ buffer, from: input.at, start, end, isRun });
    let total = offsets[start];
    if (isRun) {
      const length = nulls?.[start] ? 0 : input.take(input.int()).length;
      if ((this.room.bytes -= length * (end - start)) < 0) throw new ProtocolError('its runs are too long');
      for (let row = start; row < end; row++) offsets[row + 1] = total += length;
      return;
    }
    const { view } = input;
    let { at } = input;
    for (let row = start; row < end; row++) {
      if (!nulls?.[row]) {
        const length = at + 4 <= buffer.length ? view.getInt32(at) : -1;
        if (length < 0 || length > buffer.length - at - 4) throw new ProtocolError('a field has too few bytes');
        at += 4 + length;
        total += length;
      }
      offsets[row + 1] = total;
    }
    input.at = at;
  }

  private gatherTexts(type: BytesType): Column {
    const { nulls, offsets = new Uint32Array(this.rows + 1) } = this;
    const bytes = Buffer.allocUnsafeSlow(offsets[this.rows]);
    for (const { buffer, from, start, end, isRun } of this.texts) {
      if (offsets[end] === offsets[start]) continue;
      if (isRun) {
        bytes.fill(
          buffer.subarray(from + 4, from + 4 + offsets[start + 1] - offsets[start]),
          offsets[start],
          offsets[end],
        );
        continue;
      }
      const texts = new TextCopier(buffer, bytes);
      for (let row = start, at = from; row < end; row++) {
        if (nulls?.[row]) continue;
        const length = (offsets[row + 1] - offsets[row]) | 0;
        texts.copy(at + 4, offsets[row], length);
        at += 4 + length;
      }
    }
    return { type, offsets, bytes: new Uint8Array(bytes.buffer, 0, bytes.length), nulls };
  }
}

function readBooleans(
  input: ByteReader,
  slots: Buffer,
  start: number,
  count: number,
  nulls: Uint8Array | undefined,
): void {
  const { bytes: buffer } = input;
  const at = input.skip((count + 7) >> 3);
  for (let row = 0; row < count; row++) slots[start + row] = (buffer[at + (row >> 3)] >> (7 - (row & 7))) & 1;
  if (nulls) for (let row = start; row < start + count; row++) slots[row] &= nulls[row] ^ 1;
}

/** Leaves them big-endian. A null has no slot in the block. */
function readNumbers(
  input: ByteReader,
  slots: Buffer,
  width: number,
  start: number,
  count: number,
  nulls: Uint8Array | undefined,
): void {
  for (let row = start, end; row < start + count; row = end + 1) {
    end = nulls ? row : start + count;
    while (end < start + count && !nulls?.[end]) end++;
    const length = (end - row) * width;
    copyBytes(input.bytes, input.skip(length), slots, row * width, length);
  }
}
