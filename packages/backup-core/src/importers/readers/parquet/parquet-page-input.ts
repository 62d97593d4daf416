import type { PageHeader } from 'hyparquet';
import { ZigzagReader } from '../../../formats/interchange/zigzag-reader.js';
import { readPageHeader } from '../../../formats/parquet/page-reader.js';
import type { RandomAccessFile } from '../../../stores/random-access.js';
import { damaged } from '../../../util/errors.js';
import { LIMITS } from '../../../util/limits.js';

/** Most are far shorter, but one may hold the least and the greatest value of its page. */
const USUAL_HEADER_BYTES = 512;
const LONGEST_HEADER_BYTES = 16 << 20;

/** A reader of a part of a Parquet page. Its errors are plain. */
export function pageReader(bytes: Buffer): ZigzagReader {
  return new ZigzagReader(bytes, wrongPage);
}

function wrongPage(fault: string): Error {
  return new Error(`a page has ${fault}`);
}

export function checkCount(count: number | undefined, most: number): number {
  if (count === undefined || !Number.isInteger(count) || count < 0 || count > most) {
    throw new Error('a page claims too much');
  }
  return count;
}

export function checkPageBytes(bytes: number): void {
  if (bytes <= LIMITS.blockBytes) return;
  throw damaged(
    `a page or the footer is larger than ${LIMITS.blockBytes >> 20} MiB`,
    'Write the file with smaller pages or row groups.',
  );
}

export function readPart(file: RandomAccessFile, start: number, end: number = file.size): Promise<Buffer> {
  if (!(start >= 0 && start <= end && end <= file.size)) throw new Error('a part lies outside the file');
  checkPageBytes(end - start);
  return file.read(start, end);
}

export interface StoredPage {
  readonly header: PageHeader;
  readonly body: Buffer;
  /** Where it ends in the file. */
  readonly end: number;
}

/** Fetches pages from a stretch of a file, reading ahead. */
export class PageSource {
  private held: Buffer = Buffer.alloc(0);
  private heldStart: number = 0;

  constructor(
    private readonly file: RandomAccessFile,
    private readonly stretch: readonly [start: number, end: number],
    private readonly aheadBytes: number,
  ) {}

  /** The page at `start`, whose column goes on to `end`. */
  async pageAt(start: number, end: number): Promise<StoredPage> {
    for (let length = USUAL_HEADER_BYTES; ; length *= 8) {
      const isAll = length >= Math.min(end - start, LONGEST_HEADER_BYTES);
      const input = pageReader(await this.read(start, Math.min(start + length, end)));
      let header: PageHeader;
      try {
        header = readPageHeader(input);
      } catch (error) {
        if (isAll) throw error;
        continue;
      }
      // The library takes the end of its bytes for the end of a header.
      if (input.left === 0 && !isAll) continue;
      const bodyStart = start + input.at;
      const bodyEnd = bodyStart + checkCount(header.compressed_page_size, end - bodyStart);
      return { header, body: await this.read(bodyStart, bodyEnd), end: bodyEnd };
    }
  }

  private async read(start: number, end: number): Promise<Buffer> {
    const [first, last] = this.stretch;
    if (start < this.heldStart || end > this.heldStart + this.held.length) {
      if (last - first <= this.aheadBytes) this.heldStart = first;
      else if (end - start > this.aheadBytes) return readPart(this.file, start, end);
      else this.heldStart = start;
      this.held = await readPart(this.file, this.heldStart, Math.min(this.heldStart + this.aheadBytes, last));
    }
    return this.held.subarray(start - this.heldStart, end - this.heldStart);
  }
}
