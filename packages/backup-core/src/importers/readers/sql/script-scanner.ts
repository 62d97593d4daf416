import { byteSet, CARRIAGE_RETURN, COMMA, LINE_FEED, OPEN_BRACKET, SEMICOLON } from '../../../formats/text/ascii.js';
import { type BackupError, damaged, usage } from '../../../util/errors.js';
import type { CellRun } from '../../rows/cell-run.js';
import { asFault, excerpt } from '../../rows/rows.js';
import { NEEDS_MORE, type RecordScanner } from '../../rows/text-runs.js';
import { isWord } from '../bare-words.js';
import { Insert, type InsertLayout, Inserts, type LayOutInsert, wrongCount } from './inserts.js';
import { addCopiedValues } from './postgres-rows.js';
import { cutStatement, endOfHead, startsInsert, type Statement } from './sql-cutter.js';
import type { SqlDialect } from './sql-dialect.js';
import { countLines, LOOKAHEAD, SqlLexer } from './sql-lexer.js';
import { SqlValues } from './sql-values.js';
import { carriedText, refusalOf, SQL_HINT, verbsOf } from './sql-verbs.js';

const ESCAPES_HINT = 'Give --dialect mysql if a backslash escapes the next character, or --dialect standard if not.';
/** SQLite's notes on its other tables. */
const BOOKKEEPING = /^insert\s+into\s+"?sqlite_(?:sequence|stat\d)\b/i;
/** What may follow the rows of an insert, on a line of its own too. */
const CLAUSE = /^(?:on|returning|as)\b/i;
const MAY_START_CLAUSE = byteSet('oOrRaA');
/** The same rows arrive with these as without. */
const IDLE_CLAUSE = /^on conflict (?:\( [^()]* \) )?do nothing$/i;

/** What a pass over a script does with its statements. */
export interface ScriptPass {
  readonly layOut: LayOutInsert;
  /** Takes a statement that holds no rows. */
  passOver(tokens: readonly string[], line: number): void;
  /** Of a row that our SQL format carries in a query. Without this, such rows are passed over. */
  carried?(): InsertLayout;
}

type Expects = 'statement' | 'row' | 'end of rows' | 'copied row';

function startsClause(lexer: SqlLexer, at: number): boolean {
  return MAY_START_CLAUSE[lexer.bytes[at]] !== 0 && CLAUSE.test(lexer.textAt(at));
}

/** Cuts an ordinary script into statements, and its inserts into rows. Each row is a record, so an insert may have any length. */
export class ScriptScanner implements RecordScanner {
  line: number = 1;
  private readonly lexer: SqlLexer;
  private readonly values: SqlValues;
  private readonly inserts: Inserts;
  private expects: Expects = 'statement';
  /** Whose rows are being read; undefined if they are passed over. */
  private insert: Insert | undefined = undefined;
  /** The line on which its last row ended. */
  private rowLine: number = 0;
  /** An insert beside a carrier repeats a part of its row. */
  private carrierLine: number = 0;
  /** What ends later than this may be changed by bytes that have not come yet. */
  private settled: number = 0;

  constructor(
    private readonly dialect: SqlDialect,
    private readonly pass: ScriptPass,
  ) {
    this.lexer = new SqlLexer(dialect);
    this.values = new SqlValues(this.lexer);
    this.inserts = new Inserts((head) => new Insert(head, [head.toString(), ';\n'], dialect, pass.layOut));
  }

  next(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const { lexer, expects } = this;
    lexer.begin(bytes, isLast);
    this.settled = isLast ? bytes.length : bytes.length - LOOKAHEAD;
    let end: number;
    if (expects === 'row') end = this.row(run, start);
    else if (expects === 'copied row') end = this.copiedRow(run, start);
    else {
      end = lexer.endOfGap(start);
      if (end > this.settled) return NEEDS_MORE;
      if (end === start) end = expects === 'statement' ? this.statement(run, start) : this.endOfRows(run, start);
    }
    if (lexer.sawBreak && end !== NEEDS_MORE) this.line += countLines(bytes, start, end);
    return end;
  }

  /** To be called at the end of the script. */
  finish(): void {
    if (this.expects === 'copied row')
      throw damaged(
        'the rows of the last COPY do not end with \\.',
        'The file may have been cut short; fetch it again.',
      );
  }

  private statement(run: CellRun, start: number): number {
    const { lexer, inserts } = this;
    const { bytes, limit } = lexer;
    let insert = inserts.expectedAt(run, start, limit);
    if (insert && bytes[start + insert.pattern.length] !== OPEN_BRACKET) insert = undefined;
    const end = insert ? start + insert.pattern.length : startsInsert(lexer, start) ? endOfHead(lexer, start) : -1;
    if (end > this.settled) return NEEDS_MORE;
    if (end < 0 || (!insert && BOOKKEEPING.test(lexer.textAt(start)))) return this.otherStatement(run, start);
    insert ??= inserts.withHead(bytes, start, end);
    lexer.sawBreak = insert.lines > 0;
    this.insert = this.line === this.carrierLine ? undefined : insert;
    this.expects = 'row';
    return end;
  }

