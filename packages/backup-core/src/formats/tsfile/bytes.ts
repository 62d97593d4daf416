import { copyBytes } from '../../model/column-rows.js';
import { type BackupError, damaged } from '../../util/errors.js';

export function malformed(fault: string): BackupError {
  return damaged(`the TsFile is damaged: ${fault}`, 'Use another copy of the file.');
}

export function unsupported(what: string): BackupError {
  return damaged(`cannot read a TsFile with ${what}`, 'Load it into a server with the SQL load statement instead.');
}

/** Reads big-endian numbers, varints and runs of bits, and never past the end. */
export class Input {
  at: number = 0;
  /** Of the byte at `at`. */
  private bitsUsed: number = 0;
  private readonly view: DataView;

  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get left(): number {
    return this.bytes.length - this.at;
  }

  get bitPosition(): number {
    return this.at * 8 + this.bitsUsed;
  }

  /** Gives the position before the skip. */
  skip(length: number): number {
    if (length < 0 || length > this.left) throw malformed('a length leads past the end of its part');
    this.at += length;
    return this.at - length;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.at);
  }

  byte(): number {
    return this.bytes[this.skip(1)];
  }

  int(): number {
    return this.view.getInt32(this.skip(4));
  }

  long(): bigint {
    return this.view.getBigInt64(this.skip(8));
  }

  float(): number {
    return this.view.getFloat32(this.skip(4));
  }

  double(): number {
    return this.view.getFloat64(this.skip(8));
  }

  /** A position in the file. */
  offset(): number {
    return this.int() * 2 ** 32 + (this.int() >>> 0);
  }

  varint(): number {
    for (let value = 0, shift = 0; shift < 35; shift += 7) {
      const byte = this.byte();
      value |= (byte & 127) << shift;
      if (byte < 128) return value >>> 0;
    }
    throw malformed('a number is too long');
  }

  signedVarint(): number {
    const value = this.varint();
    return (value >>> 1) ^ -(value & 1);
  }

  text(length: number = this.signedVarint()): string | null {
    return length === -1 ? null : this.bytes.toString('utf8', this.skip(length), this.at);
  }

  name(length?: number): string {
    const text = this.text(length);
    if (text === null) throw malformed('a name is missing');
    return text;
  }

  /** Reads `count` items of a byte or more each. */
  list<T>(count: number, item: () => T): T[] {
    if (count < 0 || count > this.left) throw malformed('a list is longer than its part');
    const items: T[] = [];
    while (items.length < count) items.push(item());
    return items;
  }

  /** Up to 32 bits, the highest first. Call `align` before reading bytes again. */
  bits(count: number): number {
    if (count === 0) return 0;
    const { at, bitsUsed } = this;
    const end = bitsUsed + count;
    let word = (at + 5 <= this.bytes.length ? this.view.getInt32(at) : this.lastWord(end)) << bitsUsed;
    if (end > 32) word |= this.bytes[at + 4] >>> (8 - bitsUsed);
    this.at = at + (end >>> 3);
    this.bitsUsed = end & 7;
    return (word >>> (32 - count)) | 0;
  }

  /** Up to 64 bits, without a sign. */
  longBits(count: number): bigint {
    if (count < 0 || count > 64) throw malformed('a value is wider than its type');
    const high = count > 32 ? BigInt(this.bits(count - 32) >>> 0) << 32n : 0n;
    return high | BigInt(this.bits(Math.min(count, 32)) >>> 0);
  }

  align(): void {
    if (this.bitsUsed > 0) this.at++;
    this.bitsUsed = 0;
  }

  private lastWord(bitsWanted: number): number {
    if (bitsWanted > this.left * 8) throw malformed('a page ends before its values do');
    let word = 0;
    for (let index = 0; index < this.left; index++) word |= this.bytes[this.at + index] << (24 - index * 8);
    return word;
  }
}

/** Writes what `Input` reads, into a buffer that grows. */
export class Output {
  length: number = 0;
  private buffer: Buffer;
  private view: DataView;
  private pending: number = 0;
  private pendingBits: number = 0;

  constructor(capacity: number = 256) {
    this.buffer = Buffer.allocUnsafe(capacity);
    this.view = new DataView(this.buffer.buffer, this.buffer.byteOffset, capacity);
  }

  /** What was written, valid until `clear`. */
  written(start: number = 0, end: number = this.length): Buffer {
    return this.buffer.subarray(start, end);
  }

  clear(): this {
    this.length = 0;
    return this;
  }

  /** A copy of what was written, which is then cleared. */
  drain(): Buffer {
    const bytes = Buffer.from(this.written());
    this.clear();
    return bytes;
  }

  raw(bytes: Uint8Array, start: number = 0, end: number = bytes.length): void {
    const at = this.claim(end - start);
    copyBytes(bytes, start, this.buffer, at, end - start);
  }

  byte(value: number): void {
    const at = this.claim(1);
    this.buffer[at] = value;
  }

  int(value: number): void {
    const at = this.claim(4);
    this.view.setInt32(at, value);
  }

  long(value: bigint): void {
    const at = this.claim(8);
    this.view.setBigInt64(at, value);
  }

  float(value: number): void {
    const at = this.claim(4);
    this.view.setFloat32(at, value);
  }

  double(value: number): void {
    const at = this.claim(8);
    this.view.setFloat64(at, value);
  }

  offset(value: number): void {
    this.int(Math.floor(value / 2 ** 32));
    this.int(value);
  }

  varint(value: number): void {
    for (; value > 127; value >>>= 7) this.byte(value | 128);
    this.byte(value);
  }

  signedVarint(value: number): void {
    this.varint(((value << 1) ^ (value >> 31)) >>> 0);
  }

  text(text: string | null): void {
    const length = Buffer.byteLength(text ?? '');
    this.signedVarint(text === null ? -1 : length);
    const at = this.claim(length);
    this.buffer.write(text ?? '', at);
  }

  /** Up to 32 bits of a value that has no higher ones. Call `align` before writing bytes again. */
  bits(value: number, count: number): void {
    const spill = this.pendingBits + count - 32;
    if (spill < 0) {
      this.pending |= value << -spill;
      this.pendingBits += count;
    } else {
      this.int(this.pending | (value >>> spill));
      this.pending = spill === 0 ? 0 : value << (32 - spill);
      this.pendingBits = spill;
    }
  }

  align(): void {
    for (let done = 0; done < this.pendingBits; done += 8) this.byte(this.pending >>> (24 - done));
    this.pending = this.pendingBits = 0;
  }

  private claim(length: number): number {
    const at = this.length;
    this.length += length;
    if (this.length > this.buffer.length) {
      const grown = Buffer.allocUnsafe(Math.max(this.length, at * 2));
      this.buffer.copy(grown, 0, 0, at);
      this.buffer = grown;
      this.view = new DataView(grown.buffer, grown.byteOffset, grown.length);
    }
    return at;
  }
}
