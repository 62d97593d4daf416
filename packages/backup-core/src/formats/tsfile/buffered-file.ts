import { LIMITS } from '../../model/limits.js';
import type { RandomAccessFile } from '../format.js';
import { malformed } from './bytes.js';

const LEAST_READ = 256 << 10;
const KEPT_BYTES = 8 << 20;

/** Reads ahead and keeps the latest reads, since a TsFile is read as many small parts that lie close together. */
export class BufferedFile implements RandomAccessFile {
  readonly size: number;
  /** The latest first. */
  private readonly windows: { readonly start: number; readonly bytes: Buffer }[] = [];
  private kept: number = 0;

  constructor(private readonly file: RandomAccessFile) {
    this.size = file.size;
  }

  async read(start: number, end: number): Promise<Buffer> {
    if (start < 0 || end < start || end > this.size) throw malformed('a part lies outside the file');
    if (end - start > LIMITS.blockBytes) throw malformed(`a part claims over ${LIMITS.blockBytes} bytes`);
    let window = this.windows.find((each) => each.start <= start && end <= each.start + each.bytes.length);
    if (!window) {
      window = { start, bytes: await this.file.read(start, Math.min(this.size, Math.max(end, start + LEAST_READ))) };
      if (window.bytes.length < end - start) throw malformed('it is shorter than it was');
      this.windows.unshift(window);
      this.kept += window.bytes.length;
      while (this.kept > KEPT_BYTES && this.windows.length > 1) this.kept -= this.windows.pop()?.bytes.length ?? 0;
    }
    return window.bytes.subarray(start - window.start, end - window.start);
  }
}
