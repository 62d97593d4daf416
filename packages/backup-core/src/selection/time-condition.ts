import { addMonths } from '../model/calendar.js';
import { type Duration, DURATION_UNITS, durationOf } from '../model/duration.js';
import { parseIsoTime } from '../model/iso-time.js';
import { floorDivide, MAX_TIME, MIN_TIME, NANOS_PER_TICK, type Precision } from '../model/precision.js';
import { between, intersect, type TimeSet, unite } from '../model/time-set.js';
import type { TimeZone } from '../model/time-zone.js';
import { type BackupError, usage } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';

const LONGEST_CONDITION = 65_536;
const DATE = String.raw`\d{4}[-/.]\d\d[-/.]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?`;
const TOKEN = String.raw`\s*(?:'(${DATE})'|"(${DATE})"|(${DATE}|(?:\d+[a-z]+)+|\d+|[a-z_]+|[<>!=]=|<>|&&|\|\||\S))`;

const MIRRORED: Readonly<Partial<Record<string, string>>> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

export interface Clock {
  readonly precision: Precision;
  readonly zone: TimeZone;
  /** What `now()` means, in epoch milliseconds. */
  readonly nowMs: number;
}

/** Whether a condition depends on a clock. */
export function usesNow(condition: string = ''): boolean {
  return /now/i.test(condition);
}

/** The times that a condition such as `time >= 2024-01-01 and time < now() - 1d` selects. */
export function parseTimeCondition(text: string, clock: Clock): TimeSet {
  if (text.length > LONGEST_CONDITION) throw usage(`-w is longer than ${LONGEST_CONDITION} characters`);
  if (/\dM(?![SsOo])/.test(text))
    throw usage('-w has a duration in M, which may mean minutes or months', 'Write m for minutes, or mo for months.');
  return new ConditionParser(text, clock).whole();
}

class ConditionParser {
  private readonly tokens: string[];
  private readonly tick: bigint;
  private at: number = 0;

  constructor(
    text: string,
    private readonly clock: Clock,
  ) {
    const matches = [...text.matchAll(new RegExp(TOKEN, 'giy'))];
    this.tokens = matches.map((match) => match.slice(1).join('').toLowerCase());
    this.tick = NANOS_PER_TICK[clock.precision];
  }

  whole(): TimeSet {
    const times = this.alternatives(0);
    if (this.at < this.tokens.length) throw this.unexpected('"and" or "or"');
    return times;
  }

  private alternatives(depth: number): TimeSet {
    let times = this.conjunction(depth);
    while (this.accept('or', '||')) times = unite(times, this.conjunction(depth));
    return times;
  }

  private conjunction(depth: number): TimeSet {
    let times = this.term(depth);
    while (this.accept('and', '&&')) times = intersect(times, this.term(depth));
    return times;
  }

  private term(depth: number): TimeSet {
    if (depth > LIMITS.nesting) throw usage(`-w nests more than ${LIMITS.nesting} brackets`);
    if (this.accept('(')) {
      const times = this.alternatives(depth + 1);
      this.expect(')');
      return times;
    }
    if (this.accept('time', 'timestamp')) {
      if (!this.accept('between')) return this.compare(this.operator(), this.instant());
      const from = this.compare('>=', this.instant());
      this.expect('and');
      return intersect(from, this.compare('<=', this.instant()));
    }
    const instant = this.instant('"time"');
    const operator = this.operator();
    this.expect('time', 'timestamp');
    return this.compare(MIRRORED[operator] ?? operator, instant);
  }

  private operator(): string {
    return this.expect('>', '>=', '<', '<=', '=', '==', '!=', '<>');
  }

  /** An instant may lie between two ticks of the server's clock. */
  private compare(operator: string, nanos: bigint): TimeSet {
    const floor = floorDivide(nanos, this.tick);
    const ceiling = -floorDivide(-nanos, this.tick);
    if (operator === '>') return between(floor + 1n, MAX_TIME);
    if (operator === '>=') return between(ceiling, MAX_TIME);
    if (operator === '<') return between(MIN_TIME, ceiling - 1n);
    if (operator === '<=') return between(MIN_TIME, floor);
    return operator.startsWith('=')
      ? between(ceiling, floor)
      : unite(this.compare('<', nanos), this.compare('>', nanos));
  }

  /** In nanoseconds. */
  private instant(expected: string = 'a time'): bigint {
    let nanos = this.base(expected);
    for (let sign; (sign = this.accept('+', '-'));) nanos = this.moved(nanos, sign === '-' ? -1 : 1);
    return nanos;
  }

  /** By the duration that comes next: first its months, and then the rest. */
  private moved(from: bigint, sign: 1 | -1): bigint {
    const { months, nanos } = this.duration();
    const inMonth = months === 0 ? from : addMonths(from, sign * months, this.clock.zone);
    if (inMonth === undefined) throw usage('-w counts months beyond the calendar', 'Give that time as a number.');
    return inMonth + BigInt(sign) * nanos;
  }

  private base(expected: string): bigint {
    if (this.accept('now')) {
      this.expect('(');
      this.expect(')');
      return BigInt(this.clock.nowMs) * 1_000_000n;
    }
    const sign = this.accept('-') ? -1n : 1n;
    const token = this.tokens.at(this.at) ?? '';
    const date = (): bigint | undefined => parseIsoTime(token.replace(/^(\d{4}).(\d\d)./, '$1-$2-'), this.clock.zone);
    const nanos = /^\d+$/.test(token) ? sign * BigInt(token) * this.tick : sign > 0n ? date() : undefined;
    if (nanos === undefined) throw this.unexpected(expected);
    this.at++;
    return nanos;
  }

  private duration(): Duration {
    const duration = durationOf(this.tokens.at(this.at) ?? '');
    if (duration === undefined) throw this.unexpected(`a duration in ${DURATION_UNITS}`);
    this.at++;
    return duration;
  }

  private accept(...wanted: string[]): string | undefined {
    return wanted.includes(this.tokens[this.at]) ? this.tokens[this.at++] : undefined;
  }

  private expect(...wanted: string[]): string {
    const token = this.accept(...wanted);
    if (token === undefined) throw this.unexpected(wanted.length > 2 ? 'a comparison' : `"${wanted[0]}"`);
    return token;
  }

  private unexpected(expected: string): BackupError {
    const found = this.at < this.tokens.length ? `"${this.tokens[this.at]}"` : 'its end';
    return usage(
      `-w has ${found} where ${expected} should be`,
      'It takes conditions on time alone, such as "time >= 2024-01-01T08:00:00 and time < now() - 1d".',
    );
  }
}
