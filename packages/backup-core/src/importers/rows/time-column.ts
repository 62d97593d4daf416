import { parseOffset } from '../../model/time-zone.js';
import { damaged } from '../../util/errors.js';
import { cellText } from '../values/cell-conversion.js';
import { matchDate } from '../values/date-spellings.js';
import { MIDNIGHT } from '../values/joined-time.js';
import { offsetsNamed } from '../values/zone-names.js';
import { type Content, contentOf, isDated, isNumeric } from './cell-content.js';
import { bareName, findNames, quotedNames } from './field-names.js';
import type { InputField, ReadSettings, RowLayout } from './rows.js';

// Every guess at which columns hold the time of a row is made here.

/** The likeliest first. */
const TIME_NAMES = ['time', 'timestamp', 'datetime', 'ts', '时间', '时间戳', 'date', '日期'];
const TIME_COLUMN_HINT = 'Name the time column with --time-column, or several with commas, as in Date,Time.';
const DATE_NAME = /^(?:date|日期)$/;
const NAMES_A_MOMENT = /time|stamp|zeit|epoch|unix|时间/i;
/** Beside a date. Another column of clock times, such as the sunrise or a duration, is a value. */
const CLOCK_NAME =
  /^(?:(?:local|utc)?time(?:ofday|local|utc)?|uhrzeit|zeit|heure|hora|ora|tijd|tid|czas|hhmm(?:ss)?|时间|时刻)$/;
const START_NAME = /^(?:hour|clock|(?:start|end|begin)(?:time)?|von|bis|from|to)$/;
const MILLISECOND_NAME = /^(?:ms|msecs?|millis|millitm|milliseconds?)$/;
/** Without its digits and marks. */
const PLAIN_TIME_NAME = /^(?:t|ts|x|time|timestamp|datetime|date|zeit|zeitstempel|时间|column)$/;
/** The year, month, day, hour, minute and second, each in a column of its own. */
const PART_NAMES = [
  /^(?:year|yyyy)$/,
  /^(?:month|mon)$/,
  /^day$/,
  /^(?:hour|hr)$/,
  /^(?:minute|min)$/,
  /^(?:second|sec)$/,
];
const OFFSET_IN_NAME =
  /(?:UTC|GMT)(?![a-z])(?:\s*[+−-]\s*\d[\d:.]*)?|(?<![\d:])[+−-]\d\d:\d\d|(?<=[([])(?:Z|[+−-]\d{4})(?=[)\]])/i;

const UNIT_IN_NAME = /[([_ ](s|secs?|seconds|[mnuµμ]s)[)\]]?$/i;

export type TimeColumns = Pick<RowLayout, 'timeCell' | 'moreTimeCells' | 'timeOffset'>;

/** Where a column is that the user named, or that has a usual name for the time; -1 if there is none. */
export function findTime(names: readonly string[], timeColumn: string | undefined): number {
  if (timeColumn !== undefined) return findNames(names, timeColumn)?.[0] ?? -1;
  const bare = names.map((name) => bareName(name).replace(/utc$/, ''));
  return TIME_NAMES.map((name) => bare.indexOf(name)).find((cell) => cell >= 0) ?? partsOfTime(bare).at(0) ?? -1;
}

export function noTimeColumn(names: readonly string[], timeColumn: string | undefined): Error {
  return damaged(
    `there is no column ${timeColumn ?? 'of times'} among ${quotedNames(names)}`,
    names.length === 1
      ? 'If the line has several columns, name what stands between them with --delimiter, and the time with --time-column.'
      : TIME_COLUMN_HINT,
  );
}

/** As `--time-column` would name those of a layout. */
export function timeColumnOf({ names, timeCell, moreTimeCells = [] }: RowLayout): string {
  return [timeCell, ...moreTimeCells].map((cell) => names[cell]).join(',');
}

