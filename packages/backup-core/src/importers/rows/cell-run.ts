import { isUtf8 } from 'node:buffer';
import { MAX_TIME, MIN_TIME, NANOS_PER_TICK, type Precision, PRECISIONS } from '../../model/precision.js';
import { ByteWriter } from '../../util/bytes.js';
import type { BackupError } from '../../util/errors.js';
import type { Cell, Row, RowLayout, TypedCell } from './rows.js';

// The kinds of cells. Each cell has two words, whose meaning depends on its kind.

export const NULL_CELL = 0;
/** From here to `BLOB_CELL`, the words are a start and an end in the run's text. A bare cell's type depends on its column. */
export const BARE_CELL = 1;
export const TEXT_CELL = 2;
/** Text of JSON, which has no other way to hold bytes. */
export const JSON_TEXT_CELL = 3;
/** Text of our own JSON format, which writes every BLOB so. */
export const BACKUP_TEXT_CELL = 4;
export const BLOB_CELL = 5;
/** From here to `INT64_CELL`, the words are an integer: its low word, then its high one. */
export const BOOLEAN_CELL = 6;
/** The number yyyymmdd. */
export const DATE_CELL = 7;
export const INT32_CELL = 8;
export const INT64_CELL = 9;
/** The words of these two are a double. */
export const FLOAT_CELL = 10;
export const DOUBLE_CELL = 11;
/** The first word is a place in the run's list of other cells. */
const OTHER_CELL = 12;
/**
 * This and the next kinds are a decimal of up to 15 digits, with one place, two places and so on. The words are the
 * nearest double, which no other such decimal has.
 */
export const FIRST_DECIMAL_CELL = 13;
export const MOST_DECIMAL_PLACES = 38;
/** From here on, the words are an integer of ticks since 1970. See `instantKind`. */
export const FIRST_INSTANT_CELL = FIRST_DECIMAL_CELL + MOST_DECIMAL_PLACES;

export function isDecimal(kind: number): boolean {
  return kind >= FIRST_DECIMAL_CELL && kind < FIRST_INSTANT_CELL;
}

/** `isLocal` is for what a clock showed in the user's zone, counted as if that were UTC. */
export function instantKind(unit: Precision, isLocal: boolean): number {
  return FIRST_INSTANT_CELL + 2 * PRECISIONS.indexOf(unit) + Number(isLocal);
}

/** As a place in `PRECISIONS`. */
export function unitOfInstant(kind: number): number {
  return (kind - FIRST_INSTANT_CELL) >> 1;
}

export function isLocalInstant(kind: number): boolean {
  return ((kind - FIRST_INSTANT_CELL) & 1) === 1;
}

/** Whether the cell is a piece of the run's text, and not a BLOB. */
export function isWritten(kind: number): boolean {
  return kind >= BARE_CELL && kind < BLOB_CELL;
}

// The fields of a row.
const FIRST_CELL = 0;
const LINE = 1;
const TEXT_START = 2;
const TEXT_END = 3;
const ROW_FIELDS = 4;
const NO_TEXT = -1;

/** What the text of a row needs for it to be read again. */
type Context = Pick<RowLayout, 'header' | 'around'>;

/**
 * Some rows of a file, with no object for a row or a cell. A reader adds a row's cells and then ends the row; or it
 * reserves the cells of many rows, fills the arrays itself, and ends each.
 */
export class CellRun {
  /** Columns that the file has, even if no row follows. */
  announces: RowLayout | undefined;
  rows: number = 0;
  cells: number = 0;
  /** What `text` would grow by if no two cells shared a piece of it. */
  repeatedText: number = 0;
  kinds: Uint8Array = new Uint8Array(0);
  words: Int32Array = new Int32Array(0);
  /** The same memory as `words`. */
  doubles: Float64Array = new Float64Array(0);
  longs: BigInt64Array = new BigInt64Array(0);
  /** For each row; undefined for a bad one. */
  readonly layouts: (RowLayout | undefined)[] = [];
  /** By row: why it is bad or, if it has a layout, why its cells are not known. They may be, once the types are. */
  readonly faults: Map<number, { readonly fault: BackupError } & Context> = new Map();
  private rowFields: Int32Array = new Int32Array(16 * ROW_FIELDS);
  private readonly others: Cell[] = [];

