import { DOT, LOWER_CASE, MINUS, PLUS, ZERO } from './ascii.js';
import { SMALL_DIGITS } from './integers.js';

const LARGEST_POWER = 22;
/** Each is exact as a double. */
export const POWERS_OF_TEN: Float64Array = Float64Array.from({ length: LARGEST_POWER + 1 }, (_, power) =>
  Number(`1e${power}`),
);

/** A little over half of the last digit, since a tie may have been rounded either way. */
export const HALF_A_DIGIT = 0.5001;

const LETTER_E = 0x65;

/** Every whole number below this is exact as a double, and no two decimals of so few digits share one. */
const EXACT_BELOW = 1e15;
const MOST_LATER_DIGITS = 4;
/** Splits a double into halves whose products are exact. */
const SPLITTER = 2 ** 27 + 1;
/** Far more than the error of a correction, and far less than the correction. */
const DOUBT = 2 ** -30;

/** What `left * right` loses by being rounded. */
function productError(left: number, right: number): number {
  const leftHigh = left * SPLITTER - (left * SPLITTER - left);
  const rightHigh = right * SPLITTER - (right * SPLITTER - right);
  const leftLow = left - leftHigh;
  const rightLow = right - rightHigh;
  return leftHigh * rightHigh - left * right + leftHigh * rightLow + leftLow * rightHigh + leftLow * rightLow;
}

/** Reads the usual decimals from bytes, correctly rounded. The fields describe the last one. */
export class DecimalScanner {
  value: number = 0.5;
  /** The digits before the decimal mark. */
  wholeDigits: number = 0;
  /** The digits after it, or -1 without a mark. */
  places: number = 0;
  /** The power of ten that the last digit counts. */
  lastPower: number = 0;
  hasExponent: boolean = false;

  /** False for anything but a decimal of up to 19 digits that its double keeps, which is left to slower code. */
  scan(bytes: Uint8Array, start: number, end: number, mark: number = DOT): boolean {
    const first = bytes[start] === MINUS ? start + 1 : start;

    let later = 0;
    let laterCount = 0;
    let markAt = -1;
    let at = first;
    let small = 0;
    for (const stop = Math.min(end, first + SMALL_DIGITS); at < stop; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 <= 9) small = (Math.imul(small, 10) + digit) | 0;
      else if (bytes[at] === mark && markAt < 0) markAt = at;
      else break;
    }
    let digits = small;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 > 9) {
        if (bytes[at] !== mark || markAt >= 0) break;
        markAt = at;
      } else if (digits < EXACT_BELOW / 10) digits = digits * 10 + digit;
      else if (laterCount++ < MOST_LATER_DIGITS) later = later * 10 + digit;
      else return false;
    }
    this.wholeDigits = (markAt < 0 ? at : markAt) - first;
    this.places = markAt < 0 ? -1 : at - markAt - 1;
    if (this.wholeDigits === 0 || this.places === 0) return false;
    this.hasExponent = at < end;
    const power = (at < end ? exponentOf(bytes, at, end) : 0) - Math.max(this.places, 0);
    if (power < -LARGEST_POWER || power > LARGEST_POWER) return false;
    this.lastPower = power;
    let size: number;
    // Both sides are exact, so the result is rounded once.
    if (laterCount === 0) size = power < 0 ? digits / POWERS_OF_TEN[-power] : digits * POWERS_OF_TEN[power];
    else size = power < 0 ? longQuotient(digits, later, laterCount, POWERS_OF_TEN[-power]) : NaN;
    this.value = first > start ? -size : size;
    return !Number.isNaN(size);
  }
}

/** Of `e-5` and the like; out of range for anything else. */
function exponentOf(bytes: Uint8Array, start: number, end: number): number {
  const outOfRange = 9999;
  const sign = bytes[start + 1];
  const first = sign === MINUS || sign === PLUS ? start + 2 : start + 1;
  if ((bytes[start] | LOWER_CASE) !== LETTER_E || first >= end || end - first > 3) return outOfRange;
  let exponent = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return outOfRange;
    exponent = exponent * 10 + digit;
  }
  return sign === MINUS ? -exponent : exponent;
}

/** Divides the digits of `digits` and `later`, held as the sum of two doubles. NaN if in doubt, or if digits are lost. */
function longQuotient(digits: number, later: number, laterCount: number, divisor: number): number {
  const high = digits * POWERS_OF_TEN[laterCount];
  const low = productError(digits, POWERS_OF_TEN[laterCount]) + later;
  const estimate = high / divisor;
  const remainder = high - estimate * divisor - productError(estimate, divisor) + low;
  const correction = remainder / divisor;
  const quotient = estimate + correction * (1 - DOUBT);
  if (quotient !== estimate + correction * (1 + DOUBT)) return NaN;
  return Math.abs(remainder - (quotient - estimate) * divisor) <= HALF_A_DIGIT ? quotient : NaN;
}
