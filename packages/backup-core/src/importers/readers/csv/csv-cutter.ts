import { CARRIAGE_RETURN, LINE_FEED } from '../../../formats/text/ascii.js';
import { BARE_CELL, CellRun, NULL_CELL } from '../../rows/cell-run.js';
import { NEEDS_MORE, type RecordScanner } from '../../rows/text-runs.js';

/** Cuts the records of one dialect of CSV into cells. The fields describe the last record. */
export abstract class CsvCutter {
  /** Why it breaks the rules of its dialect. */
  fault: string | undefined;
  hasQuotes: boolean = false;
  /** The line ends inside its cells. */
  innerLines: number = 0;

  /**
   * Adds the cells of the record at `start`: bare ones, and texts that stood in quotes. Gives where it ends, before its
   * line end, or `NEEDS_MORE`.
   */
  abstract cut(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number;
}

/** Where a record stands. One object serves all the records of a file. */
export interface RecordPlace {
  line: number;
  firstCell: number;
  start: number;
  /** After its line end. */
  end: number;
}

/** Makes a row of the cells that the cutter has just added, or drops them. */
export type TakeRecord = (run: CellRun, record: Readonly<RecordPlace>, cutter: CsvCutter) => void;

/** Passes over empty lines, counts lines, and hands each whole record on. */
export class CsvScanner implements RecordScanner {
  line: number = 1;
  private readonly record: RecordPlace = { line: 0, firstCell: 0, start: 0, end: 0 };

  constructor(
    private readonly cutter: CsvCutter,
    private readonly take: TakeRecord,
  ) {}

  next(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const { cutter, record } = this;
    const firstCell = run.cells;
    const isEmpty = isLineEnd(bytes[start]);
    cutter.fault = undefined;
    cutter.hasQuotes = false;
    cutter.innerLines = 0;
    const content = isEmpty ? start : cutter.cut(run, bytes, start, isLast);
    const end = content === NEEDS_MORE ? NEEDS_MORE : afterLineEnd(bytes, content, isLast);
    if (end === NEEDS_MORE) {
      run.cells = firstCell;
      return NEEDS_MORE;
    }
    record.line = this.line;
    record.firstCell = firstCell;
    record.start = start;
    record.end = end;
    if (!isEmpty) this.take(run, record, cutter);
    this.line += 1 + cutter.innerLines;
    return end;
  }
}

function afterLineEnd(bytes: Buffer, at: number, isLast: boolean): number {
  if (at < bytes.length && bytes[at] === LINE_FEED) return at + 1;
  // A CR that ends the bytes may yet be followed by its LF.
  if (at + 1 >= bytes.length) return isLast ? bytes.length : NEEDS_MORE;
  return bytes[at + 1] === LINE_FEED ? at + 2 : at + 1;
}

export function addBareCell(run: CellRun, start: number, end: number): void {
  run.add(start === end ? NULL_CELL : BARE_CELL, start, end);
}

export function isLineEnd(byte: number): boolean {
  return byte === LINE_FEED || byte === CARRIAGE_RETURN;
}
