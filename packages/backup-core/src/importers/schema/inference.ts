import { byteSet, COMMA as COMMA_MARK, DOT, MINUS, ZERO } from '../../formats/text/ascii.js';
import { parseBoolean } from '../../formats/text/column-builder.js';
import { parseDate } from '../../formats/text/dates.js';
import { DecimalScanner } from '../../formats/text/decimal-scanner.js';
import { EXACT_DIGITS, parseInt64 } from '../../formats/text/integers.js';
import { DATA_TYPES, type DataType } from '../../model/data-type.js';
import {
  BARE_CELL,
  BLOB_CELL,
  BOOLEAN_CELL,
  type CellRun,
  DATE_CELL,
  DOUBLE_CELL,
  FIRST_INSTANT_CELL,
  FLOAT_CELL,
  INT32_CELL,
  INT64_CELL,
  isDecimal,
  isWritten,
  NULL_CELL,
} from '../rows/cell-run.js';
import { hashOf } from '../rows/row-places.js';
import { asFault, type Cell, excerpt, type Spelling, type TypedCell } from '../rows/rows.js';
import { base64Bytes, cellText, dateNumber, hexBytes, oddDate } from '../values/cell-conversion.js';
import { ClockShapes } from '../values/clock-shapes.js';
import {
  type DecimalMark,
  doubleKeepsDigits,
  exactInteger,
  holds,
  isMissingWord,
  PLAIN_NUMBER,
  readSpelledNumber,
  WHOLE,
} from '../values/number-spellings.js';
import type { TimeReader } from '../values/time-reader.js';
import { TimeSlot } from '../values/time-words.js';

const BIT = Object.fromEntries(DATA_TYPES.map((type, index) => [type, 1 << index])) as Record<DataType, number>;
const TYPES = (1 << DATA_TYPES.length) - 1;
const INTEGERS = BIT.INT32 | BIT.INT64;
const FLOATS = BIT.FLOAT | BIT.DOUBLE;
const NUMBERS = INTEGERS | FLOATS;
const TEXTS = BIT.TEXT | BIT.STRING;
/** An integer that a double would change. */
const LONG = 1 << 16;
const POINT = 1 << 17;
const COMMA = 1 << 18;
/** A word such as `n/a`, which is a value only among text. */
const MISSING = 1 << 19;
/** A number that is no integer. */
const FRACTION = 1 << 20;
/** `1,234` and `1.234`, while the decimal mark is not known. */
const GROUPED: Readonly<Record<DecimalMark, number>> = { ',': 1 << 21, '.': 1 << 22 };
/** Text that base64 could not be, and text that is base64 with its padding. */
const NOT_BASE64 = 1 << 23;
const PADDED_BASE64 = 1 << 24;
/** In a file that people may have written: a text in quotes that it does not need, and any value without quotes. */
const QUOTED = 1 << 25;
const UNQUOTED = 1 << 26;
const NO_TYPE = MISSING | NOT_BASE64 | PADDED_BASE64 | QUOTED | UNQUOTED;
/** By the kind of a cell: what it shows, if its value shows no more. */
const BITS_OF_KINDS = new Int32Array(256).fill(BIT.TIMESTAMP, FIRST_INSTANT_CELL);
BITS_OF_KINDS[BLOB_CELL] = BIT.BLOB;
BITS_OF_KINDS[BOOLEAN_CELL] = BIT.BOOLEAN;
BITS_OF_KINDS[DATE_CELL] = BIT.DATE;
BITS_OF_KINDS[INT32_CELL] = BIT.INT32;
BITS_OF_KINDS[FLOAT_CELL] = BIT.FLOAT | FRACTION;
BITS_OF_KINDS[DOUBLE_CELL] = BIT.DOUBLE | FRACTION;
const NUMBER_BYTES = byteSet("0123456789+-.,' ");
const scanner = new DecimalScanner();
const scratch = { booleans: new Uint8Array(1), integers: new Int32Array(1), time: new TimeSlot() };

/** What a pass over one file tells the evidence of its columns. */
export interface FileReading {
  readonly name: string;
  readonly times: TimeReader;
}

