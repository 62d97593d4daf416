import {
  APOSTROPHE,
  BACKSLASH,
  BACKTICK,
  byteSet,
  CARRIAGE_RETURN,
  CLOSE_SQUARE,
  DOT,
  hasAt,
  HASH,
  LINE_FEED,
  MINUS,
  OPEN_SQUARE,
  QUOTE,
  SEMICOLON,
  SLASH,
  SPACE,
} from '../../../formats/text/ascii.js';
import { isKeyword } from '../bare-words.js';
import type { SqlDialect } from './sql-dialect.js';

/** For a quote or comment that has no end. */
export const UNCLOSED = -1;
/** No decision about a place needs more bytes after it than these. */
export const LOOKAHEAD = 512;

const DOLLAR = 0x24;
const STAR = 0x2a;
const SPACES = ' \t\n\v\f\r';
/** A no-break space, an ideographic one, and the byte order mark of a file that was appended. */
const WIDE_SPACES = ['\u00a0', '\u3000', '\ufeff'].map((space) => Buffer.from(space));
const GAP_STARTS = `${SPACES}-/#\xc2\xe3\xef`;
const IS_SPACE = byteSet(SPACES);
const MAY_START_GAP = byteSet(GAP_STARTS);
const IS_MARK = byteSet('(),=;');
const MAY_END_WORD = byteSet(`${GAP_STARTS}(),=;'"\`[`);
const MAY_END_TEXT = byteSet('\'"`\\\n\r');
const LONGEST_BRACKETED_NAME = 400;
const DOLLAR_QUOTE = /^\$(?:[a-z_]\w*)?\$/i;
/** MySQL runs what such a comment holds. */
const INSERT_IN_COMMENT = /^\/\*M?!\d*\s*(?:insert|replace)\s/i;

/** Line ends of any kind. */
export function countLines(bytes: Buffer, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) {
    if (bytes[at] === LINE_FEED || (bytes[at] === CARRIAGE_RETURN && bytes[at + 1] !== LINE_FEED)) count++;
  }
  return count;
}

/** Finds where gaps and tokens end. A token is a mark, or a word with its quotes: `root.\`a b\`.c` and `X'00'` are one each. */
export class SqlLexer {
  bytes: Buffer = Buffer.alloc(0);
  limit: number = 0;
  /** Whether a line end, or a backslash in quotes, may have been passed since `begin`. */
  sawBreak: boolean = false;
  sawBackslash: boolean = false;
  /** Where the first quoted part of the last token starts and ends; -1 if it has none. */
  quoteStart: number = -1;
  quoteEnd: number = -1;
  /** Whether that has a doubled quote or a backslash. */
  mayHaveEscapes: boolean = false;
  /** Where to go on after something `UNCLOSED`. */
  resumeAt: number = 0;
  /** What ends a statement besides a semicolon. */
  delimiter: Buffer | undefined = undefined;
  private wordStops: Uint8Array = MAY_END_WORD;
  private isLast: boolean = true;

  constructor(readonly dialect: SqlDialect) {}

  begin(bytes: Buffer, isLast: boolean): void {
    this.bytes = bytes;
    this.limit = bytes.length;
    this.isLast = isLast;
    this.sawBreak = this.sawBackslash = false;
  }

  setDelimiter(text: string): void {
    this.delimiter = text === ';' || text === '' ? undefined : Buffer.from(text);
    this.wordStops = MAY_END_WORD.slice();
    if (this.delimiter) this.wordStops[this.delimiter[0]] = 1;
  }

  /** A few bytes, for a pattern to match. */
  textAt(at: number): string {
    return this.bytes.toString('latin1', at, at + 80);
  }

  /** Before its line end. */
  endOfLine(start: number): number {
    const { bytes, limit } = this;
    let at = start;
    while (at < limit && bytes[at] !== LINE_FEED && bytes[at] !== CARRIAGE_RETURN) at++;
    return at;
  }

  /** Past spaces and whole comments. */
  endOfGap(start: number): number {
    const { bytes, limit } = this;
    // Most gaps are no more than one space.
    const at = start < limit && bytes[start] === SPACE ? start + 1 : start;
    return at < limit && MAY_START_GAP[bytes[at]] !== 0 ? this.endOfLongGap(at) : at;
  }

  private endOfLongGap(start: number): number {
    let at = start;
    while (at < this.limit && MAY_START_GAP[this.bytes[at]] !== 0) {
      const end = this.endOfSpaceOrComment(at);
      if (end <= at) break;
      at = end;
    }
    return at;
  }

