import { CLOSE_BRACKET, OPEN_BRACKET, SEMICOLON } from '../../../formats/text/ascii.js';
import { checkColumnCount, checkValueCount } from '../../rows/row-limits.js';
import { isKeyword } from '../bare-words.js';
import type { SqlDialect } from './sql-dialect.js';
import { countLines, SqlLexer, UNCLOSED } from './sql-lexer.js';

export const NEVER_CLOSED = 'a quote or comment is never closed';

/** Commands of a client, and comments, which end with their line. */
const LINE_COMMAND = /^(?:[\\#]|\.[a-z]|go(?:[ \t]+\d+)?[ \t]*(?:[\r\n]|$)|delimiter[ \t])/i;
/** A trigger's `AFTER INSERT ON` is none. */
const INSERT = /^(?:insert\s+(?!\s|(?:on|as|or\s+(?:update|delete))\b)|replace\s+(?:into|low_priority|delayed)\b)/i;
/** Where a script has no semicolons, a line that begins so begins a statement. */
const STATEMENT =
  /^(?:[\\]|(?:alter|drop)\s+(?:database|table|timeseries)\s|(?:begin|bulk|call|commit|copy|create|delete|delimiter|exec|execute|flush|go|grant|import|load|merge|revoke|rollback|select|set|show|source|truncate|unset|update|use)(?![^\s;]))/i;
/** But an insert or a routine may go on with these. */
const INNER_VERB = /^(?:begin|call|delete|execute|select|set|update)\b/i;
/** And any statement goes on after these. */
const OPEN_END = /^(?:also|as|do|instead|row|then)$/i;
const ROUTINE =
  /^(?:create|alter)(?: or \w+)?(?: definer = \S+(?: \( \))?)?(?: temp| temporary| stateless| stateful)? (?:trigger|proc|procedure|function|event|cq|continuous)$/i;
const MOST_ROUTINE_WORDS = 10;
const QUOTED_INSERT = /[;\r\n][ \t]*(?:insert|replace)\s+into\s/i;

export interface Statement {
  readonly tokens: readonly string[];
  /** Past its semicolon, or where the next statement begins. */
  readonly end: number;
  /** Whether it has `INTO`, `VALUES (` or a line of a text that is an insert, other than in the body of a routine. */
  readonly holdsRows: boolean;
  readonly fault: string | undefined;
}

export function startsInsert(lexer: SqlLexer, at: number): boolean {
  const { bytes } = lexer;
  const isVerb = isKeyword(bytes, at, at + 6, 'insert') || isKeyword(bytes, at, at + 7, 'replace');
  return isVerb && INSERT.test(lexer.textAt(at));
}

/** Of the insert at `start`: where its first row begins, or -1 if it has no rows of values. */
export function endOfHead(lexer: SqlLexer, start: number): number {
  const { bytes, limit } = lexer;
  let depth = 0;
  for (let at = start; at < limit && lexer.endOfDelimiter(at) === at;) {
    const end = lexer.endOfToken(at);
    if (end === UNCLOSED || (at > start && startsInsert(lexer, at))) break;
    const next = lexer.endOfGap(end);
    if (bytes[at] === OPEN_BRACKET) depth++;
    else if (bytes[at] === CLOSE_BRACKET) depth--;
    else if (depth === 0 && isKeyword(bytes, at, end, 'select')) break;
    else if (depth === 0 && bytes[next] === OPEN_BRACKET && isKeyword(bytes, at, end, 'values')) return next;
    at = next;
  }
  return -1;
}

export function cutStatement(lexer: SqlLexer, start: number): Statement {
  if (!LINE_COMMAND.test(lexer.textAt(start))) return new StatementCutter(lexer).cut(start);
  const end = lexer.endOfLine(start);
  const tokens = lexer.bytes.toString('utf8', start, end).trim().split(/\s+/, 9);
  return { tokens, end, holdsRows: false, fault: undefined };
}

/** The tokens of a piece of one statement. */
export function tokensOf(text: string, dialect: SqlDialect): readonly string[] {
  const lexer = new SqlLexer(dialect);
  lexer.begin(Buffer.from(text), true);
  return cutStatement(lexer, lexer.endOfGap(0)).tokens;
}

/** Finds the end of one statement, with or without a semicolon. */
class StatementCutter {
  private readonly tokens: string[] = [];
  private depth: number = 0;
  private cells: number = 0;
  private holdsRows: boolean = false;
  /** A trigger, procedure or function, whose body holds statements that add no rows now. */
  private isRoutine: boolean = false;
  private openBlocks: number = 0;

  constructor(private readonly lexer: SqlLexer) {}

  cut(start: number): Statement {
    const { lexer } = this;
    const { bytes, limit } = lexer;
    for (let at = start, last = start; at < limit; at = lexer.endOfGap(last)) {
      const past = lexer.endOfDelimiter(at);
      const isInnerSemicolon = this.isInBody && past === at + 1 && bytes[at] === SEMICOLON;
      if (past > at && !isInnerSemicolon) return this.finish(past);
      if (countLines(bytes, last, at) > 0 && this.endsBefore(at)) return this.finish(at);
      last = lexer.endOfToken(at);
      if (last === UNCLOSED) return this.finish(lexer.resumeAt, NEVER_CLOSED);
      this.add(bytes.toString('utf8', at, last), last);
    }
    return this.finish(limit, this.openBlocks > 0 ? 'a BEGIN has no END' : undefined);
  }

  private get isInBody(): boolean {
    const { delimiter, dialect } = this.lexer;
    return this.isRoutine && (this.openBlocks > 0 || delimiter !== undefined || dialect.database === 'sqlserver');
  }

  private finish(end: number, fault?: string): Statement {
    return { tokens: this.tokens, end, holdsRows: this.holdsRows, fault };
  }

  /** `at` is the first token of a line. */
  private endsBefore(at: number): boolean {
    const { lexer, tokens } = this;
    const [text, last] = [lexer.textAt(at), tokens[tokens.length - 1]];
    if (this.isInBody) return /^go\b/i.test(text) && LINE_COMMAND.test(text);
    if (OPEN_END.test(last)) return false;
    if (startsInsert(lexer, at)) return true;
    if (this.depth > 0 || last === ',' || !STATEMENT.test(text)) return false;
    return !(INNER_VERB.test(text) && (this.isRoutine || /^(?:insert|replace)$/i.test(tokens[0])));
  }

  private add(token: string, end: number): void {
    const { tokens, lexer } = this;
    const before = tokens.at(-1) ?? '';
    tokens.push(token);
    // A value and its comma are two tokens.
    checkValueCount(tokens.length / 2);
    if (token === '(' && this.depth++ === 0) this.cells = 1;
    else if (token === ')') this.depth--;
    else if (token === ',') checkColumnCount(++this.cells);
    if (token === ',') return;
    if (tokens.length <= MOST_ROUTINE_WORDS) this.isRoutine ||= ROUTINE.test(tokens.join(' '));
    if (this.isRoutine && this.depth === 0) this.countBlocks(token, before, lexer.textAt(end));
    if (this.isInBody) return;
    if (token === '(') this.holdsRows ||= /^values$/i.test(before);
    else if (lexer.quoteStart < 0) this.holdsRows ||= /^into$/i.test(token);
    else this.holdsRows ||= !token.startsWith('$') && QUOTED_INSERT.test(token);
  }

  private countBlocks(token: string, before: string, after: string): void {
    if (/^begin$/i.test(token) || (/^case$/i.test(token) && !/^end$/i.test(before))) this.openBlocks++;
    else if (/^end$/i.test(token) && !/^\s+(?:if|loop|repeat|while)\b/i.test(after)) this.openBlocks--;
  }
}
