import { MONTH_NAMES, partsOfPattern, type PatternPart } from '../../formats/text/time-pattern.js';
import { usage } from '../../util/errors.js';

/** The parts of a written date or time, as they stand in the text. */
export type DateParts = Partial<
  Record<
    | 'year'
    | 'month'
    | 'day'
    | 'first'
    | 'second'
    | 'third'
    | 'hour'
    | 'minute'
    | 'seconds'
    | 'fraction'
    | 'half'
    | 'offset'
    | 'zone',
    string
  >
>;

const MONTHS = MONTH_NAMES.map((name) => name.toLowerCase());
const OFFSET = String.raw`(?<offset>Z|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d(?::\d\d)?)?|UTC|GMT)`;
const ZONE = String.raw`(?:${OFFSET}(?:\[[\w/+-]+\]| \(?[a-z]{3,4}\)?)?|(?<zone>[a-z]{3,4}))`;
const TIME_OF_DAY = String.raw`(?<hour>\d\d?)(?::|\.(?=\d\d\.\d\d))(?<minute>\d\d)(?:(?::|(?<=\.\d\d)\.)(?<seconds>\d\d)(?:(?:[.,]|:(?=\d{3}\b))(?<fraction>\d{1,9}))?)?(?:\s?(?<half>[AP]M))?`;
const CLOCK = String.raw`(?:(?:T|,? +|_)${TIME_OF_DAY}(?: ?${ZONE})?)?`;
const YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?';

/** `first`, `second` and `third` are parts of the date, in an order that the spelling does not tell. */
const USUAL_SPELLINGS: readonly RegExp[] = [
  String.raw`(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)日?${CLOCK}`,

  String.raw`(?<first>\d\d?)[-/.](?<second>\d\d?)[-/.](?:(?<year>\d{4})|(?<third>\d\d))${CLOCK}`,
  String.raw`${WEEKDAY}(?<day>\d\d?)\.?[- ](?<month>[a-z]{3,9})\.?,?[- ]${YEAR}${CLOCK}`,
  String.raw`${WEEKDAY}(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})${CLOCK}`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)(?<minute>\d\d)(?<seconds>\d\d)(?:\.(?<fraction>\d{1,9}))?${OFFSET}?`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d) ${TIME_OF_DAY}`,
  String.raw`(?<year>\d{4})-?(?<month>\d\d)-?(?<day>\d\d) (?<hour>\d\d)(?<minute>\d\d)(?<seconds>\d\d)?`,
  String.raw`${WEEKDAY}(?<month>[a-z]{3}) +(?<day>\d\d?) ${TIME_OF_DAY}(?: ${ZONE})? (?<year>\d{4})`,
].map((source) => new RegExp(`^${source}$`, 'id'));

const ONLY_TIME_OF_DAY = new RegExp(`^${TIME_OF_DAY}(?: ?${ZONE})?$`, 'i');

export function isTimeOfDay(text: string): boolean {
  return ONLY_TIME_OF_DAY.test(text);
}

/** The match of the first spelling that fits. */
export function matchDate(text: string, pattern?: RegExp): RegExpExecArray | undefined {
  if (text.length > 80) return undefined;
  let match = pattern?.exec(text);
  for (const spelling of USUAL_SPELLINGS) match ??= spelling.exec(text);
  return match ?? undefined;
}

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
    z: ZONE,
  };
  return parts[letters[0]];
}

/** The spelling that a pattern in Java's letters describes, such as `dd/MM/yyyy HH:mm:ss`. */
export function spellingOfPattern(pattern: string): RegExp {
  const wrong = usage(
    `${pattern} is not a time format`,
    'Give --time-format one of s, ms, us, ns, excel, iso, dmy, mdy and ymd, or a pattern such as "dd/MM/yyyy HH:mm:ss.SSS".',
  );
  const sourceOf = ({ text, isField }: PatternPart): string => {
    if (!isField) return text.replace(/[^\w\s]/g, '\\$&');
    const part = patternPart(text);
    if (part === undefined) throw wrong;
    return part;
  };
  const source = partsOfPattern(pattern).map(sourceOf).join('');
  const names = Array.from(source.matchAll(/\(\?<(\w+)>/g), (match) => match[1]);
  checkClock(pattern, names);
  const isWhole = ['year', 'month', 'day'].every((name) => names.includes(name));
  if (!isWhole || new Set(names).size < names.length) throw wrong;
  return new RegExp(`^${source}$`, 'id');
}

/** A letter in the wrong case would give other times, and no error. */
function checkClock(pattern: string, names: readonly string[]): void {
  const follows = (name: string, earlier: string): boolean =>
    names.every((each, at) => each !== name || names[at - 1] === earlier);
  if (!follows('minute', 'hour') || names[names.lastIndexOf('month') - 1] === 'hour') {
    throw usage(
      `${pattern} mixes up months and minutes`,
      'In --time-format, MM is the month and mm the minute: "yyyy-MM-dd HH:mm:ss".',
    );
  }
  if (!follows('seconds', 'minute') || !follows('fraction', 'seconds')) {
    throw usage(
      `${pattern} has seconds without minutes, or a fraction without seconds`,
      'In --time-format, ss is the second and SSS its fraction: "yyyy-MM-dd HH:mm:ss.SSS".',
    );
  }
}
