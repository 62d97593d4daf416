import { type Input, malformed } from '../bytes.js';
import { decodeGorilla } from './gorilla.js';
import { decodeRunLength } from './run-length.js';
import type { Slots } from './slots.js';

const ERRORS_IN_BLOCK = 8;
const REMAINDER_FLAG = 0x80;

/** SPRINTZ: blocks of a first value and the errors of a predictor that learns. What fills no block comes last. */
export function decodeSprintz(input: Input, slots: Slots, isFloat: boolean): void {
  for (let done = 0; done < slots.count; done += ERRORS_IN_BLOCK + 1) {
    const header = input.byte();
    if (header >= REMAINDER_FLAG) {
      if (header - REMAINDER_FLAG !== slots.count - done) throw malformed('a page has not as many values as rows');
      (isFloat ? decodeGorilla : decodeRunLength)(input, slots.from(done));
      return;
    }
    slots.expect(done, ERRORS_IN_BLOCK + 1);
    const first = slots.isLong ? input.long() : BigInt(isFloat ? input.int() : input.varint() | 0);
    decodeBlock(input, slots.checkWidth(header), first, slots.from(done));
  }
}

function decodeBlock(input: Input, width: number, first: bigint, slots: Slots): void {
  const wrap = (value: bigint): bigint => BigInt.asIntN(slots.width, value);
  const [rateBits, fractionBits] = slots.isLong ? [3n, 16n] : [2n, 8n];
  let value = first;
  let learned = 0n;
  let delta = 0n;
  slots.setBig(0, value);
  for (let at = 1; at <= ERRORS_IN_BLOCK; at++) {
    const folded = wrap(input.longBits(width));
    const error = wrap(folded % 2n === 0n ? -folded : folded + 1n) / 2n;
    const next = wrap(value + (wrap((learned >> rateBits) * delta) >> fractionBits) + error);
    learned = BigInt.asIntN(32, error > 0n ? learned + delta : learned - delta);
    delta = wrap(next - value);
    value = next;
    slots.setBig(at, value);
  }
}
