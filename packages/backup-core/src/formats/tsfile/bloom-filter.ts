import type { Output } from './bytes.js';

const SEEDS = [5n, 7n, 11n];
/** With three hashes, about one absent path in thirty passes. */
const BITS_PER_PATH = 8;
const LEAST_BITS = 256;

/** Lets a reader see that a file lacks a series without searching the index. */
export class BloomFilter {
  private readonly bits: Uint8Array;

  constructor(paths: number) {
    this.bits = new Uint8Array(Math.ceil(Math.max(LEAST_BITS, paths * BITS_PER_PATH) / 8));
  }

  add(path: string): void {
    const bytes = Buffer.from(path);
    const keys = mixedKeys(bytes);
    for (const seed of SEEDS) {
      const hash = murmur(keys, bytes.length, seed);
      const bit = (hash === -(2 ** 31) ? 0 : Math.abs(hash)) % (this.bits.length * 8);
      this.bits[bit >>> 3] |= 1 << (bit & 7);
    }
  }

  write(output: Output): void {
    output.varint(this.bits.length);
    output.copy(this.bits);
    output.varint(this.bits.length * 8);
    output.varint(SEEDS.length);
  }
}

const C1 = 0x87c37b91114253d5n;
const C2 = 0x4cf5ad432745937fn;

const times = (left: bigint, right: bigint): bigint => BigInt.asUintN(64, left * right);
const plus = (left: bigint, right: bigint): bigint => BigInt.asUintN(64, left + right);
const rotate = (value: bigint, bits: bigint): bigint => BigInt.asUintN(64, value << bits) | (value >> (64n - bits));

/** The part of Murmur3 that needs no seed: two keys for each 16 bytes, and two for the rest. */
function mixedKeys(bytes: Buffer): BigUint64Array {
  const whole = bytes.length & ~15;
  const keys = new BigUint64Array(whole / 8 + 2);
  new Uint8Array(keys.buffer).set(bytes);
  // TsFile's variant extends the sign of each of the last bytes.
  for (let at = whole; at < bytes.length; at++) if (bytes[at] > 127) keys[at >>> 3] ^= -256n << BigInt((at & 7) * 8);
  for (let at = 0; at < keys.length; at += 2) {
    keys[at] = times(rotate(times(keys[at], C1), 31n), C2);
    keys[at + 1] = times(rotate(times(keys[at + 1], C2), 33n), C1);
  }
  return keys;
}

/** The sum of both halves of the 128-bit hash, cut to 32 bits. */
function murmur(keys: BigUint64Array, length: number, seed: bigint): number {
  let one = seed;
  let two = seed;
  for (let at = 0; at < keys.length - 2; at += 2) {
    one = plus(times(plus(rotate(one ^ keys[at], 27n), two), 5n), 0x52dce729n);
    two = plus(times(plus(rotate(two ^ keys[at + 1], 31n), one), 5n), 0x38495ab5n);
  }
  one ^= keys[keys.length - 2] ^ BigInt(length);
  two ^= keys[keys.length - 1] ^ BigInt(length);
  one = plus(one, two);
  two = finish(plus(two, one));
  one = plus(finish(one), two);
  return Number(BigInt.asIntN(32, plus(one, plus(two, one))));
}

function finish(hash: bigint): bigint {
  hash = times(hash ^ (hash >> 33n), 0xff51afd7ed558ccdn);
  hash = times(hash ^ (hash >> 33n), 0xc4ceb9fe1a85ec53n);
  return hash ^ (hash >> 33n);
}
