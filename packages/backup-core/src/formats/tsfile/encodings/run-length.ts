import { Input, malformed } from '../bytes.js';
import type { Slots } from './slots.js';

// RLE: sections that mix runs of one value with groups of eight values packed in bits.

const GROUP = 8;

export function decodeRunLength(input: Input, slots: Slots): void {
  for (let done = 0; done < slots.count;) {
    const runs = new Input(input.take(input.varint()));
    const width = slots.checkWidth(runs.byte());
    while (runs.left > 0) {
      const header = runs.varint();
      done = (header & 1 ? unpack : repeat)(runs, width, header >>> 1, slots, done);
    }
  }
}

function repeat(input: Input, width: number, count: number, slots: Slots, done: number): number {
  slots.expect(done, count);
  let low = 0;
  let high = 0;
  for (let shift = 0; shift < width; shift += 8) {
    // Long values are big-endian here, and short ones little-endian.
    high = (high << 8) | (low >>> 24);
    low = slots.isLong ? (low << 8) | input.byte() : low | (input.byte() << shift);
  }
  for (let at = done; at < done + count; at++) slots.set(at, low, high);
  return done + count;
}

function unpack(input: Input, width: number, groups: number, slots: Slots, done: number): number {
  const inLastGroup = input.byte();
  if (groups === 0 || inLastGroup > GROUP) throw malformed('a group of packed values has a wrong size');
  const count = (groups - 1) * GROUP + inLastGroup;
  slots.expect(done, count);
  const end = input.at + groups * width;
  const highWidth = Math.max(0, width - 32);
  for (let at = done; at < done + count; at++) {
    const high = input.bits(highWidth);
    slots.set(at, input.bits(width - highWidth), high);
  }
  input.align();
  input.skip(end - input.at);
  return done + count;
}
