import { type Int64Column, wordsOf } from '../../model/column.js';
import { type Precision, ticksPerSecond } from '../../model/precision.js';
import { ByteWriter } from '../../util/bytes.js';
import { dateOfDays, daysOfDate } from '../interchange/epoch-days.js';
import { COLON, DOT, hasAt, QUOTE } from '../text/ascii.js';
import type { CellParser } from '../text/column-builder.js';
import { writeDate } from '../text/dates.js';
import { parseDigits } from '../text/integers.js';

const WORD = 2 ** 32;
const DAY_SECONDS = 86_400;
const FIRST_DAY = daysOfDate(1_01);
const LAST_DAY = daysOfDate(9999_12_31);
const DAY_LENGTH = '"1970-01-01T'.length;
const END = Buffer.from('Z"');

function dayText(day: number): Buffer {
  const out = new ByteWriter(DAY_LENGTH);
  out.byte(QUOTE);
  writeDate(out, dateOfDays(day));
  out.ascii('T');
  return out.written();
}

/** Parses just what the encoder writes, with a bigint and a Date for each day instead of each row. */
export function isoTimeParser(column: Int64Column, precision: Precision): CellParser {
  const words = wordsOf(column.values);
  const perSecond = Number(ticksPerSecond(precision));
  const length = DAY_LENGTH + '00:00:00.'.length + String(perSecond).length - 1 + END.length;
  let knownText: Uint8Array = dayText(0);
  let midnightLow = 0;
  let midnightHigh = 0;
  const learnDay = (bytes: Buffer, start: number): boolean => {
    const day = Date.parse(bytes.toString('latin1', start + 1, start + DAY_LENGTH - 1)) / (1000 * DAY_SECONDS);
    if (!Number.isInteger(day) || day < FIRST_DAY || day > LAST_DAY) return false;
    const midnight = BigInt(day * DAY_SECONDS) * BigInt(perSecond);
    midnightLow = Number(midnight & 0xffff_ffffn);
    midnightHigh = Number(midnight >> 32n);
    knownText = dayText(day);
    return hasAt(bytes, start, knownText);
  };
  return (bytes, start, end, row) => {
    if (end - start !== length || !hasAt(bytes, end - END.length, END)) return false;
    if (!hasAt(bytes, start, knownText) && !learnDay(bytes, start)) return false;
    const seconds = parseClock(bytes, start + DAY_LENGTH);
    const fraction = parseDigits(bytes, start + DAY_LENGTH + '00:00:00.'.length, end - END.length);
    const low = midnightLow + seconds * perSecond + fraction;
    const high = midnightHigh + Math.floor(low / WORD);
    words[2 * row] = low;
    words[2 * row + 1] = high;
    return seconds >= 0 && fraction >= 0 && high === words[2 * row + 1];
  };
}

/** The seconds of `hh:mm:ss.`, or -1. */
function parseClock(bytes: Buffer, at: number): number {
  const hour = parseDigits(bytes, at, at + 2);
  const minute = parseDigits(bytes, at + 3, at + 5);
  const second = parseDigits(bytes, at + 6, at + 8);
  const punctuated = bytes[at + 2] === COLON && bytes[at + 5] === COLON && bytes[at + 8] === DOT;
  const inRange = hour >>> 0 < 24 && minute >>> 0 < 60 && second >>> 0 < 60;
  return punctuated && inRange ? hour * 3600 + minute * 60 + second : -1;
}