  /** Past what ends a statement; `at` if there is none. */
  endOfDelimiter(at: number): number {
    if (this.delimiter && hasAt(this.bytes, at, this.delimiter)) return at + this.delimiter.length;
    return this.bytes[at] === SEMICOLON ? at + 1 : at;
  }

  /** `start` is past any gap. It may give `UNCLOSED`. */
  endOfToken(start: number): number {
    const { bytes, limit, wordStops } = this;
    this.quoteStart = -1;
    if (IS_MARK[bytes[start]] !== 0) return start + 1;
    let at = bytes[start] === DOLLAR ? this.endOfDollarQuote(start) : start;
    while (at !== UNCLOSED) {
      while (at < limit && wordStops[bytes[at]] === 0) at++;
      if (at === limit || IS_MARK[bytes[at]] !== 0) break;
      const end = this.endOfPart(start, at);
      if (end === at) break;
      at = end;
    }
    return at;
  }

  /** Past the quoted part or the single byte at `at`, if the token that began at `start` goes on there. */
  private endOfPart(start: number, at: number): number {
    const { bytes } = this;
    const byte = bytes[at];
    if (byte === APOSTROPHE || byte === QUOTE || byte === BACKTICK) {
      const hasEscapes = this.dialect.escapes !== undefined || isKeyword(bytes, start, at, 'e');
      return this.noteQuote(at, this.endOfQuote(at, hasEscapes && byte !== BACKTICK, start));
    }
    if (byte === OPEN_SQUARE && (at === start || bytes[at - 1] === DOT)) {
      const length = bytes.subarray(at, at + LONGEST_BRACKETED_NAME).indexOf(CLOSE_SQUARE) + 1;
      if (length > 0 && countLines(bytes, at, at + length) === 0) return this.noteQuote(at, at + length);
    }
    if (at > start && this.endOfDelimiter(at) > at) return at;
    const gapEnd = this.endOfSpaceOrComment(at);
    if (gapEnd === UNCLOSED) return UNCLOSED;
    return gapEnd > at ? at : at + 1;
  }

  private noteQuote(start: number, end: number): number {
    if (this.quoteStart < 0) {
      this.quoteStart = start;
      this.quoteEnd = end;
    }
    return end;
  }

  private endOfQuote(open: number, hasEscapes: boolean, tokenStart: number): number {
    const { bytes, limit } = this;
    const quote = bytes[open];
    this.mayHaveEscapes = false;
    for (let at = open + 1; at < limit; at++) {
      const byte = bytes[at];
      if (MAY_END_TEXT[byte] === 0) continue;
      if (byte === quote) {
        if (at + 1 === limit || bytes[at + 1] !== quote) return at + 1;
        this.mayHaveEscapes = true;
        at++;
      } else if (byte === BACKSLASH) {
        this.mayHaveEscapes = this.sawBackslash = this.sawBreak = true;
        if (hasEscapes) at++;
      } else this.sawBreak = true;
    }
    this.resumeAt = this.isLast ? this.endOfLine(tokenStart) : limit;
    return UNCLOSED;
  }

  /** PostgreSQL writes the body of a function between `$$` or `$name$`. */
  private endOfDollarQuote(start: number): number {
    const mark = this.delimiter ? undefined : DOLLAR_QUOTE.exec(this.textAt(start))?.[0];
    return mark === undefined ? start : this.noteQuote(start, this.endOfSpan(start + mark.length, mark));
  }

  /** `at` if there is none. */
  private endOfSpaceOrComment(at: number): number {
    const { bytes } = this;
    const byte = bytes[at];
    if (IS_SPACE[byte] !== 0) {
      if (byte === LINE_FEED || byte === CARRIAGE_RETURN) this.sawBreak = true;
      return at + 1;
    }
    if (byte === MINUS) return bytes[at + 1] === MINUS ? this.endOfLine(at) : at;
    if (byte === HASH) return this.dialect.database === 'mysql' ? this.endOfLine(at) : at;
    if (byte === SLASH)
      return bytes[at + 1] !== STAR || INSERT_IN_COMMENT.test(this.textAt(at)) ? at : this.endOfSpan(at + 2, '*/');
    for (const space of WIDE_SPACES) if (hasAt(bytes, at, space)) return at + space.length;
    return at;
  }

  private endOfSpan(start: number, closing: string): number {
    const end = this.bytes.indexOf(closing, start, 'latin1');
    this.sawBreak = true;
    this.resumeAt = this.limit;
    return end < 0 ? UNCLOSED : end + closing.length;
  }
}
