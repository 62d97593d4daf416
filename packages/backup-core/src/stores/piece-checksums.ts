import { crc32 } from 'node:zlib';
import type { RandomAccessFile } from './random-access.js';

/** Checksums that let a part of a file be trusted without reading the rest. */

const PIECE_BYTES = 256 << 10;
const KEPT_PIECES = 64;
const NO_BYTES: Buffer = Buffer.alloc(0);

/** Takes the CRC-32 of each piece of a file as it is written. */
export class PieceChecksums {
  private readonly sums: number[] = [];
  private size: number = 0;

  add(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length;) {
      const piece = Math.floor(this.size / PIECE_BYTES);
      const part = bytes.subarray(at, at + (piece + 1) * PIECE_BYTES - this.size);
      this.sums[piece] = crc32(part, this.sums.at(piece) ?? 0);
      at += part.length;
      this.size += part.length;
    }
  }

  /** As a record's `pieces`. */
  toString(): string {
    const bytes = Buffer.alloc(4 * this.sums.length);
    this.sums.forEach((sum, piece) => bytes.writeUInt32BE(sum, 4 * piece));
    return bytes.toString('base64');
  }
}

/** Reads whole pieces of files, and gives only bytes whose checksum is right. */
export class PieceReader {
  /** By place and file, the pieces in which the latest reads ended. The next read mostly begins there. */
  private readonly kept: Map<string, Buffer> = new Map();

  /** `name` tells the file from the reader's others. */
  open(name: string, file: RandomAccessFile, pieces: string, fault: (at: number) => Error): RandomAccessFile {
    const sums = Buffer.from(pieces, 'base64');
    const readPieces = async (from: number, to: number): Promise<Buffer> => {
      const bytes = await file.read(from, to);
      for (let at = from; at < to; at += PIECE_BYTES) {
        const place = (4 * at) / PIECE_BYTES;
        const sum = crc32(bytes.subarray(at - from, at - from + PIECE_BYTES));
        if (place + 4 > sums.length || sum !== sums.readUInt32BE(place)) throw fault(at);
      }
      return bytes;
    };
    return {
      size: file.size,
      read: async (start, end) => {
        const from = start - (start % PIECE_BYTES);
        const to = Math.min(file.size, Math.ceil(end / PIECE_BYTES) * PIECE_BYTES);
        const first = this.kept.get(`${from} ${name}`) ?? NO_BYTES;
        const rest = from + first.length < to ? await readPieces(from + first.length, to) : NO_BYTES;
        const lastStart = Math.max(0, Math.ceil(rest.length / PIECE_BYTES) - 1) * PIECE_BYTES;
        if (rest.length > 0)
          this.keep(`${from + first.length + lastStart} ${name}`, Buffer.from(rest.subarray(lastStart)));
        const [skipped, wanted] = [start - from, end - start];
        // A copy, so that a reader that keeps a few bytes does not keep the pieces around them.
        return Buffer.concat([first.subarray(skipped), rest.subarray(Math.max(0, skipped - first.length))], wanted);
      },
    };
  }

  private keep(key: string, piece: Buffer): void {
    this.kept.set(key, piece);
    const [oldest] = this.kept.keys();
    if (this.kept.size > KEPT_PIECES) this.kept.delete(oldest);
  }
}
