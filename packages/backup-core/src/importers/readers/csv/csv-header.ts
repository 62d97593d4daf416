import { damaged } from '../../../util/errors.js';
import { type Content, contentOf, isDated, isNumeric } from '../../rows/cell-content.js';
import { quotedNames } from '../../rows/field-names.js';
import { fieldOfHeader } from '../../rows/layout.js';
import type { ReadSettings } from '../../rows/rows.js';
import { findTime, noTimeColumn } from '../../rows/time-column.js';
import { type CsvRecord, firstRecords } from './csv-records.js';
import { type CsvMarks, QuotedCsv } from './quoted-csv.js';

// Every guess at where a table begins in a file is made here.

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down a header is looked for. */
const MOST_TITLES = 100;
/** The rows that show what the columns hold. */
const SAMPLE_ROWS = 20;
/** Names, units and what was done to the values. */
const MOST_HEADER_ROWS = 4;
const UNIT =
  /^(?:[[(].*[\])]|.*[°º%‰³²].*|deg(?:rees?)? ?[a-z]*|[a-zµμ]{1,4}\d?(?:[/·*^ ]-?[a-zµμ]{0,4}-?\d?)+|[munkMGhcdµμ]?(?:V|A|W|Wh|VA|var|Hz|Pa|bar|g|m|s|l|L|J|N|Nm|K|C|F|Ω|S)|[Cc]elsius|[Ff]ahrenheit|[Kk]elvin|[Pp]er ?cent|Prozent|knots|[Mm]et(?:er|re)s|[Ww]atts|\d+[sdn]|[Vv]olts|[Aa]mps|rpm|RPM|pp[mb]|psi|dB|lux|yr|mo|dy|hr|mn|min|mph|h|[Aa]vg|[Ss]mp|[Mm]in|[Mm]ax|[Tt]ot|[Ss]td|-+)$/;

const UNDER_TIME = /^$|time|date|zeit|utc|gmt|local|yy|hh/i;

/** Where the table of a file begins. */
export interface CsvHeader {
  readonly marks: CsvMarks;
  /** Absent if the user gave names to a file that has none. */
  readonly record: CsvRecord | undefined;
  readonly names: readonly string[];
  /** How many records that are not blank stand above it. */
  readonly titles: number;
  /** Those between it and the first row. */
  readonly unitRows: readonly CsvRecord[];
  readonly firstRows: readonly CsvRecord[];
  /** A data logger's file, in which quotes do not mark text. */
  readonly isLogger: boolean;
}

/** The start of a file, cut with one delimiter. */
class FileStart {
  readonly records: readonly CsvRecord[];
  private readonly contents: Content[][] = [];

  constructor(
    head: Buffer,
    readonly marks: CsvMarks,
    private readonly settings: ReadSettings,
  ) {
    this.records = firstRecords(head, new QuotedCsv(marks), MOST_TITLES + SAMPLE_ROWS);
  }

  get isLogger(): boolean {
    return this.records[0]?.cells[0] === 'TOA5' && this.records[0].cells.length > 1 && this.records.length > 1;
  }

  /** The last record to name a time column before the first that has a time in it. */
  namedHeader(): number | undefined {
    if (this.isLogger) return 1;
    const { timeColumn, tables = [] } = this.settings;
    const declared = tables.flatMap(({ entity }) => (entity.kind === 'device' ? [] : [entity.timeColumn]));
    const wanted = timeColumn === undefined ? [undefined, ...declared] : [timeColumn];
    let header: number | undefined;
    let timeCell = -1;
    for (const [at, { cells }] of this.records.slice(0, MOST_TITLES).entries()) {
      if (cells.length < 2) continue;
      if (header !== undefined && /\d/.test(cells[timeCell] ?? '')) break;
      const written = namesInHeader(cells);
      const names = written.map((name) => fieldOfHeader(name).nodes[0]);
      const found = wanted
        .flatMap((name) => [findTime(names, name), findTime(written, name)])
        .find((cell) => cell >= 0);
      // A title such as `Date,2024-01-01` names no column.
      if (found !== undefined && !this.contentsOf(at).some(isDated)) [header, timeCell] = [at, found];
    }
    return header === undefined ? undefined : this.aboveUnits(header);
  }

  /** The first record that has a date where most of those after it have one, and is as wide. */
  firstDatedRow(): number | undefined {
    const at = this.records.slice(0, MOST_TITLES).findIndex(({ cells }, index) => {
      const cell = cells.length < 2 ? -1 : this.contentsOf(index).findIndex(isDated);
      if (cell < 0) return false;
      const later = this.records.slice(index + 1, index + 1 + SAMPLE_ROWS);
      const isAlike = (other: CsvRecord, step: number): boolean =>
        other.cells.length === cells.length && isDated(this.contentsOf(index + 1 + step)[cell]);
      const alike = later.map(isAlike);
      // No title has two such lines.
      if (alike[0] && this.contentsOf(index).some(isNumeric)) return true;
      const endsAlike = alike.slice(-3).includes(true) || later.length === 0;
      // Lines such as `Start,2024-01-01` in a title are followed by the real header.
      const isTitle = later
        .slice(0, SAMPLE_ROWS / 2)
        .some((_, step) => this.isNames(index + 1 + step) && this.namesMore(index + 1 + step, index));
      return endsAlike && !isTitle && 2 * alike.filter(Boolean).length >= later.length;
    });
    return at < 0 ? undefined : at;
  }

