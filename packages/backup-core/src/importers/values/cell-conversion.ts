import { bytesOf, type Value } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { ByteWriter } from '../../util/bytes.js';
import { damaged } from '../../util/errors.js';
import { type CivilTime, formatIsoTime } from '../../model/iso-time.js';
import { BLOB_BYTE_PREFIX, ODD_DATE_PREFIX } from '../../formats/csv/csv-escapes.js';
import { isCalendarDate } from '../../formats/text/dates.js';
import { HALF_A_DIGIT } from '../../formats/text/decimal-scanner.js';
import { parseHex } from '../../formats/text/hex.js';
import { nearestFloat32 } from '../../formats/text/parse-floats.js';
import {
  type DecimalMark,
  doubleKeepsDigits,
  exactInteger,
  holds,
  LARGEST_WELL_PRINTED,
  isMissingWord,
  PLAIN_NUMBER,
  readSpelledNumber,
} from './number-spellings.js';
import { type Cell, excerpt, type Spelling } from '../rows/rows.js';
import type { TimeReader } from './time-reader.js';

const BYTE_MARK = BLOB_BYTE_PREFIX.toString();
const ODD_DATE = new RegExp(`^${ODD_DATE_PREFIX.toString()}(-?\\d{1,10})$`);

/** Shared by all cells: each is parsed and copied without a pause. */
const parsedBytes = new ByteWriter();

/** What decides how the cells of a column are read. */
export interface ColumnRule {
  readonly name: string;
  readonly type: DataType;
  /** Whether the user or the file named the type, and so accepts that it rounds long decimals. */
  readonly isStated: boolean;
  /** How to read `1,234` and `1.234`: by the marks that the user or the other numbers show. */
  readonly marks: readonly DecimalMark[];
  /** Whether all its texts stand in quotes, so that a bare `NULL` is none. */
  readonly quotesTexts: boolean;
}

/** The number yyyymmdd; undefined for a day that a DATE cannot be. */
export function dateNumber({ year, month, day }: Pick<CivilTime, 'year' | 'month' | 'day'>): number | undefined {
  const date = year * 10_000 + month * 100 + day;
  return isCalendarDate(date) ? date : undefined;
}

/** A DATE that is in no calendar, as our own files write it. */
export function oddDate(text: string): number | undefined {
  const date = Number(ODD_DATE.exec(text)?.[1]);
  return date === (date | 0) ? date : undefined;
}

/** The bytes that `0x00ff` or `\x00\xFF` stands for. */
export function hexBytes(text: string): Buffer | undefined {
  const isMarked = text.startsWith(BYTE_MARK);
  if (!isMarked && !/^0x/i.test(text)) return undefined;
  const spelled = Buffer.from(text);
  const isHex = isMarked
    ? parseHex(parsedBytes, spelled, 0, spelled.length, BLOB_BYTE_PREFIX)
    : parseHex(parsedBytes, spelled, 2, spelled.length);
  return isHex ? Buffer.from(parsedBytes.take()) : undefined;
}

export function base64Bytes(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : undefined;
}

/** A cell in words that `convertCell` reads back. */
export function cellText(cell: Exclude<Cell, null>): string {
  if (typeof cell === 'string') return cell;
  if (cell.type === 'INSTANT') {
    return formatIsoTime(cell.nanos, 'ns')?.slice(0, cell.local ? -1 : undefined) ?? `${cell.nanos} ns`;
  }
  const { type, value } = cell;
  if (value instanceof Uint8Array) {
    return type === 'BLOB' ? `0x${bytesOf(value).toString('hex')}` : bytesOf(value).toString();
  }
  if (type === 'DATE') return String(value).replace(/(\d\d)(\d\d)$/, '-$1-$2');
  return Object.is(value, -0) ? '-0.0' : String(value);
}

