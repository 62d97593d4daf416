import { usage } from '../util/errors.js';

const DAY_MS = 86_400_000;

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