/** Digits that are a name and not an amount: `007`, or a telephone number. */
const CODE = /^[+-]?0\d|^\+\d{7,}$/;

/** What the values of one column show about its type. */
export class Evidence {
  /** The first value that is text, with its place. */
  firstText: string | undefined;
  /** A kind of cell that can show nothing new, whatever its value, and so need not be added. */
  knownKind: number = NULL_CELL;
  private seen: number = 0;
  private dates: ClockShapes | undefined;

  /** Whether it has several values. That is known only where it was asked for. */
  varies: boolean = false;
  private firstValue: number | undefined;

  constructor(private readonly comparesValues: boolean = false) {}

  /** Takes a cell that is not null, of some row of the run. */
  add(run: CellRun, cell: number, row: number, spelling: Spelling, file: FileReading): void {
    const kind = run.kinds[cell];
    const first = run.words[2 * cell];
    const second = run.words[2 * cell + 1];
    if (this.comparesValues && !this.varies) this.compare(fingerprintOf(run, cell));
    let bits = BITS_OF_KINDS[kind];
    if (kind === BARE_CELL) bits = this.quickBits(run.text.bytes, first, second, spelling, file.times);
    else if (kind === INT64_CELL) bits = fitsDouble(first, second) ? BIT.INT64 : BIT.INT64 | LONG;
    else if (isDecimal(kind)) bits = Number.isInteger(run.doubles[cell]) ? BIT.DOUBLE : BIT.DOUBLE | FRACTION;
    else if (isWritten(kind) && second > first) {
      const settled = spelling === 'exact' ? NOT_BASE64 : NOT_BASE64 | QUOTED;
      if ((this.seen & settled) === settled) bits = BIT.TEXT;
    }
    if (bits === 0) this.addSlowly(run.cellAt(cell) ?? '', spelling, file, run.lineOf(row));
    else this.seen |= bits;
    if (bits !== 0 && bits === BITS_OF_KINDS[kind] && !this.comparesValues) this.knownKind = kind;
  }

  private compare(fingerprint: number): void {
    this.varies ||= fingerprint !== (this.firstValue ??= fingerprint);
  }

  /** Zero if it cannot tell. */
  private quickBits(bytes: Buffer, start: number, end: number, spelling: Spelling, times: TimeReader): number {
    const { seen } = this;
    if (seen & BIT.TIMESTAMP && this.readsDate(bytes, start, end, times)) return BIT.TIMESTAMP;
    if (seen & NUMBERS && this.isKnownNumber(bytes, start, end, spelling)) return seen;
    const number = bitsOfNumber(bytes, start, end, spelling);
    if (number !== 0) return number === BIT.TEXT && this.firstText === undefined ? 0 : number | UNQUOTED;
    if (parseBoolean(bytes, start, end, scratch.booleans, 0)) return BIT.BOOLEAN | UNQUOTED;
    if (seen & BIT.DATE && parseDate(bytes, start, end, scratch.integers, 0)) return BIT.DATE;
    if (this.firstText === undefined) return 0;
    // It is text by now. Only a number could still matter, by its decimal mark.
    for (let at = start; at < end; at++) if (!NUMBER_BYTES[bytes[at]]) return BIT.TEXT;
    return 0;
  }

  /** Whether it is a short, plain number of a kind that was seen before, so that its value shows nothing new. */
  private isKnownNumber(bytes: Buffer, start: number, end: number, spelling: Spelling): boolean {
    const first = bytes[start] === MINUS ? start + 1 : start;
    if (end <= first || end - first > EXACT_DIGITS) return false;
    let pointAt = end;
    for (let at = first; at < end; at++) {
      if ((bytes[at] - ZERO) >>> 0 <= 9) continue;
      if (bytes[at] !== DOT || pointAt < end) return false;
      pointAt = at;
    }
    if (pointAt === first || pointAt === end - 1 || (bytes[first] === ZERO && pointAt > first + 1)) return false;
    const decimal = spelling === 'exact' ? BIT.DOUBLE | FRACTION : BIT.DOUBLE | FRACTION | POINT;
    const known = UNQUOTED | (pointAt === end ? BIT.INT64 : decimal);
    return (this.seen & known) === known;
  }

