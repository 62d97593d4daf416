import type { Batch } from '../../model/batch.js';
import { StagedFile } from '../../stores/staged-file.js';
import { sumOf } from '../../util/collections.js';
import { copyRecord, LENGTH, RecordBuffer, type RecordPlaces } from './records.js';
import { type Run, RunMerge } from './runs.js';

/** Records are sorted in memory until they take this much, and the runs that are merged at once take twice as much. */
export const SORTED_BYTES = 16 << 20;
/** So many runs are merged at once, unless their records are huge. */
const MOST_RUNS = 256;
const PIECES_A_RUN = 16;

const PURPOSE = { doing: 'sort rows', room: 'about three times the size of the rows as CSV' };

/** An external merge sort. It makes no file until its memory is full. */
export class RecordSort {
  private buffer: RecordBuffer | undefined;
  private runs: Run[] = [];
  private file: StagedFile | undefined;
  private readonly pieceWords: number;

  constructor(
    private readonly signal: AbortSignal,
    private readonly mostBytes: number = SORTED_BYTES,
  ) {
    // The batch that fills it should still fit.
    this.buffer = new RecordBuffer((2 * mostBytes) >>> 2);
    this.pieceWords = Math.ceil(mostBytes / PIECES_A_RUN / 4);
  }

  /** Says whether `spill` must come next. */
  add(batch: Batch, places: RecordPlaces, file: number): boolean {
    const buffer = this.buffer as RecordBuffer;
    buffer.add(batch, places, file);
    return 4 * buffer.length >= this.mostBytes;
  }

  async spill(): Promise<void> {
    const buffer = this.buffer as RecordBuffer;
    const file = (this.file ??= await StagedFile.create(PURPOSE));
    const readBytes = 4 * Math.max(buffer.longest, Math.ceil(this.mostBytes / MOST_RUNS / 2));
    this.runs.push(await writeRun(file, buffer.takeSorted(this.pieceWords), readBytes));
  }

  /** Comes after the last `add`. */
  async finish(): Promise<void> {
    const buffer = this.buffer as RecordBuffer;
    if (this.file) await this.spill();
    else this.runs = Array.from(buffer.takeSorted(Infinity), (held) => ({ held, start: 0, end: 0, readBytes: 0 }));
    this.buffer = undefined;
    for (let groups = this.groups(); groups.length > 1; groups = this.groups()) await this.mergeEach(groups);
  }

  /** Begins at the first record, each time that it is called. */
  merge(): Promise<RunMerge> {
    return RunMerge.open(this.runs, this.signal);
  }

  async close(): Promise<void> {
    await this.file?.close();
  }

  /** The runs that there is room to merge at once. */
  private groups(): Run[][] {
    const groups: Run[][] = [];
    for (const run of this.runs) {
      const last = groups.at(-1);
      if (last && (last.length < 2 || sumOf([...last, run], ({ readBytes }) => readBytes) <= 2 * this.mostBytes))
        last.push(run);
      else groups.push([run]);
    }
    return groups;
  }

  private async mergeEach(groups: readonly Run[][]): Promise<void> {
    const older = this.file as StagedFile;
    const file = (this.file = await StagedFile.create(PURPOSE));
    this.runs = [];
    try {
      for (const group of groups) {
        const readBytes = Math.max(...group.map((run) => run.readBytes));
        this.runs.push(await writeRun(file, this.merged(group, readBytes), readBytes));
      }
    } finally {
      await older.close();
    }
  }

  private async *merged(runs: readonly Run[], longestBytes: number): AsyncGenerator<Int32Array> {
    const merge = await RunMerge.open(runs, this.signal);
    const piece = new Int32Array(this.pieceWords + longestBytes / 4);
    let filled = 0;
    for (let cursor = merge.least; cursor; cursor = merge.least) {
      if (filled + cursor.words[cursor.at + LENGTH] > piece.length) {
        yield piece.subarray(0, filled);
        filled = 0;
      }
      filled = copyRecord(cursor.words, cursor.at, piece, filled);
      if (!merge.advance()) await merge.fill();
    }
    yield piece.subarray(0, filled);
  }
}

async function writeRun(
  file: StagedFile,
  pieces: Iterable<Int32Array> | AsyncIterable<Int32Array>,
  readBytes: number,
): Promise<Run> {
  const start = file.size;
  for await (const piece of pieces) await file.write(new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength));
  return { file, start, end: file.size, readBytes };
}
