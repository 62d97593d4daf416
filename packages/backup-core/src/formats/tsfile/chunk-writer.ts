import { sliceColumn } from '../../model/column-rows.js';
import { type Column, wordsOf } from '../../model/column.js';
import { BitWriter, Output } from './bytes.js';
import { COMPRESSOR, type PagePackers, type WrittenCompressor } from './compression.js';
import { encodeLongDeltas } from './encodings/delta.js';
import { encodeValues, type Encoding, ENCODINGS } from './encodings/values.js';
import { KIND, PART_MARKER, type SeriesType, typeCode } from './layout.js';
import { type Points, withoutNulls } from './points.js';
import { mergeStatistics, NO_POINTS, spanOf, type Statistics, statisticsOf, writeStatistics } from './statistics.js';

/** How the values of a series are stored. */
export interface ChunkStorage {
  /** One for which `canEncode` holds. */
  readonly encoding: Encoding;
  readonly compressor: WrittenCompressor;
}

interface ChunkHeading extends ChunkStorage {
  /** One of `KIND`. */
  readonly kind: number;
  readonly name: string;
}

/** The server's own default. */
const PAGE_ROWS = 10_000;

const page = new Output();
const pages = new Output();
const pageTimes = new Output();
/** The series of a device that is not aligned mostly have the same times, and each page must repeat them. */
const encodedTimes = new WeakMap<BigInt64Array, Uint8Array>();
const timesByPage = new WeakMap<BigInt64Array, BigInt64Array[]>();

/** Only a chunk of an aligned device's values may be without a point. */
export function writeChunk(output: Output, heading: ChunkHeading, packers: PagePackers, points: Points): Statistics {
  const { kind, name, encoding, compressor } = heading;
  const type: SeriesType = points.column?.type ?? 'VECTOR';

  const rows = points.times.length;
  let total = NO_POINTS;
  pages.clear();
  for (const [at, times] of pagesOf(points.times).entries()) {
    const column = points.column && sliceColumn(points.column, at * PAGE_ROWS, at * PAGE_ROWS + times.length);
    const statistics = fillPage(heading, { times, column });
    pages.varint(page.length);
    if (page.length === 0) continue;
    const compressed = packers[compressor](page.written());
    pages.varint(compressed.length);
    if (rows > PAGE_ROWS) writeStatistics(pages, type, statistics);
    pages.copy(compressed);
    total = mergeStatistics(total, statistics);
  }
  if (total.count === 0) pages.clear();
  output.byte(kind | (rows > PAGE_ROWS && total.count > 0 ? PART_MARKER.chunk : PART_MARKER.onePageChunk));
  output.text(name);
  output.varint(pages.length);
  output.byte(typeCode(type));
  output.byte(COMPRESSOR[compressor]);
  output.byte(ENCODINGS.indexOf(encoding));
  output.copy(pages.written());
  return total;
}

/** The same arrays for each series. */
function pagesOf(times: BigInt64Array): BigInt64Array[] {
  let cut = timesByPage.get(times);
  if (cut) return cut;
  cut = [];
  for (let start = 0; start < times.length; start += PAGE_ROWS) cut.push(times.subarray(start, start + PAGE_ROWS));
  timesByPage.set(times, cut);
  return cut;
}

/** Leaves the page empty if all its rows are null. */
function fillPage({ kind, encoding }: ChunkHeading, points: Points): Statistics {
  page.clear();
  const { times, column } = withoutNulls(points);
  if (times.length === 0) return NO_POINTS;
  if (!column) {
    encodeLongDeltas(page, wordsOf(times));
    return spanOf(times);
  }
  if (kind === KIND.values) writePresence(points.times.length, points.column?.nulls);
  else {
    const encoded = encodeTimes(times);
    page.varint(encoded.length);
    page.copy(encoded);
  }
  encodeValues(page, column, encoding);
  return statisticsOf(times, column);
}

function encodeTimes(times: BigInt64Array): Uint8Array {
  const known = encodedTimes.get(times);
  if (known) return known;
  encodeLongDeltas(pageTimes, wordsOf(times));
  const encoded = Buffer.from(pageTimes.take());
  encodedTimes.set(times, encoded);
  return encoded;
}

function writePresence(rows: number, nulls: Column['nulls']): void {
  page.int(rows);
  const bits = new BitWriter(page, Math.ceil(rows / 8));
  let row = 0;
  if (!nulls) for (; row + 32 <= rows; row += 32) bits.write(-1, 32);
  for (; row < rows; row++) bits.write(nulls?.[row] ? 0 : 1, 1);
  bits.end();
}
