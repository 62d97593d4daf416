import { Input, malformed } from '../bytes.js';
import type { Slots } from './slots.js';

export function decodeZigzag(input: Input, slots: Slots): void {
  for (let done = 0; done < slots.count;) {
    const length = input.varint();
    const count = input.varint();
    slots.expect(done, count);
    const section = new Input(input.take(length));
    for (const end = done + count; done < end; done++) {
      let low = 0;
      let high = 0;
      for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
        byte = section.byte();
        if (slots.checkWidth(shift) < 32) low |= (byte & 127) << shift;
        if (shift >= 28) high |= shift === 28 ? (byte & 127) >>> 4 : (byte & 127) << (shift - 32);
      }
      const sign = -(low & 1);
      slots.set(done, ((low >>> 1) | (high << 31)) ^ sign, (high >>> 1) ^ sign);
    }
  }
}

/** REGULAR: evenly spaced values, with a bitmap where some are missing. */
export function decodeRegular(input: Input, slots: Slots): void {
  const number = (): bigint => (slots.isLong ? input.long() : BigInt(input.int()));
  for (let done = 0; done < slots.count;) {
    const present = input.byte() === 1 ? input.take(input.int()) : undefined;
    const length = input.int();
    if (length < 1 || (present && length > present.length * 8)) throw malformed('a regular run has a wrong size');
    const step = number();
    const first = number();
    for (let at = 0; at < length; at++) {
      if (at > 0 && present && !isMarked(present, at)) continue;
      slots.expect(done, 1);
      slots.setBig(done++, first + BigInt(at) * step);
    }
  }
}

/** In a bitmap that starts with the lowest bit of each byte. */
export function isMarked(bitmap: Uint8Array, index: number): boolean {
  return ((bitmap[index >>> 3] >>> (index & 7)) & 1) === 1;
}

/** RLBE: blocks of differences, in runs of one width. `add` applies a difference; each block starts afresh. */
export function decodeRlbe(
  input: Input,
  slots: Slots,
  add: (value: bigint, difference: bigint) => bigint = (value, difference) => value + difference,
): void {
  const signBit = 1n << BigInt(slots.width - 1);
  for (let done = 0; done < slots.count;) {
    const end = done + input.int();
    slots.expect(done, end - done);
    let value: bigint | undefined;
    while (done < end) {
      const width = slots.checkWidth(input.bits(slots.isLong ? 7 : 6));
      const run = readFibonacci(input);
      if (!(run <= end - done)) throw malformed('a run is longer than its block');
      for (const runEnd = done + run; done < runEnd; done++) {
        const difference = input.longBits(width) ^ (width === slots.width ? signBit : 0n);
        value = value === undefined ? difference : add(value, difference);
        slots.setBig(done, value);
      }
    }
    input.align();
  }
}

/** A sum of Fibonacci numbers, a bit for each, which two set bits in a row end. */
function readFibonacci(input: Input): number {
  let sum = 0;
  for (let term = 1, nextTerm = 2, previous = 0; ; [term, nextTerm] = [nextTerm, term + nextTerm]) {
    const bit = input.bits(1);
    if (bit === 1 && previous === 1) return sum;
    if (bit === 1) sum += term;
    previous = bit;
  }
}
