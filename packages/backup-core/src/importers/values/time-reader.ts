import { type CivilTime, civilToNanos, formatIsoTime } from '../../model/iso-time.js';
import {
  convertTime,
  floorDivide,
  MAX_TIME,
  MIN_TIME,
  NANOS_PER_TICK,
  type Precision,
  PRECISIONS,
  ticksPerSecond,
} from '../../model/precision.js';
import { parseOffset, type TimeZone, timeZone } from '../../model/time-zone.js';
import { BackupError, damaged } from '../../util/errors.js';
import { isLocalInstant, unitOfInstant } from '../rows/cell-run.js';
import { asFault, type Cell, excerpt } from '../rows/rows.js';
import { type DateParts, matchDate, monthNumber, spellingOfPattern } from './date-spellings.js';
import { DAY_ORDERS, type DayOrder, dayOrderShownBy } from './day-order.js';
import type { TimeSlot } from './time-words.js';
import { offsetsNamed } from './zone-names.js';

const MILLISECOND = 1_000_000n;
const SECOND = 1_000_000_000n;
const DAY = 86_400n * SECOND;
const DAY_MS = 86_400_000;
const UTC = timeZone('Z');
const UNITS: Readonly<Partial<Record<string, bigint>>> = { ...NANOS_PER_TICK, s: SECOND };
/** Spreadsheets count days from 30 December 1899. */
const EXCEL_DAY_OF_1970 = 25_569n;
const INTEGER = /^-?\d{1,19}$/;
const DECIMAL = /^([+-]?\d{1,30})(?:[.,](\d{0,30}))?$/;
const FORMAT_HINT =
  'Describe the times with --time-format, name another column with --time-column, or go on without such rows with --error-output.';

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
  /** An abbreviation such as CEST. */
  readonly zone?: string | undefined;
  /** Where its parts start and end in the text. */
  readonly places: Partial<Record<keyof DateParts, [number, number]>>;
}

/** A local time that occurs twice, with its two readings. */
export class RepeatedTimeError extends BackupError {
  constructor(
    written: string,
    readonly earlier: bigint,
    readonly later: bigint,
  ) {
    super('DAMAGED', `the local time ${written} occurs twice, and the order of the rows does not tell which it is`, {
      hint: 'Give -tz a fixed offset such as +01:00, or write the offset after the time.',
    });
  }
}

/** The spelling that `--time-format` describes, unless it is one of that flag's words. */
export function patternOf(format: string = 'iso'): RegExp | undefined {
  const words = [...Object.keys(UNITS), 'excel', 'iso', 'number', ...DAY_ORDERS];
  return words.includes(format.toLowerCase()) ? undefined : spellingOfPattern(format);
}

/** Reads the dates and times of one file, in any spelling. Every failure is DAMAGED. */
export class TimeReader {
  /** Whether a date was met that could be read in either order. */
  lackedOrder: boolean = false;
  /** Whether a time was met that depends on the zone. */
  usedZone: boolean = false;
  /** Whether the last time of a row was a number. */
  wasNumber: boolean = false;
  /** Whether that was taken to be in the target's unit. */
  assumedUnit: boolean = false;
  readonly precision: Precision;
  /** Whether an integer is a TIMESTAMP value as it stands. */
  readonly takesTicks: boolean;
  private readonly unit: bigint | 'excel' | undefined;
  private readonly pattern: RegExp | undefined;
  private readonly order: DayOrder | undefined;
  private readonly precisionPlace: number;
  private readonly ticksPerMs: number;
  private lastDay: number = NaN;
  private offsetOfLastDay: number | undefined;

  constructor(
    private readonly settings: TimeSettings,
    orderInFile?: DayOrder,
  ) {
    const { format = 'iso', precision } = settings;
    const word = format.toLowerCase();
    this.order = DAY_ORDERS.find((order) => order === word) ?? orderInFile;
    this.unit = word === 'excel' ? word : Object.hasOwn(UNITS, word) ? UNITS[word] : undefined;
    this.pattern = patternOf(format);
    this.precision = precision;
    this.takesTicks = !this.pattern && (settings.writtenIn ?? precision) === precision;
    this.precisionPlace = PRECISIONS.indexOf(precision);
    this.ticksPerMs = Number(ticksPerSecond(precision)) / 1000;
  }

  /** Whether the user named the unit of numbers. */
  get hasUnit(): boolean {
    return this.unit !== undefined;
  }

  get hasPattern(): boolean {
    return this.pattern !== undefined;
  }

  /** Whether every number is a count of some unit since 1970. */
  get takesPlainNumbers(): boolean {
    return !this.pattern && this.unit !== 'excel';
  }

