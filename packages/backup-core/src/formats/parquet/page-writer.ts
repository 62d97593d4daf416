import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import { cellsOf, takeRows } from '../../model/column-rows.js';
import { bytesOf, type Column, isBytesColumn, nullCount, rowsOf } from '../../model/column.js';
import { isSparse } from '../../model/sparse-cells.js';
import type { Pack } from '../../codecs/codecs.js';
import { dictionaryOf } from '../compressed/dictionary.js';
import { releaseScratch } from '../compressed/scratch.js';
import type { Chunk } from './parquet-footer.js';
import type { ParquetField } from './parquet-schema.js';
import { plainBytes } from './plain-values.js';

type PageHeader = Parameters<typeof writePageHeader>[1];

const NO_LEVELS = new Uint8Array(0);

/** Writes the columns of one row group: each is one data page, after a dictionary page if its text repeats. */
export class PageWriter {
  private readonly out: ByteWriter = new ByteWriter();
  private readonly runs: ByteWriter = new ByteWriter();
  private plainBytes: number = 0;

  /** `offset` is where the row group starts in its file. */
  constructor(
    private readonly offset: number,
    private readonly rows: number,
    private readonly pack: Pack,
  ) {}

  get bytes(): Uint8Array {
    return this.out.getBytes();
  }

  column(field: ParquetField, column: Column): Chunk {
    const { places, filled: values } = nullCount(column) > 0 ? cellsOf(column) : { places: undefined, filled: column };
    const levels = field.nullable ? this.levels(places) : NO_LEVELS;
    releaseScratch();
    const dictionary = isBytesColumn(values) ? dictionaryOf(values.bytes, values.offsets) : undefined;
    if (dictionary) return this.coded(field, levels, takeRows(values, dictionary.rows), dictionary.codes);
    const start = this.begin();
    this.dataPage('PLAIN', levels, plainBytes(values));
    return this.chunk(field, start, start);
  }

  /** A column that has the one value of `value` in every row. */
  constant(field: ParquetField, value: Column): Chunk {
    return this.coded(field, NO_LEVELS, value, new Int32Array(this.rows));
  }

  private coded(field: ParquetField, levels: Uint8Array, entries: Column, codes: Int32Array): Chunk {
    const start = this.begin();
    const dictionary_page_header = { num_values: rowsOf(entries), encoding: 'PLAIN' } as const;
    this.page({ type: 'DICTIONARY_PAGE', dictionary_page_header }, plainBytes(entries));
    const dataStart = this.offset + this.out.offset;
    const width = 32 - Math.clz32((rowsOf(entries) - 1) | 1);
    this.dataPage('RLE_DICTIONARY', levels, Buffer.concat([Uint8Array.of(width), this.runsOf(codes, width)]));
    return this.chunk(field, start, dataStart);
  }

  /** Which rows have a value. */
  private levels(places: Int32Array | undefined): Uint8Array {
    const runs =
      !places || isSparse(places.length, this.rows)
        ? this.repeatedRuns(places)
        : this.runsOf(flagsOf(places, this.rows), 1);
    return Buffer.concat([bytesOf(Uint32Array.of(runs.length)), runs]);
  }

  /** As `runsOf`, for levels that change so seldom that each stretch can be a run of its own. */
  private repeatedRuns(places: Int32Array | undefined): Uint8Array {
    const { runs } = this;
    runs.index = 0;
    const repeat = (level: number, count: number): void => {
      if (count === 0) return;
      runs.appendVarInt(2 * count);
      runs.appendUint8(level);
    };
    let row = 0;
    for (let at = 0, end = 0; places && at < places.length; at = end) {
      while (end < places.length && places[end] - places[at] === end - at) end++;
      repeat(0, places[at] - row);
      repeat(1, end - at);
      row = places[at] + end - at;
    }
    repeat(places ? 0 : 1, this.rows - row);
    return runs.getBytes();
  }

  /** Valid until the next call. */
  private runsOf(numbers: Uint8Array | Int32Array, width: number): Uint8Array {
    this.runs.index = 0;
    writeRleBitPackedHybrid(this.runs, numbers, width);
    return this.runs.getBytes();
  }

  private dataPage(encoding: 'PLAIN' | 'RLE_DICTIONARY', levels: Uint8Array, values: Uint8Array): void {
    const data_page_header = {
      num_values: this.rows,
      encoding,
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    } as const;
    this.page({ type: 'DATA_PAGE', data_page_header }, Buffer.concat([levels, values]));
  }

  private page(header: Omit<PageHeader, `${string}_page_size`>, plain: Uint8Array): void {
    const packed = this.pack(plain);
    const start = this.out.offset;
    writePageHeader(this.out, { uncompressed_page_size: plain.length, compressed_page_size: packed.length, ...header });
    this.plainBytes += this.out.offset - start + plain.length;
    this.out.appendBytes(packed);
  }

  private begin(): number {
    this.plainBytes = 0;
    return this.offset + this.out.offset;
  }

  private chunk(field: ParquetField, start: number, dataStart: number): Chunk {
    return { field, start, dataStart, end: this.offset + this.out.offset, plainBytes: this.plainBytes };
  }
}

function flagsOf(places: Int32Array, rows: number): Uint8Array {
  const flags = new Uint8Array(rows);
  for (const row of places) flags[row] = 1;
  return flags;
}
