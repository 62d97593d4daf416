import { ZERO } from '../../formats/text/ascii.js';
import { ticksPerSecond } from '../../model/precision.js';
import type { TimeReader, WrittenDate } from './time-reader.js';
import { TimeSlot } from './time-words.js';

const LONGEST_DATE = 80;

/** How the times of one day are written: the same bytes, but for the digits of the clock. */
interface Shape {
  /** For each byte: what it must be, or for a digit of the clock, minus its part. */
  readonly bytes: Int16Array;
  readonly midnight: TimeSlot;
  readonly hasClock: boolean;
  /** 0 or 12 on a clock of twelve hours. */
  readonly half: number | undefined;
  /** Nanoseconds in the last digit of the fraction. */
  readonly fractionNanos: number;
}

const HOUR = -1;
const MINUTE = -2;
const SECOND = -3;
const FRACTION = -4;

/**
 * Reads written dates from bytes, in any spelling that a `TimeReader` knows. That reads the first time of each day, and
 * later ones that differ only in the digits of their clock need no more than those.
 */
export class ClockShapes {
  /** Whether the last date had a time of day. */
  hadClock: boolean = false;
  /** By their length in bytes. */
  private readonly shapes: (Shape | undefined)[] = [];
  private readonly nanosPerTick: number;
  private readonly ticksPerSecond: number;

  /** `offset` is for the times that name none. */
  constructor(
    private readonly reader: TimeReader,
    private readonly offset?: number,
  ) {
    this.ticksPerSecond = Number(ticksPerSecond(reader.precision));
    this.nanosPerTick = 1e9 / this.ticksPerSecond;
  }

  /** False for all that is not plainly a time, such as one on a day when the clocks change. */
  read(bytes: Buffer, start: number, end: number, time: TimeSlot): boolean {
    if (end - start > LONGEST_DATE) return false;
    const known = this.shapes[end - start];
    if (known && this.readAs(known, bytes, start, time)) return true;
    const shape = this.shapeOf(bytes.subarray(start, end));
    if (!shape) return false;
    this.shapes[end - start] = shape;
    return this.readAs(shape, bytes, start, time);
  }

  private readAs(shape: Shape, bytes: Buffer, start: number, time: TimeSlot): boolean {
    const expected = shape.bytes;
    let hour = 0;
    let minute = 0;
    let second = 0;
    let fraction = 0;
    for (let at = 0; at < expected.length; at++) {
      const part = expected[at];
      if (part === bytes[start + at]) continue;
      const digit = bytes[start + at] - ZERO;
      if (part >= 0 || digit >>> 0 > 9) return false;
      if (part === HOUR) hour = hour * 10 + digit;
      else if (part === MINUTE) minute = minute * 10 + digit;
      else if (part === SECOND) second = second * 10 + digit;
      else fraction = fraction * 10 + digit;
    }
    const ticks = (fraction * shape.fractionNanos) / this.nanosPerTick;
    if (hour > (shape.half === undefined ? 23 : 12) || minute > 59 || second > 59 || !Number.isInteger(ticks))
      return false;
    if (shape.half !== undefined) hour = (hour % 12) + shape.half;
    this.hadClock = shape.hasClock;
    time.words[0] = shape.midnight.words[0];
    time.words[1] = shape.midnight.words[1];
    return time.add((hour * 3600 + minute * 60 + second) * this.ticksPerSecond + ticks);
  }

  private shapeOf(written: Buffer): Shape | undefined {
    const text = written.toString();
    const found = this.reader.day(text, this.offset);
    if (!found) return undefined;
    const { date } = found;
    const bytes = Int16Array.from(written);
    const mark = (name: keyof WrittenDate['places'], part: number): number => {
      const [start, end] = date.places[name] ?? [0, 0];
      const first = Buffer.byteLength(text.slice(0, start));
      bytes.fill(part, first, first + end - start);
      return end - start;
    };
    mark('hour', HOUR);
    mark('minute', MINUTE);
    mark('seconds', SECOND);
    const midnight = new TimeSlot();
    midnight.value = found.midnight;
    const half = date.places.half ? date.hour - (date.hour % 12) : undefined;
    return { bytes, midnight, hasClock: date.hasClock, half, fractionNanos: 10 ** (9 - mark('fraction', FRACTION)) };
  }
}
