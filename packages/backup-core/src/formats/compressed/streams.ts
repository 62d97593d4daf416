import { type BackupError, damaged } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { ByteWriter } from '../text/byte-writer.js';

const FIRST_CAPACITY = 256 * 1024;
const LARGEST_KEPT_CAPACITY = 4 * 1024 * 1024;
/** A reader checks its position after each group of numbers, and a group takes fewer bytes than this. */
const READ_SLACK = 512;

export function malformed(what: string): BackupError {
  return damaged(`a compressed block has ${what}`, 'The file is damaged; use another copy of it.');
}

/** Adds varints, and a view for writing whole words. Made once and reused. */
export class SectionWriter extends ByteWriter {
  private viewed: Buffer | undefined;
  private wordView: DataView = new DataView(new ArrayBuffer(0));

  constructor() {
    super(FIRST_CAPACITY);
  }

  /** As `reserve`. */
  reserveView(count: number): DataView {
    if (this.reserve(count) !== this.viewed) {
      this.viewed = this.bytes;
      this.wordView = new DataView(this.bytes.buffer);
    }
    return this.wordView;
  }

  /** From 0 up to 2^53. */
  unsigned(value: number): void {
    const bytes = this.reserve(8);
    for (; value > 127; value = Math.floor(value / 128)) bytes[this.length++] = (value & 127) | 128;
    bytes[this.length++] = value;
  }

  /** Within 2^52 of zero. */
  signed(value: number): void {
    this.unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** Empties the writer. The result is valid until the next write. */
  take(): Buffer {
    const written = this.written();
    this.length = 0;
    if (this.bytes.length > LARGEST_KEPT_CAPACITY) this.bytes = Buffer.allocUnsafeSlow(FIRST_CAPACITY);
    return written;
  }
}

export class ByteReader {
  private at: number = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get ended(): boolean {
    return this.at === this.bytes.length;
  }

  byte(): number {
    if (this.ended) throw malformed('too few bytes');
    return this.bytes[this.at++];
  }

  unsigned(most: number = Number.MAX_SAFE_INTEGER): number {
    for (let value = 0, scale = 1; scale <= 2 ** 49; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (value > most) break;
      if (byte < 128) return value;
    }
    throw malformed('a number out of range');
  }

  signed(): number {
    const folded = this.unsigned();
    return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
  }

  slice(length: number): Uint8Array {
    if (length > this.bytes.length - this.at) throw malformed('too few bytes');
    return this.bytes.subarray(this.at, (this.at += length));
  }
}

/** The two sections of a block, as they are written. */
export class BlockWriter {
  /** Modes, parameters and text: what a codec can shrink. */
  readonly outline: SectionWriter = new SectionWriter();
  /** Bit-packed numbers, which a codec seldom can. */
  readonly bits: SectionWriter = new SectionWriter();
}

/** The two sections of a block, as they are read. */
export class BlockReader {
  readonly outline: ByteReader;
  /** The bit section and some slack. Hot loops read it from `bitsAt`, then call `skipBitsTo`. */
  readonly bits: DataView;
  bitsAt: number = 0;
  private readonly bitsLength: number;
  private bytesLeft: number = LIMITS.blockBytes;

  constructor(outline: Uint8Array, bits: Uint8Array) {
    this.outline = new ByteReader(outline);
    const padded = Buffer.concat([bits], bits.length + READ_SLACK);
    this.bits = new DataView(padded.buffer, padded.byteOffset, padded.length);
    this.bitsLength = bits.length;
  }

  get ended(): boolean {
    return this.outline.ended && this.bitsAt === this.bitsLength;
  }

  skipBitsTo(byte: number): void {
    if (byte > this.bitsLength) throw malformed('too few bits');
    this.bitsAt = byte;
  }

  /** Room for decoded text, of which a block may have only so much. */
  allocate(length: number): Buffer {
    this.bytesLeft -= length;
    if (this.bytesLeft < 0) throw malformed(`more than the limit of ${LIMITS.blockBytes} bytes of text`);
    return Buffer.alloc(length);
  }
}
