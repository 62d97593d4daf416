import { damaged } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';

const HINT = 'The file is damaged; fetch another copy of it.';

/** Takes exact lengths from bytes that come in chunks. */
export class ByteStream {
  private readonly chunks: AsyncIterator<Buffer>;
  private held: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterable<Buffer>) {
    this.chunks = chunks[Symbol.asyncIterator]();
  }

  async isAtEnd(): Promise<boolean> {
    while (this.held.length === 0) {
      const next = await this.chunks.next();
      if (next.done) return true;
      this.held = next.value;
    }
    return false;
  }

  async take(length: number): Promise<Buffer> {
    if (!(length >= 0 && length <= LIMITS.blockBytes)) throw damaged(`a part of the file claims ${length} bytes`, HINT);
    const pieces: Buffer[] = [];
    for (let left = length; left > 0; left -= pieces[pieces.length - 1].length) {
      if (await this.isAtEnd()) throw damaged('the file is cut short', HINT);
      pieces.push(this.held.subarray(0, left));
      this.held = this.held.subarray(left);
    }
    return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
  }

  async close(): Promise<void> {
    await this.chunks.return?.();
  }
}
