import { ProtocolError } from './thrift.js';

export class OversizeError extends ProtocolError {}

/** Cuts a stream into frames, each of which follows its 32-bit length. */
export class FrameReader {
  private readonly prefix: Buffer = Buffer.alloc(4);
  private frame: Buffer | undefined;
  private filled: number = 0;

  /** `limit` is the largest frame taken, and may change between frames. */
  constructor(public limit: number) {}

  /** The frames that `chunk` completes. They are copies, so the chunk can be used again. */
  push(chunk: Buffer): Buffer[] {
    const frames: Buffer[] = [];
    for (let at = 0; at < chunk.length;) {
      const target = this.frame ?? this.prefix;
      const copied = chunk.copy(target, this.filled, at);
      at += copied;
      this.filled += copied;
      if (this.filled < target.length) break;
      this.filled = 0;
      if (this.frame) frames.push(this.frame);
      this.frame = this.frame ? undefined : this.allocate(this.prefix.readUInt32BE());
    }
    return frames;
  }

  private allocate(length: number): Buffer {
    if (this.prefix.toString('latin1') === 'HTTP')
      throw new ProtocolError('it is HTTP, as from a REST or metrics port');
    if (length === 0 || length > this.limit)
      throw new OversizeError(`it claims ${length} bytes, and the limit is ${this.limit}`);
    return Buffer.allocUnsafe(length);
  }
}
