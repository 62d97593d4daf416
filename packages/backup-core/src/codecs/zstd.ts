import { bytesOf } from '../model/column.js';

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const MOST_BLOCK_BYTES = 128 << 10;
const WINDOW_AT = 5;
const LEAST_WINDOW_BITS = 10;
/** The library moves its whole window after each block. */
const MOST_MOVED_BYTES = 2 ** 35;

interface Frame {
  readonly length: number;
  /** Of its content, if it says. */
  readonly size: number | undefined;
  /** Undefined if its size is its window. */
  readonly windowBits: number | undefined;
  readonly blocks: number;
  /** The bytes of those blocks. */
  readonly body: Buffer;
}

/** Unpacks Zstandard frames that need not state their size. Throws a plain error rather than pass `most` bytes. */
export async function loadZstd(): Promise<(packed: Uint8Array, most: number) => Buffer> {
  const { Decompress } = await import('fzstd');
  return (packed, most) => {
    const pieces: Uint8Array[] = [];
    let length = 0;
    const keep = (piece: Uint8Array): void => {
      length += piece.length;
      if (length > most) throw new Error('zstd data unpacks to too much');
      pieces.push(piece);
    };
    for (let rest = bytesOf(packed); rest.length > 0;) {
      if (rest.readUInt32LE() >>> 4 === SKIPPABLE_MAGIC) {
        rest = rest.subarray(8 + rest.readUInt32LE(4));
        continue;
      }
      const frame = measureFrame(rest);
      const before = length;
      new Decompress(keep).push(withFittingWindow(frame, most - before), true);
      if (frame.size !== undefined && frame.size !== length - before) throw new Error('zstd data is not of its size');
      rest = rest.subarray(frame.length);
    }
    return Buffer.concat(pieces);
  };
}

/** Walks the headers of a frame and its blocks (RFC 8878, section 3.1.1). */
function measureFrame(bytes: Buffer): Frame {
  if (bytes.readUInt32LE() !== FRAME_MAGIC) throw new Error('the data is not zstd');
  const flags = bytes.readUInt8(4);
  if ((flags & 0x0b) !== 0) throw new Error('zstd data needs a dictionary, or a later version');
  const hasWindow = (flags & 0x20) === 0;
  const sizeAt = WINDOW_AT + Number(hasWindow);
  const sizeBytes = [hasWindow ? 0 : 1, 2, 4, 8][flags >> 6];
  let size: number | undefined;
  if (sizeBytes === 8) size = Number(bytes.readBigUInt64LE(sizeAt));
  else if (sizeBytes > 0) size = bytes.readUIntLE(sizeAt, sizeBytes) + (sizeBytes === 2 ? 256 : 0);
  let length = sizeAt + sizeBytes;
  let blocks = 0;
  for (let isLast = false; !isLast; blocks++) {
    const header = bytes.readUIntLE(length, 3);
    const isRepeatedByte = ((header >> 1) & 3) === 1;
    if (header >> 3 > MOST_BLOCK_BYTES) throw new Error('a zstd block is too large');
    length += 3 + (isRepeatedByte ? 1 : header >> 3);
    isLast = (header & 1) === 1;
  }
  const body = bytes.subarray(sizeAt + sizeBytes, length);
  const hasChecksum = (flags & 4) !== 0;
  if (hasChecksum) length += 4;
  if (length > bytes.length) throw new Error('zstd data is cut short');
  // The exponent is in the high five bits, and a fraction in the low three.
  const windowBits = hasWindow ? LEAST_WINDOW_BITS + Math.ceil(bytes[WINDOW_AT] / 8) : undefined;
  return { length, size, windowBits, blocks, body };
}

/**
 * The library allocates whatever window a frame asks for, and cuts a block that outgrows it without a word.
 * So it is shown the blocks under a new header, whose window is just larger than they need.
 */
function withFittingWindow({ size, windowBits = Infinity, blocks, body }: Frame, most: number): Buffer {
  const largest = Math.min(most, blocks * MOST_BLOCK_BYTES);
  if (size !== undefined && size > largest) throw new Error('zstd data claims too much');
  const contentBits = Math.ceil(Math.log2((size ?? largest) + 1));
  const bits = Math.max(LEAST_WINDOW_BITS, Math.min(contentBits, windowBits));
  if (blocks * 2 ** bits > MOST_MOVED_BYTES) throw new Error('zstd data has too many blocks for its window');
  const header = Buffer.alloc(WINDOW_AT + 1);
  header.writeUInt32LE(FRAME_MAGIC);
  header[WINDOW_AT] = (bits - LEAST_WINDOW_BITS) << 3;
  return Buffer.concat([header, body]);
}
