import type { PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { type Column, isBytesColumn, rowsOf } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import { LIMITS } from '../../util/limits.js';
import type { Unpack } from '../../codecs/codecs.js';
import { malformed, plainColumn } from './plain-values.js';

// hyparquet allocates and loops as far as its input says, so it is shown only headers of the shape that we write
// (integers, and one struct of integers), and the bodies are read here.
const INTEGER_FIELD = String.raw`\x15[\x80-\xff]{0,4}[\x00-\x7f]`;
const PAGE_HEADER = new RegExp(String.raw`^(?:${INTEGER_FIELD}){3}[\x2c\x4c](?:${INTEGER_FIELD}){2,4}\x00\x00`);
const LONGEST_HEADER = 48;
const WIDEST_CODE = 24;
const LEVELS_START = 4;

/** Reads the columns of a row group that `PageWriter` wrote. Its pages say all, so it needs no footer. */
export class PageReader {
  private readonly view: DataView;
  private at: number = 0;
  /** Pages, and the text that dictionaries expand to, may each reach the limit. */
  private bytesLeft: number = 2 * LIMITS.blockBytes;

  constructor(
    private readonly bytes: Buffer,
    private readonly rows: number,
    private readonly unpack: Unpack,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get ended(): boolean {
    return this.at === this.bytes.length;
  }

  skipConstant(): void {
    this.body(this.header());
    this.body(this.header());
  }

  column(type: DataType, nullable: boolean): Column {
    let header = this.header();
    let entries: Column | undefined;
    if (header.dictionary_page_header) {
      const count = header.dictionary_page_header.num_values;
      if (count < 1 || count > this.rows) throw malformed('a dictionary of the wrong size');
      entries = plainColumn(this.body(header), type, count);
      header = this.header();
    }
    const { num_values, encoding } = header.data_page_header ?? {};
    if (num_values !== this.rows || encoding !== (entries ? 'RLE_DICTIONARY' : 'PLAIN'))
      throw malformed('an unexpected page');
    const page = this.body(header);
    const { sources, count, rest } = nullable
      ? this.readLevels(page)
      : { sources: undefined, count: this.rows, rest: page };
    const values = entries ? this.lookUp(entries, rest, count) : plainColumn(rest, type, count);
    return sources ? takeRows(values, sources) : values;
  }

  private header(): PageHeader {
    if (!PAGE_HEADER.test(this.bytes.toString('latin1', this.at, this.at + LONGEST_HEADER)))
      throw malformed('a broken page header');
    const reader = { view: this.view, offset: this.at };
    const header = parquetHeader(reader);
    this.at = reader.offset;
    return header;
  }

  private body({ compressed_page_size: packedSize, uncompressed_page_size: plainSize }: PageHeader): Buffer {
    if (packedSize < 0 || packedSize > this.bytes.length - this.at) throw malformed('too few bytes');
    this.spend(plainSize);
    return this.unpack(this.bytes.subarray(this.at, (this.at += packedSize)), plainSize);
  }

  /** `sources` says which of the `count` values in `rest` each row has, unless no row is null. */
  private readLevels(page: Buffer): { sources: Int32Array | undefined; count: number; rest: Buffer } {
    const end = page.length < LEVELS_START ? Infinity : LEVELS_START + page.readUInt32LE(0);
    if (end > page.length) throw malformed('too few bytes');
    const sources = readRuns(page.subarray(LEVELS_START, end), 1, this.rows);
    let count = 0;
    for (let row = 0; row < sources.length; row++) sources[row] = sources[row] ? count++ : NO_ROW;
    return { sources: count < this.rows ? sources : undefined, count, rest: page.subarray(end) };
  }

  private lookUp(entries: Column, coded: Buffer, count: number): Column {
    if (!isBytesColumn(entries) || !(coded[0] <= WIDEST_CODE)) throw malformed('an unexpected page');
    const codes = readRuns(coded.subarray(1), coded[0], count);
    const { offsets } = entries;
    const size = rowsOf(entries);
    let length = 0;
    for (let row = 0; row < count; row++) {
      if (codes[row] >= size) throw malformed('a code outside its dictionary');
      length += offsets[codes[row] + 1] - offsets[codes[row]];
    }
    this.spend(length);
    return takeRows(entries, codes);
  }

  private spend(bytes: number): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft < 0) throw malformed('more bytes than the limit of a block');
  }
}

/** Parquet's mix of repeated and bit-packed runs. */
function readRuns(bytes: Buffer, width: number, count: number): Int32Array {
  const numbers = new Int32Array(count);
  const mask = (1 << width) - 1;
  const bitsAt = (bit: number): number => {
    const at = bit >>> 3;
    return ((bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >> (bit & 7)) & mask;
  };
  let at = 0;
  for (let row = 0; row < count;) {
    let header = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      if (at >= bytes.length || shift > 21) throw malformed('broken runs');
      header |= (bytes[at] & 127) << shift;
      more = bytes[at++] > 127;
    }
    const length = header >> 1;
    if (header & 1) {
      const end = Math.min(count, row + 8 * length);
      for (let bit = 8 * at; row < end; bit += width) numbers[row++] = bitsAt(bit);
      at += length * width;
    } else {
      numbers.fill(bitsAt(8 * at), row, (row += length));
      at += Math.ceil(width / 8);
    }
  }
  if (at !== bytes.length) throw malformed('broken runs');
  return numbers;
}
