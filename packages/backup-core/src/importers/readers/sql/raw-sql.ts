import {
  APOSTROPHE,
  CARRIAGE_RETURN,
  CLOSE_BRACKET,
  LINE_FEED,
  OPEN_BRACKET,
  QUOTE,
  SEMICOLON,
  SPACE,
  TAB,
} from '../../../formats/text/ascii.js';
import { type BackupError, damaged } from '../../../util/errors.js';
import type { CellRun } from '../../rows/cell-run.js';
import { asFault, excerpt, type TypeLookup } from '../../rows/rows.js';
import { NEEDS_MORE, type RecordScanner } from '../../rows/text-runs.js';
import { BytePattern } from '../byte-pattern.js';
import { Insert, Inserts, type LayOutInsert } from './inserts.js';
import { addPlainValues, addValuesWithQuotes } from './raw-values.js';
import type { SqlDialect } from './sql-dialect.js';
import { SQL_HINT } from './sql-verbs.js';

const END_OF_HEAD = /\) +(?:aligned +)?values ?\(/i;

/** How one tool writes inserts: a row each, with text between quotes and nothing escaped. */
export interface RawStyle {
  /** How every statement begins. */
  readonly opening: string;
  /** Matches a file's first statement. */
  readonly first: RegExp;
  readonly quote: number;
}

export const JAVA_TOOL_SQL: RawStyle = {
  opening: ' insert into root.',
  first: /^ insert into root\..* {2}values \(/,
  quote: QUOTE,
};

export const RAW_STYLES: readonly RawStyle[] = [
  JAVA_TOOL_SQL,
  { opening: 'INSERT INTO root.', first: /^INSERT INTO root\.(?=.*\(TIMESTAMP,).* VALUES \(/, quote: QUOTE },
  { opening: 'insert into ', first: /^insert into (?!root\.|`).*\) values\(/, quote: APOSTROPHE },
];

/** Cuts the inserts of one of those tools. One ends with `);` at the end of a line, if the next or the file's end follows. */
export class RawScanner implements RecordScanner {
  line: number = 1;
  /** The first in which a text may hold a quote. */
  quoteLine: number | undefined = undefined;
  private readonly opening: BytePattern;
  private readonly inserts: Inserts;
  /** The line ends of the last statement. */
  private lines: number = 0;

  constructor(
    private readonly style: RawStyle,
    dialect: SqlDialect,
    layOut: LayOutInsert,
    private readonly typeOf: TypeLookup,
  ) {
    this.opening = new BytePattern(Buffer.from(style.opening.trimStart()));
    this.inserts = new Inserts((head) => new Insert(head, undefined, dialect, layOut));
  }

  next(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const end = this.endOfStatement(run, bytes, start);
    if (end === bytes.length && !isLast) return NEEDS_MORE;
    const firstCell = run.cells;
    let last = end;
    while (last > start && bytes[last - 1] <= SPACE) last--;
    try {
      if (last > start) this.addRow(run, bytes, start, last, end);
    } catch (error) {
      run.cells = firstCell;
      run.addBadRow(asFault(error), this.line, start, end);
    }
    this.line += this.lines;
    return end;
  }

  private endOfStatement(run: CellRun, bytes: Buffer, start: number): number {
    const limit = bytes.length;
    this.lines = 0;
    for (let at = bytes.indexOf(LINE_FEED, start); at >= 0; at = bytes.indexOf(LINE_FEED, at)) {
      let last = at > start && bytes[at - 1] === CARRIAGE_RETURN ? at - 1 : at;
      while (last > start && (bytes[last - 1] === SPACE || bytes[last - 1] === TAB)) last--;
      for (; at < limit && (bytes[at] === LINE_FEED || bytes[at] === CARRIAGE_RETURN); at++) {
        if (bytes[at] === LINE_FEED) this.lines++;
      }
      if (at === limit) break;
      const opensNext = this.opening.isAt(run.text.view, bytes[at] === SPACE ? at + 1 : at, limit);
      if (opensNext && endsInsert(bytes, start, last)) return at;
    }
    return limit;
  }

  /** `last` is where the statement ends, without the spaces after it. */
  private addRow(run: CellRun, bytes: Buffer, start: number, last: number, end: number): void {
    const { quote } = this.style;
    const insert = endsInsert(bytes, start, last) ? this.insertAt(run, bytes, start, last) : undefined;
    if (!insert) throw damaged('the statement is not a whole insert', SQL_HINT);
    const { columns, target } = insert.head;
    if (!columns) throw damaged(`the insert into ${excerpt(target)} names no columns`, SQL_HINT);
    const firstCell = run.cells;
    const first = start + insert.pattern.length + 1;
    if (addPlainValues(run, bytes, first, last - 2, columns.length, quote)) {
      insert.endRow(run, this.line, firstCell, start, end);
      return;
    }
    const { layout, entity } = insert.layoutFor(run, undefined);
    const outcome = addValuesWithQuotes(run, bytes, first, last - 2, columns.length, quote, (index) => {
      const type = index === layout.timeCell ? 'TIMESTAMP' : entity && this.typeOf(entity, layout.names[index]);
      return type && (type === 'TEXT' || type === 'STRING');
    });
    if (outcome === 'unfit') throw damaged(`the values do not fit the ${columns.length} columns`, SQL_HINT);
    if (outcome === 'ambiguous') run.faults.set(run.rows, { fault: ambiguity() });
    this.quoteLine ??= this.line;
    run.endRow(layout, this.line, firstCell, start, end);
  }

  private insertAt(run: CellRun, bytes: Buffer, start: number, last: number): Insert | undefined {
    const expected = this.inserts.expectedAt(run, start, last);
    if (expected && bytes[start + expected.pattern.length] === OPEN_BRACKET) return expected;
    const match = END_OF_HEAD.exec(bytes.toString('latin1', start, last));
    return match ? this.inserts.withHead(bytes, start, start + match.index + match[0].length - 1) : undefined;
  }
}

function endsInsert(bytes: Buffer, start: number, end: number): boolean {
  return end - start >= 2 && bytes[end - 2] === CLOSE_BRACKET && bytes[end - 1] === SEMICOLON;
}

function ambiguity(): BackupError {
  return damaged(
    'the insert is ambiguous: its text holds quotes and commas, so nothing says where one value ends',
    'Go on without such rows with --error-output and enter them by hand, or export again as CSV.',
  );
}
