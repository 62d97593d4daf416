import { DOT, MINUS } from '../../formats/text/ascii.js';
import { POWERS_OF_TEN } from '../../formats/text/decimal-scanner.js';
import { parseDigits, parseInt64 } from '../../formats/text/integers.js';
import { formatIsoTime } from '../../model/iso-time.js';
import { PRECISIONS } from '../../model/precision.js';
import { ByteWriter } from '../../util/bytes.js';
import { damaged } from '../../util/errors.js';
import { type CellRun, FIRST_INSTANT_CELL, INT32_CELL, INT64_CELL, isWritten } from '../rows/cell-run.js';
import { type Cell, excerpt, type RowLayout } from '../rows/rows.js';
import { cellText } from './cell-conversion.js';
import { ClockShapes } from './clock-shapes.js';
import type { DayOrder } from './day-order.js';
import { joinTimeCells } from './joined-time.js';
import type { RepeatedHour, RowOrder } from './row-order.js';
import { RepeatedTimeError, TimeReader, type TimeSettings } from './time-reader.js';
import { plausibleUnitOf } from './time-units.js';
import { TimeSlot } from './time-words.js';

/** What only the whole of a file shows about its times. */
export interface FileTimes {
  readonly dayOrder?: DayOrder | undefined;
  /** Whether its times are dates, so that a number among them is none. */
  readonly writesDates?: boolean;
  /** By their first rows: the repeated hours that the order of its rows does not settle. */
  readonly unsettledHours?: ReadonlySet<number>;
}

/** Reads the time of each row of one file, in order. The usual spellings make no object. Every failure is DAMAGED. */
export class RowTimes {
  readonly reader: TimeReader;
  /** Of the last row. */
  readonly time: TimeSlot = new TimeSlot();
  /** Whether that was a number that was taken to be in the target's unit. */
  assumedUnit: boolean = false;
  private dates: number = 0;
  private numbers: number = 0;
  private readonly hours: Set<RepeatedHour> = new Set();
  private readonly joined: ByteWriter = new ByteWriter();
  private shapes: ClockShapes;
  private offset: number | undefined;
  /** From the unit of numbers to the target's; undefined if numbers are read slowly. */
  private readonly thousands: number | undefined;
  private readonly isUnitAssumed: boolean;

  constructor(
    settings: TimeSettings,
    private readonly known: FileTimes,
  ) {
    this.reader = new TimeReader(settings, known.dayOrder);
    this.shapes = new ClockShapes(this.reader);
    const { format = 'iso', precision, writtenIn } = settings;
    const units: readonly string[] = ['s', ...PRECISIONS];
    const unit = units.includes(format.toLowerCase()) ? format.toLowerCase() : undefined;
    const isPlain = this.reader.takesPlainNumbers && !known.writesDates;
    this.thousands = isPlain ? units.indexOf(precision) - units.indexOf(unit ?? writtenIn ?? precision) : undefined;
    this.isUnitAssumed = (unit ?? writtenIn) === undefined;
  }

  /** What the rows so far call for, if that is more than was known. */
  get learnt(): FileTimes | undefined {
    const unsettled = [...this.hours].filter(({ steps }) => steps !== 1).map(({ firstRow }) => firstRow);
    const writesDates = this.numbers > 0 && this.dates > this.numbers && !this.reader.hasUnit;
    if (this.known.unsettledHours || (unsettled.length === 0 && !writesDates)) return undefined;
    return { ...this.known, writesDates, unsettledHours: new Set(unsettled) };
  }

  /** Leaves the result in `time`. `row` counts through the whole file. */
  read(run: CellRun, layout: RowLayout, firstCell: number, order: RowOrder, row: number): void {
    if (layout.timeOffset !== this.offset) {
      this.offset = layout.timeOffset;
      this.shapes = new ClockShapes(this.reader, this.offset);
    }
    this.assumedUnit = false;
    const cell = firstCell + layout.timeCell;
    if (layout.moreTimeCells) {
      const joined = joinTimeCells(this.joined.clear(), run, layout, firstCell, this.reader.hasPattern);
      if (this.readDate(joined.bytes, 0, joined.length)) order.note(this.time);
      else this.readSlowly(joined.written().toString(), order, row);
    } else if (this.readQuickly(run, cell)) order.note(this.time);
    else this.readSlowly(run.cellAt(cell), order, row);
  }

  private readQuickly(run: CellRun, cell: number): boolean {
    const kind = run.kinds[cell];
    const first = run.words[2 * cell];
    const second = run.words[2 * cell + 1];
    const { time, thousands } = this;
    if (isWritten(kind)) {
      const { bytes } = run.text;
      // Whichever the file mostly has is tried first.
      if (this.dates > this.numbers) return this.readDate(bytes, first, second);
      return this.readNumber(bytes, first, second) || this.readDate(bytes, first, second);
    }
    time.words[0] = first;
    time.words[1] = second;
    if (kind >= FIRST_INSTANT_CELL) return this.reader.quickInstant(kind, time, this.offset);
    if ((kind !== INT64_CELL && kind !== INT32_CELL) || thousands === undefined) return false;
    return time.shift(thousands) && this.noteNumber();
  }

  private readDate(bytes: Buffer, start: number, end: number): boolean {
    if (!this.shapes.read(bytes, start, end, this.time)) return false;
    this.dates++;
    return true;
  }

  private readNumber(bytes: Buffer, start: number, end: number): boolean {
    const { time, thousands } = this;
    if (thousands === undefined) return false;
    if (parseInt64(bytes, start, end, time.words, 0)) return time.shift(thousands) && this.noteNumber();
    if (!this.reader.hasUnit || thousands <= 0 || bytes[start] === MINUS) return false;
    let mark = start;
    while (mark < end && bytes[mark] !== DOT) mark++;
    const places = end - mark - 1;
    const fraction = places > 0 && places <= 9 ? parseDigits(bytes, mark + 1, end) : -1;
    if (fraction < 0 || !parseInt64(bytes, start, mark, time.words, 0)) return false;
    const power = 3 * thousands - places;
    const ticks = power < 0 ? fraction / POWERS_OF_TEN[-power] : fraction * POWERS_OF_TEN[power];
    return Number.isInteger(ticks) && time.shift(thousands) && time.add(ticks) && this.noteNumber();
  }

  private noteNumber(): true {
    this.numbers++;
    this.assumedUnit = this.isUnitAssumed;
    return true;
  }

  private readSlowly(cell: Cell, order: RowOrder, row: number): void {
    const { reader, time } = this;
    try {
      time.value = reader.rowTime(cell, this.offset);
    } catch (error) {
      if (!(error instanceof RepeatedTimeError)) throw error;
      const hour = order.choose(error.earlier, error.later, row, time);
      this.hours.add(hour);
      if (this.known.unsettledHours?.has(hour.firstRow)) throw error;
      this.dates++;
      return;
    }
    if (!reader.wasNumber) this.dates++;
    else if (!this.known.writesDates) this.noteNumber();
    else this.checkNumberAmongDates(cell);
    this.assumedUnit = reader.assumedUnit && !this.known.writesDates;
    order.note(time);
  }

  /** It may be a time of these years, or one that no date can spell. */
  private checkNumberAmongDates(cell: Cell): void {
    const { value } = this.time;
    const { precision } = this.reader;
    if (plausibleUnitOf(value) === precision || formatIsoTime(value, precision) === undefined) return;
    throw damaged(
      `the time ${excerpt(cellText(cell ?? ''))} is a number, where the other rows have dates`,
      'Remove the line, or go on without it with --error-output. If it is a time, name its unit with --time-format.',
    );
  }
}
