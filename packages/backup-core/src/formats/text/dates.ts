import type { ByteWriter } from '../../util/bytes.js';
import { MINUS } from './ascii.js';
import { parseDigits, writeDigits } from './integers.js';

const MONTH_DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** Whether the number yyyymmdd is a day of the years 1 to 9999. The server stores any INT32 as a DATE. */
export function isCalendarDate(date: number): boolean {
  const year = Math.floor(date / 10_000);
  const month = Math.floor(date / 100) % 100;
  const day = date % 100;
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1) return false;
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return day <= (month === 2 && leap ? 29 : MONTH_DAYS[month - 1]);
}

/** Writes a calendar date as `yyyy-mm-dd`. */
export function writeDate(out: ByteWriter, date: number): void {
  writeDigits(out, Math.floor(date / 10_000), 4);
  out.byte(MINUS);
  writeDigits(out, Math.floor(date / 100) % 100, 2);
  out.byte(MINUS);
  writeDigits(out, date % 100, 2);
}

/** Stores `yyyy-mm-dd` in slot `row`; false for anything but a calendar date. */
export function parseDate(bytes: Uint8Array, start: number, end: number, values: Int32Array, row: number): boolean {
  if (end - start !== 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return false;
  const year = parseDigits(bytes, start, start + 4);
  const month = parseDigits(bytes, start + 5, start + 7);
  const day = parseDigits(bytes, start + 8, end);
  const date = year * 10_000 + month * 100 + day;
  if (year < 0 || month < 0 || day < 0 || !isCalendarDate(date)) return false;
  values[row] = date;
  return true;
}
