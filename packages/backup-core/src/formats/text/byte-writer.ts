import { copyBytes } from '../../model/column-rows.js';

/** A buffer that grows. Hot loops call `reserve`, fill `bytes` themselves and move `length`. */
export class ByteWriter {
  bytes: Buffer;
  length: number = 0;

  constructor(capacity: number = 256) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
  }

  /** Makes room for `count` more bytes, and returns the buffer that has it. */
  reserve(count: number): Buffer {
    if (this.length + count > this.bytes.length) this.grow(count);
    return this.bytes;
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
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

  /** What has been written, sharing memory. */
  written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  private grow(count: number): void {
    const grown = Buffer.allocUnsafeSlow(Math.max(this.length + count, this.bytes.length * 2));
    this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
  }
}
