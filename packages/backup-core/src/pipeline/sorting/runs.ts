import type { StagedFile } from '../../stores/staged-file.js';
import { compareKeys, LENGTH } from './records.js';

/** Records in the order of their keys: some in memory, and the rest in a file. */
export interface Run {
  readonly held?: Int32Array;
  readonly file?: Pick<StagedFile, 'read'>;
  readonly start: number;
  readonly end: number;
  /** How much is read at once. No record is longer. */
  readonly readBytes: number;
}

/** A place in a run. */
export class Cursor {
  words: Int32Array;
  bytes: Buffer;
  /** Where the current record begins in `words`. */
  at: number = 0;
  /** Where `words` begins in the file. */
  private position: number;

  /** Of two records with one key, that of the run with the lower `age` came first. */
  constructor(
    private readonly run: Run,
    readonly age: number,
  ) {
    this.words = run.held ?? new Int32Array(0);
    this.bytes = Buffer.from(this.words.buffer, this.words.byteOffset, this.words.byteLength);
    this.position = run.start;
  }

  get hasRecord(): boolean {
    return this.at < this.words.length && this.at + this.words[this.at + LENGTH] <= this.words.length;
  }

  /** Reads from the current record on. False at the end of the run. */
  async fill(): Promise<boolean> {
    const { file, end, readBytes } = this.run;
    this.position += 4 * this.at;
    if (!file || this.position >= end) return false;
    this.bytes = await file.read(this.position, Math.min(end, this.position + readBytes));
    this.words = new Int32Array(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length >>> 2);
    this.at = 0;
    return true;
  }
}

/** Goes through the records of several runs in the order of their keys, and waits only when it must read. */
export class RunMerge {
  private constructor(
    /** A binary heap. */
    private readonly cursors: Cursor[],
    private readonly signal: AbortSignal,
  ) {}

  /** `runs` are listed oldest first. */
  static async open(runs: readonly Run[], signal: AbortSignal): Promise<RunMerge> {
    const cursors: Cursor[] = [];
    for (const [age, run] of runs.entries()) {
      const cursor = new Cursor(run, age);
      if (cursor.hasRecord || (await cursor.fill())) cursors.push(cursor);
    }
    return new RunMerge(cursors.sort(compareCursors), signal);
  }

  /** It stands at the least record that is left. */
  get least(): Cursor | undefined {
    return this.cursors.length > 0 ? this.cursors[0] : undefined;
  }

  /** Moves past that record. If it gives false, `fill` must come next. */
  advance(): boolean {
    const cursor = this.cursors[0];
    cursor.at += cursor.words[cursor.at + LENGTH];
    if (!cursor.hasRecord) return false;
    this.sink();
    return true;
  }

  async fill(): Promise<void> {
    const { cursors } = this;
    this.signal.throwIfAborted();
    if (!(await cursors[0].fill())) {
      const last = cursors.pop() as Cursor;
      if (cursors.length === 0) return;
      cursors[0] = last;
    }
    this.sink();
  }

  /** Moves the first cursor down to its place. */
  private sink(): void {
    const { cursors } = this;
    const moved = cursors[0];
    let at = 0;
    for (let child = 1; child < cursors.length; child = 2 * at + 1) {
      if (child + 1 < cursors.length && compareCursors(cursors[child + 1], cursors[child]) < 0) child++;
      if (compareCursors(moved, cursors[child]) < 0) break;
      cursors[at] = cursors[child];
      at = child;
    }
    cursors[at] = moved;
  }
}

function compareCursors(left: Cursor, right: Cursor): number {
  return compareKeys(left.words, left.at, right.words, right.at) || left.age - right.age;
}
