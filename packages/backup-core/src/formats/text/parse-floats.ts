import { DecimalScanner } from './decimal-scanner.js';

/** Readers agree on this spelling. DuckDB takes the word for a date. */
export const INFINITY = '1e999';

const DECIMAL = /^[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const NOT_FINITE = new RegExp(`^([+-]?)(?:(nan)|inf|infinity|${INFINITY})$`, 'i');
/** Enough for every digit of any double. */
const LONGEST_NUMBER = 1100;
/** What follows the largest FLOAT, were there room for it. */
const FLOAT_OVERFLOW = 2 ** 128;

const scanner = new DecimalScanner();

/** A number too large for its type, or so small that nothing is left of it, is not of that type. */
function parseAnyNumber(
  bytes: Buffer,
  start: number,
  end: number,
  round: (text: string) => number,
): number | undefined {
  if (end - start > LONGEST_NUMBER) return undefined;
  const text = bytes.toString('latin1', start, end);
  const word = NOT_FINITE.exec(text);
  if (word) return word[2] ? NaN : word[1] === '-' ? -Infinity : Infinity;
  if (!DECIMAL.test(text)) return undefined;
  const value = round(text);
  return Number.isFinite(value) && (value !== 0 || !/^[^e]*[1-9]/i.test(text)) ? value : undefined;
}

/** Stores a decimal, `NaN`, `Infinity`, `inf` or `1e999` in slot `row`, correctly rounded; false for anything else. */
export function parseDouble(bytes: Buffer, start: number, end: number, values: Float64Array, row: number): boolean {
  if (!scanner.scan(bytes, start, end)) return store(parseAnyNumber(bytes, start, end, Number), values, row);
  values[row] = scanner.value;
  return true;
}

/** As `parseDouble`. */
export function parseFloat32(bytes: Buffer, start: number, end: number, values: Float32Array, row: number): boolean {
  if (!scanner.scan(bytes, start, end) || isHalfway(scanner.value, Math.fround(scanner.value))) {
    return store(parseAnyNumber(bytes, start, end, nearestFloat32), values, row);
  }
  values[row] = scanner.value;
  return true;
}

function store(value: number | undefined, values: Float32Array | Float64Array, row: number): boolean {
  if (value !== undefined) values[row] = value;
  return value !== undefined;
}

/** Whether a double lies just between the FLOAT that it rounds to and the next. */
export function isHalfway(double: number, rounded: number): boolean {
  const mirrored = 2 * double - rounded;
  return double !== rounded && Math.fround(mirrored) === mirrored;
}

/** The FLOAT nearest to a decimal. By way of a double it would be rounded twice, which errs if that lands halfway. */
export function nearestFloat32(decimal: string): number {
  const double = Number(decimal);
  const size = Math.abs(double);
  const rounded = Math.min(Math.fround(size), FLOAT_OVERFLOW);
  if (size >= FLOAT_OVERFLOW || !isHalfway(size, rounded)) return Math.fround(double);
  const side = compareExactly(decimal, size);
  return Math.fround(Math.sign(double) * (size + side * Math.abs(size - rounded)));
}

/** -1, 0 or 1 as a decimal's size is below, at or above a point between two FLOATs, which is a multiple of 2^-150. */
function compareExactly(decimal: string, halfway: number): number {
  const [, whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(decimal) as (string | undefined)[];
  const power = Number(exponent) - fraction.length;
  const written = (BigInt(whole + fraction) * 10n ** BigInt(Math.max(power, 0))) << 150n;
  const point = BigInt(halfway * 2 ** 150) * 10n ** BigInt(Math.max(-power, 0));
  return Number(written > point) - Number(written < point);
}
