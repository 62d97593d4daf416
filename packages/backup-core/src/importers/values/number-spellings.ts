import { INFINITY } from '../../formats/text/parse-floats.js';

export type DecimalMark = '.' | ',';

/** A number in the one spelling that `Number` and `BigInt` take, for each decimal mark under which it is one. */
export type NumberReadings = Partial<Record<DecimalMark, string>>;

export const PLAIN_NUMBER = /^(?:[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|Infinity)|NaN)$/;

/** Before version 19, Java may print the last digit of a larger number one too low. */
export const LARGEST_WELL_PRINTED = 2 ** 63;

/** Such as `5` or `5.0`. */
export const WHOLE = /^[+-]?(\d+)(?:\.0*)?$/;

const SPELLED: Readonly<Record<DecimalMark, RegExp>> = {
  '.': /^([+-]?)(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.(\d*))?(e[+-]?\d+)?$/i,
  ',': /^([+-]?)(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?(e[+-]?\d+)?$/i,
};

/** Of those that `isMissingWord` knows. */
export const LONGEST_MISSING_WORD = 4;

/** What spreadsheets, R and databases write for no value. */
export function isMissingWord(text: string): boolean {
  return /^(?:|null|none|na|n\/a|#n\/a|\\N)$/i.test(text);
}

/** Reads a number as people write it: `1.234,5`, `1 234.5`, `−3`, `(3)`, `inf`. */
export function readSpelledNumber(written: string): NumberReadings {
  const text = written
    .replace(/[\uFF01-\uFF5E\u00A0\u2009\u202F]/g, (wide) => wide.normalize('NFKC'))
    .replace('−', '-')
    .replace(/^\(([\d., ]+)\)$|^([\d.,]+)-$/, '-$1$2');
  const word = /^([+-]?)(?:(nan)|inf|infinity|∞)$/i.exec(text);
  if (word) {
    const plain = word[2] ? 'NaN' : `${word[1]}Infinity`;
    return { '.': plain, ',': plain };
  }
  const read = (mark: DecimalMark): string | undefined => {
    const match = SPELLED[mark].exec(text) as (string | undefined)[] | null;
    if (!match) return undefined;
    const [, sign = '', whole = '', fraction, exponent = ''] = match;
    if (!whole && !fraction) return undefined;
    return sign + whole.replace(/\D/g, '') + (fraction === undefined ? '' : `.${fraction}`) + exponent;
  };
  return { '.': read('.'), ',': read(',') };
}

/** The integer that a plain number is exactly, such as `5`, `5.0` or `1.2E3`. */
export function exactInteger(plain: string): bigint | undefined {
  if (/^-?\d{1,19}$/.test(plain)) return BigInt(plain);
  const match = /^([+-]?)(\d{0,400})(?:\.(\d{0,400}))?(?:e([+-]?\d{1,3}))?$/i.exec(plain);
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', exponent = '0'] = match as (string | undefined)[];
  const digits = BigInt(whole + fraction) * (sign === '-' ? -1n : 1n);
  const shift = Number(exponent) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(shift));
  return shift >= 0 ? digits * scale : digits % scale === 0n ? digits / scale : undefined;
}

/** Whether `value` stands for a plain number: not past its range, and not a whole number with other last digits. */
export function holds(value: number, plain: string): boolean {
  if (!Number.isFinite(value)) return !/\d/.test(plain) || plain.replace('-', '') === INFINITY;
  if (value === 0) return !/^[^e]*[1-9]/i.test(plain);
  return Math.abs(value) < 2 ** 24 || !WHOLE.test(plain) || digitsOff(value, plain) === 0n;
}

/** Whether a double has all the digits of a plain number, so that no other number of as many gives that double. */
export function doubleKeepsDigits(value: number, plain: string): boolean {
  if (plain.length <= 15 || !Number.isFinite(value) || value === 0) return true;
  // The shortest spelling of a double is not always the nearest, and neither is Java's of a large one.
  if (significantDigits(String(value)) === significantDigits(plain)) return true;
  const off = digitsOff(value, plain);
  if (off !== 1n) return off === 0n;
  const isTie = /50{5}e/.test(value.toExponential(Math.min(significantDigits(plain).length + 5, 100)));
  return isTie || Math.abs(value) > LARGEST_WELL_PRINTED;
}

function significantDigits(plain: string): string {
  return plain
    .replace(/e.*|\D/gi, '')
    .replace(/^0+/, '')
    .replace(/(?<!0)0+$/, '');
}

/** By how much the digits of a plain number differ from as many of a double's. */
function digitsOff(value: number, plain: string): bigint | undefined {
  const written = significantDigits(plain);
  if (written.length > 100) return undefined;
  const own = Math.abs(value)
    .toExponential(written.length - 1)
    .replace(/\.|e.*/g, '');
  const difference = BigInt(own) - BigInt(written);
  return difference < 0n ? -difference : difference;
}
