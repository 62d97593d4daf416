import type { RandomAccessFile } from '../../stores/random-access.js';
import { LIMITS } from '../../util/limits.js';
import { malformed } from './bytes.js';

export const LEAST_READ = 256 << 10;
const KEPT_BYTES = 8 << 20;

interface Window {
  readonly start: number;
  readonly bytes: Buffer;
}

/** Limits what one or more files keep of their reads. The oldest read is dropped first. */
export class ReadBudget {
  /** For each kept read, the windows of its file. The oldest first. */
  private readonly owners: Window[][] = [];
  private kept: number = 0;

  constructor(private readonly bytes: number) {}

  keep(window: Window, windows: Window[]): void {
    windows.unshift(window);
    this.owners.push(windows);
    this.kept += window.bytes.length;
    while (this.kept > this.bytes && this.owners.length > 1) this.kept -= this.owners.shift()?.pop()?.bytes.length ?? 0;
  }
}

/** Reads ahead and keeps the latest reads, since a TsFile is read as many small parts that lie close together. */
export class BufferedFile implements RandomAccessFile {
  readonly size: number;
  /** The latest first. */
  private readonly windows: Window[] = [];

  constructor(
    private readonly file: RandomAccessFile,
    private readonly budget: ReadBudget = new ReadBudget(KEPT_BYTES),
    private readonly leastRead: number = LEAST_READ,
  ) {
    this.size = file.size;
  }

  async read(start: number, end: number): Promise<Buffer> {
    if (start < 0 || end < start || end > this.size) throw malformed('a part lies outside the file');
    if (end - start > LIMITS.blockBytes) throw malformed(`a part claims over ${LIMITS.blockBytes} bytes`);
    let window = this.windows.find((each) => each.start <= start && end <= each.start + each.bytes.length);
    if (!window) {
      window = {
        start,
        bytes: await this.file.read(start, Math.min(this.size, Math.max(end, start + this.leastRead))),
      };
      if (window.bytes.length < end - start) throw malformed('it is shorter than it was');
      this.budget.keep(window, this.windows);
    }
    return window.bytes.subarray(start - window.start, end - window.start);
  }
}
