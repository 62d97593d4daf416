import { parseEscapedString, looksPercentEscaped, parseUnicodeString } from '../../../formats/sql/sql-text.js';
import { APOSTROPHE, byteSet, CLOSE_BRACKET, COMMA, MINUS, OPEN_BRACKET, QUOTE } from '../../../formats/text/ascii.js';
import { parseHex } from '../../../formats/text/hex.js';
import { BARE_CELL, BLOB_CELL, type CellRun, NULL_CELL, TEXT_CELL } from '../../rows/cell-run.js';
import { checkColumnCount, checkValueCount } from '../../rows/row-limits.js';
import { excerpt, textCell } from '../../rows/rows.js';
import { cellText } from '../../values/cell-conversion.js';
import { isKeyword } from '../bare-words.js';
import { NEVER_CLOSED, startsInsert } from './sql-cutter.js';
import type { Escapes } from './sql-dialect.js';
import { withoutUnicodeEscapes, writeUnescaped } from './sql-escapes.js';
import { PLAIN_TYPE, spellingOf } from './sql-expressions.js';
import { type SqlLexer, UNCLOSED } from './sql-lexer.js';

const DECIMAL_BYTES = byteSet('0123456789.');
const STARTS_NUMBER = byteSet('0123456789-+.');
const STARTS_NO_VALUE = byteSet('(),=;');
/** Bare words that stand for something which only a server knows. */
const NO_LITERAL = /^(?:default|current_\w+|localtime(?:stamp)?|sysdate|systimestamp|(?:new|old)\..*|[@:?$].*)$/is;
const MOST_SPELLING_TOKENS = 24;

/** Reads the rows of inserts into cells. */
export class SqlValues {
  /** Of the last row. */
  fault: string | undefined = undefined;
  /** Whether it ended with its bracket. If not, its statement ended too. */
  isClosed: boolean = false;
  private isTree: boolean = false;

  constructor(readonly lexer: SqlLexer) {}

  /** Adds the values in the bracket that opens at `open`, and gives their end. The lexer's bytes begin the run's text. */
  row(run: CellRun, open: number, isTree: boolean): number {
    const { lexer } = this;
    const { bytes, limit } = lexer;
    const firstCell = run.cells;
    this.fault = undefined;
    this.isClosed = true;
    this.isTree = isTree;
    for (let at = open; ;) {
      const start = lexer.endOfGap(at + 1);
      // Most values are digits, which need no lexer.
      at = start < limit && bytes[start] === MINUS ? start + 1 : start;
      const digits = at;
      while (at < limit && DECIMAL_BYTES[bytes[at]] !== 0) at++;
      if (at > digits && this.endsValue(at)) run.add(BARE_CELL, start, at);
      else {
        at = this.addValue(run, start);
        if (!(this.isClosed as boolean)) return at;
      }
      if (bytes[at] === CLOSE_BRACKET) return at + 1;
      checkColumnCount(run.cells - firstCell + 1);
    }
  }

  private endsValue(at: number): boolean {
    const { bytes, limit } = this.lexer;
    return at < limit && (bytes[at] === COMMA || bytes[at] === CLOSE_BRACKET);
  }

  /** Gives the place of the comma or bracket after it. */
  private addValue(run: CellRun, start: number): number {
    const { lexer } = this;
    const end = start < lexer.limit && STARTS_NO_VALUE[lexer.bytes[start]] === 0 ? lexer.endOfToken(start) : UNCLOSED;
    const next = end === UNCLOSED ? lexer.limit : lexer.endOfGap(end);
    if (!this.endsValue(next)) return this.addExpression(run, start);
    this.addLiteral(run, start, end);
    return next;
  }

  /** Takes the lexer's last token. */
  private addLiteral(run: CellRun, start: number, end: number): void {
    const { bytes, quoteStart } = this.lexer;
    if (quoteStart >= 0) {
      if (!this.addQuoted(run, start, end)) this.refuse(run, start, end, 'is not a value');
    } else if (STARTS_NUMBER[bytes[start]] !== 0) run.add(BARE_CELL, start, end);
    else if (isKeyword(bytes, start, end, 'null')) run.add(NULL_CELL, 0, 0);
    else if (isKeyword(bytes, start, end, 'true') || isKeyword(bytes, start, end, 'false'))
      run.add(BARE_CELL, start, end);
    else if (NO_LITERAL.test(bytes.toString('latin1', start, end)))
      this.refuse(run, start, end, 'is not a plain value');
    else run.add(BARE_CELL, start, end);
  }

