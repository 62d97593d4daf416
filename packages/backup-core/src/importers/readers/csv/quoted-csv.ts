import { byteSet, CARRIAGE_RETURN, hasAt, LINE_FEED, SPACE } from '../../../formats/text/ascii.js';
import { type CellRun, TEXT_CELL } from '../../rows/cell-run.js';
import { checkColumnCount } from '../../rows/row-limits.js';
import { NEEDS_MORE } from '../../rows/text-runs.js';
import { addBareCell, CsvCutter, isLineEnd } from './csv-cutter.js';

export interface CsvMarks {
  readonly delimiter: string;
  readonly quote: string;
  readonly escape: string;
}

export const USUAL_MARKS: CsvMarks = { delimiter: ',', quote: '"', escape: '"' };

/** Whether a mark, which may be several bytes long, stands at `at`. */
export function isMarkAt(bytes: Buffer, at: number, mark: Buffer): boolean {
  return at < bytes.length && bytes[at] === mark[0] && (mark.length === 1 || hasAt(bytes, at, mark));
}

/** Cuts RFC 4180 records. It also takes any line end, spaces around quotes, and a quote inside a bare cell. */
export class QuotedCsv extends CsvCutter {
  private readonly delimiter: Buffer;
  private readonly quote: Buffer;
  private readonly escape: Buffer;
  /** The bytes at which a bare cell may end, and those that matter inside quotes. */
  private readonly bareStops: Uint8Array;
  private readonly quotedStops: Uint8Array;

  constructor(marks: CsvMarks) {
    super();
    this.delimiter = Buffer.from(marks.delimiter);
    this.quote = Buffer.from(marks.quote);
    this.escape = Buffer.from(marks.escape);
    this.bareStops = byteSet(String.fromCharCode(this.delimiter[0], LINE_FEED, CARRIAGE_RETURN));
    this.quotedStops = byteSet(String.fromCharCode(this.quote[0], this.escape[0], LINE_FEED));
  }

  cut(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const { delimiter, bareStops } = this;
    const firstCell = run.cells;
    const quoteByte = this.quote[0];
    const size = bytes.length;
    for (let at = start; ; at += delimiter.length) {
      const first = at < size ? bytes[at] : LINE_FEED;
      if ((first === quoteByte || first === SPACE) && isMarkAt(bytes, this.afterSpaces(bytes, at), this.quote)) {
        const end = this.cutQuoted(run, bytes, this.afterSpaces(bytes, at) + this.quote.length);
        if (end === NEEDS_MORE) return isLast ? this.broken(bytes, start, 'a quote is never closed') : NEEDS_MORE;
        at = this.afterSpaces(bytes, end);
        // A mark of several bytes may be cut in two.
        if (!isLast && at + 3 >= size) return NEEDS_MORE;
        if (at < size && !isLineEnd(bytes[at]) && !isMarkAt(bytes, at, delimiter))
          return this.broken(bytes, start, 'text follows a closing quote');
      } else {
        const from = at;
        for (; ; at++) {
          while (at < size && bareStops[bytes[at]] === 0) at++;
          if (at === size || delimiter.length === 1 || isLineEnd(bytes[at]) || hasAt(bytes, at, delimiter)) break;
        }
        addBareCell(run, from, at);
      }
      checkColumnCount(run.cells - firstCell);
      if (at === size || isLineEnd(bytes[at])) return at;
    }
  }

  private afterSpaces(bytes: Buffer, at: number): number {
    while (at < bytes.length && bytes[at] === SPACE && this.delimiter[0] !== SPACE) at++;
    return at;
  }

  /** Gives the end of its closing quote. */
  private cutQuoted(run: CellRun, bytes: Buffer, start: number): number {
    const { quote, escape, quotedStops } = this;
    const { text } = run;
    const unescapedStart = text.length;
    let from = start;
    for (let at = start; at < bytes.length; at++) {
      if (quotedStops[bytes[at]] === 0) continue;
      const next = at + escape.length;
      if (isMarkAt(bytes, at, escape) && (isMarkAt(bytes, next, quote) || isMarkAt(bytes, next, escape))) {
        text.copy(bytes, from, at);
        from = at = next;
      } else if (isMarkAt(bytes, at, quote)) {
        if (from > start) text.copy(bytes, from, at);
        run.add(TEXT_CELL, from > start ? unescapedStart : start, from > start ? text.length : at);
        this.hasQuotes = true;
        return at + quote.length;
      } else if (bytes[at] === LINE_FEED) this.innerLines++;
    }
    text.length = unescapedStart;
    return NEEDS_MORE;
  }

  /** A broken record costs one line: the lines that a stray quote swallowed are read again. */
  private broken(bytes: Buffer, start: number, fault: string): number {
    this.fault = fault;
    this.innerLines = 0;
    let end = start;
    while (end < bytes.length && !isLineEnd(bytes[end])) end++;
    return end;
  }
}