export function chooseTimeColumns(
  fields: readonly InputField[],
  names: readonly string[],
  settings: ReadSettings,
): TimeColumns {
  const { timeColumn } = settings;
  const written = fields.map((field, cell) => field.written ?? names[cell]);
  const contents = fields.map(({ sample, isInstant }) =>
    isInstant ? 'moment' : contentOf(sample, settings.datePattern),
  );
  refusePairs(names, contents, settings);
  const cells =
    timeColumn === undefined
      ? guess(fields, names, contents, settings)
      : (findNames(written, timeColumn) ?? findNames(names, timeColumn));
  if (!cells) throw noTimeColumn(written, timeColumn);
  const [timeCell, ...more] = cells;
  const described = (cell: number): string => written[cell] + (fields[cell].unit ? ` (${fields[cell].unit})` : '');
  if (isNumeric(contents[timeCell]) && more.length === 0) checkUnitInName(described(timeCell), settings);
  const timeOffset = offsetInName(cells.map(described).join(' '), fields[timeCell], settings);
  return { timeCell, moreTimeCells: more.length > 0 ? more : undefined, timeOffset };
}

function guess(
  fields: readonly InputField[],
  names: readonly string[],
  contents: readonly Content[],
  settings: ReadSettings,
): number[] | undefined {
  const cells = [...names.keys()];
  const [moments, dates] = [
    cells.filter((cell) => contents[cell] === 'moment'),
    cells.filter((cell) => contents[cell] === 'date'),
  ];
  const bare = names.map(bareName);
  const ask = (...candidates: number[]): Error => severalTimes(candidates.map((cell) => names[cell]));
  const declared = settings.tables?.map(({ entity }) => (entity.kind === 'device' ? '' : entity.timeColumn));
  const usual = findTime(names, undefined);
  const named = usual >= 0 ? usual : names.findIndex((name) => declared?.includes(name));
  const [namedDay, parts] = [bare.findIndex((name) => DATE_NAME.test(name)), partsOfTime(bare)];
  // A time of day such as 10.05.00 looks like a date.
  const isClock =
    contents[named] === 'time of day' || (contents[named] === 'date' && named !== namedDay && dates.includes(namedDay));

  if (named >= 0 && named !== namedDay && !parts.includes(named) && !isClock) {
    // Small numbers are legal times, but beside a column that looks like the real one they are more likely durations.
    const dated = [...moments, ...dates, ...(isNumeric(contents[namedDay]) ? [namedDay] : [])];
    const rival = dated.find((cell) => cell < named || cell === namedDay || NAMES_A_MOMENT.test(names[cell]));
    if (contents[named] === 'number' && rival !== undefined) throw ask(named, rival);
    return [named];
  }
  // Beside a file's one column of a timestamp type, a date is the day that it falls on.
  const instants = moments.filter((cell) => isTyped(fields[cell]));
  if (instants.length === 1 && !isClock) return instants;
  if (moments.includes(named)) return [named];

  let day = namedDay >= 0 ? [namedDay] : parts.slice(0, 3);
  if (day.length === 0 || (namedDay < 0 && moments.length > 0)) {
    const counts = cells.filter((cell) => contents[cell] === 'large number' && NAMES_A_MOMENT.test(names[cell]));
    const earlierDates = dates.filter((cell) => moments.length === 0 || cell < moments[0]);
    const candidates = [...day.slice(0, 1), ...earlierDates, ...moments];
    if (candidates.length > 0 && candidates.length + counts.length > 1) throw ask(...candidates, ...counts);
    day = candidates;
  }
  if (day.length === 0 && isClock) {
    throw damaged(
      `${JSON.stringify(names[named])} has times of day, and there is no date among ${quotedNames(names)}`,
      'Add a column of dates, or name the columns of both with --time-column, as in Date,Time.',
    );
  }
  if (day.length === 0) return undefined;
  // pandas and some databases have no dates without a clock.
  if (moments.includes(day[0]) && !(isClock && MIDNIGHT.test(cellText(fields[day[0]].sample ?? '')))) return day;

  const namesClock = (cell: number): boolean =>
    CLOCK_NAME.test(bare[cell]) || (contents[cell] === 'time of day' && START_NAME.test(bare[cell]));
  const clocks = isClock ? [named] : cells.filter((cell) => !day.includes(cell) && namesClock(cell));
  if (clocks.length === 0) return [...day, ...partsFrom(bare, 3)];
  if (clocks.length > 1 || (!isClock && contents[clocks[0]] !== 'time of day')) throw ask(...day, ...clocks);
  const after = clocks[0] + 1;
  const goesOn =
    after < names.length &&
    (MILLISECOND_NAME.test(bare[after]) || /^[AP]M$/i.test(cellText(fields[after].sample ?? '')));
  return [...day, clocks[0], ...(goesOn ? [after] : [])];
}

