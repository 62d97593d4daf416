import type { Input, Output } from '../bytes.js';
import type { Slots } from './slots.js';

// GORILLA: each value as the window of bits in which it differs from the one before.
// A 32-bit value is handled as the high word of a 64-bit one.

const FLOAT_NAN = 0x7fc00000;
const DOUBLE_NAN_HIGH = 0x7ff80000;

/** A NaN marks the end. One among the values does no harm, since readers count them by their times. */
export function encodeGorilla(output: Output, words: Int32Array, isLong: boolean): void {
  const step = isLong ? 2 : 1;
  const fieldBits = isLong ? 6 : 5;
  let high = words[step - 1];
  let low = isLong ? words[0] : 0;
  output.int(high);
  if (isLong) output.int(low);
  let start = 64;
  let end = 0;
  for (let at = step; at <= words.length; at += step) {
    const isEnd = at === words.length;
    const xorHigh = high ^ (isEnd ? (isLong ? DOUBLE_NAN_HIGH : FLOAT_NAN) : words[at + step - 1]);
    const xorLow = low ^ (isEnd || !isLong ? 0 : words[at]);
    if ((xorHigh | xorLow) === 0) {
      output.bits(0, 1);
      continue;
    }
    high ^= xorHigh;
    low ^= xorLow;
    const first = xorHigh === 0 ? 32 + Math.clz32(xorLow) : Math.clz32(xorHigh);
    const last = xorLow === 0 ? Math.clz32(xorHigh & -xorHigh) + 1 : Math.clz32(xorLow & -xorLow) + 33;
    if (first >= start && last <= end && first - start + end - last <= fieldBits * 2) output.bits(2, 2);
    else {
      start = first;
      end = last;
      output.bits((((3 << fieldBits) | start) << fieldBits) | (end - start - 1), 2 + fieldBits * 2);
    }
    if (start < 32) output.bits(xorHigh >>> (32 - Math.min(end, 32)), Math.min(end, 32) - start);
    if (end > 32) output.bits(xorLow >>> (64 - end), end - Math.max(start, 32));
  }
  // The Java reader fetches a byte as soon as it has used up the one before.
  output.bits(0, 1);
  output.align();
}

export function decodeGorilla(input: Input, slots: Slots): void {
  const { isLong, count } = slots;
  const fieldBits = isLong ? 6 : 5;
  let high = input.int();
  let low = isLong ? input.int() : 0;
  let start = 0;
  let end = 0;
  for (let done = 0; done < count; done++) {
    if (done > 0 && input.bits(1) === 1) {
      if (input.bits(1) === 1) {
        start = input.bits(fieldBits);
        end = slots.checkWidth(start + input.bits(fieldBits) + 1);
      }
      if (start < 32) high ^= input.bits(Math.min(end, 32) - start) << (32 - Math.min(end, 32));
      if (end > 32) low ^= input.bits(end - Math.max(start, 32)) << (64 - end);
    }
    slots.set(done, isLong ? low : high, high);
  }
}

/** GORILLA_V1, whose usual window lies between the zeros at both ends of the previous value. */
export function decodeOldGorilla(input: Input, slots: Slots): void {
  const { width, isLong } = slots;
  let value = input.take(width / 8).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  slots.setBig(0, value);
  for (let done = 1; done < slots.count; done++) {
    if (input.bits(1) === 1) {
      const isNew = input.bits(1) === 1;
      const start = isNew ? input.bits(isLong ? 6 : 5) : width - value.toString(2).length;
      const end = isNew ? start + input.bits(isLong ? 7 : 6) : width + 1 - (value & -value).toString(2).length;
      value ^= input.longBits(end - start) << BigInt(width - slots.checkWidth(end));
    }
    slots.setBig(done, value);
  }
}

const CHIMP_LEADING_ZEROS = [0, 8, 12, 16, 18, 20, 22, 24];

/** CHIMP, which may also differ from one of the last 64 or 128 values. */
export function decodeChimp(input: Input, slots: Slots): void {
  const { width, isLong } = slots;
  const indexBits = isLong ? 7 : 6;
  const recent = new BigUint64Array(1 << indexBits);
  let value = input.longBits(width);
  let leading = 0;
  for (let done = 0; done < slots.count; done++) {
    if (done > 0) {
      const control = input.bits(2);
      if (control < 2) value = recent[input.bits(indexBits)];
      if (control & 1) leading = CHIMP_LEADING_ZEROS[input.bits(3)];
      if (control > 0) {
        const length = control === 1 ? input.bits(indexBits - 1) || width : width - leading;
        value ^= input.longBits(length) << BigInt(width - slots.checkWidth(leading + length));
      }
    }
    recent[done % recent.length] = value;
    slots.setBig(done, value);
  }
}
