import { isUtf8 } from 'node:buffer';
import { ByteWriter } from '../../util/bytes.js';
import { LIMITS } from '../../util/limits.js';
import { CellRun } from './cell-run.js';
import { LimitError } from './row-limits.js';
import { wrongCharset } from './text-input.js';

/** The text of one run, unless a record is longer. */
const RUN_BYTES = 256 * 1024;

export const NEEDS_MORE = -1;

/** Cuts the records of one text from its bytes, in order. */
export interface RecordScanner {
  /** The line on which the next record starts. */
  readonly line: number;
  /**
   * Adds the rows of the record at `start`, if it has any, and gives its end. `bytes` are the start of `run.text`.
   * Gives `NEEDS_MORE`, having changed nothing, if the record may go on; but never if these bytes end the text.
   */
  next(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number;
}

/** Turns UTF-8 that comes in pieces into runs of whole records. */
export class RunCutter {
  private pieces: Buffer[] = [];
  private length: number = 0;
  /** Doubled for as long as it holds no whole record, which keeps the work on a long one linear. */
  private window: number = RUN_BYTES;
  private lastCells: number = 0;

  constructor(private readonly scanner: RecordScanner) {}

  *push(piece: Buffer, isLast: boolean = false): Generator<CellRun> {
    this.pieces.push(piece);
    this.length += piece.length;
    while (this.length >= (isLast ? 1 : this.window)) {
      const run = new CellRun(this.copyWindow());
      const bytes = run.text.written();
      run.reserve(this.lastCells + (this.lastCells >> 3));
      const end = this.scan(run, bytes, isLast && bytes.length === this.length);
      if (end === 0) {
        if (this.window > LIMITS.lineBytes) throw tooLong(this.scanner.line);
        this.window = Math.min(2 * this.window, LIMITS.lineBytes + 1);
        continue;
      }
      if (!isUtf8(bytes.subarray(0, end))) throw wrongCharset('utf8');
      this.drop(end);
      [this.window, this.lastCells] = [RUN_BYTES, run.cells];
      yield run;
    }
  }

  private scan(run: CellRun, bytes: Buffer, isLast: boolean): number {
    const { scanner } = this;
    let at = 0;
    try {
      while (at < bytes.length && at < RUN_BYTES) {
        const end = scanner.next(run, bytes, at, isLast);
        if (end === NEEDS_MORE) break;
        at = end;
      }
      return at;
    } catch (error) {
      throw error instanceof LimitError ? error.atLine(scanner.line) : error;
    }
  }

  private copyWindow(): ByteWriter {
    const size = Math.min(this.window, this.length);
    const text = new ByteWriter(size);
    for (const piece of this.pieces) {
      text.copy(piece, 0, Math.min(piece.length, size - text.length));
      if (text.length === size) break;
    }
    return text;
  }

  private drop(count: number): void {
    this.length -= count;
    let whole = 0;
    for (; whole < this.pieces.length && this.pieces[whole].length <= count; whole++)
      count -= this.pieces[whole].length;
    this.pieces = this.pieces.slice(whole);
    if (count > 0) this.pieces[0] = this.pieces[0].subarray(count);
  }
}

function tooLong(line: number): Error {
  return new LimitError(
    `line ${line}: a record is longer than ${LIMITS.lineBytes >> 20} MiB`,
    'Look for a quote or bracket that is never closed.',
  );
}

/** `pieces` are UTF-8, as `utf8Of` gives it. */
export async function* runsOfText(pieces: AsyncIterable<Buffer>, scanner: RecordScanner): AsyncGenerator<CellRun> {
  const cutter = new RunCutter(scanner);
  for await (const piece of pieces) yield* cutter.push(piece);
  yield* cutter.push(Buffer.alloc(0), true);
}
