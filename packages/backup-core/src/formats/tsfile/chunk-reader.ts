import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { type Column, type Int64Column, isBytesColumn, nullColumn } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import type { RandomAccessFile } from '../../stores/random-access.js';
import { LIMITS } from '../../util/limits.js';
import { Input, malformed } from './bytes.js';
import { inflatePage } from './compression.js';
import { countLongDeltas } from './encodings/delta.js';
import { decodeValues, type Encoding, isLossless, readEncoding } from './encodings/values.js';
import { KIND, KIND_MASK, PART_MARKER, readType, type SeriesType } from './layout.js';
import { isAscending, type Points } from './points.js';
import { agreesWith, readStatistics, type Span, type Statistics } from './statistics.js';

/** Of a chunk's header, without its name. */
const MOST_HEADER_BYTES = 14;

export interface ChunkHeader {
  readonly kind: number;
  readonly isOnePage: boolean;
  readonly name: string;
  /** Of the pages, which follow the header. */
  readonly size: number;
  readonly type: SeriesType;
  readonly compressor: number;
  readonly encoding: Encoding;
}

export interface Page {
  readonly chunk: ChunkHeader;
  /** Where its compressed bytes are. */
  readonly start: number;
  readonly end: number;
  /** Once inflated. Zero for a page of nulls alone. */
  readonly size: number;
  readonly span?: Span | undefined;
  /** Of a page of numbers or booleans. */
  readonly figures?: Statistics | undefined;
}

export function readChunkHeader(input: Input): ChunkHeader {
  const marker = input.byte();
  const [kind, shape] = [marker & KIND_MASK, marker & ~KIND_MASK];
  if (kind === KIND_MASK || (shape !== PART_MARKER.chunk && shape !== PART_MARKER.onePageChunk)) {
    throw malformed('a chunk is not where it should be');
  }
  const [name, size, type] = [input.name(), input.varint(), readType(input)];
  if ((kind === KIND.times) !== (type === 'VECTOR')) throw malformed('a chunk has a wrong type');
  const isOnePage = shape === PART_MARKER.onePageChunk;
  return { kind, isOnePage, name, size, type, compressor: input.byte(), encoding: readEncoding(input) };
}

/** The pages in `bytes`, which lie at `offset`. A lone page has no statistics of its own, but those of the chunk. */
export function listPages(chunk: ChunkHeader, bytes: Buffer, offset: number, ofChunk?: Statistics): Page[] {
  const input = new Input(bytes);
  const pages: Page[] = [];
  while (input.left > 0) {
    if (pages.length === (chunk.isOnePage ? 1 : LIMITS.blockRows)) throw malformed('a chunk has too many pages');
    const size = input.varint();
    if (size > LIMITS.blockBytes) throw malformed(`a page claims over ${LIMITS.blockBytes} bytes`);
    const storedSize = size === 0 ? 0 : input.varint();
    const statistics = size === 0 ? undefined : chunk.isOnePage ? ofChunk : readStatistics(input, chunk.type);
    const start = offset + input.skip(storedSize);
    // Text statistics are views of the chunk, and would keep all of it in memory.
    const span = statistics && { count: statistics.count, first: statistics.first, last: statistics.last };
    const figures = statistics?.sum === undefined ? undefined : statistics;
    pages.push({ chunk, start, end: start + storedSize, size, span, figures });
  }
  return pages;
}

/** The header of the chunk of that name at `offset`, and where its pages start. */
export async function chunkAt(
  file: RandomAccessFile,
  offset: number,
  name: string,
): Promise<{ chunk: ChunkHeader; start: number }> {
  const input = new Input(
    await file.read(offset, Math.min(file.size, offset + MOST_HEADER_BYTES + Buffer.byteLength(name))),
  );
  const chunk = readChunkHeader(input);
  return { chunk, start: offset + input.at };
}

