import { malformed } from '../formats/tsfile/bytes.js';
import type { Series } from '../formats/tsfile/index-reader.js';
import {
  concatPoints,
  NO_TIMES,
  type Points,
  pointsBytes,
  slicePoints,
  takePoints,
  withoutNulls,
} from '../formats/tsfile/points.js';
import { lowerBound } from '../model/batch.js';
import { rowsWhere, takeRows } from '../model/column-rows.js';
import { columnBytes } from '../model/column.js';
import { covers } from '../model/time-set.js';
import { type Deletion, withoutDeleted } from './deletions.js';
import type { DevicePages, PageLoader } from './device-pages.js';

export interface Allowance {
  /** What one batch may take of a series. */
  readonly rows: number;
  readonly textBytes: number;
  /** What may be kept of a page for later batches. The rest is decoded again when its turn comes. */
  readonly keptBytes: number;
}

/** The places of a series' chunks, in runs that ascend by time. Where runs overlap, the later was written later. */
export function runsOf(series: Series): number[][] {
  const { offsets } = series;
  const runs: number[][] = [];
  let reached: bigint | undefined;
  for (const place of [...offsets.keys()].sort((one, other) => offsets[one] - offsets[other])) {
    const { count, first, last } = series.statisticsAt(place);
    if (count === 0) continue;
    if (reached === undefined || first <= reached) runs.push([]);
    runs[runs.length - 1].push(place);
    reached = last;
  }
  return runs;
}

/** Walks one run of a series' chunks, holding little of it at a time. */
export class Cursor {
  private held: Points = { times: NO_TIMES };
  /** Decoded, and after `held`. Joining the two would copy times that other series share. */
  private ahead: Points | undefined;
  /** The pages left of the present chunk, the next last. */
  private loaders: PageLoader[] = [];
  private nextChunk: number = 0;
  private deletions: readonly Deletion[] = [];
  private rowsDone: number = 0;
  private reached: bigint | undefined;

  constructor(
    private readonly pages: DevicePages,
    private readonly series: Series,
    private readonly run: readonly number[],
    private readonly allDeletions: readonly Deletion[],
    private readonly allowance: Allowance,
  ) {}

  /** The next times, as many as a batch may take, and whether any come after them. */
  async peek(): Promise<{ times: BigInt64Array; hasMore: boolean }> {
    const pieces = this.held.times.length > 0 ? [this.held] : [];
    let rows = this.held.times.length;
    let bytes = textBytes(this.held, rows);
    while (rows < this.allowance.rows && bytes < this.allowance.textBytes && this.hasMore) {
      let piece = this.ahead ?? (await this.load());
      if (!piece) continue;
      const wanted = this.allowance.rows - rows;
      this.ahead = piece.times.length > wanted ? slicePoints(piece, wanted) : undefined;
      if (this.ahead) piece = slicePoints(piece, 0, wanted);
      pieces.push(piece);
      rows += piece.times.length;
      bytes += textBytes(piece, piece.times.length);
    }
    if (pieces.length > 0) this.held = concatPoints(pieces);
    const fitting = rowsWithin(this.held, rows, this.allowance.textBytes);
    const { times } = this.held;
    return { times: fitting === rows ? times : times.subarray(0, fitting), hasMore: fitting < rows || this.hasMore };
  }

  /** Hands over the points up to and including `last`. */
  takeUntil(last: bigint): Points {
    const { held } = this;
    const rows = lowerBound(held.times, last + 1n);
    this.held = rows === held.times.length ? { times: NO_TIMES } : slicePoints(held, rows);
    return slicePoints(held, 0, rows);
  }

  private get hasMore(): boolean {
    return this.ahead !== undefined || this.loaders.length > 0 || this.nextChunk < this.run.length;
  }

  private async load(): Promise<Points | undefined> {
    if (this.loaders.length === 0) {
      const place = this.run[this.nextChunk++];
      const deletions = this.allDeletions.filter(({ before }) => this.series.offsets[place] < before);
      // What is deleted or unwanted as a whole is never read.
      const loaders = covers(deletions, this.series.statisticsAt(place))
        ? []
        : await this.pages.loaders(this.series, place);
      this.loaders = loaders.filter(({ span }) => !span || !covers(deletions, span)).reverse();
      this.deletions = deletions;
    }
    const page = await this.loaders.at(-1)?.load();
    const piece = page && withoutDeleted(this.keptOf(withoutNulls(page)), this.deletions);
    if (!piece?.times.length) return undefined;
    if (this.reached !== undefined && piece.times[0] <= this.reached)
      throw malformed('the times of a series do not ascend');
    this.reached = piece.times[piece.times.length - 1];
    return piece;
  }

  /** Otherwise the page would be decoded again for each stretch of rows that are thrown away. */
  private skipDeleted(times: BigInt64Array): void {
    for (const { first, last } of this.deletions) {
      const time = times.at(this.rowsDone);
      if (time !== undefined && first <= time && time <= last) this.rowsDone = lowerBound(times, last + 1n);
    }
  }

  /** Moves on through the page, by as much as may be kept. */
  private keptOf(page: Points): Points {
    this.skipDeleted(page.times);
    const rest = slicePoints(page, this.rowsDone);
    const rows = rest.times.length;
    const { column } = rest;
    const sharesTimes = this.pages.areShared(page.times) && column !== undefined;
    const bytes = sharesTimes ? columnBytes(column) : pointsBytes(rest);
    const kept = Math.min(rows, Math.ceil((rows * this.allowance.keptBytes) / (bytes + 1)));
    const isWhole = this.rowsDone === 0 && kept === rows;
    this.rowsDone = kept === rows ? 0 : this.rowsDone + kept;
    if (kept === rows) this.loaders.pop();
    if (isWhole) return page;
    const keptRows = rowsWhere(kept, () => true);
    return sharesTimes
      ? { times: rest.times.subarray(0, kept), column: takeRows(column, keptRows) }
      : takePoints(rest, keptRows);
  }
}

function textBytes({ column }: Points, rows: number): number {
  return column && 'offsets' in column ? column.offsets[rows] - column.offsets[0] : 0;
}

/** How many of the first `rows` fit in so many bytes of text; one in any case. */
function rowsWithin(points: Points, rows: number, bytes: number): number {
  while (rows > 1 && textBytes(points, rows) > bytes) rows = Math.floor(rows * 0.75);
  return rows;
}
