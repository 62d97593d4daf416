import { crc32 } from 'node:zlib';
import type { ColumnMetaData, Compressors, SchemaElement } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { LIMITS } from '../../model/limits.js';

type PageHeader = ReturnType<typeof parquetHeader>;

function readerOver(bytes: Uint8Array): { view: DataView; offset: number } {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

function isWithin(count: number | undefined, most: number): count is number {
  return Number.isInteger(count) && Number(count) >= 0 && Number(count) <= most;
}

/** Where a column's pages lie in the file. */
export function rangeOf(column: ColumnMetaData): [start: number, end: number] {
  const start = Number(column.dictionary_page_offset ?? 0) || Number(column.data_page_offset);
  return [start, start + Number(column.total_compressed_size)];
}

/**
 * Checks the sizes, counts and checksums of a column's pages, and throws a plain error at a wrong one.
 * The library believes them all, and on a damaged file would loop or fill the memory.
 */
export function checkPages(
  bytes: Uint8Array,
  column: ColumnMetaData,
  schema: SchemaElement[],
  compressors: Compressors,
): void {
  const path = getSchemaPath(schema, column.path_in_schema);
  const levelWidths = [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)].map((most) => 32 - Math.clz32(most));
  const reader = readerOver(bytes);
  let left = Number(column.num_values);
  while (reader.offset < bytes.length - 1) {
    const header = parquetHeader(reader);
    const data = header.type === 'DATA_PAGE' ? header.data_page_header : header.data_page_header_v2;
    const count = (header.type === 'DICTIONARY_PAGE' ? header.dictionary_page_header : data)?.num_values;
    const size = header.compressed_page_size;
    if (!isWithin(size, bytes.length - reader.offset) || !isWithin(count, LIMITS.blockCells)) {
      throw new Error('a page claims too much');
    }
    const page = bytes.subarray(reader.offset, (reader.offset += size));
    if (header.crc !== undefined && (crc32(page) | 0) !== header.crc) throw new Error('a page fails its checksum');
    if (!data) continue;
    left -= count;
    const [levels, values] = partsOf(page, header, levelWidths, column, compressors);
    if (levels.some((list, at) => levelWidths[at] > 0 && checkRuns(list, levelWidths[at], count) < count)) {
      throw new Error('a page has too few levels');
    }
    if (!/RLE|DICTIONARY/.test(data.encoding)) continue;
    if (column.type === 'BOOLEAN') checkRuns(values.subarray(4), 1, count);
    else checkRuns(values.subarray(1), values[0], count);
  }
  if (left !== 0) throw new Error('a column has other values than it claims');
}

/** The two lists that say which of a page's values are repeated and which are null, and the values. */
function partsOf(
  page: Uint8Array,
  header: PageHeader,
  levelWidths: readonly number[],
  { codec }: ColumnMetaData,
  compressors: Compressors,
): [levels: Uint8Array[], values: Uint8Array] {
  const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
  if (second) {
    const middle = second.repetition_levels_byte_length;
    const end = middle + second.definition_levels_byte_length;
    if (!isWithin(middle, end) || !isWithin(end, page.length)) throw new Error('a page claims too much');
    const [packed, length] = [page.subarray(end), header.uncompressed_page_size - end];
    const values = second.is_compressed && length > 0 ? decompressPage(packed, length, codec, compressors) : packed;
    return [[page.subarray(0, middle), page.subarray(middle, end)], values];
  }
  let rest = decompressPage(page, header.uncompressed_page_size, codec, compressors);
  const levels = levelWidths.map((width) => {
    const end = width > 0 ? 4 + readerOver(rest).view.getUint32(0, true) : 0;
    const list = rest.subarray(4, end);
    rest = rest.subarray(end);
    return list;
  });
  return [levels, rest];
}

/** Counts the values of a run-length list, up to `count`. */
function checkRuns(bytes: Uint8Array, width: number, count: number): number {
  const reader = readerOver(bytes);
  let seen = 0;
  while (seen < count && reader.offset < bytes.length) {
    const header = readVarInt(reader);
    const [isPacked, length] = [header % 2 === 1, header >>> 1];
    if (header < 0 || length > count + 64 || width > 32) throw new Error('a run of values is longer than its page');
    seen += isPacked ? 8 * length : length;
    reader.offset += isPacked ? length * width : Math.ceil(width / 8);
  }
  return seen;
}
