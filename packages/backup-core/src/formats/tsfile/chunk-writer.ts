import { type Column, wordsOf } from '../../model/column.js';
import type { Pack } from '../../codecs/codecs.js';
import { Output } from './bytes.js';
import { OUR_COMPRESSOR } from './compression.js';
import { encodeLongDeltas } from './encodings/delta.js';
import { encodeValues, ENCODINGS, usualEncoding } from './encodings/values.js';
import { KIND, PART_MARKER, type SeriesType, typeCode } from './layout.js';
import { type Points, slicePoints, withoutNulls } from './points.js';
import { mergeStatistics, NO_POINTS, spanOf, type Statistics, statisticsOf, writeStatistics } from './statistics.js';

/** The server's own default. */
const PAGE_ROWS = 10_000;

const page = new Output();
const pages = new Output();
const pageTimes = new Output();

/** Writes one chunk of the given `KIND`. Only a chunk of an aligned device's values may be without a point. */
export function writeChunk(output: Output, pack: Pack, kind: number, name: string, points: Points): Statistics {
  const type: SeriesType = points.column?.type ?? 'VECTOR';
  const encoding = points.column ? usualEncoding(points.column.type) : 'TS_2DIFF';
  const rows = points.times.length;
  let total = NO_POINTS;
  pages.clear();
  for (let start = 0; start < rows; start += PAGE_ROWS) {
    const statistics = fillPage(kind, slicePoints(points, start, Math.min(rows, start + PAGE_ROWS)));
    pages.varint(page.length);
    if (page.length === 0) continue;
    const compressed = pack(page.written());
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
  output.byte(OUR_COMPRESSOR);
  output.byte(ENCODINGS.indexOf(encoding));
  output.copy(pages.written());
  return total;
}

/** Leaves the page empty if all its rows are null. */
function fillPage(kind: number, points: Points): Statistics {
  page.clear();
  const { times, column } = withoutNulls(points);
  if (times.length === 0) return NO_POINTS;
  if (!column) {
    encodeLongDeltas(page, wordsOf(times));
    return spanOf(times);
  }
  if (kind === KIND.values) writePresence(points.times.length, points.column?.nulls);
  else {
    encodeLongDeltas(pageTimes.clear(), wordsOf(times));
    page.varint(pageTimes.length);
    page.copy(pageTimes.written());
  }
  encodeValues(page, column);
  return statisticsOf(times, column);
}

function writePresence(rows: number, nulls: Column['nulls']): void {
  page.int(rows);
  for (let row = 0; row < rows; row++) page.bits(nulls?.[row] ? 0 : 1, 1);
  page.align();
}
