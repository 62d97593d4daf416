import { type BackupError, damaged } from '../../util/errors.js';
import { formatIsoTime } from '../../model/iso-time.js';
import { type Precision, PRECISIONS, ticksPerSecond } from '../../model/precision.js';
import { rangeOf } from '../../model/row-key.js';
import { isCalendarDate } from '../../formats/text/dates.js';

type Unit = Precision | 's';

/** Seconds since 1970 of the years 1980 to 2099. No number is among them in two units. */
const FIRST_PLAUSIBLE = 315_532_800n;
const END_OF_PLAUSIBLE = 4_102_444_800n;
const PLAUSIBLE: readonly { unit: Unit; first: bigint; end: bigint }[] = (['s', ...PRECISIONS] as const).map((unit) => {
  const ticks = unit === 's' ? 1n : ticksPerSecond(unit);
  return { unit, first: FIRST_PLAUSIBLE * ticks, end: END_OF_PLAUSIBLE * ticks };
});

/** Smaller numbers are neither a plausible time nor the digits of a date. */
const LEAST_CHECKED_TIME = 10_000_000n;
const BOUNDS = [LEAST_CHECKED_TIME, ...PLAUSIBLE.flatMap(({ first, end }) => [first, end])];
const DATE_DIGITS = /^((?:19|20)\d{6})(?:(?:[01]\d|2[0-3])(?:[0-5]\d(?:[0-5]\d(?:\d{3})?)?)?)?$/;
const LONGEST_PATTERN = 'yyyyMMddHHmmssSSS';

/** An integer that was taken for a time, and the file or entity that has it. */
interface Example {
  readonly time: bigint;
  readonly place: string;
}

/** What some integers that were taken for times show about their unit. */
export class TimeUnits {
  private readonly counts: Map<Unit, number> = new Map();
  private readonly examples: Map<Unit, Example> = new Map();
  /** A counter passes through some numbers such as 202405140800, but does not keep to them. */
  private areDateDigits: boolean = true;
  private first: Example | undefined;
  private total: number = 0;

  add(time: bigint, place: string, count: number = 1): void {
    this.total += count;
    if (time < LEAST_CHECKED_TIME) return;
    this.first ??= { time, place };
    this.areDateDigits &&= patternOfDigits(time) !== undefined;
    const unit = plausibleUnitOf(time);
    if (unit === undefined) return;
    this.counts.set(unit, (this.counts.get(unit) ?? 0) + count);
    if (!this.examples.has(unit)) this.examples.set(unit, { time, place });
  }

  /** Times that are all alike in what they show are counted at once. */
  addAll(times: BigInt64Array, place: string): void {
    if (times.length === 0) return;
    const { first, last } = rangeOf(times);
    this.add(times[0], place);
    const isOneKind = BOUNDS.every((bound) => first < bound === last < bound);
    if (isOneKind && (last < LEAST_CHECKED_TIME || !this.areDateDigits)) this.add(times[0], place, times.length - 1);
    else for (const time of times.subarray(1)) this.add(time, place);
  }

  merge(other: TimeUnits): void {
    this.total += other.total;
    for (const [unit, count] of other.counts) this.counts.set(unit, (this.counts.get(unit) ?? 0) + count);
    for (const [unit, example] of other.examples) if (!this.examples.has(unit)) this.examples.set(unit, example);
  }

  /** For times that anyone may have written: one that is plausible only in another unit is enough to ask. */
  checkEach(assumed: Precision): void {
    if (this.first && this.areDateDigits) {
      const pattern = patternOfDigits(this.first.time) ?? LONGEST_PATTERN;
      throw implausibleTime(this.first, assumed, 'looks like the digits of a date', pattern);
    }
    for (const unit of this.examples.keys()) if (unit !== assumed) throw this.unitError(unit, assumed);
  }

  /** For the times of one server. It has one unit, but may hold some points that a writer sent in another. */
  checkMost(assumed: Precision): void {
    for (const [unit, count] of this.counts) {
      // No server counts in seconds, and its times may well run on from zero into their range.
      const isSuspect = unit === 's' ? count === this.total : count > (this.counts.get(assumed) ?? 0);
      if (isSuspect) throw this.unitError(unit, assumed);
    }
  }

  private unitError(unit: Unit, assumed: Precision): BackupError {
    const example = this.examples.get(unit) as Example;
    return implausibleTime(example, assumed, `in ${yearOf(example.time, unit)} as ${unit}`, unit);
  }
}

function patternOfDigits(time: bigint): string | undefined {
  const isDate = (digits: string): boolean => isCalendarDate(Number(DATE_DIGITS.exec(digits)?.[1] ?? 0));
  const digits = String(time);
  if (isDate(digits)) return LONGEST_PATTERN.slice(0, digits.length);
  return digits.length === 12 && !plausibleUnitOf(time) && isDate(`20${digits}`) ? 'yyMMddHHmmss' : undefined;
}

export function plausibleUnitOf(time: bigint): Unit | undefined {
  for (const { unit, first, end } of PLAUSIBLE) if (time < end) return time >= first ? unit : undefined;
  return undefined;
}

function yearOf(time: bigint, unit: Unit): string {
  const date = unit === 's' ? formatIsoTime(time * 1000n, 'ms') : formatIsoTime(time, unit);
  return date === undefined ? 'a year past 9999' : date.slice(0, 4);
}

function implausibleTime({ time, place }: Example, assumed: Precision, otherwise: string, format: string): BackupError {
  const isFiner = format === 'ns' || (format === 'us' && assumed === 'ms');
  return damaged(
    `${place}: the time ${time} is in ${yearOf(time, assumed)} as ${assumed} since 1970, but ${otherwise}`,
    `Give --time-format ${format}${isFiner ? ` (in convert, --precision ${format})` : ''}, or --time-format ${assumed} to keep the times as they are.`,
  );
}
