import { crc32 } from 'node:zlib';
import type { Batch } from '../../model/batch.js';
import { mayBeSparse } from '../../model/cells-by-row.js';
import { USUAL_CELLS, WIDE_ROWS } from '../../model/digest.js';
import type { Entity } from '../../model/entity.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { deviceStarts, keyAt, type RowKey, sameDevice } from '../../model/row-key.js';
import { RowQueue } from '../../model/row-queue.js';
import { isSparse, MOST_SPARSE_CELLS } from '../../model/sparse-cells.js';
import { earlier, type TimeRange } from '../../model/time-set.js';
import { firstPassing } from '../../util/collections.js';

const MOST_ROWS = 16_384;

/** Very wide rows still come `WIDE_ROWS` at a time, up to this many cells, or their columns would not compress. */

const MOST_CELLS = 1 << 21;
const MOST_TEXT_BYTES = 4 << 20;

/** The width is rounded up to a power of two, so that one more series seldom moves the cuts. */
function widthOf(entity: Entity): number {
  return 2 ** Math.ceil(Math.log2(Math.max(1, entity.columns.length)));
}

function rowLimit(entity: Entity): number {
  const width = widthOf(entity);
  return Math.max(1, Math.min(MOST_ROWS, Math.max(USUAL_CELLS / width, Math.min(WIDE_ROWS, MOST_CELLS / width))));
}

/** The last time of the largest aligned span of 2^n ticks that holds `time` and not `other`. */
function spanEnd(time: bigint, other: bigint): bigint {
  const [own, foreign] = [time - MIN_TIME, other - MIN_TIME];
  return (own | ((1n << BigInt((own ^ foreign).toString(2).length - 1)) - 1n)) + MIN_TIME;
}

export interface CutterOptions {
  /** The last row of the blocks that an earlier run cut. */
  readonly after?: RowKey | undefined;
  /** No block reaches across these. */
  readonly partitionAt?: ((time: bigint) => TimeRange) | undefined;
}

/**
 * Cuts an entity's rows into blocks by their content alone. A device's block is the largest aligned span of 2^n ticks
 * that is not too full, so a late point changes the block that it falls in and no other. In a table such spans are
 * packed together, up to one that a hash of its tags picks.
 */
export class BlockCutter {
  private readonly queue: RowQueue = new RowQueue();
  private readonly mostRows: number;
  /** The rows at the queue's front that make up the next block so far. The rest are of the current device. */
  private packed: number = 0;
  /** The time of the current device's last row in an earlier span. */
  private previous: bigint | undefined;
  private last: Batch | undefined;
  /** What the first rows of the span that begins at `first` have shown. */
  private span: { readonly first: bigint; readonly isSparse: boolean } | undefined;

  constructor(
    private readonly entity: Entity,
    private readonly options: CutterOptions = {},
  ) {
    this.mostRows = rowLimit(entity);
  }

  /** The blocks that these rows complete. */
  push(batch: Batch): Batch[] {
    const blocks: Batch[] = [];
    const { last } = this;
    if (!last && JSON.stringify(this.options.after?.tags) === JSON.stringify(keyAt(batch, 0).tags))
      this.previous = this.options.after?.time;
    if (last && !sameDevice(last, last.times.length - 1, batch, 0)) this.cut(0, true, blocks);
    this.last = batch;
    this.queue.push(batch);
    const rows = batch.times.length;
    for (const end of deviceStarts(batch).subarray(1)) this.cut(rows - end, end < rows, blocks);
    return blocks;
  }

  end(): Batch[] {
    const blocks: Batch[] = [];
    this.cut(0, true, blocks);
    this.emit(blocks);
    this.last = undefined;
    return blocks;
  }

  /** Makes spans of the current device's rows, which end `beyond` rows before the queue does. */
  private cut(beyond: number, isWhole: boolean, blocks: Batch[]): void {
    const { queue } = this;
    while (this.packed < queue.rows - beyond) {
      const overflow = this.firstOverflow(queue.rows - beyond);
      if (overflow === undefined && !isWhole) return;
      const first = queue.timeAt(this.packed);
      const partition = this.options.partitionAt?.(first);
      if (this.packed > 0 && partition && this.options.partitionAt?.(queue.timeAt(0)).first !== partition.first) {
        this.emit(blocks);
        continue;
      }
      let end = partition?.last ?? MAX_TIME;
      if (overflow !== undefined && queue.timeAt(overflow) <= end)
        end = earlier(end, spanEnd(first, queue.timeAt(overflow)));
      if (this.previous !== undefined && this.previous >= (partition?.first ?? MIN_TIME))
        end = earlier(end, spanEnd(first, this.previous));
      const rows = queue.countThrough(end, this.packed, queue.rows - beyond);
      const closesBlock = this.closesBlock(rows, first);
      this.packed += rows;
      this.previous = queue.timeAt(this.packed - 1);
      if (closesBlock) this.emit(blocks);
    }
    if (isWhole) this.previous = undefined;
  }

  /** The first row, short of `end`, with which a span from the current device's first waiting row is too full. */
  private firstOverflow(end: number): number | undefined {
    const { packed, queue } = this;
    const mostRows = this.mostRowsBefore(end);
    const isTooFull = (row: number): boolean =>
      row - packed >= mostRows || queue.textBytes(packed, row + 1) > MOST_TEXT_BYTES;
    const [low, high] = [packed + 1, Math.min(end - 1, packed + mostRows)];
    return high >= low && isTooFull(high) ? firstPassing(low, high, isTooFull) : undefined;
  }

  /** A wide device's block that begins with sparse rows may be taller, or most of its columns would have a point or none. */
  private mostRowsBefore(end: number): number {
    const { entity, queue, packed, mostRows } = this;
    const { length: width } = entity.columns;
    if (!mayBeSparse(entity) || end - packed <= mostRows) return mostRows;
    const first = queue.timeAt(packed);
    if (this.span?.first !== first)
      this.span = { first, isSparse: isSparse(queue.points(packed, packed + mostRows), mostRows * width) };
    return this.span.isSparse ? Math.max(mostRows, MOST_SPARSE_CELLS / widthOf(entity)) : mostRows;
  }

  private closesBlock(rows: number, first: bigint): boolean {
    const end = this.packed + rows;
    if (this.entity.kind === 'device' || end >= this.mostRows || this.queue.textBytes(0, end) > MOST_TEXT_BYTES)
      return true;
    const hash = crc32(
      `${JSON.stringify(keyAt(...this.queue.locate(this.packed)).tags)}${this.previous === undefined ? '' : first}`,
    );
    return (Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32 < (rows * 4) / this.mostRows;
  }

  private emit(blocks: Batch[]): void {
    if (this.packed > 0) blocks.push(this.queue.take(this.packed));
    this.packed = 0;
  }
}
