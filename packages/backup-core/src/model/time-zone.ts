import { usage } from '../util/errors.js';
import { RecentMap } from '../util/recent-map.js';

const DAY_MS = 86_400_000;
const DAY_SECONDS = 86_400;
const MOST_KNOWN_DAYS = 20_000;

/** Gives the instants, in epoch milliseconds, at which a zone's clocks show a time (itself given as if in UTC). */
export type TimeZone = (wallClockMs: number) => number[];

/** Milliseconds east of UTC for `Z`, `+08`, `+0800` or `+08:00`. */
export function parseOffset(text: string): number | undefined {
  if (/^(?:Z|UTC|GMT)$/i.test(text)) return 0;
  const match = /^(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d)(?::([0-5]\d))?)?$/i.exec(text);
  if (!match || Number(match[2]) > 18) return undefined;
  const [, sign, hours, minutes = '0', seconds = '0'] = match as (string | undefined)[];
  return (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** An offset or an IANA name; by default, this machine's zone. A clock change makes a time occur twice, or never. */
export function timeZone(name?: string): TimeZone {
  const fixed = name === undefined ? undefined : parseOffset(name);
  if (fixed !== undefined) return (wallClockMs) => [wallClockMs - fixed];
  const offsetAt = offsetsOf(name);
  let day = NaN;
  let offsets: number[] = [];
  return (wallClockMs) => {
    if (Math.floor(wallClockMs / DAY_MS) !== day) {
      day = Math.floor(wallClockMs / DAY_MS);
      offsets = [...new Set([offsetAt((day - 1) * DAY_MS), offsetAt((day + 2) * DAY_MS)])];
    }
    const instants = offsets.map((offset) => wallClockMs - offset);
    return offsets.length === 1 ? instants : instants.filter((instant, index) => offsetAt(instant) === offsets[index]);
  };
}

/** Gives a zone's milliseconds east of UTC at an instant. `name` is as for `timeZone`. */
export function offsetsOf(name?: string): (instantMs: number) => number {
  const fixed = name === undefined ? undefined : parseOffset(name);
  if (fixed !== undefined) return () => fixed;
  const format = offsetFormat(name);
  return (instantMs) => parseOffset(format.format(instantMs).replace(/^.*GMT/, 'GMT')) ?? 0;
}

/** The same in seconds, for many times in a row: it asks the zone about each day only once. */
export function offsetsByDay(name: string): (instantSeconds: number) => number {
  const fixed = parseOffset(name);
  if (fixed !== undefined) return () => fixed / 1000;
  const offsetAtMs = offsetsOf(name);
  const offsetAt = (seconds: number): number => offsetAtMs(seconds * 1000) / 1000;
  const days = new RecentMap<number, DayOffsets>(MOST_KNOWN_DAYS);
  let day: DayOffsets = { start: NaN, before: 0, change: 0, after: 0 };
  return (seconds) => {
    if (!(seconds >= day.start && seconds < day.start + DAY_SECONDS)) {
      const start = Math.floor(seconds / DAY_SECONDS) * DAY_SECONDS;
      day = days.get(start) ?? offsetsOfDay(start, offsetAt);
      days.set(start, day);
    }
    return seconds < day.change ? day.before : day.after;
  };
}

/** A day in UTC, and the second in it from which the clocks have the offset `after`. */
interface DayOffsets {
  readonly start: number;
  readonly before: number;
  readonly change: number;
  readonly after: number;
}

function offsetsOfDay(start: number, offsetAt: (seconds: number) => number): DayOffsets {
  let [earlier, change] = [start, start + DAY_SECONDS];
  const [before, after] = [offsetAt(earlier), offsetAt(change)];
  while (before !== after && change - earlier > 1) {
    const middle = Math.floor((earlier + change) / 2);
    if (offsetAt(middle) === before) earlier = middle;
    else change = middle;
  }
  return { start, before, change, after };
}

function offsetFormat(name: string | undefined): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  } catch {
    throw usage(
      `${String(name)} is not a time zone`,
      'Give -tz an offset such as +08:00 or a name such as Asia/Shanghai.',
    );
  }
}
