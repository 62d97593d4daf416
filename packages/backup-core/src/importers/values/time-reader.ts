import { damaged, hasCode } from '../../util/errors.js';
import { type CivilTime, civilToNanos } from '../../model/iso-time.js';
import { convertTime, floorDivide, MAX_TIME, MIN_TIME, NANOS_PER_TICK, type Precision } from '../../model/precision.js';
import { parseOffset, type TimeZone } from '../../model/time-zone.js';
import { type DateParts, monthNumber, spellingOfPattern, USUAL_SPELLINGS } from './date-spellings.js';
import { type Cell, excerpt } from '../rows/rows.js';

const SECOND = 1_000_000_000n;
const DAY = 86_400n * SECOND;
const UNITS: Readonly<Partial<Record<string, bigint>>> = { ...NANOS_PER_TICK, s: SECOND };
/** Spreadsheets count days from 30 December 1899. */
const EXCEL_DAY_OF_1970 = 25_569n;
const INTEGER = /^-?\d{1,19}$/;
const DECIMAL = /^([+-]?\d{1,30})(?:[.,](\d{0,30}))?$/;
const FORMAT_HINT = 'Describe the times with --time-format, or name another column with --time-column.';

export type DayOrder = 'dmy' | 'mdy';

export interface TimeSettings {
  readonly precision: Precision;
  readonly zone: TimeZone;
  /** As --time-format takes it. */
  readonly format?: string;
  /** The unit of integers that `format` does not describe, TIMESTAMP values too, where it is known. */
  readonly writtenIn?: Precision;
}

export interface WrittenDate extends CivilTime {
  readonly hasClock: boolean;
}

/** The order that a date such as 25/03/2024 proves. */
export function dayOrderShownBy(text: string): DayOrder | undefined {
  const match = /^\s*(\d\d?)[-/](\d\d?)[-/]\d{4}/.exec(text);
  if (!match || Number(match[1]) > 12 === Number(match[2]) > 12) return undefined;
  return Number(match[1]) > 12 ? 'dmy' : 'mdy';
}

/** Reads the dates and times of one file. Every failure is DAMAGED. */
export class TimeReader {
  /** Whether a date was met that could be read in either order. */
  lackedOrder: boolean = false;
  /** Whether a time was met that depends on the zone. */
  usedZone: boolean = false;
  /** Whether the last time of a row was a number that was taken to be in the target's unit. */
  assumedUnit: boolean = false;
  private readonly unit: bigint | 'excel' | undefined;
  private readonly pattern: RegExp | undefined;
  private readonly order: DayOrder | undefined;

  constructor(
    private readonly settings: TimeSettings,
    orderInFile?: DayOrder,
  ) {
    const { format = 'iso' } = settings;
    const word = format.toLowerCase();
    this.order = word === 'dmy' || word === 'mdy' ? word : orderInFile;
    this.unit = word === 'excel' ? word : Object.hasOwn(UNITS, word) ? UNITS[word] : undefined;
    const isWord = this.unit !== undefined || ['iso', 'number', 'dmy', 'mdy'].includes(word);
    this.pattern = isWord ? undefined : spellingOfPattern(format);
  }

  /** The time of a row, in the target's precision. */
  rowTime(cell: Cell): bigint {
    this.assumedUnit = false;
    if (cell === null) throw damaged('the row has no time', FORMAT_HINT);
    if (typeof cell !== 'string' && cell.type === 'INSTANT') return this.instant(cell.nanos, cell.local);
    if (typeof cell !== 'string' && cell.type === 'DATE') {
      return this.ofText(String(cell.value).replace(/(\d\d)(\d\d)$/, '-$1-$2'), undefined);
    }
    return this.ofText(typeof cell === 'string' ? cell : String(cell.value), this.unit);
  }

  /** A TIMESTAMP value. The unit of the time column does not apply to it. */
  timestamp(text: string): bigint {
    return this.ofText(text, undefined);
  }

  instant(nanos: bigint, local: boolean = false): bigint {
    return this.ticks(local ? this.ofWallClock(nanos) : nanos, `${nanos} ns`);
  }

