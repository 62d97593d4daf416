import { KeptTime, type TimeSlot } from './time-words.js';

/** One passage of some rows through the hour that occurs twice when the clocks go back. */
export interface RepeatedHour {
  /** The number of its first row in the file. */
  readonly firstRow: number;
  readonly ascends: boolean;
  /** It is settled if the clock stepped once in it, and the rows are otherwise in order. */
  steps: number;
}

/** The order of the rows of one device or series in a file, which can tell the two readings of a local time apart. */
export class RowOrder {
  private readonly previous: KeptTime = new KeptTime();
  private hasPrevious: boolean = false;
  /** Whether two rows had one time, so that a third such does not show a step of the clock. */
  private repeatsTimes: boolean = false;
  private hour: RepeatedHour | undefined;

  /** Is told the time of each row that has only one reading. */
  note(time: TimeSlot): void {
    if (this.previous.until(time) === 0 && this.hasPrevious) this.repeatsTimes = true;
    this.previous.set(time);
    this.hasPrevious = true;
    this.hour = undefined;
  }

  /** Sets `time` to the reading that keeps the rows in order. Whether that holds is known only when the hour is over. */
  choose(earlier: bigint, later: bigint, row: number, time: TimeSlot): RepeatedHour {
    const previous = this.previous.value;
    // Without a row before it, nothing says which way the file runs.
    const hour = (this.hour ??= { firstRow: row, ascends: previous < earlier, steps: this.hasPrevious ? 0 : Infinity });
    const [before, after] = hour.ascends ? [earlier, later] : [later, earlier];
    const follows = (reading: bigint): boolean =>
      reading === previous ? this.repeatsTimes : reading > previous === hour.ascends;
    const isBeforeStep = hour.steps === 0 && follows(before);
    if (!isBeforeStep) hour.steps = follows(after) ? Math.max(hour.steps, 1) : Infinity;
    time.value = isBeforeStep ? before : after;
    this.previous.set(time);
    return hour;
  }
}
