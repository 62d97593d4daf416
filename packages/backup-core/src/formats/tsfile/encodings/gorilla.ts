import { BitWriter, type Input, type Output } from '../bytes.js';
import type { Slots } from './slots.js';

// GORILLA: each value as the window of bits in which it differs from the one before.
// A 32-bit value is handled as the high word of a 64-bit one.

const FLOAT_NAN = 0x7fc00000;
const DOUBLE_NAN_HIGH = 0x7ff80000;

const GROUP = 16;
const MOST_BYTES_A_WORD = 6;
const LEAST_INTEGER = -0x80000000;

/** A NaN, or the least integer, marks the end. One among the values does no harm, since readers count them by their times. */
export function encodeGorilla(output: Output, { words, isLong }: Slots, isFloat: boolean): void {
  const step = isLong ? 2 : 1;
  output.int(words[step - 1]);
  if (isLong) output.int(words[0]);
  const writer = new WindowWriter(output, isLong, words.length + step);
  for (let at = step; at < words.length; at += GROUP * step)
    writer.writeGroup(words, at, Math.min(words.length, at + GROUP * step));
  const ending = isFloat ? (isLong ? DOUBLE_NAN_HIGH : FLOAT_NAN) : LEAST_INTEGER;
  writer.writeGroup(Int32Array.of(...words.subarray(-step), ...(isLong ? [0, ending] : [ending])), step, 2 * step);
  writer.finish();
}

/** Chooses one window for a group of values, which is faster than one for each, and as small. */
class WindowWriter {
  private readonly bits: BitWriter;
  /** Bits of a 64-bit value, counted from its highest. */
  private start: number = 64;
  private end: number = 0;

  constructor(
    output: Output,
    private readonly isLong: boolean,
    words: number,
  ) {
    this.bits = new BitWriter(output, MOST_BYTES_A_WORD * words);
  }

  /** The values from word `from` up to word `to`. The one before them has been written. */
  writeGroup(words: Int32Array, from: number, to: number): void {
    const { bits, isLong } = this;
    const step = isLong ? 2 : 1;
    let isNew = this.fitWindow(words, from, to);
    const { start, end } = this;
    const fieldBits = isLong ? 6 : 5;
    const highWidth = Math.max(0, Math.min(end, 32) - start);
    const highShift = 32 - Math.min(end, 32);
    const lowWidth = Math.max(0, end - Math.max(start, 32));
    const lowShift = 64 - end;
    const hasRoomForMark = highWidth <= 30;
    const mark = 2 << highWidth;
    for (let at = from; at < to; at += step) {
      const xorHigh = words[at + step - 1] ^ words[at - 1];
      const xorLow = isLong ? words[at] ^ words[at - 2] : 0;
      if ((xorHigh | xorLow) === 0) {
        bits.write(0, 1);
        continue;
      }
      if (!isNew && hasRoomForMark) bits.write(mark | (xorHigh >>> highShift), highWidth + 2);
      else {
        if (isNew) bits.write((((3 << fieldBits) | start) << fieldBits) | (end - start - 1), 2 + fieldBits * 2);
        else bits.write(2, 2);
        if (highWidth > 0) bits.write(xorHigh >> highShift, highWidth);
        isNew = false;
      }
      if (lowWidth > 0) bits.write(xorLow >> lowShift, lowWidth);
    }
  }

  finish(): void {
    // The Java reader fetches a byte as soon as it has used up the one before.
    this.bits.write(0, 1);
    this.bits.end();
  }

  /** Whether it has changed. */
  private fitWindow(words: Int32Array, from: number, to: number): boolean {
    const step = this.isLong ? 2 : 1;
    let high = 0;
    let low = 0;
    for (let at = from; at < to; at += step) {
      high |= words[at + step - 1] ^ words[at - 1];
      low |= words[at] ^ words[at - step];
    }
    if (!this.isLong) low = 0;
    if ((high | low) === 0) return false;
    const start = high === 0 ? 32 + Math.clz32(low) : Math.clz32(high);
    const end = low === 0 ? lastBitOf(high) : 32 + lastBitOf(low);
    if (start === this.start && end === this.end) return false;
    this.start = start;
    this.end = end;
    return true;
  }
}

/** Counted from 1 at the highest. */
function lastBitOf(word: number): number {
  return Math.clz32(word & ((0 - word) | 0)) + 1;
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
