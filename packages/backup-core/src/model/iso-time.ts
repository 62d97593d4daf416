import { usage } from '../util/errors.js';
import { floorDivide, type Precision, ticksPerSecond } from './precision.js';
import { parseOffset, type TimeZone } from './time-zone.js';

const ISO_TIME =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?$/i;

export interface CivilTime {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly nanos: number;
  /** Milliseconds east of UTC, if the text said. */
  readonly offset?: number | undefined;
}

/** Epoch nanoseconds; undefined for a date that no calendar has. Throws for a local time that is not one instant. */
export function civilToNanos(time: CivilTime, zone: TimeZone): bigint | undefined {
  const date = new Date(0);
  date.setUTCFullYear(time.year, time.month - 1, time.day);
  const exists = date.getUTCMonth() === time.month - 1 && date.getUTCDate() === time.day;
  if (!exists || time.hour > 23 || time.minute > 59 || time.second > 59) return undefined;
  const wallClockMs = date.setUTCHours(time.hour, time.minute, time.second);
  const instants = time.offset === undefined ? zone(wallClockMs) : [wallClockMs - time.offset];
  if (instants.length !== 1) {
    throw usage(
      `the local time ${date.toISOString().slice(0, 19)} ${instants.length ? 'occurs twice' : 'does not occur'}, because the clocks change`,
      'Give -tz a fixed offset such as +01:00, or write the offset after the time.',
    );
  }
  return BigInt(instants[0]) * 1_000_000n + BigInt(time.nanos);
}

/** Epoch nanoseconds of an ISO 8601 date or time; undefined if the text is not one. */
export function parseIsoTime(text: string, zone: TimeZone): bigint | undefined {
  const match = ISO_TIME.exec(text) as (string | undefined)[] | null;
  if (!match) return undefined;
  const [year, month, day, hour, minute, second] = match.slice(1, 7).map((field) => Number(field ?? 0));
  const offset = match[8] === undefined ? undefined : parseOffset(match[8]);
  if (match[8] !== undefined && offset === undefined) return undefined;
  const nanos = Number((match[7] ?? '').padEnd(9, '0'));
  return civilToNanos({ year, month, day, hour, minute, second, nanos, offset }, zone);
}

/** In UTC, with all the digits of the precision; undefined outside the years 0 to 9999. */
export function formatIsoTime(time: bigint, precision: Precision): string | undefined {
  const perSecond = ticksPerSecond(precision);
  const seconds = floorDivide(time, perSecond);
  if (seconds < -62_167_219_200n || seconds > 253_402_300_799n) return undefined;
  const fraction = String(time - seconds * perSecond + perSecond).slice(1);
  return `${new Date(Number(seconds) * 1000).toISOString().slice(0, 19)}.${fraction}Z`;
}
