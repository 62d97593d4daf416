import type { Precision } from '../../model/precision.js';
import { usage } from '../../util/errors.js';

/** Patterns of times in Java's letters, such as `dd/MM/yyyy HH:mm:ss`. */

export const MONTH_NAMES: readonly string[] =
  'January February March April May June July August September October November December'.split(' ');
const WEEKDAY_NAMES: readonly string[] = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

const FRACTIONS: Readonly<Record<Precision, string>> = { ms: 'SSS', us: 'SSSSSS', ns: 'SSSSSSSSS' };
const WRITTEN_FIELD = /^(?:y+|M{1,4}|E{1,4}|dd?|HH?|hh?|mm?|ss?|S{1,9}|a|X{1,3}|Z{1,3})$/;

/** A run of one letter, which stands for a part of the time, or text that stands for itself. */
export interface PatternPart {
  readonly text: string;
  readonly isField: boolean;
}

export function partsOfPattern(pattern: string): PatternPart[] {
  return Array.from(pattern.matchAll(/'([^']*)'|([a-zA-SU-Z])\2*|[^]/gu), (match) => {
    const [whole, quoted, letter] = match as (string | undefined)[];
    return { text: quoted ?? whole ?? '', isField: letter !== undefined };
  });
}

/** ISO 8601 with every digit of the precision, and the offset or `Z`. */
export function isoPattern(precision: Precision): string {
  return `yyyy-MM-dd'T'HH:mm:ss.${FRACTIONS[precision]}XXX`;
}

/** Refuses what `fieldText` cannot spell, and a clock that would not say which half of the day it shows. */
export function checkWrittenPattern(pattern: string): void {
  const fields = partsOfPattern(pattern).flatMap(({ text, isField }) => (isField ? [text] : []));
  const has = (letter: string): boolean => fields.some((field) => field.startsWith(letter));
  if (!has('y') || !has('d'))
    throw usage(
      `--time-format ${pattern} cannot be written`,
      'Give iso or a pattern with the whole date, such as "yyyy-MM-dd HH:mm:ss", or leave it out for numbers.',
    );
  const unknown = fields.find((field) => !WRITTEN_FIELD.test(field));
  if (unknown !== undefined)
    throw usage(
      `${unknown} in --time-format ${pattern} cannot be written`,
      'Use the letters y, M, d, E, H, h, a, m, s and S, and XXX for the offset.',
    );
  if (has('h') && !has('a'))
    throw usage(
      `--time-format ${pattern} has a clock of 12 hours without AM or PM`,
      'Write HH for 24 hours, or add a.',
    );
}

/** One field. `clock` shows the local time as if it were UTC, and the offset is in seconds. A fraction is zeros. */
export function fieldText(field: string, clock: Date, offset: number): string {
  const { length } = field;
  const named = (name: string): string => (length < 4 ? name.slice(0, 3) : name);
  const hour = clock.getUTCHours();
  switch (field[0]) {
    case 'y':
      return length === 2 ? padded(clock.getUTCFullYear() % 100, 2) : padded(clock.getUTCFullYear(), 4);
    case 'M':
      return length > 2 ? named(MONTH_NAMES[clock.getUTCMonth()]) : padded(clock.getUTCMonth() + 1, length);
    case 'd':
      return padded(clock.getUTCDate(), length);
    case 'E':
      return named(WEEKDAY_NAMES[clock.getUTCDay()]);
    case 'H':
      return padded(hour, length);
    case 'h':
      return padded(hour % 12 || 12, length);
    case 'a':
      return hour < 12 ? 'AM' : 'PM';
    case 'm':
      return padded(clock.getUTCMinutes(), 2);
    case 's':
      return padded(clock.getUTCSeconds(), 2);
    case 'S':
      return padded(0, length);
    case 'X':
      return offset === 0 ? 'Z' : offsetText(offset, length === 3 ? ':' : '');
    default:
      return offsetText(offset, '');
  }
}

function offsetText(offset: number, separator: string): string {
  const size = Math.abs(offset);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60];
  // Before there were standard zones, an offset could have seconds.
  if (size % 60 !== 0) parts.push(size % 60);
  return (offset < 0 ? '-' : '+') + parts.map((part) => padded(part, 2)).join(separator);
}

function padded(value: number, digits: number): string {
  return String(value).padStart(digits, '0');
}