  /** The time of a row, in the target's precision. `offset` is for a local time, in place of the zone. */
  rowTime(cell: Cell, offset?: number): bigint {
    this.assumedUnit = this.wasNumber = false;
    if (cell === null) throw damaged('the row has no time', FORMAT_HINT);
    if (typeof cell === 'string') return this.ofText(cell, this.unit, offset);
    if (cell.type === 'INSTANT') return this.instant(cell.nanos, cell.local, offset);
    const text = String(cell.value);
    return this.ofText(cell.type === 'DATE' ? text.replace(/(\d\d)(\d\d)$/, '-$1-$2') : text, this.unit, offset);
  }

  /** A TIMESTAMP value. The unit of the time column does not apply to it. */
  timestamp(text: string): bigint {
    return this.ofText(text, undefined, undefined);
  }

  instant(nanos: bigint, local: boolean = false, offset?: number): bigint {
    return local ? this.ofWallClock(nanos, offset) : this.ticks(nanos, `${nanos} ns`);
  }

  /** As `instant`, for the words of a cell of this kind, in place. False if the answer is not plain. */
  quickInstant(kind: number, time: TimeSlot, offset?: number): boolean {
    if (!time.shift(this.precisionPlace - unitOfInstant(kind))) return false;
    if (!isLocalInstant(kind)) return true;
    const east = offset ?? this.steadyOffset(time.day(DAY_MS * this.ticksPerMs));
    return east !== undefined && time.add(-east * this.ticksPerMs);
  }