  /** The record of names above a row, if there is one. Those between them are rows too, though bad ones. */
  headerAbove(row: number): number | undefined {
    const width = this.records[row].cells.length;
    const fits = (at: number): boolean =>
      at >= 0 && this.records[at].cells.length > 1 && width - this.records[at].cells.length <= 1;
    let above = row - 1;
    while (above >= 0 && !this.isNames(above)) above--;
    if (fits(above)) return this.aboveUnits(above);
    // Columns may be named by numbers, such as depths, but the time's is not.
    const timeName = fits(row - 1) ? this.records[row - 1].cells[this.contentsOf(row).findIndex(isDated)] : '0';
    return this.topOfRows(row) >= row - 1 && !/\d/.test(timeName) ? row - 1 : undefined;
  }

  /** The first of the records that are as wide as a row, and lead up to it. */
  topOfRows(row: number): number {
    let top = row;
    while (top > 0 && this.records[top - 1].cells.length === this.records[row].cells.length) top--;
    return top;
  }

  /** Whether the first record has values where a header would have names. */
  startsWithNumbers(): boolean {
    const contents = this.records.length > 0 ? this.contentsOf(0) : [];
    return contents.length > 1 && (isNumeric(contents[0]) || contents.includes('large number'));
  }

  headerAt(at: number): CsvHeader {
    const { records, marks, isLogger } = this;
    let first = at + 1;
    while (first < at + MOST_HEADER_ROWS && this.isUnitRow(first, at)) first++;
    const names = namesInHeader(records[at].cells, this.hasRowNames(at, first));
    const firstRows = records.slice(first, first + SAMPLE_ROWS);
    return {
      marks,
      record: records[at],
      names,
      titles: at,
      unitRows: records.slice(at + 1, first),
      firstRows,
      isLogger,
    };
  }

  withoutHeader(first: number): CsvHeader {
    const { records, marks } = this;
    const firstRows = records.slice(first, first + SAMPLE_ROWS);
    return { marks, record: undefined, names: [], titles: first, unitRows: [], firstRows, isLogger: false };
  }

  private contentsOf(at: number): Content[] {
    return (this.contents[at] ??= this.records[at].cells.map((cell) => contentOf(cell, this.settings.datePattern)));
  }

  isNames(at: number): boolean {
    const { cells, fault } = this.records[at];
    return (
      !fault && cells.length > 1 && this.contentsOf(at).every((content) => content === 'word' || content === 'nothing')
    );
  }

  /** Whether the rows under a record of names have their date in another place, or are of another width, than a row above it. */
  private namesMore(names: number, row: number): boolean {
    if (names + 1 >= this.records.length) return false;
    const [above, below] = [this.contentsOf(row), this.contentsOf(names + 1)];
    return (
      below.some(isDated) && (below.length !== above.length || below.findIndex(isDated) !== above.findIndex(isDated))
    );
  }

  /** Goes up from rows of units to the names above them. */
  private aboveUnits(at: number): number {
    const areUnits = ({ cells }: CsvRecord): boolean => {
      const filled = cells.slice(1).filter((cell) => cell.trim() !== '');
      return 2 * filled.filter((cell) => UNIT.test(cell.trim())).length >= filled.length;
    };
    const filledIn = ({ cells }: CsvRecord): number => cells.filter((cell) => cell.trim() !== '').length;
    const { records } = this;
    let header = at;
    for (let above = at - 1; above > at - MOST_HEADER_ROWS && above >= 0 && areUnits(records[above + 1]); above--) {
      const [names, under] = [namesInHeader(records[above].cells), namesInHeader(records[at].cells)];
      if (
        !this.isNames(above) ||
        records[above].cells.length !== records[at].cells.length ||
        names.length < under.length
      )
        break;
      // Single letters may as well be the names, under a title.
      const timeCell = findTime(under, undefined);
      const isTitle = timeCell >= 0 && findTime(names, undefined) !== timeCell && records[above].cells[timeCell] !== '';
      if (isTitle && under.every((name, cell) => cell === timeCell || name.length === 1)) break;
      if (!areUnits(records[above]) && filledIn(records[above]) >= records[above].cells.length - 1) header = above;
    }
    return header;
  }

