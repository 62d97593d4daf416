import { crc32, createInflateRaw } from 'node:zlib';
import { type Entry, fromRandomAccessReaderPromise, RandomAccessReader, type ZipFile } from 'yauzl';
import type { RandomAccessFile } from '../../../stores/random-access.js';
import { BackupError, damaged, messageOf } from '../../../util/errors.js';
import { unpacked } from '../../folder/input-file.js';

const READ_BYTES = 1 << 20;
const PIECE_BYTES = 64 * 1024;
const MOST_ENTRIES = 65_535;
/** Sheets unpack to between 5 and 50 times their size. */
const MOST_GROWTH = 200;
const HARMLESS_BYTES = 16 << 20;
const [STORED, DEFLATED] = [0, 8];

export function damagedWorkbook(fault: string): BackupError {
  return damaged(`the workbook is damaged (${fault})`, 'Fetch another copy, or open it and save it again.');
}

/** Serves the many small reads of a zip file's directory from a few large ones. */
class DirectoryReader extends RandomAccessReader {
  private start: number = 0;
  private held: Buffer = Buffer.alloc(0);

  constructor(private readonly file: RandomAccessFile) {
    super();
  }

  override read(to: Buffer, at: number, length: number, position: number, done: (error: Error | null) => void): void {
    this.bytesAt(position, length).then((bytes) => {
      bytes.copy(to, at);
      done(null);
    }, done);
  }

  private async bytesAt(position: number, length: number): Promise<Buffer> {
    if (position + length > this.file.size) throw new Error('it is cut short');
    if (position < this.start || position + length > this.start + this.held.length) {
      this.held = await this.file.read(position, position + Math.max(length, PIECE_BYTES));
      this.start = position;
    }
    return this.held.subarray(position - this.start, position - this.start + length);
  }
}

function asDamage(error: unknown): never {
  throw error instanceof BackupError ? error : damagedWorkbook(messageOf(error).replace(/\. .*/s, ''));
}

/** The parts of a workbook, by names in which case does not count. */
export class WorkbookZip {
  private constructor(
    private readonly file: RandomAccessFile,
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  static async open(file: RandomAccessFile): Promise<WorkbookZip> {
    const entries = new Map<string, Entry>();
    try {
      const zip = await fromRandomAccessReaderPromise(new DirectoryReader(file), file.size, { autoClose: false });
      if (zip.entryCount > MOST_ENTRIES) throw new Error(`it has over ${MOST_ENTRIES} parts`);
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return new WorkbookZip(file, zip, entries);
    } catch (error) {
      return asDamage(error);
    }
  }

  has(name: string): boolean {
    return this.entries.has(name.toLowerCase());
  }

  /** A part in pieces. Its checksum is checked after the last. */
  async *read(name: string): AsyncGenerator<Buffer> {
    const entry = this.checkedEntry(name);
    const { fileDataStart } = await this.zip.readLocalFileHeaderPromise(entry, { minimal: true }).catch(asDamage);
    const packed = this.range(fileDataStart, fileDataStart + entry.compressedSize);
    const pieces =
      entry.compressionMethod === STORED
        ? packed
        : unpacked(packed, createInflateRaw({ chunkSize: PIECE_BYTES }), damagedWorkbook);
    let [size, checksum] = [0, 0];
    for await (const piece of pieces) {
      size += piece.length;
      if (size > entry.uncompressedSize) throw damagedWorkbook(`${name} is longer than it claims`);
      checksum = crc32(piece, checksum);
      for (let at = 0; at < piece.length; at += PIECE_BYTES) yield piece.subarray(at, at + PIECE_BYTES);
    }
    if (checksum !== entry.crc32) throw damagedWorkbook(`the checksum of ${name} is wrong`);
  }

  private checkedEntry(name: string): Entry {
    const entry = this.entries.get(name.toLowerCase());
    if (!entry) throw damagedWorkbook(`${name} is missing`);
    if (entry.isEncrypted() || ![STORED, DEFLATED].includes(entry.compressionMethod))
      throw damagedWorkbook(`${name} is packed in an unknown way`);
    if (entry.uncompressedSize > Math.max(HARMLESS_BYTES, MOST_GROWTH * entry.compressedSize)) {
      throw damaged(
        `${name} would unpack to over ${MOST_GROWTH} times its size, as a zip bomb does`,
        'If you trust the workbook, save the sheet as CSV and import that.',
      );
    }
    return entry;
  }

  private async *range(start: number, end: number): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += READ_BYTES) yield await this.file.read(at, Math.min(end, at + READ_BYTES));
  }
}