  private addQuoted(run: CellRun, start: number, end: number): boolean {
    const { bytes, quoteStart, quoteEnd, dialect } = this.lexer;
    const { text } = run;
    const first = text.length;
    if (quoteEnd < end && !isPlainCast(bytes.toString('latin1', quoteEnd, end))) return false;
    if (bytes[quoteStart] !== APOSTROPHE && (bytes[quoteStart] !== QUOTE || quoteStart > start)) return false;
    if (quoteStart === start) {
      const isEscaped = dialect.isOurs && this.isTree && looksPercentEscaped(bytes, start + 1, quoteEnd);
      if (!isEscaped || bytes[start] === QUOTE) return this.addText(run, TEXT_CELL, dialect.escapes);
      return parseEscapedString(text, bytes, start, quoteEnd) && addSince(run, TEXT_CELL, first);
    }
    if (isKeyword(bytes, start, quoteStart, 'x'))
      return parseHex(text, bytes, quoteStart + 1, quoteEnd - 1) && addSince(run, BLOB_CELL, first);
    if (isKeyword(bytes, start, quoteStart, 'n')) return this.addText(run, TEXT_CELL, dialect.escapes);
    if (isKeyword(bytes, start, quoteStart, 'e')) return this.addText(run, TEXT_CELL, 'postgres');
    if (dialect.isOurs && parseUnicodeString(text, bytes, start, quoteEnd)) return addSince(run, TEXT_CELL, first);
    const prefix = bytes.toString('latin1', start, quoteStart);
    if (/^u&$/i.test(prefix)) return this.addText(run, TEXT_CELL, undefined) && changeLast(run, withoutUnicodeEscapes);
    const spelling = spellingOf([prefix, "'"]);
    return !!spelling && this.addText(run, spelling.isBinary ? BLOB_CELL : TEXT_CELL, dialect.escapes);
  }

  private addText(run: CellRun, kind: number, escapes: Escapes | undefined): boolean {
    const { bytes, quoteStart, quoteEnd, mayHaveEscapes } = this.lexer;
    if (!mayHaveEscapes) {
      run.add(kind, quoteStart + 1, quoteEnd - 1);
      return true;
    }
    const first = run.text.length;
    const isRight = writeUnescaped(run.text, bytes, quoteStart + 1, quoteEnd - 1, bytes[quoteStart], escapes);
    return isRight && addSince(run, kind, first);
  }

  /** Takes all up to the comma or bracket that ends a value, and gives its place. */
  private addExpression(run: CellRun, start: number): number {
    const { lexer } = this;
    const { bytes, limit } = lexer;
    const [tokens, starts] = [[] as string[], [] as number[]];
    let at = start;
    for (let depth = 0, count = 1; depth > 0 || !this.endsValue(at); count++) {
      if (at >= limit || lexer.endOfDelimiter(at) > at || startsInsert(lexer, at))
        return this.breakOff(at, 'the row lacks its closing bracket');
      const end = lexer.endOfToken(at);
      if (end === UNCLOSED) return this.breakOff(lexer.resumeAt, NEVER_CLOSED);
      if (bytes[at] === OPEN_BRACKET) depth++;
      else if (bytes[at] === CLOSE_BRACKET) depth--;
      checkValueCount(count / 2);
      if (count <= MOST_SPELLING_TOKENS) {
        tokens.push(bytes.toString('utf8', at, end));
        starts.push(at);
      }
      at = lexer.endOfGap(end);
    }
    const spelling = tokens.length < MOST_SPELLING_TOKENS ? spellingOf(tokens) : undefined;
    const literal = spelling && starts[spelling.literal];
    if (literal === undefined || STARTS_NO_VALUE[bytes[literal]] !== 0) {
      this.refuse(run, start, at, 'is not a plain value');
      return at;
    }
    this.addLiteral(run, literal, lexer.endOfToken(literal));
    if (spelling?.isBinary) run.kinds[run.cells - 1] = BLOB_CELL;
    if (spelling?.change && !changeLast(run, spelling.change)) this.refuse(run, start, at, 'is not a value');
    return at;
  }

  private breakOff(at: number, fault: string): number {
    this.fault = fault;
    this.isClosed = false;
    return at;
  }

  private refuse(run: CellRun, start: number, end: number, why: string): void {
    this.fault ??= `${excerpt(this.lexer.bytes.toString('utf8', start, Math.min(end, start + 200)))} ${why}`;
    run.add(NULL_CELL, 0, 0);
  }
}

function isPlainCast(suffix: string): boolean {
  return suffix.startsWith('::') && PLAIN_TYPE.test(suffix.slice(2));
}

/** Makes a cell of what the run's text has gained. */
function addSince(run: CellRun, kind: number, start: number): true {
  run.add(kind, start, run.text.length);
  return true;
}

function changeLast(run: CellRun, change: (text: string) => string | undefined): boolean {
  const cell = run.cells - 1;
  const text = run.kinds[cell] === TEXT_CELL ? change(cellText(run.cellAt(cell) ?? '')) : undefined;
  if (text !== undefined) run.setCell(cell, textCell(text));
  return text !== undefined;
}