  private row(run: CellRun, start: number): number {
    const { insert, values, lexer, line } = this;
    const { bytes } = lexer;
    const firstCell = run.cells;
    const end = values.row(run, start, insert?.isTree ?? false);
    if (end > this.settled || !insert) run.cells = firstCell;
    if (end > this.settled) return NEEDS_MORE;
    const doubtsEscapes = lexer.sawBackslash && !this.dialect.knowsEscapes;
    if (doubtsEscapes && insert?.hasBackticks)
      throw usage(`line ${line}: a text has a backslash, and the script may be MySQL's`, ESCAPES_HINT);
    if (values.fault === undefined) insert?.endRow(run, line, firstCell, start, end);
    else
      insert?.refuseRow(
        run,
        line,
        firstCell,
        start,
        end,
        damaged(values.fault, doubtsEscapes ? ESCAPES_HINT : SQL_HINT),
      );
    // The usual ends save a step.
    if (values.isClosed && bytes[end] === COMMA && bytes[end + 1] === OPEN_BRACKET) return end + 1;
    const isOver = !values.isClosed || bytes[end] === SEMICOLON;
    this.expects = isOver ? 'statement' : 'end of rows';
    this.rowLine = lexer.sawBreak ? line + countLines(bytes, start, end) : line;
    return bytes[end] === SEMICOLON ? end + 1 : end;
  }

  private endOfRows(run: CellRun, start: number): number {
    const { lexer } = this;
    const { bytes } = lexer;
    if (bytes[start] === COMMA) {
      const next = lexer.endOfGap(start + 1);
      if (next > this.settled) return NEEDS_MORE;
      if (bytes[next] !== OPEN_BRACKET) return this.clause(run, start);
      this.expects = 'row';
      return next;
    }
    const mayGoOn = this.line === this.rowLine || startsClause(lexer, start);
    if (mayGoOn && lexer.endOfDelimiter(start) === start && !startsInsert(lexer, start)) return this.clause(run, start);
    this.expects = 'statement';
    return this.statement(run, start);
  }

  private clause(run: CellRun, start: number): number {
    const { tokens, end } = cutStatement(this.lexer, start);
    if (end > this.settled) return NEEDS_MORE;
    this.expects = 'statement';
    const text = tokens.join(' ');
    if (!IDLE_CLAUSE.test(text))
      run.addBadRow(damaged(`${excerpt(text)} follows a row of values`, SQL_HINT), this.line, start, end);
    return end;
  }

  private otherStatement(run: CellRun, start: number): number {
    const { lexer, line } = this;
    const statement = cutStatement(lexer, start);
    const { tokens, end } = statement;
    if (end > this.settled) return NEEDS_MORE;
    if (tokens.length === 0 && statement.fault === undefined) return end;
    if (/^copy$/i.test(tokens[0]) && / from stdin\b/i.test(tokens.join(' '))) return this.copy(start, end);
    const carried = carriedText(tokens);
    const isBookkeeping = statement.fault === undefined && BOOKKEEPING.test(lexer.textAt(start));
    const fault =
      carried !== undefined
        ? this.carrier(run, start, statement, carried)
        : isBookkeeping
          ? undefined
          : refusalOf(statement);
    if (fault) run.addBadRow(fault, line, start, end);
    else if (/^delimiter$/i.test(tokens[0])) lexer.setDelimiter(tokens.at(1) ?? '');
    else if (carried === undefined) {
      // A known head may now mean another table.
      if (/^(?:USE|\\C|\\CONNECT|(?:\w+ ){1,3}TABLE) /.test(verbsOf(tokens))) this.inserts.forget();
      this.pass.passOver(tokens, line);
    }
    return end;
  }

  private carrier(run: CellRun, start: number, { tokens, end }: Statement, quoted: string): BackupError | undefined {
    const { dialect, line, pass } = this;
    if (!dialect.isOurs)
      return damaged(
        'the query carries a row of a backup, whose CREATE statements are missing',
        'Import the whole file.',
      );
    this.carrierLine = line;
    if (!pass.carried) return undefined;
    const [firstCell, open] = [run.cells, run.text.length];
    run.text.utf8(quoted.slice(1, -1).replaceAll("''", "'"));
    const values = new SqlValues(new SqlLexer(dialect));
    values.lexer.begin(run.text.written(), true);
    try {
      const { layout } = pass.carried();
      values.row(run, open, /^show$/i.test(tokens[0]));
      if (values.fault !== undefined) throw damaged(values.fault, SQL_HINT);
      if (run.cells - firstCell !== layout.names.length) throw wrongCount(run.cells - firstCell, layout.names.length);
      run.endRow(layout, line, firstCell, start, end);
      return undefined;
    } catch (error) {
      run.cells = firstCell;
      return asFault(error);
    }
  }

  /** Its rows begin on the next line. */
  private copy(start: number, end: number): number {
    const { lexer } = this;
    const rowsAt = this.pastLineEnd(lexer.endOfLine(end));
    if (rowsAt > this.settled) return NEEDS_MORE;
    const head = lexer.bytes.subarray(start, end);
    this.insert = new Insert(head, [`${head.toString()}\n`, '\n\\.\n'], this.dialect, this.pass.layOut);
    this.expects = 'copied row';
    return rowsAt;
  }

  private copiedRow(run: CellRun, start: number): number {
    const { lexer, insert, line } = this;
    const end = lexer.endOfLine(start);
    const firstCell = run.cells;
    if (end > this.settled) return NEEDS_MORE;
    if (isWord(lexer.bytes, start, end, '\\.')) this.expects = 'statement';
    else if (addCopiedValues(run, lexer.bytes, start, end)) insert?.endRow(run, line, firstCell, start, end);
    else insert?.refuseRow(run, line, firstCell, start, end, damaged('the row has a wrong escape', SQL_HINT));
    return this.pastLineEnd(end);
  }

  private pastLineEnd(at: number): number {
    const { bytes, limit } = this.lexer;
    this.lexer.sawBreak = true;
    return Math.min(limit, bytes[at] === CARRIAGE_RETURN && bytes[at + 1] === LINE_FEED ? at + 2 : at + 1);
  }
}