  /** Undefined if the text is not spelled as a date. */
  date(text: string): WrittenDate | undefined {
    const match = matchDate(text, this.pattern);
    if (!match) return undefined;
    const parts = match.groups as DateParts;
    const { hour, half, fraction = '', zone } = parts;
    const [year, month, day] = this.dayOf(text, parts);
    const offset = parts.offset === undefined ? undefined : parseOffset(parts.offset);
    if ((parts.offset !== undefined && offset === undefined) || (half && Number(hour) > 12)) return undefined;
    if (zone !== undefined && offsetsNamed(zone).length === 0) return undefined;
    return {
      year: Number(year) + (year.length > 2 ? 0 : Number(year) < 69 ? 2000 : 1900),
      month: monthNumber(month),
      day: Number(day),
      hour: half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour ?? 0),
      minute: Number(parts.minute ?? 0),
      second: Number(parts.seconds ?? 0),
      nanos: Number(fraction.padEnd(9, '0')),
      offset,
      zone,
      hasClock: hour !== undefined,
      places: match.indices?.groups ?? {},
    };
  }

  /** A date, and the time at which its day begins. Undefined unless every time of that day is so long after that. */
  day(text: string, offset: number | undefined): { date: WrittenDate; midnight: bigint } | undefined {
    try {
      const date = this.date(text);
      const wallClock = date && civilToNanos({ ...date, hour: 0, minute: 0, second: 0, nanos: 0, offset: 0 }, UTC);
      if (!date || wallClock === undefined) return undefined;
      const day = Number(wallClock / DAY);
      const needsZone = date.offset === undefined && (date.zone !== undefined || offset === undefined);
      if (needsZone && this.steadyOffset(day, date.zone === undefined) === undefined) return undefined;
      const east = this.statedOffset(date, day * DAY_MS) ?? offset ?? this.offsetOfLastDay ?? 0;
      return { date, midnight: this.ticks(wallClock - BigInt(east) * MILLISECOND, text) };
    } catch (error) {
      asFault(error);
      return undefined;
    }
  }

  /** Of the zone, unless its clocks change on that day. */
  private steadyOffset(day: number, usesZone: boolean = true): number | undefined {
    this.usedZone ||= usesZone;
    if (day === this.lastDay) return this.offsetOfLastDay;
    const ends = Math.abs(day) < 3e6 ? [day * DAY_MS - 1, (day + 1) * DAY_MS] : [];
    const offsets = ends.map((wallClock) => this.settings.zone(wallClock).map((instant) => wallClock - instant));
    const isSteady = ends.length > 0 && offsets.every((each) => each.length === 1 && each[0] === offsets[0][0]);
    this.lastDay = day;
    return (this.offsetOfLastDay = isSteady ? offsets[0][0] : undefined);
  }

  /** The offset after a time, or that of its abbreviation: the one that the zone has then, or else its only meaning. */
  private statedOffset(
    { offset, zone }: Pick<WrittenDate, 'offset' | 'zone'>,
    wallClockMs: number,
  ): number | undefined {
    if (zone === undefined) return offset;
    const meanings = offsetsNamed(zone);
    if (meanings.length === 1) return meanings[0];
    this.usedZone = true;
    const inZone = this.settings.zone(wallClockMs).map((instant) => wallClockMs - instant);
    const meant = inZone.find((each) => meanings.includes(each));
    if (meant !== undefined) return meant;
    throw damaged(
      `${zone} is the name of several zones`,
      'Say which with -tz, such as -tz America/Chicago or -tz Asia/Shanghai.',
    );
  }

  private dayOf(text: string, parts: DateParts): [year: string, month: string, day: string] {
    const { year = '', month = '', day = '', first, second = '', third } = parts;
    if (first === undefined) return [year, month, day];
    const isEither = third === undefined && Number(first) === Number(second);
    const order = this.order ?? dayOrderShownBy(text) ?? (isEither ? 'dmy' : undefined);
    if (order === 'ymd' && third !== undefined) return [first, second, third];
    if (order === 'dmy') return [third ?? year, second, first];
    if (order === 'mdy') return [third ?? year, first, second];
    this.lackedOrder = true;
    throw third === undefined
      ? damaged(
          `${excerpt(text)} could have the day or the month first`,
          'Give --time-format dmy or --time-format mdy.',
        )
      : damaged(
          `${excerpt(text)} could have its day, month and year in several orders`,
          'Give --time-format dmy, mdy or ymd.',
        );
  }

  private ofText(written: string, unit: bigint | 'excel' | undefined, offset: number | undefined): bigint {
    const text = written.trim();
    if (!this.pattern?.test(text)) {
      const number = DECIMAL.exec(text) as (string | undefined)[] | null;
      this.wasNumber = number !== null;
      if (unit === undefined && INTEGER.test(text)) return this.ofInteger(BigInt(text));
      if (number) return this.ofNumber(text, number[1] ?? '', number[2] ?? '', unit, offset);
    }
    const date = this.date(text) ?? this.date(text.normalize('NFKC'));
    const endsDay = date?.hour === 24 && date.minute + date.second + date.nanos === 0;
    const wallClock = date && civilToNanos({ ...date, hour: endsDay ? 0 : date.hour, offset: 0 }, UTC);
    if (!date || wallClock === undefined) throw damaged(`${excerpt(text)} is not a time`, FORMAT_HINT);
    const nanos = wallClock + (endsDay ? DAY : 0n);
    return this.ofWallClock(nanos, this.statedOffset(date, Number(nanos / MILLISECOND)) ?? offset, text);
  }

  private ofInteger(time: bigint): bigint {
    const { precision, writtenIn } = this.settings;
    if (writtenIn && writtenIn !== precision) return this.ticks(time * NANOS_PER_TICK[writtenIn], String(time));
    this.assumedUnit = writtenIn === undefined;
    if (time < MIN_TIME || time > MAX_TIME) throw damaged(`the time ${time} does not fit in 64 bits`, FORMAT_HINT);
    return time;
  }

  private ofNumber(
    text: string,
    whole: string,
    fraction: string,
    unit: bigint | 'excel' | undefined,
    offset: number | undefined,
  ): bigint {
    const [scaled, scale] = [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
    if (unit === 'excel') {
      // A day count is a rounded fraction; spreadsheets themselves show it to the millisecond.
      const ms = floorDivide(scaled * 2n * (DAY / MILLISECOND) + scale, 2n * scale);
      return this.ofWallClock(ms * MILLISECOND - EXCEL_DAY_OF_1970 * DAY, offset, text);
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

  /** `nanos` is what a clock showed, counted as if that were UTC. */
  private ofWallClock(nanos: bigint, offset: number | undefined, written: string = `${nanos} ns`): bigint {
    if (offset !== undefined) return this.ticks(nanos - BigInt(offset) * MILLISECOND, written);
    this.usedZone = true;
    const shown = formatIsoTime(nanos, 'ns')?.slice(0, 19);
    if (shown === undefined) throw damaged(`the local time ${written} is outside the calendar`, FORMAT_HINT);
    const wallClockMs = Number(floorDivide(nanos, MILLISECOND));
    const readings = this.settings
      .zone(wallClockMs)
      .sort((left, right) => left - right)
      .map((instant) => this.ticks(nanos + BigInt(instant - wallClockMs) * MILLISECOND, written));
    if (readings.length > 1) throw new RepeatedTimeError(shown, readings[0], readings[1]);
    if (readings.length === 1) return readings[0];
    throw damaged(
      `the local time ${shown} does not occur, because the clocks change`,
      'Give -tz a fixed offset such as +01:00, or write the offset after the time.',
    );
  }

  private ticks(nanos: bigint, written: string): bigint {
    const time = convertTime(nanos, 'ns', this.precision);
    if (time !== undefined) return time;
    throw damaged(
      `the time ${written} cannot be held exactly in ${this.precision}`,
      "Round the file's times, or import into a server whose timestamp_precision holds them. In convert, give --precision.",
    );
  }
}
