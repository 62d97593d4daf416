import { chunkAt } from '../formats/tsfile/chunk-reader.js';
import type { Series } from '../formats/tsfile/index-reader.js';
import type { EncodedChunk } from '../formats/tsfile/tsfile-format.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { isExtentExact, type StoredDevice } from './stored-device.js';

/** Whether the chunks of a device's live series hold exactly its rows, so that they need not be decoded. */
export function canCopy(device: StoredDevice): boolean {
  const { times, live } = device;
  if (live.length === 0 || !isExtentExact(device)) return false;
  if (!times) return true;
  // No time may be there only for a series that is left out. In a table, the times are live themselves.
  const usesAllTimes = live.some(({ series }) => series.statistics.count === times.statistics.count);
  return usesAllTimes && live.every(({ series }) => series.offsets.length === times.offsets.length);
}

/** The live chunks of a device, in groups: each chunk alone, or with all others that have the same chunk of times. */
export async function* chunkGroupsOf(
  file: RandomAccessFile,
  { times, live }: StoredDevice,
): AsyncGenerator<EncodedChunk[]> {
  const values = live.map(({ series }) => series).filter((series) => series !== times);
  for (const together of times ? [[times, ...values]] : values.map((series) => [series])) {
    for (const place of together[0].offsets.keys()) {
      const chunks: EncodedChunk[] = [];
      for (const series of together) chunks.push(await readChunk(file, series, place));
      yield chunks;
    }
  }
}

async function readChunk(file: RandomAccessFile, series: Series, place: number): Promise<EncodedChunk> {
  const { name, type, offsets } = series;
  const { chunk, start } = await chunkAt(file, offsets[place], name);
  const bytes = await file.read(offsets[place], start + chunk.size);
  return { kind: chunk.kind, name, type, statistics: series.statisticsAt(place), bytes };
}
