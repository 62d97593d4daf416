import type { ByteWriter } from '../../util/bytes.js';
import { DOT, MINUS } from './ascii.js';
import { writeDigits, writeInteger } from './integers.js';
import { POWERS_OF_TEN } from './decimal-scanner.js';
import { INFINITY, nearestFloat32 } from './parse-floats.js';

const SMALLEST_NORMAL_FLOAT = 2 ** -126;

/** Writes `digits` / 10^`places`, with 1 to 9 places and the sign of `value`. */
function writeDecimal(out: ByteWriter, value: number, digits: number, places: number): void {
  if (value < 0 || Object.is(value, -0)) out.byte(MINUS);
  const whole = Math.floor(digits / POWERS_OF_TEN[places]);
  let fraction = (digits - whole * POWERS_OF_TEN[places]) | 0;
  for (; places > 1 && fraction % 10 === 0; places--) fraction = (fraction / 10) | 0;
  writeInteger(out, whole);
  out.byte(DOT);
  writeDigits(out, fraction, places);
}

function writeAnyNumber(out: ByteWriter, value: number): void {
  out.ascii(Math.abs(value) === Infinity ? (value < 0 ? '-' : '') + INFINITY : String(value));
  if (Number.isInteger(value) && Math.abs(value) < 1e21) out.ascii('.0');
}

/**
 * Writes the fewest digits that read back as this DOUBLE, or `NaN`, or `1e999` and `-1e999` for the infinities.
 * There is always a point or an exponent, so that no reader takes the column for integers.
 */
export function writeDouble(out: ByteWriter, value: number): void {
  // No two decimals of up to 15 digits share a double, so one that fits is the shortest.
  const size = Math.abs(value);
  const millionths = Math.floor(size * 1e6 + 0.5);
  if (size < 1e9 && millionths / 1e6 === size) writeDecimal(out, value, millionths, 6);
  else writeAnyNumber(out, value);
}

/** As `writeDouble`, with the fewest digits that tell FLOATs apart. */
export function writeFloat32(out: ByteWriter, value: number): void {
  const size = Math.abs(value);
  if (size < 2 ** 24 && (size >= 1e-6 || size === 0)) {
    // With so few places, a decimal is never near enough to halfway between FLOATs for a double to mislead.
    for (let places = 1; places <= 9; places++) {
      const digits = Math.floor(size * POWERS_OF_TEN[places] + 0.5);
      if (Math.fround(digits / POWERS_OF_TEN[places]) !== size) continue;
      writeDecimal(out, value, digits, places);
      return;
    }
  }
  writeAnyNumber(out, Number.isFinite(value) ? shortestFloat32(value) : value);
}

/** The shortest decimal that gives this FLOAT both to readers that round once and to those that go through a double. */
function shortestFloat32(value: number): number {
  const fits = (text: string): boolean => Math.fround(Number(text)) === value && nearestFloat32(text) === value;
  // At a power of two, the range that rounds to a FLOAT reaches further up than down.
  const aims = Number.isInteger(Math.log2(Math.abs(value))) ? [value, value * (1 + 2 ** -26)] : [value];
  for (let digits = Math.abs(value) < SMALLEST_NORMAL_FLOAT ? 1 : 6; digits < 9; digits++) {
    const text = aims.map((aim) => aim.toPrecision(digits)).find(fits);
    if (text !== undefined) return Number(text);
  }
  return Number(value.toPrecision(9));
}