  /** Cells and rows point into `text`, which may be added to. Bare cells are UTF-8. */
  constructor(readonly text: ByteWriter = new ByteWriter()) {}

  /** Makes room for so many more cells. That may replace the arrays. */
  reserve(count: number): void {
    if (this.cells + count <= this.kinds.length) return;
    const { kinds, words } = this;
    const capacity = Math.max(this.cells + count, 2 * kinds.length);
    const memory = new ArrayBuffer(9 * capacity);
    this.words = new Int32Array(memory, 0, 2 * capacity);
    this.doubles = new Float64Array(memory, 0, capacity);
    this.longs = new BigInt64Array(memory, 0, capacity);
    this.kinds = new Uint8Array(memory, 8 * capacity);
    this.kinds.set(kinds);
    this.words.set(words);
  }

  add(kind: number, firstWord: number, secondWord: number): void {
    const cell = this.cells;
    if (cell === this.kinds.length) this.reserve(64);
    this.kinds[cell] = kind;
    this.words[2 * cell] = firstWord;
    this.words[2 * cell + 1] = secondWord;
    this.cells = cell + 1;
  }

  /** The slow way to add a cell. */
  addCell(value: Cell): void {
    this.add(NULL_CELL, 0, 0);
    this.setCell(this.cells - 1, value);
  }

  setCell(cell: number, value: Cell): void {
    if (value === null) this.kinds[cell] = NULL_CELL;
    else if (typeof value === 'string') this.setBytes(cell, BARE_CELL, value);
    else if (value.type !== 'INSTANT') this.setTyped(cell, value);
    else if (value.nanos < MIN_TIME || value.nanos > MAX_TIME) this.setOther(cell, value);
    else {
      this.kinds[cell] = instantKind('ns', value.local ?? false);
      this.longs[cell] = value.nanos;
    }
  }

  /** Makes a row of the cells from `firstCell` on. In a binary file, `line` is the row's number and there is no text. */
  endRow(
    layout: RowLayout | undefined,
    line: number,
    firstCell: number,
    textStart: number = NO_TEXT,
    textEnd: number = NO_TEXT,
  ): void {
    const at = ROW_FIELDS * this.rows++;
    if (at === this.rowFields.length) {
      const known = this.rowFields;
      this.rowFields = new Int32Array(4 * at);
      this.rowFields.set(known);
    }
    this.rowFields[at + FIRST_CELL] = firstCell;
    this.rowFields[at + LINE] = line;
    this.rowFields[at + TEXT_START] = textStart;
    this.rowFields[at + TEXT_END] = textEnd;
    this.layouts.push(layout);
  }

  addBadRow(fault: BackupError, line: number, textStart: number, textEnd: number, context?: Context): void {
    this.faults.set(this.rows, { fault, header: context?.header, around: context?.around });
    this.endRow(undefined, line, this.cells, textStart, textEnd);
  }

  /** The slow way to add a row. */
  addRow({ line, layout, cells }: Row): void {
    const firstCell = this.cells;
    for (const cell of cells) this.addCell(cell);
    this.endRow(layout, line, firstCell);
  }

  firstCellOf(row: number): number {
    return this.rowFields[ROW_FIELDS * row + FIRST_CELL];
  }

  lineOf(row: number): number {
    return this.rowFields[ROW_FIELDS * row + LINE];
  }

  /** Gives each row another line. */
  renumber(lineFor: (line: number) => number): void {
    for (let row = 0; row < this.rows; row++) this.rowFields[ROW_FIELDS * row + LINE] = lineFor(this.lineOf(row));
  }

  /** Such as `line 7`, for a message. */
  placeOf(row: number): string {
    return `${this.rowFields[ROW_FIELDS * row + TEXT_START] === NO_TEXT ? 'row' : 'line'} ${this.lineOf(row)}`;
  }

  /** The row as it stands in a text file, with its line end. */
  textOf(row: number): string | undefined {
    const start = this.rowFields[ROW_FIELDS * row + TEXT_START];
    if (start === NO_TEXT) return undefined;
    const [before, after] = (this.layouts[row] ?? this.faults.get(row))?.around ?? ['', ''];
    return before + this.text.bytes.toString('utf8', start, this.rowFields[ROW_FIELDS * row + TEXT_END]) + after;
  }

  /** Roughly the memory that it takes, or that its values will. */
  get size(): number {
    return this.text.length + this.repeatedText + 9 * this.cells + 24 * this.rows;
  }

