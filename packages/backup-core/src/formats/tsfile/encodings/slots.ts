import { malformed } from '../bytes.js';

/** Where a decoder puts numbers: one 32-bit word for each, or the low word and then the high one. */
export class Slots {
  readonly count: number;
  /** Bits in a value. */
  readonly width: number;

  constructor(
    readonly words: Int32Array,
    readonly isLong: boolean,
  ) {
    this.count = isLong ? words.length / 2 : words.length;
    this.width = isLong ? 64 : 32;
  }

  set(index: number, low: number, high: number): void {
    if (this.isLong) {
      this.words[index * 2] = low;
      this.words[index * 2 + 1] = high;
    } else this.words[index] = low;
  }

  /** Drops the bits that do not fit. */
  setBig(index: number, value: bigint): void {
    this.set(index, Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)));
  }

  from(index: number): Slots {
    return new Slots(this.words.subarray(this.isLong ? index * 2 : index), this.isLong);
  }

  /** Fails unless `more` values fit after the first `done`. */
  expect(done: number, more: number): void {
    if (more < 0 || done + more > this.count) throw malformed('a page has more values than rows');
  }

  checkWidth(bits: number): number {
    if (bits < 0 || bits > this.width) throw malformed('a value is wider than its type');
    return bits;
  }
}
