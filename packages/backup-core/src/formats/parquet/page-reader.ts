import type { PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import type { Unpack } from '../../codecs/codecs.js';
import { rowsFlagged, takeRows } from '../../model/column-rows.js';
import { bytesOf, type Column, isBytesColumn, rowsOf } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import { columnOfCells } from '../../model/spread-column.js';
import { ByteReader } from '../../util/bytes.js';
import { LIMITS } from '../../util/limits.js';
import { malformedRowGroup, plainColumn } from './plain-values.js';

// hyparquet allocates and loops as far as its input says, so it is shown only headers of the shape that we write
// (integers, and one struct of integers), and the bodies are read here.
const INTEGER_FIELD = String.raw`\x15[\x80-\xff]{0,4}[\x00-\x7f]`;
const PAGE_HEADER = new RegExp(String.raw`^(?:${INTEGER_FIELD}){3}[\x2c\x4c](?:${INTEGER_FIELD}){2,4}\x00\x00`);
const LONGEST_HEADER = 48;
const WIDEST_CODE = 24;
const LONGEST_RUN_HEADER = 2 ** 28;

export function readPageHeader(input: ByteReader): PageHeader {
  const reader = { view: input.view, offset: input.at };
  const header = parquetHeader(reader);
  input.skip(reader.offset - input.at);
  return header;
}

/** Reads the columns of a row group that `PageWriter` wrote. Its pages say all, so it needs no footer. */
export class PageReader {
  private readonly input: ByteReader;
  /** Pages, and the text that dictionaries expand to, may each reach the limit. */
  private bytesLeft: number = 2 * LIMITS.blockBytes;

  constructor(
    bytes: Buffer,
    private readonly rows: number,
    private readonly unpack: Unpack,
  ) {
    this.input = new ByteReader(bytes, malformedRowGroup);
  }

  get ended(): boolean {
    return this.input.left === 0;
  }

  skipConstant(): void {
    this.body(this.header());
    this.body(this.header());
  }

  column(type: DataType, nullable: boolean, isWide: boolean = false): Column {
    let header = this.header();
    let entries: Column | undefined;
    if (header.dictionary_page_header) {
      const count = header.dictionary_page_header.num_values;
      if (count < 1 || count > this.rows) throw malformedRowGroup('a dictionary of the wrong size');
      entries = plainColumn(this.body(header), type, count);
      header = this.header();
    }
    const { num_values, encoding } = header.data_page_header ?? {};
    if (num_values !== this.rows || encoding !== (entries ? 'RLE_DICTIONARY' : 'PLAIN'))
      throw malformedRowGroup('an unexpected page');
    const page = this.body(header);
    const { places, rest } = nullable ? this.readLevels(page) : { places: undefined, rest: page };
    const count = places?.length ?? this.rows;
    const filled = entries ? this.lookUp(entries, rest, count) : plainColumn(rest, type, count);
    return places ? columnOfCells({ rows: this.rows, places, filled }, isWide) : filled;
  }

  private header(): PageHeader {
    const { bytes, at } = this.input;
    if (!PAGE_HEADER.test(bytes.toString('latin1', at, at + LONGEST_HEADER)))
      throw malformedRowGroup('a broken page header');
    return readPageHeader(this.input);
  }

  private body({ compressed_page_size: packedSize, uncompressed_page_size: plainSize }: PageHeader): Buffer {
    this.spend(plainSize);
    return this.unpack(this.input.take(packedSize), plainSize);
  }

  /** `places` are the rows that have a value, unless all do. The values are in `rest`. */
  private readLevels(page: Buffer): { places: Int32Array | undefined; rest: Buffer } {
    const input = new ByteReader(page, malformedRowGroup);
    const levels = readRuns(input.take(input.littleEndian(4)), 1, new Uint8Array(this.rows));
    const rest = input.take(input.left);
    if (!bytesOf(levels).includes(0)) return { places: undefined, rest };
    return { places: rowsFlagged(levels, 1), rest };
  }

  private lookUp(entries: Column, coded: Buffer, count: number): Column {
    if (!isBytesColumn(entries) || !(coded[0] <= WIDEST_CODE)) throw malformedRowGroup('an unexpected page');
    const codes = readRuns(coded.subarray(1), coded[0], new Int32Array(count));
    const { offsets } = entries;
    const size = rowsOf(entries);
    let length = 0;
    for (let row = 0; row < count; row++) {
      if (codes[row] >= size) throw malformedRowGroup('a code outside its dictionary');
      length += offsets[codes[row] + 1] - offsets[codes[row]];
    }
    this.spend(length);
    return takeRows(entries, codes);
  }

  private spend(bytes: number): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft < 0) throw malformedRowGroup('more bytes than the limit of a block');
  }
}

/** Parquet's mix of repeated and bit-packed runs. */
function readRuns<Numbers extends Uint8Array | Int32Array>(bytes: Buffer, width: number, numbers: Numbers): Numbers {
  const count = numbers.length;
  const mask = (1 << width) - 1;
  const bitsAt = (bit: number): number => {
    const at = bit >>> 3;
    return ((bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >> (bit & 7)) & mask;
  };
  const input = new ByteReader(bytes, malformedRowGroup);
  for (let row = 0; row < count;) {
    const header = input.varint(LONGEST_RUN_HEADER);
    const length = header >> 1;
    if (header & 1) {
      const end = Math.min(count, row + 8 * length);
      for (let bit = 8 * input.skip(length * width); row < end; bit += width) numbers[row++] = bitsAt(bit);
    } else {
      numbers.fill(bitsAt(8 * input.skip(Math.ceil(width / 8))), row, row + length);
      row += length;
    }
  }
  if (input.left > 0) throw malformedRowGroup('broken runs');
  return numbers;
}
