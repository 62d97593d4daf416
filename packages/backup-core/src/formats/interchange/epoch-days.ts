import { isCalendarDate } from '../text/dates.js';

const DAY_MS = 86_400_000;
/** The calendar repeats every 400 years. Counting from a later cycle keeps `Date.UTC` from reading 99 as 1999. */
const CYCLE_YEARS = 400;
const CYCLE_DAYS = 146_097;
const SCRATCH_DATE = new Date(0);
const FIRST_DAY = daysOfDate(1_01_01);
const LAST_DAY = daysOfDate(9999_12_31);

/** Days since 1970 of the number yyyymmdd. */
export function daysOfDate(date: number): number {
  const year = Math.floor(date / 10_000) + CYCLE_YEARS;
  return Date.UTC(year, (Math.floor(date / 100) % 100) - 1, date % 100) / DAY_MS - CYCLE_DAYS;
}

export function dateOfDays(days: number): number {
  const date = SCRATCH_DATE;
  date.setTime(days * DAY_MS);
  return date.getUTCFullYear() * 10_000 + (date.getUTCMonth() + 1) * 100 + date.getUTCDate();
}

/**
 * A DATE as days since 1970. The server takes any INT32 for one, so a number that is no date must land outside the
 * years 1 to 9999: it stays as it is, or else moves to a number that a real date has vacated.
 */
export function toEpochDays(date: number): number {
  if (isCalendarDate(date)) return daysOfDate(date);
  while (date >= FIRST_DAY && date <= LAST_DAY) date = dateOfDays(date);
  return date;
}

export function fromEpochDays(days: number): number {
  if (days >= FIRST_DAY && days <= LAST_DAY) return dateOfDays(days);
  while (isCalendarDate(days)) days = daysOfDate(days);
  return days;
}
