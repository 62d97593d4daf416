import { ByteReader, ByteWriter } from '../../util/bytes.js';
import { type BackupError, damaged } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';

/** A reader checks its position after each group of numbers, and a group takes fewer bytes than this. */
const READ_SLACK = 512;

export function malformedBlock(what: string): BackupError {
  return damaged(`a compressed block has ${what}`, 'The file is damaged; use another copy of it.');
}

/** The two sections of a block, as they are written. */
export class BlockWriter {
  /** Modes, parameters and text: what a codec can shrink. */
  readonly outline: ByteWriter = new ByteWriter();
  /** Bit-packed numbers, which a codec seldom can. */
  readonly bits: ByteWriter = new ByteWriter();
}

/** The two sections of a block, as they are read. */
export class BlockReader {
  readonly outline: ByteReader;
  /** The bit section and some slack. Hot loops read it from `bitsAt`, then call `skipBitsTo`. */
  readonly bits: DataView;
  bitsAt: number = 0;
  private readonly bitsLength: number;
  private bytesLeft: number = LIMITS.blockBytes;

  constructor(outline: Buffer, bits: Uint8Array) {
    this.outline = new ByteReader(outline, malformedBlock);
    const padded = Buffer.concat([bits], bits.length + READ_SLACK);
    this.bits = new DataView(padded.buffer, padded.byteOffset, padded.length);
    this.bitsLength = bits.length;
  }

  get ended(): boolean {
    return this.outline.left === 0 && this.bitsAt === this.bitsLength;
  }

  skipBitsTo(byte: number): void {
    if (byte > this.bitsLength) throw malformedBlock('too few bits');
    this.bitsAt = byte;
  }

  /** Room for decoded text, of which a block may have only so much. */
  allocate(length: number): Buffer {
    this.bytesLeft -= length;
    if (this.bytesLeft < 0) throw malformedBlock(`more than the limit of ${LIMITS.blockBytes} bytes of text`);
    return Buffer.alloc(length);
  }
}
