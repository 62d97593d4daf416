/** What a cell's format makes of its number, which counts days unless it is a plain one. */
export type NumberMeaning = 'number' | 'date' | 'date and time' | 'time of day' | 'duration';

const DAY_MS = 86_400_000;
/** In each system, the number of 1 January 1970. */
const DAY_OF_1970 = { 1900: 25_569, 1904: 24_107 } as const;
/** Spreadsheets count 29 February 1900, which never was. */
const FALSE_LEAP_DAY = 60;
/** A smaller number that is shown as a time of day has run past midnight, and is no date before 1927. */
const FIRST_LIKELY_DAY = 10_000;
/** About the years 260 and 9900. */
const [FIRST_DAY, LAST_DAY] = [-600_000, 2_950_000];

export type DateSystem = keyof typeof DAY_OF_1970;

/** The formats that a workbook names only by number, with those of East Asian and Thai editions. */
const BUILT_IN: readonly (readonly [NumberMeaning, readonly number[]])[] = [
  ['date', [14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 81]],
  ['date and time', [22, 77]],
  ['time of day', [18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56, 75, 76, 78, 80]],
  ['duration', [46, 79]],
];

export function meaningOfBuiltInFormat(id: number): NumberMeaning {
  return BUILT_IN.find(([, ids]) => ids.includes(id))?.[0] ?? 'number';
}

/** Of a format such as `dd.mm.yyyy hh:mm` or `0.0 "m/s"`. */
export function meaningOfFormat(code: string): NumberMeaning {
  const withoutLiterals = code.replace(/"[^"]*"?|[\\_*].|\[(?!(?:h+|m+|s+)\])[^\]]*\]?/gi, '');
  const letters = withoutLiterals.split(';')[0].replace(/(s\]?)[.,]0+/i, '$1');
  if (/[0#?@]|general|standard/i.test(letters)) return 'number';
  if (letters.includes('[')) return 'duration';
  if (/[hs]/i.test(letters)) return /[yd]/i.test(letters) ? 'date and time' : 'time of day';
  return /[ymd]/i.test(letters) ? 'date' : 'number';
}

/** The stored value in full, whatever part of it the format shows. Undefined if it is no number. */
export function numberText(stored: string, meaning: NumberMeaning, system: DateSystem): string | undefined {
  // Programs write whole numbers with more digits than a double has.
  if (meaning === 'number' && /^-?(?:0|[1-9]\d*)$/.test(stored)) return stored;
  if (/^(?:-?inf(?:inity)?|nan)$/i.test(stored)) return stored;
  const value = Number(stored);
  if (!Number.isFinite(value)) return undefined;
  // Excel stores 21.1 as 21.100000000000001.
  if (meaning === 'number' || value < FIRST_DAY || value > LAST_DAY) return String(value);
  const ms = Math.round(value * DAY_MS);
  const hasNoDay = meaning === 'time of day' ? value < FIRST_LIKELY_DAY : system === 1900 && ms >= 0 && ms < DAY_MS;
  if (meaning === 'duration' || hasNoDay) return clockText(ms);
  const day = Math.floor(ms / DAY_MS);
  const msOfDay = ms - day * DAY_MS;
  const date = dateText(day, system);
  return meaning === 'date' && msOfDay === 0 ? date : `${date} ${clockText(msOfDay)}`;
}

function dateText(day: number, system: DateSystem): string {
  if (system === 1900 && day === FALSE_LEAP_DAY) return '1900-02-29';
  const shift = system === 1900 && day > 0 && day < FALSE_LEAP_DAY ? 1 : 0;
  const date = new Date((day + shift - DAY_OF_1970[system]) * DAY_MS);
  return `${digits(date.getUTCFullYear(), 4)}-${digits(date.getUTCMonth() + 1)}-${digits(date.getUTCDate())}`;
}

function digits(value: number, count: number = 2): string {
  return String(Math.floor(value)).padStart(count, '0');
}

/** The hours go on past 23. */
function clockText(ms: number): string {
  if (ms < 0) return `-${clockText(-ms)}`;
  const clock = `${digits(ms / 3_600_000)}:${digits((ms / 60_000) % 60)}:${digits((ms / 1000) % 60)}`;
  return ms % 1000 === 0 ? clock : `${clock}.${digits(ms % 1000, 3)}`;
}
