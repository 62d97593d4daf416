import { type Precision, ticksPerSecond } from '../../model/precision.js';
import { offsetsByDay } from '../../model/time-zone.js';
import type { ByteWriter } from '../../util/bytes.js';
import { RecentMap } from '../../util/recent-map.js';
import { daysOfDate } from '../interchange/epoch-days.js';
import { writeDigits } from './integers.js';
import { fieldText, partsOfPattern, type PatternPart } from './time-pattern.js';

const HALF_WORD = 2 ** 16;
const HOUR_SECONDS = 3600;
const DAY_SECONDS = 86_400;
const FIRST_SECOND = daysOfDate(1_01) * DAY_SECONDS;
const END_SECOND = (daysOfDate(9999_12_31) + 1) * DAY_SECONDS;
/** By its letter, the least that a field shows. */
const STEP_SECONDS: Readonly<Partial<Record<string, number>>> = { H: HOUR_SECONDS, h: HOUR_SECONDS, m: 60, s: 1 };

/** `shortened` is a time of which the pattern shows only a part. Outside the years 0 to 9999, nothing is written. */
export type WrittenTime = 'whole' | 'shortened' | 'outside';

/** Spells times by a pattern. It makes the text once for each day, and then fills in the digits of each row's clock. */
export class TimeWriter {
  private readonly parts: readonly PatternPart[];
  private readonly offsetAt: (seconds: number) => number;
  private readonly perSecond: number;
  /** For how many seconds one text serves. An hour that is not spelled `HH` changes its length. */
  private readonly span: number;
  private readonly stepSeconds: number;
  private readonly fractionDigits: number;
  private readonly ticksPerLastDigit: number;
  private text: Buffer = Buffer.alloc(0);
  private textStart: number = NaN;
  private textOffset: number = NaN;
  private hourAt: number = -1;
  private minuteAt: number = -1;
  private secondAt: number = -1;
  private fractionAt: number = -1;

  constructor(pattern: string, zone: string, precision: Precision) {
    this.parts = partsOfPattern(pattern);
    this.offsetAt = offsetsByDay(zone);
    this.perSecond = Number(ticksPerSecond(precision));
    const fields = this.parts.flatMap(({ text, isField }) => (isField ? [text] : []));
    this.span = fields.some((field) => /^(?:H|h+|a)$/.test(field)) ? HOUR_SECONDS : DAY_SECONDS;
    this.stepSeconds = Math.min(...fields.map((field) => STEP_SECONDS[field[0]] ?? DAY_SECONDS));
    const shownDigits = fields.find((field) => field.startsWith('S'))?.length ?? 0;
    this.fractionDigits = Math.min(shownDigits, String(this.perSecond).length - 1);
    this.ticksPerLastDigit = this.perSecond / 10 ** this.fractionDigits;
  }

  /** `words` are those of a column of times. */
  write(out: ByteWriter, words: Int32Array, row: number): WrittenTime {
    const { perSecond } = this;
    // Long division, 16 bits at a time, so that each step is exact.
    let ticks = words[2 * row + 1];
    let seconds = Math.floor(ticks / perSecond);
    ticks -= seconds * perSecond;
    for (let shift = 16; shift >= 0; shift -= 16) {
      ticks = ticks * HALF_WORD + ((words[2 * row] >>> shift) & 0xffff);
      const digit = Math.floor(ticks / perSecond);
      ticks -= digit * perSecond;
      seconds = seconds * HALF_WORD + digit;
    }
    if (seconds < FIRST_SECOND - DAY_SECONDS || seconds > END_SECOND + DAY_SECONDS) return 'outside';
    const offset = this.offsetAt(seconds);
    const local = seconds + offset;
    if (local < FIRST_SECOND || local >= END_SECOND) return 'outside';
    const isKnown = local >= this.textStart && local < this.textStart + this.span && offset === this.textOffset;
    if (!isKnown) this.makeText(Math.floor(local / this.span) * this.span, offset);
    const clock = (local - this.textStart) | 0;
    const fraction = ((ticks | 0) / this.ticksPerLastDigit) | 0;
    this.fillIn(out, clock, fraction);
    return clock % this.stepSeconds === 0 && fraction * this.ticksPerLastDigit === ticks ? 'whole' : 'shortened';
  }

  private fillIn(out: ByteWriter, clock: number, fraction: number): void {
    const start = out.length;
    out.copy(this.text);
    const end = out.length;
    if (this.span === DAY_SECONDS) overwrite(out, start, this.hourAt, (clock / HOUR_SECONDS) | 0, 2);
    overwrite(out, start, this.minuteAt, ((clock / 60) | 0) % 60, 2);
    overwrite(out, start, this.secondAt, clock % 60, 2);
    overwrite(out, start, this.fractionAt, fraction, this.fractionDigits);
    out.length = end;
  }

  private makeText(start: number, offset: number): void {
    const clock = new Date(start * 1000);
    let text = '';
    for (const part of this.parts) {
      const letter = part.isField ? part.text[0] : '';
      if (letter === 'H') this.hourAt = Buffer.byteLength(text);
      if (letter === 'm') this.minuteAt = Buffer.byteLength(text);
      if (letter === 's') this.secondAt = Buffer.byteLength(text);
      if (letter === 'S') this.fractionAt = Buffer.byteLength(text);
      text += part.isField ? fieldText(part.text, clock, offset) : part.text;
    }
    this.text = Buffer.from(text);
    this.textStart = start;
    this.textOffset = offset;
  }
}

/** Puts digits at a place of the text that begins at `start`. The place is -1 if the pattern lacks the field. */
function overwrite(out: ByteWriter, start: number, place: number, value: number, digits: number): void {
  if (place < 0) return;
  out.length = start + place;
  writeDigits(out, value, digits);
}

const writers = new RecentMap<string, TimeWriter>(4);

/** Each block may have an encoder of its own, and they share what was learned of a zone. */
export function timeWriterOf(pattern: string, zone: string, precision: Precision): TimeWriter {
  const key = `${precision} ${zone} ${pattern}`;
  const writer = writers.get(key) ?? new TimeWriter(pattern, zone, precision);
  writers.set(key, writer);
  return writer;
}
