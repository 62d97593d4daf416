import { byteSet, CARRIAGE_RETURN, hasAt, LINE_FEED, SPACE } from '../../../formats/text/ascii.js';
import { BARE_CELL, type CellRun, NULL_CELL, TEXT_CELL } from '../../rows/cell-run.js';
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
  /** The bytes that matter outside quotes, and inside them. */
  private readonly bareStops: Uint8Array;
  private readonly quotedStops: Uint8Array;
  /** How far `cutPlainCells` has looked into the cell that it left. */
  private plainEnd: number = 0;

  constructor(marks: CsvMarks) {
    super();
    this.delimiter = Buffer.from(marks.delimiter);
    this.quote = Buffer.from(marks.quote);
    this.escape = Buffer.from(marks.escape);
    this.bareStops = byteSet(String.fromCharCode(this.delimiter[0], CARRIAGE_RETURN, LINE_FEED));
    this.quotedStops = byteSet(String.fromCharCode(this.quote[0], this.escape[0], LINE_FEED));
  }

  cut(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const { delimiter, bareStops } = this;
    const firstCell = run.cells;
    const quoteByte = this.quote[0];
    const size = bytes.length;
    for (let at = start; ; at += delimiter.length) {
      at = this.cutPlainCells(run, bytes, at);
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
        for (at = this.plainEnd; at < size; at++) {
          if (bareStops[bytes[at]] !== 0 && (isLineEnd(bytes[at]) || isMarkAt(bytes, at, delimiter))) break;
        }
        addBareCell(run, from, at);
      }
      checkColumnCount(run.cells - firstCell);
      if (at === size || isLineEnd(bytes[at])) return at;
    }
  }

  /** Adds the cells from `start` on that are surely bare and end at a delimiter of one byte. Gives where the next begins. */
  private cutPlainCells(run: CellRun, bytes: Buffer, start: number): number {
    const { kinds, words } = run;
    const delimiter = this.delimiter[0];
    const quote = this.quote[0];
    const size = bytes.length;
    const highest = Math.max(delimiter, quote, SPACE);
    const room = this.delimiter.length === 1 ? kinds.length : 0;
    let cell = run.cells;
    let from = start;
    let at = start;
    for (; at < size; at++) {
      const byte = bytes[at];
      if (byte > highest) continue;
      if (byte === delimiter) {
        if (cell >= room) break;
        kinds[cell] = at === from ? NULL_CELL : BARE_CELL;
        words[2 * cell] = from;
        words[2 * cell++ + 1] = at;
        from = at + 1;
      } else if (byte <= CARRIAGE_RETURN || (at === from && (byte === quote || byte === SPACE))) break;
    }
    run.cells = cell;
    this.plainEnd = at;
    return from;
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
