import { ByteReader, ByteWriter } from '../../util/bytes.js';
import { type BackupError, damaged } from '../../util/errors.js';

export function malformed(fault: string): BackupError {
  return damaged(`the TsFile is damaged: ${fault}`, 'Use another copy of the file.');
}

export function unsupported(what: string): BackupError {
  return damaged(`cannot read a TsFile with ${what}`, 'Load it into a server with the SQL load statement instead.');
}

function malformedPart(fault: string): BackupError {
  return malformed(`a part has ${fault}`);
}

/** Adds what only a TsFile has: its offsets, names and lists, and runs of bits. */
export class Input extends ByteReader {
  /** Of the byte at `at`. */
  private bitsUsed: number = 0;

  constructor(bytes: Buffer) {
    super(bytes, malformedPart);
  }

  get bitPosition(): number {
    return this.at * 8 + this.bitsUsed;
  }

  /** A position in the file. */
  offset(): number {
    return this.int() * 2 ** 32 + (this.int() >>> 0);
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

/** Writes what `Input` reads. */
export class Output extends ByteWriter {
  offset(value: number): void {
    this.int(Math.floor(value / 2 ** 32));
    this.int(value);
  }

  text(text: string | null): void {
    this.signedVarint(text === null ? -1 : Buffer.byteLength(text));
    this.utf8(text ?? '');
  }
}

/** Writes runs of bits, the highest first, into room that it reserves at the end of an output. */
export class BitWriter {
  private readonly view: DataView;
  private at: number;
  /** The bits of the word at `at` so far, at its high end. */
  private pending: number = 0;
  private filled: number = 0;

  constructor(
    private readonly output: Output,
    mostBytes: number,
  ) {
    output.reserve(mostBytes + 8);
    this.view = output.view;
    this.at = output.length;
  }

  /** The lowest 1 to 32 bits of a value. It has no branch, which noisy values would make the processor guess wrong. */
  write(value: number, count: number): void {
    const { filled } = this;
    const aligned = value << (32 - count);
    const word = this.pending | (aligned >>> filled);
    this.view.setInt32(this.at, word);
    const total = filled + count;
    const isFull = (total << 26) >> 31;
    this.pending = (word & ~isFull) | (((aligned << (31 - filled)) << 1) & isFull);
    this.at = (this.at + (4 & isFull)) | 0;
    this.filled = total & 31;
  }

  /** Fills the last byte with zeros. */
  end(): void {
    this.view.setInt32(this.at, this.pending);
    this.output.length = this.at + ((this.filled + 7) >> 3);
  }
}
