import type { PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import type { Unpack } from '../../codecs/codecs.js';
import { rowsFlagged, takeRows } from '../../model/column-rows.js';
import { bytesOf, type Column, isBytesColumn, rowsOf } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import { columnOfCells } from '../../model/spread-column.js';
import { ByteReader } from '../../util/bytes.js';
import { LIMITS } from '../../util/limits.js';
import { malformedRowGroup, readPlain } from './plain-values.js';
import { readRuns } from './runs.js';

// hyparquet allocates and loops as far as its input says, so it is shown only headers of the shape that we write
// (integers, and one struct of integers), and the bodies are read here.
const INTEGER_FIELD = String.raw`\x15[\x80-\xff]{0,4}[\x00-\x7f]`;
const PAGE_HEADER = new RegExp(String.raw`^(?:${INTEGER_FIELD}){3}[\x2c\x4c](?:${INTEGER_FIELD}){2,4}\x00\x00`);
const LONGEST_HEADER = 48;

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
    const runs = new ByteReader(input.take(input.littleEndian(4)), malformedRowGroup);
    const levels = readRuns(runs, new Uint8Array(this.rows), { width: 1, bound: 2 });
    const rest = input.take(input.left);
    if (!bytesOf(levels).includes(0)) return { places: undefined, rest };
    return { places: rowsFlagged(levels, 1), rest };
  }

  private lookUp(entries: Column, coded: Buffer, count: number): Column {
    if (!isBytesColumn(entries)) throw malformedRowGroup('an unexpected page');
    const input = new ByteReader(coded, malformedRowGroup);
    const codes = readRuns(input, new Int32Array(count), { width: input.byte(), bound: rowsOf(entries) });
    const { offsets } = entries;
    let length = 0;
    for (let row = 0; row < count; row++) length += offsets[codes[row] + 1] - offsets[codes[row]];
    this.spend(length);
    return takeRows(entries, codes);
  }

  private spend(bytes: number): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft < 0) throw malformedRowGroup('more bytes than the limit of a block');
  }
}

function plainColumn(plain: Buffer, type: DataType, count: number): Column {
  const input = new ByteReader(plain, malformedRowGroup);
  const column = readPlain(input, type, count);
  if (input.left > 0) throw malformedRowGroup('a page of the wrong size');
  return column;
}