  private readsDate(bytes: Buffer, start: number, end: number, times: TimeReader): boolean {
    return (this.dates ??= new ClockShapes(times)).read(bytes, start, end, scratch.time) && this.dates.hadClock;
  }

  private addSlowly(cell: Exclude<Cell, null>, spelling: Spelling, { name, times }: FileReading, line: number): void {
    if (typeof cell !== 'string') {
      if (cell.type === 'TEXT' && !(this.seen & NOT_BASE64)) this.seen |= base64Bit(cell);
      if (cell.type === 'INSTANT') this.seen |= BIT.TIMESTAMP;
      else if (cell.value === '' && spelling !== 'exact') this.seen |= MISSING;
      else this.seen |= BIT[cell.type];
      if (spelling !== 'exact' && cell.type === 'TEXT' && /^[^"\r\n]+$/.test(cellText(cell))) this.seen |= QUOTED;
      return;
    }
    const bits = spelling === 'exact' ? classifyExact(cell, times) : classifyHandWritten(cell.trim(), times);
    if (bits === BIT.TEXT) this.firstText ??= `${name} line ${line} has ${excerpt(cell)}`;
    this.seen |= bits === MISSING ? bits : bits | UNQUOTED;
  }

  merge(other: Evidence): void {
    this.seen |= other.seen;
    this.varies ||= other.varies;
    if (other.firstValue !== undefined) this.compare(other.firstValue);
    this.firstText ??= other.firstText;
  }

  /** The narrowest type that holds every value; undefined if there was none. `marks` are the possible decimal marks. */
  type(marks: readonly DecimalMark[]): DataType | undefined {
    let { seen } = this;
    for (const mark of ['.', ','] as const) {
      if (seen & GROUPED[mark]) seen |= marks.length === 1 && marks[0] !== mark ? BIT.INT64 : BIT.DOUBLE | FRACTION;
    }
    const types = seen & TYPES;
    if (types === 0) return seen & MISSING ? 'TEXT' : undefined;
    const only = DATA_TYPES.find((type) => BIT[type] === types);
    if (only) return only;
    if (types & ~NUMBERS) return 'TEXT';
    if (types === INTEGERS) return 'INT64';
    return seen & LONG ? (seen & FRACTION ? 'TEXT' : 'INT64') : 'DOUBLE';
  }

  get hasText(): boolean {
    return (this.seen & TEXTS) !== 0;
  }

  get hasOtherThanText(): boolean {
    return (this.seen & ~(TEXTS | NO_TYPE)) !== 0;
  }

  /** Words such as `open` are base64 too, but hardly any ends in `=`. */
  get looksLikeBase64(): boolean {
    return this.seen === (BIT.TEXT | PADDED_BASE64);
  }

  /** Whether it is text from a backup's JSON file, all of which could be a BLOB's base64 that needs no padding. */
  get mayBeBase64(): boolean {
    return this.seen === BIT.TEXT && this.firstText === undefined;
  }

  get quotesTexts(): boolean {
    return (this.seen & (QUOTED | UNQUOTED)) === QUOTED;
  }

  get hasMissingWords(): boolean {
    return (this.seen & MISSING) !== 0;
  }

  /** The decimal marks that some number proves. */
  get marks(): DecimalMark[] {
    return (['.', ','] as const).filter((mark) => this.seen & (mark === '.' ? POINT : COMMA));
  }
}

function base64Bit({ value, isFromBackup }: TypedCell): number {
  if (!isFromBackup || typeof value !== 'string' || !base64Bytes(value)) return NOT_BASE64;
  return value.endsWith('=') ? PADDED_BASE64 : 0;
}

function longBit(value: bigint): number {
  return BigInt(Number(value)) === value ? 0 : LONG;
}

function classifyNumber(plain: string): number {
  if (/^-?(?:0|[1-9]\d{0,14})$/.test(plain)) return BIT.INT64;
  if (CODE.test(plain)) return BIT.TEXT;
  const digits = WHOLE.exec(plain)?.[1];
  const double = Number(plain);
  if (digits === undefined)
    return holds(double, plain) && doubleKeepsDigits(double, plain) ? BIT.DOUBLE | FRACTION : BIT.TEXT;
  if (plain.includes('.') && holds(double, plain)) return BIT.DOUBLE;
  const value = digits.length > 19 ? undefined : exactInteger(plain);
  return value !== undefined && BigInt.asIntN(64, value) === value ? BIT.INT64 | longBit(value) : BIT.TEXT;
}

function classifyExact(text: string, times: TimeReader): number {
  if (PLAIN_NUMBER.test(text)) return classifyNumber(text);
  return hexBytes(text) ? BIT.BLOB : classifyWord(text, times);
}

function fingerprintOf({ kinds, words, text }: CellRun, cell: number): number {
  const first = words[2 * cell];
  const second = words[2 * cell + 1];
  return isWritten(kinds[cell]) ? hashOf(text.bytes, first, second) : first ^ second;
}

/** Of an integer's two words. */
function fitsDouble(low: number, high: number): boolean {
  if (high >> 21 === high >> 31) return true;
  return (((high * 2 ** 32 + (low >>> 0)) % 2 ** 32) | 0) === low;
}

/** What `classifyExact` or `classifyHandWritten` says of a usual number; zero for anything else. */
function bitsOfNumber(bytes: Buffer, start: number, end: number, spelling: Spelling): number {
  const hasPoint = scanner.scan(bytes, start, end, DOT);
  if (!hasPoint && (spelling === 'exact' || !scanner.scan(bytes, start, end, COMMA_MARK))) {
    const isLong = end - start > 15 && bytes[start] > ZERO && parseInt64(bytes, start, end, scratch.time.words, 0);
    return isLong ? BIT.INT64 | (fitsDouble(scratch.time.words[0], scratch.time.words[1]) ? 0 : LONG) : 0;
  }
  const { value, wholeDigits, places, hasExponent } = scanner;
  const startsWithZero = bytes[bytes[start] === MINUS ? start + 1 : start] === ZERO;
  if (startsWithZero && wholeDigits > 1) return places < 0 ? BIT.TEXT : 0;
  if (places < 0) return hasExponent ? BIT.DOUBLE | FRACTION : BIT.INT64;
  const bits = hasExponent || !Number.isInteger(value) ? BIT.DOUBLE | FRACTION : BIT.DOUBLE;
  if (spelling === 'exact') return bits;
  if (places === 3 && wholeDigits <= 3 && !startsWithZero) return hasExponent ? 0 : GROUPED[hasPoint ? '.' : ','];
  return bits | (hasPoint ? POINT : COMMA);
}

function classifyHandWritten(text: string, times: TimeReader): number {
  if (/^-?\d+$/.test(text)) return classifyNumber(text);
  if (/^-?\d+\.(?:\d\d?|\d{4,})$/.test(text)) return classifyNumber(text) | POINT;
  if (isMissingWord(text)) return MISSING;
  const { '.': withPoint, ',': withComma } = readSpelledNumber(text);
  if (withPoint !== undefined && withComma !== undefined) {
    return withPoint === withComma ? classifyNumber(withPoint) : GROUPED[text.includes(',') ? ',' : '.'];
  }
  if (withPoint !== undefined) return classifyNumber(withPoint) | POINT;
  return withComma === undefined ? classifyWord(text, times) : classifyNumber(withComma) | COMMA;
}

function classifyWord(text: string, times: TimeReader): number {
  if (/^(?:true|false)$/i.test(text)) return BIT.BOOLEAN;
  // Where people write, 0x1F is a code and not a byte.
  if (text.startsWith('\\') && hexBytes(text)) return BIT.BLOB;
  if (oddDate(text) !== undefined) return BIT.DATE;
  if (!/\d{4}|\d:\d\d/.test(text)) return BIT.TEXT;
  try {
    const date = times.date(text);
    if (!date) return BIT.TEXT;
    if (!date.hasClock) return dateNumber(date) === undefined ? BIT.TEXT : BIT.DATE;
    times.timestamp(text);
    return BIT.TIMESTAMP;
  } catch (error) {
    asFault(error);
    return BIT.TEXT;
  }
}