  /** A row without a time or any number, with a word above a column of numbers. */
  private isUnitRow(at: number, header: number): boolean {
    if (at >= this.records.length || this.records[at].text === this.records[header].text) return false;
    if (this.isLogger) return !isDated(this.contentsOf(at)[0]);
    const { cells, fault } = this.records[at];
    // What is only counted has the unit 1.
    const isUnit = (content: Content, cell: number): boolean =>
      content === 'word' ||
      content === 'nothing' ||
      (cell > 0 && cells[cell] === '1' && cells.some((each) => UNIT.test(each)));
    if (fault || !this.contentsOf(at).every(isUnit)) return false;
    // A row such as `error,ERR,ERR` is a bad one.
    if (!cells.some((cell) => UNIT.test(cell.trim())) && !UNDER_TIME.test(cells[0].trim())) return false;
    const rows = [...this.records.keys()].slice(at + 1, at + 1 + SAMPLE_ROWS);
    return this.contentsOf(at).some((content, cell) => {
      const isOfValues = cell !== findTime(this.records[header].cells, this.settings.timeColumn);
      return content === 'word' && isOfValues && rows.some((row) => isNumeric(this.contentsOf(row)[cell]));
    });
  }

  /** R gives each row a first cell that the header does not name, and quotes it unless it quotes nothing. */
  private hasRowNames(header: number, first: number): boolean {
    const { cells: names } = this.records[header];
    const rows = this.records.slice(first, first + SAMPLE_ROWS);
    if (rows.length === 0 || rows.some(({ cells }) => cells.length !== names.length + 1)) return false;
    if (rows.every(({ cells }) => cells[names.length].trim() === '') || isDated(this.contentsOf(first)[0]))
      return false;
    const timeCell = findTime(names, this.settings.timeColumn);
    const hasDate = timeCell < 0 ? this.contentsOf(first).some(isDated) : isDated(this.contentsOf(first)[timeCell + 1]);
    return hasDate || rows.every(({ quoted }) => quoted[0]);
  }
}

/** Finds the delimiter and the header. */
export function findHeader(head: Buffer, settings: ReadSettings): CsvHeader {
  const { quote = '"', escape = quote, header: given } = settings;
  const names = given?.split(',').map((name) => name.trim());
  const own = names ? { ...settings, timeColumn: undefined } : settings;
  const starts: FileStart[] = [];
  const found = (header: CsvHeader): CsvHeader => (names ? { ...header, names } : header);
  for (const delimiter of settings.delimiter === undefined ? DELIMITERS : [settings.delimiter]) {
    const start = new FileStart(head, { delimiter, quote, escape }, own);
    const named = start.namedHeader();
    if (named !== undefined && (named === 0 || (start.firstDatedRow() ?? Infinity) > named))
      return found(start.headerAt(named));
    starts.push(start);
  }
  if (head.includes(0)) throw damaged('the text holds NUL bytes', 'If the file is UTF-16, give -cs utf-16le.');
  // A decimal comma also cuts a row into cells, so commas are tried last.
  const ordered = [...starts.slice(1), starts[0]];
  const rows = ordered.map((start) => start.firstDatedRow());
  for (const [at, start] of ordered.entries()) {
    const header = rows[at] === undefined ? undefined : start.headerAbove(rows[at]);
    if (header !== undefined && (!names || start.isNames(header))) return found(start.headerAt(header));
  }
  for (const [at, start] of ordered.entries()) {
    const first = rows[at] !== undefined ? start.topOfRows(rows[at]) : start.startsWithNumbers() ? 0 : undefined;
    if (first === undefined) continue;
    if (names) return found(start.withoutHeader(first));
    throw damaged(
      `the file has no header line: line ${start.records[first].line} has the values ${quotedNames(start.records[first].cells)}`,
      'Name its columns with --header, as in --header time,device,rpm, or add a line of names.',
    );
  }
  const widest = widestNames(ordered);
  if (widest) return found(widest.start.headerAt(widest.at));
  throw noTimeColumn(starts[0].records[0]?.cells ?? [], settings.timeColumn);
}

/** The first of the widest records that have no number. */
function widestNames(starts: readonly FileStart[]): { start: FileStart; at: number } | undefined {
  let widest: { start: FileStart; at: number } | undefined;
  let width = 1;
  for (const start of starts) {
    for (const [at, { cells }] of start.records.entries()) {
      if (cells.length > width && start.isNames(at)) [widest, width] = [{ start, at }, cells.length];
    }
  }
  return widest;
}

/** Trimmed, without the empty cells at the end. A column without a name is called after its place. */
function namesInHeader(cells: readonly string[], hasRowNames: boolean = false): string[] {
  const names = [...(hasRowNames ? [''] : []), ...cells.map((cell) => cell.trim())];
  while (names.at(-1) === '') names.pop();
  return names.map((name, index) => name || `column${index + 1}`);
}
