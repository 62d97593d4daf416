import { CLOSE_SQUARE, COMMA, LINE_FEED, OPEN_BRACE, OPEN_SQUARE, SPACE, TAB } from '../../../formats/text/ascii.js';
import { type BackupError, damaged } from '../../../util/errors.js';
import type { CellRun } from '../../rows/cell-run.js';
import { checkColumnCount } from '../../rows/row-limits.js';
import { asFault } from '../../rows/rows.js';
import { NEEDS_MORE, type RecordScanner } from '../../rows/text-runs.js';
import type { JsonLayouts } from './json-layouts.js';
import { JSON_HINT, JsonParser } from './json-parser.js';
import type { OurRows } from './our-rows.js';

const LONGEST_INDENT = 64;
/** Keys that are data, such as ids, would otherwise fill the memory. */
const MOST_IDLE_FIELDS = 1 << 16;

function isBlank(byte: number): boolean {
  return byte === SPACE || byte === TAB;
}

/** Cuts the objects of JSON Lines or of one array, however they are spread over lines. */
export class JsonRecords implements RecordScanner {
  line: number = 1;
  isInArray: boolean = false;
  private readonly parser: JsonParser = new JsonParser();
  /** The blanks before the last record. After a bad one, the next that is indented alike starts afresh. */
  private indent: number = 0;
  /** Since the last object. An array of other values, or of none, is one row and not a list of rows. */
  private commas: number = 0;
  private readonly notAnObject: BackupError = damaged('the record is not an object', JSON_HINT);

  constructor(
    private readonly layouts: JsonLayouts,
    private readonly ours: OurRows | undefined,
  ) {}

  next(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const byte = bytes[start];
    if (byte <= SPACE) return this.spaces(bytes, start, isLast);
    if (this.isInArray && byte === COMMA) {
      checkColumnCount(++this.commas);
      this.indent = 0;
      return start + 1;
    }
    if (byte === (this.isInArray ? CLOSE_SQUARE : OPEN_SQUARE)) {
      this.isInArray = !this.isInArray;
      return start + 1;
    }
    if (byte === OPEN_BRACE) this.commas = 0;
    return this.record(run, bytes, start, isLast);
  }

  private spaces(bytes: Buffer, start: number, isLast: boolean): number {
    let end = start;
    while (end < bytes.length && bytes[end] <= SPACE) end++;
    if (end === bytes.length && !isLast) end -= LONGEST_INDENT;
    if (end <= start) return NEEDS_MORE;
    this.countLines(bytes, start, end);
    let blanks = 0;
    while (end - blanks > start && isBlank(bytes[end - blanks - 1])) blanks++;
    this.indent = blanks;
    return end;
  }

  private record(run: CellRun, bytes: Buffer, start: number, isLast: boolean): number {
    const { parser } = this;
    const firstCell = run.cells;
    if (parser.fieldCount > MOST_IDLE_FIELDS + 2 * parser.values) {
      parser.forgetFields();
      this.layouts.forgetFields();
    }
    try {
      parser.record(run, bytes, start);
    } catch (error) {
      run.cells = firstCell;
      return this.passBroken(run, bytes, start, isLast, asFault(error));
    }
    if (parser.at === bytes.length && !isLast) {
      run.cells = firstCell;
      return NEEDS_MORE;
    }
    const isObject = run.cells === firstCell || parser.fields[0] !== parser.root;
    const fault = parser.fault ?? (isObject ? this.addRow(run, firstCell, start) : this.notAnObject);
    if (fault) {
      run.cells = firstCell;
      run.addBadRow(fault, this.line, start, parser.at);
    }
    this.line += parser.lines;
    return parser.at;
  }

  private addRow(run: CellRun, firstCell: number, start: number): BackupError | undefined {
    const { fields, at: end } = this.parser;
    try {
      this.ours?.adapt(run, firstCell, fields);
      checkColumnCount(run.cells - firstCell);
      run.endRow(this.layouts.of(run, firstCell, fields), this.line, firstCell, start, end);
      return undefined;
    } catch (error) {
      return asFault(error);
    }
  }

  /** Makes a bad row of all up to the next record. */
  private passBroken(run: CellRun, bytes: Buffer, start: number, isLast: boolean, fault: BackupError): number {
    const next = this.nextRecordLine(bytes, start);
    if (!isLast && (next < 0 || this.parser.at >= bytes.length)) return NEEDS_MORE;
    if (next < 0 && bytes.findLast((byte) => byte > SPACE) === CLOSE_SQUARE) this.isInArray = false;
    const end = next < 0 ? bytes.length : next;
    run.addBadRow(fault, this.line, start, end);
    this.countLines(bytes, start, end);
    return end;
  }

  /** The end of the line before it, or -1. */
  private nextRecordLine(bytes: Buffer, start: number): number {
    for (let end = bytes.indexOf(LINE_FEED, start); end >= 0; end = bytes.indexOf(LINE_FEED, end + 1)) {
      let at = end + 1;
      while (at < bytes.length && isBlank(bytes[at])) at++;
      if (at - end - 1 === this.indent && bytes[at] === OPEN_BRACE) return end;
    }
    return -1;
  }

  private countLines(bytes: Buffer, start: number, end: number): void {
    for (let at = start; at < end; at++) if (bytes[at] === LINE_FEED) this.line++;
  }
}
