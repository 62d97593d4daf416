import type { DataType } from '../../../model/data-type.js';
import { type BackupError, damaged } from '../../../util/errors.js';
import type { CellRun } from '../../rows/cell-run.js';
import { asFault, type Cell, type EntityName, excerpt, type RowLayout } from '../../rows/rows.js';
import { BytePattern } from '../byte-pattern.js';
import { readPostgresWords } from './postgres-rows.js';
import { tokensOf } from './sql-cutter.js';
import type { SqlDialect } from './sql-dialect.js';
import { countLines } from './sql-lexer.js';
import { listAt } from './sql-names.js';
import { SQL_HINT } from './sql-verbs.js';

/** The heads that are kept, counted with roughly what each costs besides. */
const MOST_HEAD_BYTES = 2 << 20;
const LEAST_HEAD_BYTES = 100;
/** They say what a server does with a row that it has, which here is for `--if-exists` to say. */
const MODIFIER = /^(?:delayed|high_priority|low_priority|ignore|or|replace|abort|fail)$/i;

/** The part of an insert, or of a COPY, that stands before its rows. Its names are as they are written. */
export interface InsertHead {
  readonly target: string;
  readonly columns: readonly string[] | undefined;
  readonly aligned: boolean;
}

export interface InsertLayout {
  readonly layout: RowLayout;
  /** Unless the rows go to the user's device. */
  readonly entity?: EntityName | undefined;
  /** Of its columns, in a script of PostgreSQL's. */
  readonly postgresTypes?: readonly (DataType | undefined)[] | undefined;
  readonly takesAnyCount?: boolean;
}

/** `samples` are the values of the first row, if they are known. */
export type LayOutInsert = (head: InsertHead, samples: readonly Cell[] | undefined) => InsertLayout;

export function wrongCount(values: number, columns: number): BackupError {
  return damaged(`the row has ${values} values for ${columns} columns`, SQL_HINT);
}

/** Reads `INSERT INTO x(a, b) [ALIGNED] VALUES`, or `COPY x (a, b) FROM stdin`. */
function parseHead(tokens: readonly string[]): InsertHead {
  const isCopy = /^copy$/i.test(tokens[0]);
  let at = 1;
  while (!isCopy && MODIFIER.test(tokens[at] ?? '')) at++;
  if (/^into$/i.test(tokens[at] ?? '')) at++;
  const [items, after] = tokens[at + 1] === '(' ? listAt(tokens, at + 1) : [undefined, at + 1];
  const rest = tokens.slice(after).join(' ');
  if (isCopy && !/^from stdin$/i.test(rest))
    throw damaged('the rows of a COPY with options cannot be read', 'Save them as a CSV file, and import that.');
  const isPlain = isCopy || /^(?:aligned |overriding system value )?values$/i.test(rest);
  if (!isPlain || items?.some((item) => item.length !== 1))
    throw damaged(`${excerpt(tokens.join(' '))} is not an insert of plain values`, SQL_HINT);
  return { target: tokens[at], columns: items?.map(([name]) => name), aligned: /^aligned /i.test(rest) };
}

/** All statements with one head. That is parsed once, when its first row comes. */
export class Insert {
  /** The one that followed it last time. */
  next: Insert | undefined = undefined;
  readonly pattern: BytePattern;
  readonly lines: number;
  readonly isTree: boolean;
  private readonly text: string;
  private parsed: InsertHead | undefined = undefined;
  private known: InsertLayout | undefined = undefined;

  /** `around` is what makes a statement of the text of one row, unless that is one. */
  constructor(
    bytes: Buffer,
    private readonly around: RowLayout['around'],
    private readonly dialect: SqlDialect,
    private readonly layOut: LayOutInsert,
  ) {
    this.text = bytes.toString();
    this.pattern = new BytePattern(bytes);
    this.lines = countLines(bytes, 0, bytes.length);
    this.isTree = /^\s*\w+\s+into\s+root\./i.test(this.text);
  }

  /** Whether it names its table as MySQL does. */
  get hasBackticks(): boolean {
    return /^[\w\s]*(?:\w\.)?`/.test(this.text) && !this.isTree;
  }

  get head(): InsertHead {
    return (this.parsed ??= parseHead(tokensOf(this.text, this.dialect)));
  }

  /** The first row's cells are the run's last, unless `firstCell` is undefined. */
  layoutFor(run: CellRun, firstCell: number | undefined): InsertLayout {
    if (this.known) return this.known;
    const samples = firstCell === undefined ? undefined : cellsFrom(run, firstCell);
    const found = this.layOut(this.head, samples);
    return (this.known = { ...found, layout: { ...found.layout, around: this.around } });
  }

  /** Makes a row, good or bad, of the run's last cells. */
  endRow(run: CellRun, line: number, firstCell: number, start: number, end: number): void {
    try {
      const { layout, postgresTypes, takesAnyCount } = this.layoutFor(run, firstCell);
      const count = run.cells - firstCell;
      if (count !== layout.names.length && !takesAnyCount) throw wrongCount(count, layout.names.length);
      if (postgresTypes) readPostgresWords(run, firstCell, postgresTypes);
      run.endRow(layout, line, firstCell, start, end);
    } catch (error) {
      this.refuseRow(run, line, firstCell, start, end, asFault(error));
    }
  }

  refuseRow(run: CellRun, line: number, firstCell: number, start: number, end: number, fault: BackupError): void {
    run.cells = firstCell;
    run.addBadRow(fault, line, start, end, { around: this.around });
  }
}

function cellsFrom(run: CellRun, firstCell: number): Cell[] {
  return Array.from({ length: run.cells - firstCell }, (_, at) => run.cellAt(firstCell + at));
}

/** Knows the heads that a script has had. */
export class Inserts {
  private readonly byText: Map<string, Insert> = new Map();
  private size: number = 0;
  private last: Insert | undefined = undefined;

  constructor(private readonly make: (head: Buffer) => Insert) {}

  /** The one at `start`, if it is the last one again, or follows it as before. */
  expectedAt(run: CellRun, start: number, limit: number): Insert | undefined {
    const { last } = this;
    if (last === undefined) return undefined;
    if (last.next?.pattern.isAt(run.text.view, start, limit)) return (this.last = last.next);
    return last.pattern.isAt(run.text.view, start, limit) ? last : undefined;
  }

  withHead(bytes: Buffer, start: number, end: number): Insert {
    const key = bytes.toString('latin1', start, end);
    let insert = this.byText.get(key);
    if (!insert) {
      if (this.size > MOST_HEAD_BYTES) this.forget();
      insert = this.make(bytes.subarray(start, end));
      this.byText.set(key, insert);
      this.size += LEAST_HEAD_BYTES + key.length;
    }
    if (this.last) this.last.next = insert;
    return (this.last = insert);
  }

  forget(): void {
    this.byText.clear();
    [this.size, this.last] = [0, undefined];
  }
}
