import { usage } from '../util/errors.js';

const SECOND = 1_000_000_000n;
const UNITS: ReadonlyMap<string, bigint> = new Map([
  ['ns', 1n],
  ['us', 1000n],
  ['ms', 1_000_000n],
  ['s', SECOND],
  ['m', 60n * SECOND],
  ['h', 3600n * SECOND],
  ['d', 86_400n * SECOND],
  ['w', 604_800n * SECOND],
]);

/** Spelled as IoTDB does. */
const CALENDAR_UNITS: ReadonlyMap<string, number> = new Map([
  ['mo', 1],
  ['y', 12],
]);

export const DURATION_UNITS: string = [...UNITS.keys(), ...CALENDAR_UNITS.keys()].join(', ');

/** Months differ in length, so they are counted apart. */
export interface Duration {
  readonly months: number;
  readonly nanos: bigint;
}

/** Reads a text such as `1d12h` or `1y6mo`. Undefined if it is not one. */
export function durationOf(text: string): Duration | undefined {
  if (!/^(?:\d+[a-z]+)+$/.test(text)) return undefined;
  let [months, nanos] = [0, 0n];
  for (const [, count, name] of text.matchAll(/(\d+)([a-z]+)/g)) {
    const [unit, calendarUnit] = [UNITS.get(name), CALENDAR_UNITS.get(name)];
    if (unit !== undefined) nanos += BigInt(count) * unit;
    else if (calendarUnit !== undefined) months += Number(count) * calendarUnit;
    else return undefined;
  }
  return { months, nanos };
}

/** A length of time in whole units, such as `365d` or `1h30m`. */
export function describeDuration(ms: bigint): string {
  let left = ms * 1_000_000n;
  let text = '';
  for (const [name, unit] of [...UNITS].reverse()) {
    if (name === 'w' || left < unit) continue;
    text += `${left / unit}${name}`;
    left %= unit;
  }
  return text || `${ms}ms`;
}

/** A flag's duration in milliseconds. A capital M is refused, since it may mean months. */
export function parseDuration(text: string, flag: string): number {
  const duration = /M(?![SsOo])/.test(text)
    ? undefined
    : durationOf(text.toLowerCase().replace(/(?<!\d)\s|\s(?!\d)/g, ''));
  if (duration?.months)
    throw usage(`${flag} takes no months or years, whose length varies`, 'Write days or weeks, such as 30d or 52w.');
  const ms = Number((duration?.nanos ?? 0n) / 1_000_000n);
  if (ms > 0) return ms;
  throw usage(`${flag} ${text} is not a duration`, 'Write 90s, 10m, 26h, 14d or 8w. m means minutes.');
}
