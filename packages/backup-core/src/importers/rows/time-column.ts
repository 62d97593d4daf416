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
const NAMES_A_TIME = /time|date|stamp|zeit|时间/i;
/** The year, month, day, hour, minute and second, each in a column of its own. */
const PART_NAMES = [/^(?:year|yyyy)$/, /^(?:month|mon)$/, /^day$/, /^(?:hour|hr)$/, /^minute$/, /^second$/];
const OFFSET_IN_NAME = /(?:UTC|GMT)(?![a-z])(?:\s*[+−-]\s*\d[\d:.]*)?|(?<![\d:])[+−-]\d\d:\d\d/i;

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
  if (isNumeric(contents[timeCell]) && more.length === 0) checkUnitInName(written[timeCell], settings);
  const timeOffset = offsetInName(cells.map((cell) => written[cell]).join(' '), fields[timeCell], settings);
  return { timeCell, moreTimeCells: more.length > 0 ? more : undefined, timeOffset };
}

function guess(
  fields: readonly InputField[],
  names: readonly string[],
  contents: readonly Content[],
  settings: ReadSettings,
): number[] | undefined {
  const holding = (content: Content): number[] => [...contents.keys()].filter((cell) => contents[cell] === content);
  const [moments, dates, clocks] = [holding('moment'), holding('date'), holding('time of day')];
  const bare = names.map(bareName);
  const declared = settings.tables?.map(({ entity }) => (entity.kind === 'device' ? '' : entity.timeColumn));
  const usual = findTime(names, undefined);
  const named = usual >= 0 ? usual : names.findIndex((name) => declared?.includes(name));
  const parts = partsOfTime(bare);

  const namedDate = bare.findIndex((name) => DATE_NAME.test(name));
  // A time of day such as 10.05.00 looks like a date.
  if (bare[named] === 'time' && contents[named] === 'date' && dates.includes(namedDate)) return [namedDate, named];

  // Beside one column of moments, a date or a time of day is likely a part of it.
  const isPart = named >= 0 && (DATE_NAME.test(bare[named]) || parts.includes(named) || clocks.includes(named));
  if (named >= 0 && contents[named] === 'moment') return [named];
  // pandas and some databases have no dates without a clock.
  const isDay = (cell: number): boolean =>
    DATE_NAME.test(bare[cell]) && MIDNIGHT.test(cellText(fields[cell].sample ?? ''));
  if (clocks.includes(named) && moments.length === 1 && isDay(moments[0])) return [moments[0], named];
  if ((named < 0 || isPart) && moments.length === 1) return moments;
  // Small numbers are legal times, but beside a column that looks like the real one they are more likely durations.
  const dated = [...moments, ...dates, ...(isNumeric(contents[namedDate]) ? [namedDate] : [])];
  const rival = dated.find((cell) => cell < named || NAMES_A_TIME.test(names[cell]));
  if (contents[named] === 'number' && !isPart && rival !== undefined) throw severalTimes([names[named], names[rival]]);
  if (named >= 0 && !isPart) return [named];

  const isNamedDay = namedDate >= 0 && (named === namedDate || clocks.length > 0);
  const day = isNamedDay ? [namedDate] : dates.length === 1 ? dates : parts.slice(0, 3);
  if (moments.length > 1 && day.length === 0) throw severalTimes(moments.map((cell) => names[cell]));
  if (day.length === 0 && dates.length > 1) throw severalTimes(dates.map((cell) => names[cell]));
  if (day.length === 0 && clocks.includes(named)) {
    throw damaged(
      `${JSON.stringify(names[named])} has times of day, and there is no date among ${quotedNames(names)}`,
      'Add a column of dates, or name the columns of both with --time-column, as in Date,Time.',
    );
  }
  if (day.length === 0) return named < 0 ? undefined : [named];
  if (clocks.includes(named)) return [...day, named];
  if (clocks.length > 1) throw severalTimes([...day, ...clocks].map((cell) => names[cell]));
  return [...day, ...(clocks.length === 1 ? clocks : partsFrom(bare, 3))];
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
  const isTime = (cell: number): boolean =>
    contents[cell] === 'large number' ? NAMES_A_TIME.test(names[cell]) : contents[cell] === 'moment';
  const times = [...names.keys()].filter(isTime);
  const step = times[1] - times[0];
  const areEven = step > 1 && times.every((cell, at) => cell === times[0] + at * step);
  if (!areEven || times[0] >= step || names.length !== step * times.length) return;
  const isSettled = (cell: number): boolean =>
    ignoreFields.includes(names[cell]) || userTypeOf?.(names[cell]) !== undefined;
  if (times.filter((cell) => !isSettled(cell)).length < 2) return;
  // Two such columns could be a time and any other date, unless their names are alike.
  const [first, second] = times.map((cell) => names[cell].toLowerCase().split(/[^\p{L}]+/u));
  const areAlike = first.some((word) => word !== '' && second.includes(word));
  if (times.length === 2 && !areAlike) return;
  throw damaged(
    `each value seems to have a time column of its own, in ${quotedNames(names)}`,
    'Import one pair at a time: name its time with --time-column and the other columns with --ignore-fields. --header gives the columns other names. If the other times are values, say so with --types NAME=TIMESTAMP.',
  );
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
