import { BitWriter, Input, malformed, type Output } from '../bytes.js';
import type { Slots } from './slots.js';

// TS_2DIFF: blocks of a first value and the differences after it, less the least of them, packed in bits.
// All arithmetic wraps, as it does in Java, so no value is too large.

const BLOCK_DELTAS = 128;
const lows = new Int32Array(BLOCK_DELTAS);
const highs = new Int32Array(BLOCK_DELTAS);

export function encodeIntDeltas(output: Output, values: Int32Array): void {
  for (let start = 0; start < values.length; start += BLOCK_DELTAS + 1) {
    const count = Math.min(BLOCK_DELTAS, values.length - start - 1);
    let least = 0x7fffffff;
    for (let at = 0; at < count; at++) {
      lows[at] = values[start + at + 1] - values[start + at];
      if (lows[at] < least) least = lows[at];
    }
    let used = 0;
    for (let at = 0; at < count; at++) used |= lows[at] -= least;
    const width = 32 - Math.clz32(used);
    output.int(count);
    output.int(width);
    output.int(least);
    output.int(values[start]);
    writeDeltas(output, count, 0, width);
  }
}

export function encodeLongDeltas(output: Output, words: Int32Array): void {
  for (let start = 0; start < words.length; start += (BLOCK_DELTAS + 1) * 2) {
    const count = Math.min(BLOCK_DELTAS, (words.length - start) / 2 - 1);
    let leastLow = -1;
    let leastHigh = 0x7fffffff;
    for (let at = 0, from = start; at < count; at++, from += 2) {
      const low = (lows[at] = (words[from + 2] - words[from]) | 0);
      const high = (highs[at] = (words[from + 3] - words[from + 1] - borrow(words[from + 2], words[from])) | 0);
      if (high < leastHigh || (high === leastHigh && borrow(low, leastLow) === 1)) {
        leastLow = low;
        leastHigh = high;
      }
    }
    let usedLow = 0;
    let usedHigh = 0;
    for (let at = 0; at < count; at++) {
      usedHigh |= highs[at] -= leastHigh + borrow(lows[at], leastLow);
      usedLow |= lows[at] -= leastLow;
    }
    const highWidth = 32 - Math.clz32(usedHigh);
    const lowWidth = highWidth > 0 ? 32 : 32 - Math.clz32(usedLow);
    output.int(count);
    output.int(highWidth + lowWidth);
    output.int(leastHigh);
    output.int(leastLow);
    output.int(words[start + 1]);
    output.int(words[start]);
    writeDeltas(output, count, highWidth, lowWidth);
  }
}

function writeDeltas(output: Output, count: number, highWidth: number, lowWidth: number): void {
  if (lowWidth === 0) return;
  const bits = new BitWriter(output, 8 * count);
  for (let at = 0; at < count; at++) {
    if (highWidth > 0) bits.write(highs[at], highWidth);
    bits.write(lows[at], lowWidth);
  }
  bits.end();
}

/** 1 if `left` is below `right`, both without a sign. It has no branch, for the sake of noisy values. */
function borrow(left: number, right: number): number {
  return ((~left & right) | (~(left ^ right) & (left - right))) >>> 31;
}

export function decodeDeltas(input: Input, slots: Slots): void {
  for (let done = 0; done < slots.count;) {
    const count = input.int();
    slots.expect(done + 1, count);
    const width = slots.checkWidth(input.int());
    const highWidth = Math.max(0, width - 32);
    const leastHigh = slots.isLong ? input.int() : 0;
    const leastLow = input.int();
    let high = slots.isLong ? input.int() : 0;
    let low = input.int();
    slots.set(done++, low, high);
    for (const end = done + count; done < end; done++) {
      const extraHigh = highWidth > 0 ? input.bits(highWidth) : 0;
      const step = (input.bits(width - highWidth) + leastLow) | 0;
      low = (low + step) | 0;
      high = (high + extraHigh + leastHigh + borrow(step, leastLow) + borrow(low, step)) | 0;
      slots.set(done, low, high);
    }
    input.align();
  }
}

/** How many 64-bit values some blocks hold. */
export function countLongDeltas(bytes: Buffer): number {
  const input = new Input(bytes);
  let total = 0;
  while (input.left > 0) {
    const count = input.int();
    const width = input.int();
    if (count < 0 || width < 0) throw malformed('the times of a page are not in TS_2DIFF');
    input.skip(16 + Math.ceil((count * width) / 8));
    total += count + 1;
  }
  return total;
}
