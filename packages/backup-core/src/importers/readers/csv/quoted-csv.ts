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

const EACH_BYTE = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;
const PAST_LINE_ENDS = (CARRIAGE_RETURN + 1) * EACH_BYTE;

/** The next byte that is the delimiter's first or a control character up to CR, or else `end`. Looks at four at a time. */
function nextStop(view: DataView, at: number, end: number, delimiterWord: number): number {
  for (; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    const unlike = word ^ delimiterWord;
    // A byte that is less than what is taken from it gains its high bit. The first such is always a true find.
    const found = (((unlike - EACH_BYTE) & ~unlike) | ((word - PAST_LINE_ENDS) & ~word)) & HIGH_BITS;
    if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
  while (at < end && view.getUint8(at) > CARRIAGE_RETURN && view.getUint8(at) !== (delimiterWord & 0xff)) at++;
  return at;
}

/** Adds the cells from `start` on that are surely bare and end at a delimiter of one byte. Gives where the next begins. */
function cutPlainCells(run: CellRun, bytes: Buffer, start: number, delimiter: number, quote: number): number {
  const { kinds, words } = run;
  const size = bytes.length;
  const highest = Math.max(delimiter, quote, SPACE);
  let cell = run.cells;
  let from = start;
  for (let at = start; at < size; at++) {
    const byte = bytes[at];
    if (byte > highest) continue;
    if (byte === delimiter) {
      if (cell === kinds.length) break;
      kinds[cell] = at === from ? NULL_CELL : BARE_CELL;
      words[2 * cell] = from;
      words[2 * cell++ + 1] = at;
      from = at + 1;
    } else if (byte <= CARRIAGE_RETURN || (at === from && (byte === quote || byte === SPACE))) break;
  }
  run.cells = cell;
  return from;
}

/** Cuts RFC 4180 records. It also takes any line end, spaces around quotes, and a quote inside a bare cell. */
export class QuotedCsv extends CsvCutter {
  private readonly delimiter: Buffer;
  private readonly quote: Buffer;
  private readonly escape: Buffer;
  /** The delimiter's first byte, four times. */
  private readonly delimiterWord: number;
  /** The bytes that matter inside quotes. */
  private readonly quotedStops: Uint8Array;

  constructor(marks: CsvMarks) {
    super();
    this.delimiter = Buffer.from(marks.delimiter);
    this.quote = Buffer.from(marks.quote);
    this.escape = Buffer.from(marks.escape);
    this.delimiterWord = Math.imul(this.delimiter[0], EACH_BYTE);
    this.quotedStops = byteSet(String.fromCharCode(this.quote[0], this.escape[0], LINE_FEED));
  }

  cut(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const { delimiter, delimiterWord } = this;
    const { view } = run.text;
    const firstCell = run.cells;
    const quoteByte = this.quote[0];
    const size = bytes.length;
    for (let at = start; ; at += delimiter.length) {
      if (delimiter.length === 1) at = cutPlainCells(run, bytes, at, delimiter[0], quoteByte);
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
          at = nextStop(view, at, size, delimiterWord);
          if (at === size || isMarkAt(bytes, at, delimiter) || isLineEnd(bytes[at])) break;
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
