import { Input } from '../formats/tsfile/bytes.js';
import { chunkAt, listPages } from '../formats/tsfile/chunk-reader.js';
import { inflatePage } from '../formats/tsfile/compression.js';
import { readScaling } from '../formats/tsfile/encodings/floats.js';
import type { Series } from '../formats/tsfile/index-reader.js';
import { KIND } from '../formats/tsfile/layout.js';
import type { RandomAccessFile } from '../stores/random-access.js';

/** How many decimal places the first page of a float series keeps, or undefined if its encoding does not round. */
export async function decimalPlacesOf(file: RandomAccessFile, series: Series): Promise<number | undefined> {
  for (const [place, offset] of series.offsets.entries()) {
    const { chunk, start } = await chunkAt(file, offset, series.name);
    if (chunk.encoding !== 'RLE' && chunk.encoding !== 'TS_2DIFF') return undefined;

    const pages = listPages(chunk, await file.read(start, start + chunk.size), start, series.statisticsAt(place));
    const page = pages.find(({ span }) => span !== undefined && span.count > 0);
    if (!page) continue;
    const input = new Input(await inflatePage(chunk.compressor, await file.read(page.start, page.end), page.size));
    // Before the values stand a bit for each row of an aligned device, or else the times.
    input.skip(chunk.kind === KIND.values ? Math.ceil(input.int() / 8) : input.varint());
    return readScaling(input).places;
  }
  return undefined;
}
