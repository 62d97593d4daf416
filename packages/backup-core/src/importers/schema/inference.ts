import { DATA_TYPES, type DataType } from '../../model/data-type.js';
import { base64Bytes, dateNumber, hexBytes, oddDate } from '../values/cell-conversion.js';
import {
  type DecimalMark,
  exactInteger,
  WHOLE,
  holds,
  isMissingWord,
  PLAIN_NUMBER,
  readSpelledNumber,
} from '../values/number-spellings.js';
import { asFault, type Cell, excerpt, type Spelling, type TypedCell } from '../rows/rows.js';
import type { TimeReader } from '../values/time-reader.js';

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
/** Digits that are a name and not an amount: `007`, or a telephone number. */
const CODE = /^[+-]?0\d|^\+\d{7,}$/;

/** What the values of one column show about its type. */
export class Evidence {
  /** The first value that is text, with its place. */
  firstText: string | undefined;
  private seen: number = 0;

  /** `line` is for `firstText`. */
  add(cell: Exclude<Cell, null>, spelling: Spelling, times: TimeReader, file: string, line: number): void {
    if (typeof cell !== 'string') {
      if (cell.type === 'TEXT' && !(this.seen & NOT_BASE64)) this.seen |= base64Bit(cell);
      if (cell.type === 'INSTANT') this.seen |= BIT.TIMESTAMP;
      else if (cell.value === '' && spelling !== 'exact') this.seen |= MISSING;
      else this.seen |= bitsOfTyped(cell);
      return;
    }
    const bits = spelling === 'exact' ? classifyExact(cell, times) : classifyHandWritten(cell.trim(), times);
    if (bits === BIT.TEXT) this.firstText ??= `${file} line ${line} has ${excerpt(cell)}`;
    this.seen |= bits;
  }

  merge(other: Evidence): void {
    this.seen |= other.seen;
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
    return (this.seen & ~(TEXTS | MISSING | NOT_BASE64 | PADDED_BASE64)) !== 0;
  }

  /** Words such as `open` are base64 too, but hardly any ends in `=`. */
  get looksLikeBase64(): boolean {
    return this.seen === (BIT.TEXT | PADDED_BASE64);
  }

  /** Whether it is text from a backup's JSON file, all of which could be a BLOB's base64 that needs no padding. */
  get mayBeBase64(): boolean {
    return this.seen === BIT.TEXT && this.firstText === undefined;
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
  if (digits === undefined) return holds(Number(plain), plain) ? BIT.DOUBLE | FRACTION : BIT.TEXT;
  if (plain.includes('.') && holds(Number(plain), plain)) return BIT.DOUBLE;
  const value = digits.length > 19 ? undefined : exactInteger(plain);
  return value !== undefined && BigInt.asIntN(64, value) === value ? BIT.INT64 | longBit(value) : BIT.TEXT;
}

function classifyExact(text: string, times: TimeReader): number {
  if (PLAIN_NUMBER.test(text)) return classifyNumber(text);
  return hexBytes(text) ? BIT.BLOB : classifyWord(text, times);
}

function bitsOfTyped({ type, value }: TypedCell): number {
  if (typeof value === 'bigint') return BIT[type] | longBit(value);
  return BIT[type] & FLOATS ? BIT[type] | FRACTION : BIT[type];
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
  if (!/\d{4}/.test(text)) return BIT.TEXT;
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
