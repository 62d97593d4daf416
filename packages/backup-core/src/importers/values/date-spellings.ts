import { usage } from '../../util/errors.js';

/** The parts of a written date or time, as they stand in the text. */
export type DateParts = Partial<
  Record<
    'year' | 'month' | 'day' | 'first' | 'second' | 'hour' | 'minute' | 'seconds' | 'fraction' | 'half' | 'offset',
    string
  >
>;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const OFFSET = String.raw`(?<offset>Z|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d(?::\d\d)?)?|UTC|GMT)`;
const CLOCK = String.raw`(?:(?:T|,? +|_)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<seconds>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?(?:\s?(?<half>[AP]M))?(?: ?${OFFSET})?)?`;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?';

/** `first` and `second` are the day and the month, in an order that the spelling does not tell. */
export const USUAL_SPELLINGS: readonly RegExp[] = [
  String.raw`(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)日?${CLOCK}`,
  String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})${CLOCK}`,
  String.raw`(?<first>\d\d?)[-/](?<second>\d\d?)[-/](?<year>\d{4})${CLOCK}`,
  String.raw`${WEEKDAY}(?<day>\d\d?)\.?[- ](?<month>[a-z]{3,9})\.?,?[- ](?<year>\d{4})${CLOCK}`,
  String.raw`${WEEKDAY}(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})${CLOCK}`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)(?<minute>\d\d)(?<seconds>\d\d)(?:\.(?<fraction>\d{1,9}))?${OFFSET}?`,
].map((source) => new RegExp(`^${source}$`, 'i'));

/** From 1; 0 for a word that is no month. */
export function monthNumber(written: string): number {
  return /^\d/.test(written) ? Number(written) : MONTHS.findIndex((name) => name.startsWith(written.toLowerCase())) + 1;
}

function patternPart(letters: string): string | undefined {
  const digits = (name: keyof DateParts): string => `(?<${name}>\\d\\d?)`;
  const parts: Partial<Record<string, string>> = {
    y: `(?<year>\\d{${letters.length === 2 ? 2 : 4}})`,
    M: letters.length > 2 ? '(?<month>[a-z]{3,9})' : digits('month'),
    d: digits('day'),
    H: digits('hour'),
    h: digits('hour'),
    m: digits('minute'),
    s: digits('seconds'),
    S: '(?<fraction>\\d{1,9})',
    a: '(?<half>[AP]M)',
    E: '[a-z]+',
    X: OFFSET,
    Z: OFFSET,
    T: 'T',
  };
  return parts[letters[0]];
}

/** The spelling that a pattern in Java's letters describes, such as `dd/MM/yyyy HH:mm:ss`. */
export function spellingOfPattern(pattern: string): RegExp {
  const wrong = usage(
    `${pattern} is not a time format`,
    'Give --time-format one of s, ms, us, ns, excel, iso, dmy and mdy, or a pattern such as "dd/MM/yyyy HH:mm:ss.SSS".',
  );
  const source = pattern.replace(/'[^']*'|([a-zA-Z])\1*|[^]/g, (token: string, letter: string | undefined) => {
    if (letter === undefined) return token.replace(/^'(.*)'$/, '$1').replace(/[^\w\s]/g, '\\$&');
    const part = patternPart(token);
    if (part === undefined) throw wrong;
    return part;
  });
  const names = Array.from(source.matchAll(/\(\?<(\w+)>/g), (match) => match[1]);
  const isWhole = ['year', 'month', 'day'].every((name) => names.includes(name));
  if (!isWhole || new Set(names).size < names.length) throw wrong;
  return new RegExp(`^${source}$`, 'i');
}
