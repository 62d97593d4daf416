import { type Batch, concatBatches } from '../../model/batch.js';
import { LIMITS } from '../../util/limits.js';
import { uniteAll } from '../../model/join.js';
import type { StoredBlock } from '../format.js';
import { Input, malformed } from './bytes.js';
import { decodePage, listPages, readChunkHeader } from './chunk-reader.js';
import { type DeviceId, KIND, PART_MARKER, readDeviceId, storedName } from './layout.js';
import { concatPoints, isAscending, NO_TIMES, type Points, pointsBytes } from './points.js';
import { rowsOfDevice, tagBytes } from './rows.js';

/** The batch that one of our own blocks was made from. */
export function decodeTsFileBlock(block: StoredBlock): Promise<Batch> {
  return new BlockDecoder(block).decode();
}

class BlockDecoder {
  private readonly input: Input;
  private readonly places: ReadonlyMap<string, number>;
  private rowsLeft: number;
  private bytesLeft: number = LIMITS.blockBytes;

  constructor(private readonly block: StoredBlock) {
    const { entity, bytes, rows } = block;
    this.input = new Input(bytes);
    this.places = new Map(entity.columns.map(({ name }, index) => [storedName(entity, name), index]));
    this.rowsLeft = rows;
  }

  async decode(): Promise<Batch> {
    const batches: Batch[] = [];
    do batches.push(await this.readGroup());
    while (this.input.left > 0);
    if (this.rowsLeft !== 0) throw malformed('a block has not as many rows as its index says');
    return concatBatches(batches);
  }

  /** A chunk group, and the times of any rows without a value that follow it. */
  private async readGroup(): Promise<Batch> {
    const { input } = this;
    const { entity } = this.block;
    const id: DeviceId = this.takes(PART_MARKER.chunkGroup) ? readDeviceId(input) : [''];
    const layers = entity.columns.map((): Points[] => []);
    let timePages: Points[] = [];
    const timeLists = [NO_TIMES];
    while (input.left > 0 && input.bytes[input.at] !== PART_MARKER.chunkGroup) {
      let points: Points;
      if (input.bytes[input.at] === PART_MARKER.operationRange) points = this.readEmptyRows();
      else {
        const { place, pages } = await this.readChunk(timePages);
        if (pages.length === 0) continue;
        points = concatPoints(pages);
        if (place === undefined) timePages = pages;
        else layers[place].push(points);
      }
      if (!isAscending(points.times)) throw malformed('the times of a chunk do not ascend');
      timeLists.push(points.times);
    }
    const times = uniteAll(timeLists, this.rowsLeft + 1);
    if (times.length === 0 || times.length > this.rowsLeft) throw malformed('a chunk group has a wrong number of rows');
    this.rowsLeft -= times.length;
    this.spend(tagBytes(entity, id) * times.length);
    return rowsOfDevice(entity, id, times, layers);
  }

  private readEmptyRows(): Points {
    const times: bigint[] = [];
    while (this.takes(PART_MARKER.operationRange)) {
      times.push(this.input.long());
      this.input.long();
    }
    return { times: BigInt64Array.from(times) };
  }

  /** `place` is the chunk's column; the chunk of times has none. */
  private async readChunk(timePages: readonly Points[]): Promise<{ place: number | undefined; pages: Points[] }> {
    const chunk = readChunkHeader(this.input);
    const place = chunk.kind === KIND.times ? undefined : (this.places.get(chunk.name) ?? -1);
    if (place !== undefined && (place < 0 || this.block.entity.columns[place].type !== chunk.type)) {
      throw malformed('a chunk belongs to none of the columns');
    }
    const bytes = this.input.take(chunk.size);
    const listed = listPages(chunk, bytes, 0);
    const isValues = chunk.kind === KIND.values;
    if (isValues && listed.length > 0 && listed.length !== timePages.length) {
      throw malformed('a chunk has not as many pages as its times');
    }
    const pages: Points[] = [];
    for (const [at, page] of listed.entries()) {
      const times = isValues ? timePages[at].times : undefined;
      const points = await decodePage(page, bytes.subarray(page.start, page.end), times);
      this.spend(pointsBytes(points) - (points.column ? points.times.byteLength : 0));
      pages.push(points);
    }
    return { place, pages };
  }

  private takes(marker: number): boolean {
    const isNext = this.input.bytes[this.input.at] === marker;
    if (isNext) this.input.skip(1);
    return isNext;
  }

  private spend(bytes: number): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft < 0) throw malformed(`a block holds over ${LIMITS.blockBytes} bytes`);
  }
}