  /** A cell as an object, for code off the fast path. */
  cellAt(cell: number): Cell {
    const kind = this.kinds[cell];
    const word = this.words[2 * cell];
    if (kind === NULL_CELL) return null;
    if (kind === BARE_CELL) return this.text.bytes.toString('utf8', word, this.words[2 * cell + 1]);
    if (kind <= BLOB_CELL) return bytesCell(kind, this.text.bytes.subarray(word, this.words[2 * cell + 1]));
    if (kind === BOOLEAN_CELL) return { type: 'BOOLEAN', value: word !== 0 };
    if (kind <= INT32_CELL) return { type: kind === DATE_CELL ? 'DATE' : 'INT32', value: word };
    if (kind === INT64_CELL) return { type: 'INT64', value: this.longs[cell] };
    if (kind <= DOUBLE_CELL) return { type: kind === FLOAT_CELL ? 'FLOAT' : 'DOUBLE', value: this.doubles[cell] };
    if (kind === OTHER_CELL) return this.others[word];
    if (isDecimal(kind)) return decimalText(this.doubles[cell], kind - FIRST_DECIMAL_CELL + 1);
    const nanos = this.longs[cell] * NANOS_PER_TICK[PRECISIONS[unitOfInstant(kind)]];
    return { type: 'INSTANT', nanos, local: isLocalInstant(kind) };
  }

  /** Those of a row that is not bad. */
  cellsOf(row: number): Cell[] {
    const first = this.firstCellOf(row);
    const names = this.faults.has(row) ? [] : (this.layouts[row]?.names ?? []);
    return names.map((_, at) => this.cellAt(first + at));
  }

  private setTyped(cell: number, typed: TypedCell): void {
    const { type, value } = typed;
    if (type === 'TEXT' || type === 'BLOB') {
      const textKind = typed.isFromBackup ? BACKUP_TEXT_CELL : typed.mayBeBase64 ? JSON_TEXT_CELL : TEXT_CELL;
      this.setBytes(cell, type === 'BLOB' ? BLOB_CELL : textKind, value as string | Uint8Array);
    } else if (type === 'FLOAT' || type === 'DOUBLE') {
      this.kinds[cell] = type === 'FLOAT' ? FLOAT_CELL : DOUBLE_CELL;
      this.doubles[cell] = value as number;
    } else if (type === 'STRING' || type === 'TIMESTAMP') this.setOther(cell, typed);
    else {
      this.kinds[cell] = INTEGER_KINDS[type];
      this.longs[cell] = BigInt(value as number | bigint | boolean);
    }
  }

  private setBytes(cell: number, kind: number, value: string | Uint8Array): void {
    this.kinds[cell] = kind;
    this.words[2 * cell] = this.text.length;
    if (typeof value === 'string') this.text.utf8(value);
    else this.text.copy(value);
    this.words[2 * cell + 1] = this.text.length;
  }

  private setOther(cell: number, value: Cell): void {
    this.kinds[cell] = OTHER_CELL;
    this.words[2 * cell] = this.others.push(value) - 1;
  }
}

const INTEGER_KINDS = { BOOLEAN: BOOLEAN_CELL, DATE: DATE_CELL, INT32: INT32_CELL, INT64: INT64_CELL } as const;

/** `toFixed` would show the digits of the double, and not those of the decimal. */
function decimalText(value: number, places: number): string {
  const [digits, exponent] = Math.abs(value).toExponential().replace('.', '').split('e');
  const unscaled = digits.padEnd(Number(exponent) + 1 + places, '0').padStart(places + 1, '0');
  return `${value < 0 ? '-' : ''}${unscaled.slice(0, -places)}.${unscaled.slice(-places)}`;
}

function bytesCell(kind: number, bytes: Buffer): TypedCell {
  if (kind === BLOB_CELL) return { type: 'BLOB', value: bytes };
  const value = isUtf8(bytes) ? bytes.toString() : bytes;
  return { type: 'TEXT', value, mayBeBase64: kind !== TEXT_CELL, isFromBackup: kind === BACKUP_TEXT_CELL };
}

/** A run without rows, which tells the columns of a file that may have none. */
export function runAnnouncing(layout: RowLayout | undefined): CellRun {
  const run = new CellRun();
  run.announces = layout;
  return run;
}
