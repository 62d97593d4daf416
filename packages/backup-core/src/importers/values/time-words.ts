import { wordsOf } from '../../model/column.js';
import type { TimeRange } from '../../model/time-set.js';

// Arithmetic on a time that is held as two words, the low one first, since a bigint for each row would cost too much.

const WORD = 2 ** 32;

/** One time, both ways. */
export class TimeSlot {
  private readonly whole: BigInt64Array = new BigInt64Array(1);
  readonly words: Int32Array = wordsOf(this.whole);

  get value(): bigint {
    return this.whole[0];
  }

  set value(time: bigint) {
    this.whole[0] = time;
  }

  /** `ticks` is less than 2^52 in size. False if the sum does not fit. */
  add(ticks: number): boolean {
    return this.store(this.words[1], (this.words[0] >>> 0) + ticks);
  }

  /** Multiplies by a thousand so many times, or divides. False if the result does not fit, or is not whole. */
  shift(thousands: number): boolean {
    const { words } = this;
    for (let left = thousands; left > 0; left--)
      if (!this.store(words[1] * 1000, (words[0] >>> 0) * 1000)) return false;
    for (let left = thousands; left < 0; left++) {
      const high = Math.floor(words[1] / 1000);
      const rest = (words[1] - high * 1000) * WORD + (words[0] >>> 0);
      const low = Math.floor(rest / 1000);
      if (low * 1000 !== rest) return false;
      words[0] = low;
      words[1] = high;
    }
    return true;
  }

  /** The number of its day since 1970. Within a microsecond of midnight, it may be that of the other day. */
  day(ticksPerDay: number): number {
    return Math.floor(this.words[1] * (WORD / ticksPerDay) + (this.words[0] >>> 0) / ticksPerDay);
  }

  private store(high: number, low: number): boolean {
    const carried = high + Math.floor(low / WORD);
    this.words[0] = low;
    this.words[1] = carried;
    return carried === this.words[1];
  }
}

/** A time that is kept for long, and compared often. */
export class KeptTime {
  private low: number = 0;
  private high: number = 0;

  get value(): bigint {
    return (BigInt(this.high) << 32n) + BigInt(this.low >>> 0);
  }

  set({ words }: TimeSlot): void {
    this.low = words[0];
    this.high = words[1];
  }

  /** Above zero if the other time is later than this one. */
  until({ words }: TimeSlot): number {
    return words[1] - this.high || (words[0] >>> 0) - (this.low >>> 0);
  }
}

/** The earliest and the latest of some times, and whether they came in order. */
export class TimeSpan {
  count: number = 0;
  /** Whether no time was earlier than the one before. */
  ascends: boolean = true;
  /** The most times in a row that were equal. */
  mostAlike: number = 1;
  private alike: number = 1;
  private readonly first: KeptTime = new KeptTime();
  private readonly last: KeptTime = new KeptTime();

  get range(): TimeRange | undefined {
    return this.count === 0 ? undefined : { first: this.first.value, last: this.last.value };
  }

  /** Says whether it equals the latest time so far. */
  add(time: TimeSlot): boolean {
    const step = this.count++ === 0 ? 1 : this.last.until(time);
    if (this.count === 1) this.first.set(time);
    if (step > 0) {
      this.last.set(time);
      this.alike = 1;
    } else if (step === 0) this.mostAlike = Math.max(this.mostAlike, ++this.alike);
    else {
      this.ascends = false;
      if (this.first.until(time) < 0) this.first.set(time);
    }
    return step === 0;
  }
}
