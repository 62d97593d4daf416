import { crc32 } from 'node:zlib';
import type { ColumnMetaData, Compressors, PageHeader, SchemaElement, SchemaTree } from 'hyparquet';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { readPageHeader } from '../../../formats/parquet/page-reader.js';
import { LIMITS } from '../../../util/limits.js';
import { checkValues } from './parquet-encodings.js';
import { LevelChecker } from './parquet-levels.js';
import { pageReader } from './parquet-page-input.js';

/** A data page: the two lists that say which of its values are repeated and which are null, and the values. */
interface PageParts {
  readonly repetitions: Uint8Array;
  readonly definitions: Uint8Array;
  readonly values: Uint8Array;
}

function checkCount(count: number | undefined, most: number): number {
  if (count === undefined || !Number.isInteger(count) || count < 0 || count > most) {
    throw new Error('a page claims too much');
  }
  return count;
}

/**
 * Checks every size, count, index and checksum of a column's pages, and throws a plain error at a wrong one.
 * The library believes them all, and on a damaged file would invent values, loop or fill the memory.
 */
export class PageChecker {
  private readonly element: SchemaElement;
  private readonly levels: LevelChecker;
  /** Of the dictionary. */
  private entries: number = 0;
  private values: number = 0;
  private rows: number = 0;

  /** `path` leads from the root of the schema to the column. */
  constructor(
    private readonly column: ColumnMetaData,
    path: SchemaTree[],
    private readonly compressors: Compressors,
  ) {
    this.element = path[path.length - 1].element;
    this.levels = new LevelChecker(path);
  }

  check(bytes: Uint8Array, rows: number): void {
    const input = pageReader(bytes);
    for (let isFirst = true; input.left > 1; isFirst = false) {
      const header = readPageHeader(input);
      const page = input.take(checkCount(header.compressed_page_size, input.left));
      if (header.crc !== undefined && (crc32(page) | 0) !== header.crc) throw new Error('a page fails its checksum');
      if (header.type === 'DICTIONARY_PAGE' && isFirst) this.checkDictionary(page, header);
      else this.checkData(page, header);
    }
    if (this.values !== Number(this.column.num_values)) throw new Error('a column has other values than it claims');
    if (this.rows !== rows) throw new Error('a column has not as many rows as its row group');
  }

  private checkDictionary(page: Uint8Array, header: PageHeader): void {
    const { num_values: count, encoding = 'PLAIN' } = header.dictionary_page_header ?? {};
    if (!/^PLAIN|_DICTIONARY$/.test(encoding)) throw new Error(`a dictionary cannot be in the encoding ${encoding}`);
    this.entries = checkCount(count, LIMITS.blockCells);
    const bytes = this.unpack(page, header.uncompressed_page_size);
    checkValues({ bytes, count: this.entries, encoding: 'PLAIN' }, this.element, 0);
  }

  private checkData(page: Uint8Array, header: PageHeader): void {
    const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
    const data = header.type === 'DATA_PAGE' ? header.data_page_header : second;
    if (!data) throw new Error('a page is of an unexpected kind');
    const count = checkCount(
      data.num_values,
      Math.min(LIMITS.blockCells, Number(this.column.num_values) - this.values),
    );
    const parts = second ? this.partsOfSecondVersion(page, header) : this.partsOfFirstVersion(page, header);
    const { rows, present } = this.levels.count(parts.repetitions, parts.definitions, count);
    // Writers differ in what they count as null inside lists and objects.
    const isFlat = this.column.path_in_schema.length === 1 && this.levels.deepestRepetition === 0;
    if (second && isFlat && (second.num_nulls !== count - present || second.num_rows !== rows)) {
      throw new Error('a page has other rows or nulls than it claims');
    }
    checkValues({ bytes: parts.values, count: present, encoding: data.encoding }, this.element, this.entries);
    this.values += count;
    this.rows += rows;
  }

  private partsOfFirstVersion(page: Uint8Array, header: PageHeader): PageParts {
    const input = pageReader(this.unpack(page, header.uncompressed_page_size));
    const levels = (deepest: number): Uint8Array => input.take(deepest > 0 ? input.littleEndian(4) : 0);
    const repetitions = levels(this.levels.deepestRepetition);
    const definitions = levels(this.levels.deepestDefinition);
    return { repetitions, definitions, values: input.take(input.left) };
  }

  private partsOfSecondVersion(page: Uint8Array, header: PageHeader): PageParts {
    const data = header.data_page_header_v2;
    const input = pageReader(page);
    const repetitions = input.take(checkCount(data?.repetition_levels_byte_length, input.left));
    const definitions = input.take(checkCount(data?.definition_levels_byte_length, input.left));
    // The library would take such levels for values.
    if (this.levels.deepestDefinition === 0 && definitions.length > 0) throw new Error('a required column has nulls');
    const length = header.uncompressed_page_size - input.at;
    const packed = input.take(input.left);
    return {
      repetitions,
      definitions,
      values: data?.is_compressed && length !== 0 ? this.unpack(packed, length) : packed.subarray(0, length),
    };
  }

  private unpack(packed: Uint8Array, length: number): Uint8Array {
    return decompressPage(packed, length, this.column.codec, this.compressors);
  }
}