/** Whether that chunk holds any point, by its pages alone. */
export async function hasPoints(file: RandomAccessFile, offset: number, name: string): Promise<boolean> {
  const { chunk, start } = await chunkAt(file, offset, name);
  const bytes = await file.read(start, start + chunk.size);
  for (const page of listPages(chunk, bytes, 0).filter(({ size }) => size > 0)) {
    if (chunk.kind !== KIND.values) return true;
    const input = new Input(await inflatePage(chunk.compressor, bytes.subarray(page.start, page.end), page.size));
    const presence = input.take(Math.ceil(input.int() / 8));
    if (presence.some((byte) => byte !== 0)) return true;
  }
  return false;
}

/** The points of a page. That of an aligned device's values needs the `times` of its fellow page. */
export async function decodePage(page: Page, stored: Buffer, times?: BigInt64Array): Promise<Points> {
  const { type, encoding, compressor } = page.chunk;
  if (page.size === 0) {
    if (!times || type === 'VECTOR') throw malformed('a page is empty');
    return { times, column: nullColumn(type, times.length) };
  }
  const input = new Input(await inflatePage(compressor, stored, page.size));
  if (type === 'VECTOR') return { times: timesOfPage(input.bytes, encoding, page.span) };
  if (times) return { times, column: decodeAlignedValues(input, page, type, times.length) };
  // Nothing records how these times are encoded; a server's setting can change it, but hardly ever does.
  const ownTimes = timesOfPage(input.take(input.varint()), 'TS_2DIFF', page.span);
  return { times: ownTimes, column: decodeCheckedValues(input, page, type, ownTimes.length) };
}

/** The series of a device often have the same times, which are then decoded once and shared. */
let latest: { readonly bytes: Buffer; readonly times: BigInt64Array } | undefined;

function timesOfPage(bytes: Buffer, encoding: Encoding, span: Span | undefined): BigInt64Array {
  if (encoding === 'TS_2DIFF' && !latest?.bytes.equals(bytes)) {
    latest = { times: decodeTimes(bytes, encoding, countLongDeltas(bytes)), bytes: Buffer.from(bytes) };
  }
  const times = encoding === 'TS_2DIFF' && latest ? latest.times : decodeTimes(bytes, encoding, span?.count ?? 0);
  if (span && (span.count !== times.length || span.first !== times[0] || span.last !== times[times.length - 1])) {
    throw malformed('the times of a page differ from its statistics');
  }
  return times;
}

function decodeTimes(bytes: Buffer, encoding: Encoding, count: number): BigInt64Array {
  if (count === 0 || count > LIMITS.blockRows) throw malformed(`a page claims ${count} rows`);
  const times = (decodeValues(new Input(bytes), 'INT64', encoding, count) as Int64Column).values;
  if (!isAscending(times)) throw malformed('the times of a page do not ascend');
  return times;
}

/** A TsFile has no checksums, but a changed number seldom leaves the statistics of its page true. */
function decodeCheckedValues(
  input: Input,
  { chunk: { encoding }, figures }: Page,
  type: DataType,
  count: number,
): Column {
  const column = decodeValues(input, type, encoding, count, figures?.lastValue);
  if (encoding === 'PLAIN' && input.left > 0) throw malformed('a page has bytes left over');
  if (figures && !isBytesColumn(column) && isLossless(type, encoding) && !agreesWith(column, figures)) {
    throw malformed('the values of a page differ from its statistics');
  }
  return column;
}

function decodeAlignedValues(input: Input, page: Page, type: DataType, rows: number): Column {
  if (input.int() !== rows) throw malformed('a page has not as many values as times');
  const presence = input.take(Math.ceil(rows / 8));
  const sources = new Int32Array(rows);
  let count = 0;
  for (let row = 0; row < rows; row++) sources[row] = presence[row >>> 3] & (0x80 >>> (row & 7)) ? count++ : NO_ROW;
  if (page.span && page.span.count !== count) throw malformed('the values of a page differ from its statistics');
  if (count === 0) return nullColumn(type, rows);
  const column = decodeCheckedValues(input, page, type, count);
  return count === rows ? column : takeRows(column, sources);
}
