/** A writer that is used again gives up a buffer larger than this. */
const LARGEST_KEPT_CAPACITY = 4 * 1024 * 1024;

const LONGEST_LOOP = 48;

/** For a few bytes, a loop beats a native call. */
export function copyBytes(from: Uint8Array, start: number, to: Uint8Array, at: number, length: number): void {
  if (length > LONGEST_LOOP) to.set(from.subarray(start, start + length), at);
  else for (let index = 0; index < length; index++) to[at + index] = from[start + index];
}

/** Copies many short runs of bytes between two arrays, four bytes at a time. */
export class TextCopier {
  private readonly source: DataView;
  private readonly target: DataView;

  constructor(
    private readonly from: Uint8Array,
    readonly to: Uint8Array,
  ) {
    this.source = viewOf(from);
    this.target = viewOf(to);
  }

  copy(start: number, at: number, length: number): void {
    if (length < 4 || length > LONGEST_LOOP) {
      copyBytes(this.from, start, this.to, at, length);
      return;
    }
    const { source, target } = this;
    const last = length - 4;
    for (let done = 0; done < last; done += 4) target.setInt32(at + done, source.getInt32(start + done, true), true);
    target.setInt32(at + last, source.getInt32(start + last, true), true);
  }
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Reads numbers and runs of bytes, and never past the end. Numbers are big-endian unless their name says otherwise. */
export class ByteReader {
  at: number = 0;
  readonly view: DataView;

  /** `errorFor` makes the error for what the bytes wrongly have, such as "too few bytes". */
  constructor(
    readonly bytes: Buffer,
    readonly errorFor: (fault: string) => Error,
  ) {
    this.view = viewOf(bytes);
  }

  get left(): number {
    return this.bytes.length - this.at;
  }

  /** Gives the position before the skip. */
  skip(length: number): number {
    const { at } = this;
    if (!(length >= 0 && length <= this.bytes.length - at)) throw this.errorFor('too few bytes');
    this.at = at + length;
    return at;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.at);
  }

  byte(): number {
    return this.bytes[this.skip(1)];
  }

  short(): number {
    return this.view.getInt16(this.skip(2));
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

  /** Of up to four bytes, without a sign. */
  littleEndian(length: number): number {
    const start = this.skip(length);
    let value = 0;
    for (let at = start + length - 1; at >= start; at--) value = value * 256 + this.bytes[at];
    return value;
  }

  /** Seven bits to a byte, the lowest first. A value above 2^53, if `most` allows one, is rounded. */
  varint(most: number = Number.MAX_SAFE_INTEGER): number {
    for (let value = 0, scale = 1; scale <= 2 ** 63; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (value > most) break;
      if (byte < 128) return value;
    }
    throw this.errorFor('a number out of range');
  }

  /** A varint whose lowest bit is the sign. */
  signedVarint(): number {
    const folded = this.varint();
    return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
  }
}

/** Writes what `ByteReader` reads, into a buffer that grows. Hot loops call `reserve`, fill it and move `length`. */
export class ByteWriter {
  bytes: Buffer;
  /** Of `bytes`, which `reserve` may replace. */
  view: DataView;
  length: number = 0;

  constructor(capacity: number = 256) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.view = viewOf(this.bytes);
  }

  /** Makes room for `count` more bytes, and returns the buffer that has it. */
  reserve(count: number): Buffer {
    if (this.length + count > this.bytes.length) this.resize(Math.max(this.length + count, this.bytes.length * 2));
    return this.bytes;
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  repeat(value: number, count: number): void {
    const bytes = this.reserve(count);
    if (count > LONGEST_LOOP) bytes.fill(value, this.length, this.length + count);
    else for (let at = 0; at < count; at++) bytes[this.length + at] = value;
    this.length += count;
  }

  short(value: number): void {
    const at = this.advance(2);
    this.view.setInt16(at, value);
  }

  int(value: number): void {
    const at = this.advance(4);
    this.view.setInt32(at, value);
  }

  long(value: bigint): void {
    const at = this.advance(8);
    this.view.setBigInt64(at, value);
  }

  float(value: number): void {
    const at = this.advance(4);
    this.view.setFloat32(at, value);
  }

  double(value: number): void {
    const at = this.advance(8);
    this.view.setFloat64(at, value);
  }

  /** From 0 up to 2^53. */
  varint(value: number): void {
    const bytes = this.reserve(8);
    for (; value > 127; value = Math.floor(value / 128)) bytes[this.length++] = (value & 127) | 128;
    bytes[this.length++] = value;
  }

  /** Within 2^52 of zero. */
  signedVarint(value: number): void {
    this.varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  copy(from: Uint8Array, start: number = 0, end: number = from.length): void {
    copyBytes(from, start, this.reserve(end - start), this.length, end - start);
    this.length += end - start;
  }

  /** For short ASCII, where a loop beats a native call. */
  ascii(text: string): void {
    const bytes = this.reserve(text.length);
    const at = this.length;
    for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index);
    this.length = at + text.length;
  }

  utf8(text: string): void {
    this.length += this.reserve(Buffer.byteLength(text)).write(text, this.length);
  }

  /** What has been written, in the same memory. */
  written(start: number = 0, end: number = this.length): Buffer {
    return this.bytes.subarray(start, end);
  }

  clear(): this {
    this.length = 0;
    return this;
  }

  /** Empties the writer and gives what it held, which is valid until the next write. */
  take(): Buffer {
    const written = this.written();
    this.length = 0;
    if (this.bytes.length > LARGEST_KEPT_CAPACITY) this.resize(0);
    return written;
  }

  /** Gives the position before the move. */
  private advance(count: number): number {
    this.reserve(count);
    this.length += count;
    return this.length - count;
  }

  /** Moves what has been written to a new buffer. */
  protected resize(capacity: number): void {
    const bytes = Buffer.allocUnsafeSlow(capacity);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }
}
