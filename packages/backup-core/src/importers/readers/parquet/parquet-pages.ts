import { crc32 } from 'node:zlib';
import type { ColumnMetaData, CompressionCodec, SchemaElement, SchemaTree } from 'hyparquet';
import {
  brotliCodec,
  gzipCodec,
  lz4Codec,
  type ReadOnlyCodec,
  snappyCodec,
  type Unpack,
  zstdCodec,
} from '../../../codecs/codecs.js';
import { isSparse } from '../../../model/sparse-cells.js';
import { LIMITS } from '../../../util/limits.js';
import { readIndexes, readValues } from './parquet-encodings.js';
import { byteRangeOf } from './parquet-layout.js';
import { ColumnLevels, readLevels } from './parquet-levels.js';
import { checkCount, checkPageBytes, pageReader, type PageSource, type StoredPage } from './parquet-page-input.js';
import { type Cells, cellsOf } from './parquet-values.js';

const CODECS: Readonly<Partial<Record<CompressionCodec, ReadOnlyCodec>>> = {
  SNAPPY: snappyCodec,
  LZ4_RAW: lz4Codec,
  ZSTD: zstdCodec,
  GZIP: gzipCodec,
  BROTLI: brotliCodec,
};

export const NULL_CODE = -1;

/** The values of a data page, null ones too. */
export interface Page {
  readonly count: number;
  readonly cells: Cells;
  /** For each value, its place in `cells` or `NULL_CODE`. Undefined if each has its own place. */
  readonly codes: Int32Array | undefined;
  /** In a page that is mostly null: which values are not. `codes` is then of those alone. */
  readonly places?: Int32Array | undefined;
  readonly repetitions: Uint8Array | undefined;
  readonly definitions: Uint8Array | undefined;
}

/** A data page as stored: the two lists that say which of its values are repeated and which are null, and the values. */
interface PageParts {
  readonly repetitions: Buffer;
  readonly definitions: Buffer;
  readonly values: Buffer;
}

/** One column of a row group. */
export interface ColumnChunk {
  readonly column: ColumnMetaData;
  /** From the root of the schema to the column. */
  readonly path: SchemaTree[];
  readonly rows: number;
  readonly source: PageSource;
  /** Whether the file is out of one of our backups. */
  readonly isOurs: boolean;
}

/** Decodes the pages of a column in turn. A wrong size, count, index or checksum gets a plain error. */
export class ColumnPages {
  private readonly element: SchemaElement;
  private readonly levels: ColumnLevels;
  private readonly start: number;
  private readonly end: number;
  private unpackPage: Unpack | undefined;
  private hasDictionary: boolean = false;
  private dictionary: Cells | undefined;
  /** Where the last page that was given starts, and the one after it. */
  private lastAt: number = 0;
  private nextAt: number;
  private values: number = 0;
  private rows: number = 0;

  constructor(private readonly chunk: ColumnChunk) {
    this.element = chunk.path[chunk.path.length - 1].element;
    this.levels = new ColumnLevels(chunk.path);
    [this.start, this.end] = byteRangeOf(chunk.column);
    this.nextAt = this.start;
  }

  /** Undefined after the last one. */
  async next(): Promise<Page | undefined> {
    const { column, rows } = this.chunk;
    while (this.end - this.nextAt > 1) {
      const stored = await this.fetch(this.nextAt);
      [this.lastAt, this.nextAt] = [this.nextAt, stored.end];
      if (stored.header.type === 'DICTIONARY_PAGE' && this.lastAt === this.start) {
        this.hasDictionary = true;
        this.dictionary = this.readDictionary(stored);
        continue;
      }
      const page = await this.readData(stored, Number(column.num_values) - this.values);
      const { count, repetitions, definitions } = page;
      this.values += count;
      this.rows += repetitions && definitions ? this.levels.countRows(repetitions, definitions) : count;
      return page;
    }
    if (this.values !== Number(column.num_values)) throw new Error('a column has other values than it claims');
    if (this.rows !== rows) throw new Error('a column has not as many rows as its row group');
    return undefined;
  }

  /** The page that `next` gave last. */
  async again(): Promise<Page> {
    return this.readData(await this.fetch(this.lastAt), this.values);
  }

  /** It is read again when a page needs it. */
  dropDictionary(): void {
    this.dictionary = undefined;
  }

  private async fetch(at: number): Promise<StoredPage> {
    this.unpackPage ??= await CODECS[this.chunk.column.codec]?.loadUnpack();
    const stored = await this.chunk.source.pageAt(at, this.end);
    const { crc } = stored.header;
    if (crc !== undefined && (crc32(stored.body) | 0) !== crc) throw new Error('a page fails its checksum');
    return stored;
  }