function isTyped({ sample, isInstant = false }: InputField): boolean {
  return isInstant || (typeof sample === 'object' && sample?.type === 'INSTANT');
}

/** The columns of the year, month and day, and of as much of the clock as there is; or none. */
function partsOfTime(bare: readonly string[]): number[] {
  const parts = partsFrom(bare, 0);
  return parts.length >= 3 ? parts : [];
}

function partsFrom(bare: readonly string[], first: number): number[] {
  const cells = PART_NAMES.slice(first).map((part) => bare.findIndex((name) => part.test(name)));
  return cells.includes(-1) ? cells.slice(0, cells.indexOf(-1)) : cells;
}

function severalTimes(names: readonly string[]): Error {
  return damaged(`the time could be in any of ${quotedNames(names)}`, TIME_COLUMN_HINT);
}

/** Trend exports give each value a time column of its own, which one time for the row would misread. */
function refusePairs(
  names: readonly string[],
  contents: readonly Content[],
  { ignoreFields = [], userTypeOf }: ReadSettings,
): void {
  const letters = names.map((name) => bareName(name).replace(/\P{L}/gu, ''));
  const isPlain = (cell: number): boolean => PLAIN_TIME_NAME.test(letters[cell]);
  const namesNext = (cell: number): boolean => {
    const own = letters[cell].replace(/datetime|timestamp|time|zeit/, '');
    return own !== '' && own !== letters[cell] && (letters[cell + 1] ?? '').includes(own);
  };
  for (const content of ['moment', 'time of day', 'large number']) {
    const times = [...names.keys()].filter(
      (cell) => contents[cell] === content && !ignoreFields.includes(names[cell]) && !userTypeOf?.(names[cell]),
    );
    const withValues = times.filter((cell) => cell + 1 < names.length && contents[cell + 1] !== content);
    const alternates = content === 'moment' && withValues.length > 2 && 2 * withValues.length === names.length;
    if (!alternates && withValues.filter((cell) => isPlain(cell) || namesNext(cell)).length < 2) continue;
    throw damaged(
      `each value seems to have a time column of its own, in ${quotedNames(names)}`,
      'Import one pair at a time: name its time with --time-column and the other columns with --ignore-fields. --header gives the columns other names. If the other times are values, say so with --types NAME=TIMESTAMP.',
    );
  }
}

/** Of a name such as `time (s)`. Small numbers would not show the unit to be wrong. */
function checkUnitInName(name: string, { assumedUnit }: ReadSettings): void {
  const word = UNIT_IN_NAME.exec(name)?.[1].toLowerCase();
  const unit = word?.replace(/^sec.*/, 's').replace(/^[µμ]/, 'u');
  if (unit === undefined || assumedUnit === undefined || unit === assumedUnit) return;
  throw damaged(
    `the time column ${JSON.stringify(name)} is in ${unit}, and numbers are taken to be in ${assumedUnit}`,
    `Give --time-format ${unit} if they count from 1970, or --time-format ${assumedUnit} to keep them as they are.`,
  );
}

/** Of a name such as `Date Time, GMT-07:00`. */
function offsetInName(name: string, { sample }: InputField, settings: ReadSettings): number | undefined {
  const stated = OFFSET_IN_NAME.exec(name)?.[0];
  const offset = stated === undefined ? undefined : parseOffset(stated.replace('−', '-').replace(/\s/g, ''));
  const isLocal = isDated(contentOf(sample)) && !matchDate(cellText(sample ?? ''))?.groups?.offset;
  if (offset !== undefined) {
    if (isLocal) settings.notify(`times without an offset were read in ${stated ?? ''}, as their column's name says`);
    return offset;
  }
  const isZone = (word: string): boolean => word === word.toUpperCase() && offsetsNamed(word).length > 0;
  const zone =
    stated ??
    /\b(?:Africa|America|Asia|Australia|Europe|Pacific)\/\w+/.exec(name)?.[0] ??
    name.split(/[^a-z]+/i).find(isZone);
  if (zone === undefined || !isLocal || settings.hasZone) return undefined;
  throw damaged(
    `the time column ${JSON.stringify(name)} names the zone ${zone}`,
    'Give that zone to -tz: by its name if the clocks change in the file, as in Europe/Berlin, and otherwise as an offset.',
  );
}