/** The value of a cell in its column's type. Fails with DAMAGED rather than change it. */
export function convertCell(cell: Cell, rule: ColumnRule, spelling: Spelling, times: TimeReader): Value {
  if (cell === null) return null;
  const { type } = rule;
  const isText = type === 'TEXT' || type === 'STRING';
  if (typeof cell !== 'string') {
    if (cell.type === 'INSTANT') {
      if (type === 'TIMESTAMP' || type === 'INT64') return times.instant(cell.nanos, cell.local);
    } else if (cell.type === type || (isText && isBytesType(cell.type))) return cell.value;
    else if (cell.mayBeBase64 && type === 'BLOB') {
      const bytes = base64Bytes(String(cell.value));
      if (bytes) return bytes;
    }
  }
  if (isText) return rule.quotesTexts && typeof cell === 'string' && isMissingWord(cell) ? null : cellText(cell);
  const text = spelling === 'exact' ? cellText(cell) : cellText(cell).trim();
  const isStoredNumber = typeof cell !== 'string' && cell.type === 'DOUBLE';
  const value = parse(text, rule, isStoredNumber ? 'exact' : spelling, times);
  if (value !== undefined) return value;
  if (spelling !== 'exact' && isMissingWord(text)) return null;
  throw damaged(
    `${rule.name} is ${type}, which cannot hold ${excerpt(text)}`,
    'Mend the value, name it in --null-words if it marks a gap, give the column another type with --types, or go on without such rows with --error-output.',
  );
}

function parse(text: string, rule: ColumnRule, spelling: Spelling, times: TimeReader): Value | undefined {
  switch (rule.type) {
    case 'BOOLEAN':
      return /^(?:true|1)$/i.test(text) ? true : /^(?:false|0)$/i.test(text) ? false : undefined;
    case 'BLOB':
      return text === '' ? Buffer.alloc(0) : hexBytes(text);
    case 'DATE': {
      if (spelling === 'exact' && /^-?\d+$/.test(text)) return parseNumber(text, { ...rule, type: 'INT32' });
      const date = times.date(text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3'));
      return date && date.hour + date.minute + date.second + date.nanos === 0 ? dateNumber(date) : oddDate(text);
    }
    case 'TIMESTAMP':
      return /\d/.test(text) ? times.timestamp(text) : undefined;
    default: {
      const plain = plainNumber(text, rule, spelling);
      return plain === undefined ? undefined : parseNumber(plain, rule);
    }
  }
}

function plainNumber(text: string, { name, marks }: ColumnRule, spelling: Spelling): string | undefined {
  if (PLAIN_NUMBER.test(text) && (spelling === 'exact' || !marks.includes(','))) return text;
  if (spelling === 'exact') return undefined;
  const readings = readSpelledNumber(text);
  const [withPoint, withComma] = [readings['.'], readings[',']];
  if (withPoint === undefined || withComma === undefined || withPoint === withComma) return withPoint ?? withComma;
  if (marks.length === 1) return readings[marks[0]];
  if (spelling === 'by-hand-comma' && (marks.length === 0 || text.includes(','))) return withComma;
  throw damaged(
    `${excerpt(text)} in ${name} could be ${withPoint} or ${withComma}`,
    'Give --dialect decimal-point or --dialect decimal-comma.',
  );
}

/** Whether a float, rounded to as many digits as a number has, is that number. */
function keepsDigits(float: number, written: number): boolean {
  const [digits, exponent] = Math.abs(written).toExponential().replace('.', '').split('e');
  const lastDigit = 10 ** (Number(exponent) - digits.length + 1);

  return Math.abs(float - written) <= lastDigit * (Math.abs(float) > LARGEST_WELL_PRINTED ? 1 : HALF_A_DIGIT);
}

function parseNumber(plain: string, { name, type, isStated }: ColumnRule): Value | undefined {
  if (type === 'INT32' && /^-?\d{1,9}$/.test(plain)) return Number(plain);
  if (type === 'INT32' || type === 'INT64') {
    const value = exactInteger(plain);
    if (value === undefined || BigInt.asIntN(type === 'INT32' ? 32 : 64, value) !== value) return undefined;
    return type === 'INT32' ? Number(value) : value;
  }
  const double = Number(plain);
  const value = type === 'FLOAT' ? nearestFloat32(plain) : double;
  if (!holds(double, plain) || (value !== double && (value === 0 || Math.abs(value) === Infinity))) return undefined;
  if (isStated) return value;
  const floatKeepsDigits = Object.is(value, double) || (holds(value, plain) && keepsDigits(value, double));
  if (floatKeepsDigits && doubleKeepsDigits(double, plain)) return value;
  throw damaged(
    `${name} is ${type} on the target, which would round ${plain}`,
    `Accept the rounding with --types ${name}=${type}, or import into another series.`,
  );
}