  private readDictionary({ header, body }: StoredPage): Cells {
    const { num_values: entries, encoding = 'PLAIN' } = header.dictionary_page_header ?? {};
    if (!/^PLAIN|_DICTIONARY$/.test(encoding)) throw new Error(`a dictionary cannot be in the encoding ${encoding}`);
    const count = checkCount(entries, LIMITS.blockCells);
    const bytes = this.unpack(body, header.uncompressed_page_size);
    return cellsOf(readValues({ bytes, count, encoding: 'PLAIN' }, this.element), this.element, this.chunk.isOurs);
  }

  private async readData(stored: StoredPage, mostValues: number): Promise<Page> {
    const { header } = stored;
    const { levels, element } = this;
    const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
    const data = header.type === 'DATA_PAGE' ? header.data_page_header : second;
    if (!data) throw new Error('a page is of an unexpected kind');
    const count = checkCount(data.num_values, Math.min(LIMITS.blockCells, mostValues));
    const parts = second ? this.partsOfSecondVersion(stored) : this.partsOfFirstVersion(stored);
    const repetitions = readLevels(parts.repetitions, levels.deepestRepetition, count);
    const definitions = readLevels(parts.definitions, levels.deepestDefinition, count);
    const present = definitions ? levels.countPresent(definitions) : count;
    // Writers differ in what they count as null inside lists and objects.
    const isFlat = this.chunk.column.path_in_schema.length === 1 && !repetitions;
    if (second && isFlat && (second.num_nulls !== count - present || second.num_rows !== count)) {
      throw new Error('a page has other rows or nulls than it claims');
    }
    const { encoding } = data;
    const isCoded = encoding.endsWith('_DICTIONARY') && element.type !== 'BOOLEAN';
    let cells: Cells;
    const places = definitions && isSparse(present, count) ? levels.placesOfPresent(definitions, present) : undefined;
    const coded = places ? present : count;
    const codes = isCoded || present < coded ? new Int32Array(coded) : undefined;
    if (isCoded && codes) {
      cells = this.dictionary ??= await this.fetchDictionary();
      readIndexes(parts.values, codes.subarray(0, present), cells.kinds.length);
    } else {
      // A writer that has given up its dictionary does not go back to it.
      if (present > 0) this.dropDictionary();
      const values = readValues({ bytes: parts.values, count: present, encoding }, element);
      cells = cellsOf(values, element, this.chunk.isOurs);
    }
    if (codes && definitions && present < coded) {
      spreadCodes(codes, present, definitions, levels.deepestDefinition, isCoded);
    }
    return { count, cells, codes, places, repetitions, definitions };
  }

  private async fetchDictionary(): Promise<Cells> {
    if (this.hasDictionary) return this.readDictionary(await this.fetch(this.start));
    return { kinds: new Uint8Array(0), words: new Int32Array(0), text: Buffer.alloc(0) };
  }

  private partsOfFirstVersion({ header, body }: StoredPage): PageParts {
    const input = pageReader(this.unpack(body, header.uncompressed_page_size));
    const levels = (deepest: number): Buffer => input.take(deepest > 0 ? input.littleEndian(4) : 0);
    const repetitions = levels(this.levels.deepestRepetition);
    const definitions = levels(this.levels.deepestDefinition);
    return { repetitions, definitions, values: input.take(input.left) };
  }

  private partsOfSecondVersion({ header, body }: StoredPage): PageParts {
    const data = header.data_page_header_v2;
    const input = pageReader(body);
    const repetitions = input.take(checkCount(data?.repetition_levels_byte_length, input.left));
    const definitions = input.take(checkCount(data?.definition_levels_byte_length, input.left));
    if (this.levels.deepestDefinition === 0 && definitions.length > 0) throw new Error('a required column has nulls');
    const length = header.uncompressed_page_size - input.at;
    const packed = input.take(input.left);
    const values = data?.is_compressed && length !== 0 ? this.unpack(packed, length) : packed.subarray(0, length);
    return { repetitions, definitions, values };
  }

  private unpack(packed: Buffer, length: number): Buffer {
    const { codec } = this.chunk.column;
    checkPageBytes(checkCount(length, Infinity));
    if (codec === 'UNCOMPRESSED') {
      if (packed.length !== length) throw new Error('a page is not as long as it claims');
      return packed;
    }
    if (!this.unpackPage) throw new Error(`the compression ${codec} is not supported`);
    return length === 0 ? Buffer.alloc(0) : this.unpackPage(packed, length);
  }
}

/** Moves the codes of the values that are present to their places among the nulls. Without a dictionary, they count up. */
function spreadCodes(
  codes: Int32Array,
  present: number,
  definitions: Uint8Array,
  deepest: number,
  isCoded: boolean,
): void {
  for (let at = codes.length - 1, next = present - 1; at >= 0; at--) {
    if (definitions[at] !== deepest) codes[at] = NULL_CODE;
    else codes[at] = isCoded ? codes[next--] : next--;
  }
}
