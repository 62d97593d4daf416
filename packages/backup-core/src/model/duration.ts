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

export const DURATION_UNITS: string = [...UNITS.keys()].join(', ');

/** The nanoseconds of a text such as `1d12h`. Undefined if it is not one. */
export function nanosOfDuration(text: string): bigint | undefined {
  if (!/^(?:\d+[a-z]+)+$/.test(text)) return undefined;
  let nanos = 0n;
  for (const [, count, name] of text.matchAll(/(\d+)([a-z]+)/g)) {
    const unit = UNITS.get(name);
    if (unit === undefined) return undefined;
    nanos += BigInt(count) * unit;
  }
  return nanos;
}

/** A flag's duration in milliseconds. A capital M is refused, since it may mean months. */
export function parseDuration(text: string, flag: string): number {
  const nanos = /M(?![Ss])/.test(text)
    ? undefined
    : nanosOfDuration(text.toLowerCase().replace(/(?<!\d)\s|\s(?!\d)/g, ''));
  const ms = Number((nanos ?? 0n) / 1_000_000n);
  if (ms > 0) return ms;
  throw usage(`${flag} ${text} is not a duration`, 'Write 90s, 10m, 26h, 14d or 8w. m means minutes.');
}