  /** Undefined if the text is not spelled as a date. */
  date(text: string): WrittenDate | undefined {
    if (text.length > 80) return undefined;
    let parts = this.pattern?.exec(text)?.groups as DateParts | undefined;
    for (const spelling of USUAL_SPELLINGS) parts ??= spelling.exec(text)?.groups;
    if (!parts) return undefined;
    const { year = '', first, second, hour, half, fraction = '' } = parts;
    const isDayFirst = first !== undefined && this.orderOf(text, Number(first) === Number(second)) === 'dmy';
    const offset = parts.offset === undefined ? undefined : parseOffset(parts.offset);
    if ((parts.offset !== undefined && offset === undefined) || (half && Number(hour) > 12)) return undefined;
    return {
      year: Number(year) + (year.length > 2 ? 0 : Number(year) < 69 ? 2000 : 1900),
      month: monthNumber(parts.month ?? (isDayFirst ? second : first) ?? ''),
      day: Number(parts.day ?? (isDayFirst ? first : second)),
      hour: half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour ?? 0),
      minute: Number(parts.minute ?? 0),
      second: Number(parts.seconds ?? 0),
      nanos: Number(fraction.padEnd(9, '0')),
      offset,
      hasClock: hour !== undefined,
    };
  }

  private orderOf(text: string, isEither: boolean): DayOrder {
    const order = this.order ?? dayOrderShownBy(text) ?? (isEither ? 'dmy' : undefined);
    if (order) return order;
    this.lackedOrder = true;
    throw damaged(
      `${excerpt(text)} could have the day or the month first`,
      'Give --time-format dmy or --time-format mdy.',
    );
  }

  private ofText(written: string, unit: bigint | 'excel' | undefined): bigint {
    const text = written.trim();
    if (!this.pattern?.test(text)) {
      if (unit === undefined && INTEGER.test(text)) return this.ofInteger(BigInt(text));
      const number = DECIMAL.exec(text) as (string | undefined)[] | null;
      if (number) return this.ofNumber(text, number[1] ?? '', number[2] ?? '', unit);
    }
    const date = this.date(text) ?? this.date(text.normalize('NFKC'));
    const nanos = date && this.nanosOf(date);
    if (nanos === undefined) throw damaged(`${excerpt(text)} is not a time`, FORMAT_HINT);
    return this.ticks(nanos, text);
  }

  private ofInteger(time: bigint): bigint {
    const { precision, writtenIn } = this.settings;
    if (writtenIn && writtenIn !== precision) return this.ticks(time * NANOS_PER_TICK[writtenIn], String(time));
    this.assumedUnit = writtenIn === undefined;
    if (time < MIN_TIME || time > MAX_TIME) throw damaged(`the time ${time} does not fit in 64 bits`, FORMAT_HINT);
    return time;
  }

  private ofNumber(text: string, whole: string, fraction: string, unit: bigint | 'excel' | undefined): bigint {
    const [scaled, scale] = [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
    if (unit === 'excel') {
      // A day count is a rounded fraction; spreadsheets themselves show it to the millisecond.
      const ms = floorDivide(scaled * 2n * (DAY / 1_000_000n) + scale, 2n * scale);
      return this.ticks(this.ofWallClock(ms * 1_000_000n - EXCEL_DAY_OF_1970 * DAY), text);
    }
    if (unit === undefined && scaled % scale === 0n) return this.ofInteger(scaled / scale);
    if (unit === undefined) {
      throw damaged(
        `the time ${text} has a fraction, and its unit is not known`,
        "Give --time-format s for seconds since 1970, or --time-format excel for a spreadsheet's day numbers.",
      );
    }
    if ((scaled * unit) % scale !== 0n) throw damaged(`the time ${text} is finer than a nanosecond`, FORMAT_HINT);
    return this.ticks((scaled * unit) / scale, text);
  }

  private ofWallClock(nanos: bigint): bigint {
    const seconds = floorDivide(nanos, SECOND);
    const shown = new Date(Number(seconds) * 1000);
    const instant = this.nanosOf({
      year: shown.getUTCFullYear(),
      month: shown.getUTCMonth() + 1,
      day: shown.getUTCDate(),
      hour: shown.getUTCHours(),
      minute: shown.getUTCMinutes(),
      second: shown.getUTCSeconds(),
      nanos: Number(nanos - seconds * SECOND),
    });
    if (instant === undefined) throw damaged(`the local time ${nanos} ns is outside the calendar`, FORMAT_HINT);
    return instant;
  }

  private nanosOf(time: CivilTime): bigint | undefined {
    if (time.offset === undefined) this.usedZone = true;
    try {
      return civilToNanos(time, this.settings.zone);
    } catch (error) {
      throw hasCode(error, 'USAGE') ? damaged(error.message, error.hint) : error;
    }
  }

  private ticks(nanos: bigint, written: string): bigint {
    const { precision } = this.settings;
    const time = convertTime(nanos, 'ns', precision);
    if (time !== undefined) return time;
    throw damaged(
      `the time ${written} cannot be held exactly in ${precision}`,
      "Round the file's times, or import into a server whose timestamp_precision holds them. In convert, give --precision.",
    );
  }
}
