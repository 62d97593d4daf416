import { unescapeCsvText } from '../../../formats/csv/csv-escapes.js';
import { APOSTROPHE, byteSet, hasAt, HASH, LINE_FEED } from '../../../formats/text/ascii.js';
import { damaged } from '../../../util/errors.js';
import { BARE_CELL, type CellRun, NULL_CELL, TEXT_CELL } from '../../rows/cell-run.js';
import type { ReadSettings, RowLayout } from '../../rows/rows.js';
import { isMissingWord, LONGEST_MISSING_WORD } from '../../values/number-spellings.js';
import { type CsvCutter, isLineEnd, type RecordPlace } from './csv-cutter.js';
import { isMarkAt } from './quoted-csv.js';

const MEND_HINT = 'Mend the line, or go on without such lines with --error-output.';
const ESCAPE_HINT = `If a backslash stands before the quotes inside its texts, give --escape "\\\\". Otherwise mend the line, or go on without such lines with --error-output.`;
const SPACES = byteSet(' \t');
/** What a spreadsheet saves for a time that it cannot show. */
const SPREADSHEET_ERROR = /^#(?:#+|N\/A|[A-Z/0]+[!?])$/;
const MISSING_WORD_STARTS = byteSet('nN#\\');

/** How the records under one header become rows. */
export interface CsvTable {
  readonly layout: RowLayout;
  /** The line of the first row. */
  readonly firstLine: number;
  /** A line that may come again among the rows. */
  readonly headerLine?: string | undefined;
  /** Absent if every quoted cell is a text, and nothing is to be trimmed. */
  readonly byHand?: HandWriting;
}

export interface HandWriting {
  /** Whether there are spaces around bare cells. */
  readonly isPadded: boolean;
  /** A cell that holds this has its quotes for that reason, and may be a number. */
  readonly delimiter: Buffer | undefined;
  /** Whether even numbers may stand in quotes. */
  readonly quotesSayNothing: boolean;
  /** The writer is known to quote each text, so a row needs no bare value to show that. */
  readonly quotesEveryText?: boolean;
  /** Only in a file of ours does an apostrophe escape a formula. */
  readonly mayBeOurs: boolean;
}

/** Makes rows of the records of a table. */
export class CsvRows {
  private readonly headerLine: Buffer;
  private readonly width: number;

  constructor(
    private readonly table: CsvTable,
    private readonly settings: ReadSettings,
  ) {
    this.headerLine = Buffer.from(table.headerLine ?? '');
    this.width = table.layout.names.length;
  }

  readonly take = (run: CellRun, record: Readonly<RecordPlace>, cutter: CsvCutter): void => {
    const { layout, byHand } = this.table;
    const { line, firstCell, start, end } = record;
    const isRow = this.isRow(run, record, cutter);
    const fault = isRow ? (cutter.fault ?? this.faultOf(run, record)) : undefined;
    if (!isRow || fault !== undefined) run.cells = firstCell;
    if (fault !== undefined) {
      const hint = run.text.bytes.subarray(start, end).includes('\\"') && byHand ? ESCAPE_HINT : MEND_HINT;
      run.addBadRow(damaged(fault, hint), line, start, end, layout);
    } else if (isRow) {
      run.cells = firstCell + this.width;
      if (byHand?.isPadded) trimCells(run, firstCell);
      if (byHand && cutter.hasQuotes) settleQuotes(run, firstCell, byHand);
      run.endRow(layout, line, firstCell, start, end);
    }
  };

  private isRow(run: CellRun, { line, firstCell, start, end }: RecordPlace, { fault }: CsvCutter): boolean {
    const { layout, firstLine } = this.table;
    const { bytes } = run.text;
    if (line < firstLine || (fault === undefined && areBlank(run, firstCell))) return false;
    if (end - start === this.headerLine.length && hasAt(bytes, start, this.headerLine)) return false;
    if (bytes[start] !== HASH || layout.timeCell !== 0 || layout.spelling === 'exact') return true;
    if (
      SPREADSHEET_ERROR.test(bytes.toString('latin1', start, run.words[2 * firstCell + 1])) &&
      run.cells > firstCell + 1
    )
      return true;
    this.settings.notify('lines that start with # were passed over as comments');
    return false;
  }

  private faultOf(run: CellRun, { line, firstCell, end }: RecordPlace): string | undefined {
    const { width, settings } = this;
    const count = run.cells - firstCell;
    if (count < width || !areBlank(run, firstCell + width)) return `the row has ${count} cells and the header ${width}`;
    const last = run.text.bytes[end - 1];
    if (settings.endsLines && last !== LINE_FEED) return 'the last line was cut short';
    if (this.table.layout.spelling === 'exact' && !isLineEnd(last))
      settings.notify(`line ${line} has no line end, so the file may have been cut short`);
    return undefined;
  }
}

/** Of the run's last cells, from this one on. */
export function areBlank({ cells, words, text }: CellRun, first: number): boolean {
  for (let cell = first; cell < cells; cell++) {
    for (let at = words[2 * cell]; at < words[2 * cell + 1]; at++) if (!SPACES[text.bytes[at]]) return false;
  }
  return true;
}

function trimCells({ cells, kinds, words, text: { bytes } }: CellRun, first: number): void {
  for (let cell = first; cell < cells; cell++) {
    if (kinds[cell] !== BARE_CELL) continue;
    const at = 2 * cell;
    while (words[at] < words[at + 1] && SPACES[bytes[words[at]]]) words[at]++;
    while (words[at] < words[at + 1] && SPACES[bytes[words[at + 1] - 1]]) words[at + 1]--;
    if (words[at] === words[at + 1]) kinds[cell] = NULL_CELL;
  }
}

/** Quotes mark text only if the writer left a value bare. If it left only words such as NULL bare, those are no values. */
function settleQuotes(run: CellRun, first: number, writing: HandWriting): void {
  const { delimiter, quotesSayNothing, quotesEveryText = false, mayBeOurs } = writing;
  const { cells, kinds, words } = run;
  let bare = first;
  while (bare < cells && (kinds[bare] !== BARE_CELL || isMissing(run, bare))) bare++;
  const quotesTell = quotesEveryText || (bare < cells && !quotesSayNothing);
  for (let cell = first; cell < cells; cell++) {
    const start = words[2 * cell];
    const end = words[2 * cell + 1];
    const { bytes } = run.text;
    if (kinds[cell] !== TEXT_CELL) {
      if (bare === cells) kinds[cell] = NULL_CELL;
    } else if (!quotesTell) kinds[cell] = start === end ? NULL_CELL : BARE_CELL;
    else if (mayBeOurs && start < end && bytes[start] === APOSTROPHE)
      run.setCell(cell, { type: 'TEXT', value: unescapeCsvText(bytes.subarray(start, end)) });
    else if (delimiter && holds(bytes, start, end, delimiter)) kinds[cell] = BARE_CELL;
  }
}

function isMissing({ words, text: { bytes } }: CellRun, cell: number): boolean {
  const start = words[2 * cell];
  const end = words[2 * cell + 1];
  const mayBe = MISSING_WORD_STARTS[bytes[start]] === 1 && end - start <= LONGEST_MISSING_WORD;
  return mayBe && isMissingWord(bytes.toString('latin1', start, end));
}

function holds(bytes: Buffer, start: number, end: number, mark: Buffer): boolean {
  const first = mark[0];
  for (let at = start; at < end; at++) if (bytes[at] === first && isMarkAt(bytes, at, mark)) return true;
  return false;
}
