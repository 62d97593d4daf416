import { wordsOf } from '../../../model/column.js';
import { Input, malformed } from '../bytes.js';
import { decodeRlbe, isMarked } from './integers.js';
import { Slots } from './slots.js';

type Floats = Float32Array | Float64Array;

const scratch = new DataView(new ArrayBuffer(8));

function bitsOf(value: number, isLong: boolean): bigint {
  if (isLong) scratch.setFloat64(0, value);
  else scratch.setFloat32(0, value);
  return isLong ? scratch.getBigUint64(0) : BigInt(scratch.getUint32(0));
}

function numberOf(bits: bigint, isLong: boolean): number {
  scratch.setBigUint64(0, bits);
  return isLong ? scratch.getFloat64(0) : scratch.getFloat32(4);
}

export function slotsOf(values: Floats | Int32Array | BigInt64Array): Slots {
  return new Slots(wordsOf(values), values.BYTES_PER_ELEMENT === 8);
}

/** Exact, which `10 ** exponent` need not be. */
function powerOfTen(exponent: number): number {
  return Number(`1e${exponent}`);
}

const SOME_UNSCALED = 0x7fffffff;
const SOME_RAW = 0x7ffffffe;

/** What stands before the integers of a page of scaled floats. */
export function readScaling(input: Input): { places: number; scaled: Buffer | undefined; raw: Buffer | undefined } {
  const bitmap = (size: number): Buffer => input.take((size >>> 3) + 1);
  const header = input.varint();
  const size = header === SOME_UNSCALED || header === SOME_RAW ? input.varint() : undefined;
  const scaled = size === undefined ? undefined : bitmap(size);
  const raw = size !== undefined && header === SOME_RAW ? bitmap(size) : undefined;
  return { places: size === undefined ? header : input.varint(), scaled, raw };
}

/** RLE and TS_2DIFF hold floats as integers times a power of ten. Bitmaps tell of values too large for that. */
export function decodeScaled(input: Input, values: Floats, decodeIntegers: (input: Input, slots: Slots) => void): void {
  const { places, scaled, raw } = readScaling(input);
  const scale = powerOfTen(places);
  const slots = slotsOf(values);
  decodeIntegers(input, slots);
  const { words } = slots;
  for (let row = 0; row < values.length; row++) {
    if (raw && isMarked(raw, row)) continue;
    const integer = slots.isLong ? words[row * 2 + 1] * 2 ** 32 + (words[row * 2] >>> 0) : words[row];
    values[row] = scaled && !isMarked(scaled, row) ? integer : integer / scale;
  }
}

/**
 * Newer writers store differences between the bits of floats, and older ones between their values, under the same
 * name. Only the newer way is exact, so it is the one in use if it arrives at the last value of the page's statistics.
 */
export function decodeRlbeFloats(input: Input, values: Floats, lastValue: unknown): void {
  const slots = slotsOf(values);
  const { isLong } = slots;
  const bytes = input.take(input.left);
  decodeRlbe(new Input(bytes), slots);
  if (Object.is(values[values.length - 1], lastValue)) return;
  decodeRlbe(new Input(bytes), slots, (value, difference) =>
    bitsOf(numberOf(value, isLong) + numberOf(difference, isLong), isLong),
  );
}

/** CAMEL: the whole and the decimal part of each double apart, or as in GORILLA where it has too many digits. */
export function decodeCamel(input: Input, values: Floats): void {
  for (let done = 0; done < values.length;) {
    const end = input.signedVarint() + input.bitPosition;
    let value = (values[done++] = input.double());
    let whole = truncate(value);
    let leading = 0;
    let length = 0;
    while (input.bitPosition < end) {
      if (done === values.length) throw malformed('a page has more values than rows');
      const sign = input.bits(1) === 1 ? -1 : 1;
      const isDecimal = input.bits(1) === 1;
      if (isDecimal) {
        whole = BigInt.asIntN(64, whole + readSignedGroups(input));
        const digits = input.bits(4) + 1;
        const scale = powerOfTen(digits);
        value = (Number(whole) * scale + Math.round(readFraction(input, digits) * scale)) / scale;
        if (whole < 0n) value = -value;
      } else if (input.bits(1) === 1) {
        if (input.bits(1) === 1) [leading, length] = [input.bits(6), input.bits(6) + 1];
        value = numberOf(bitsOf(value, true) ^ (input.longBits(length) << BigInt(64 - leading - length)), true);
      }
      values[done++] = value *= sign;
    }
    input.align();
  }
}

/** As Java casts a double to a long. */
function truncate(value: number): bigint {
  return value >= 2 ** 63 ? 2n ** 63n - 1n : BigInt(Math.max(-(2 ** 63), Math.trunc(value) || 0));
}

function readFraction(input: Input, digits: number): number {
  const xor = input.bits(1) === 1 ? input.longBits(digits) << BigInt(52 - digits) : undefined;
  const fraction = Number(readSignedGroups(input)) / powerOfTen(digits);
  return xor === undefined ? fraction : numberOf(bitsOf(fraction + 1, true) ^ xor, true) - 1;
}

/** Groups of seven bits, the lowest first, each followed by a bit that says whether more come. */
function readSignedGroups(input: Input): bigint {
  for (let value = 0n, shift = 0n; shift < 64n; shift += 7n) {
    value |= BigInt(input.bits(7)) << shift;
    if (input.bits(1) === 0) return (value >> 1n) ^ -(value & 1n);
  }
  throw malformed('a number is too long');
}
