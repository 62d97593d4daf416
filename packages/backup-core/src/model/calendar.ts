import { floorDivide } from './precision.js';
import type { TimeZone } from './time-zone.js';

const NANOS_PER_MS = 1_000_000n;
const DAY_MS = 86_400_000;
/** Some way short of the 275,760 years that a Date can hold, so that a zone can be asked about the days around it. */
const FARTHEST_MS = 8e15;

/**
 * The same day and time of day in a zone, some months later or earlier, in epoch nanoseconds. A day that the month lacks
 * becomes its last. Undefined if either instant is beyond the calendar.
 */
export function addMonths(nanos: bigint, months: number, zone: TimeZone): bigint | undefined {
  const wholeMs = floorDivide(nanos, NANOS_PER_MS);
  if (Math.abs(Number(wholeMs)) > FARTHEST_MS) return undefined;
  const date = new Date(wallClockAt(Number(wholeMs), zone));
  const day = date.getUTCDate();
  // Day 0 is the last of the month before.
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  const wallClockMs = date.setUTCDate(Math.min(day, date.getUTCDate()));
  if (Number.isNaN(wallClockMs) || Math.abs(wallClockMs) > FARTHEST_MS) return undefined;
  return nanos + (BigInt(instantAt(wallClockMs, zone)) - wholeMs) * NANOS_PER_MS;
}

/** A zone has one of two offsets near any instant: that of two days before, or that of two days after. */
function wallClockAt(instantMs: number, zone: TimeZone): number {
  const [before, after] = [-2, 2].map((days) => {
    const near = instantMs + days * DAY_MS;
    return instantMs + near - instantAt(near, zone);
  });
  return zone(before).includes(instantMs) ? before : after;
}

/** A nightly job must not fail when the clocks change, so this takes the offset that held before the change. */
function instantAt(wallClockMs: number, zone: TimeZone): number {
  return zone(wallClockMs).at(0) ?? zone(wallClockMs - DAY_MS)[0] + DAY_MS;
}
