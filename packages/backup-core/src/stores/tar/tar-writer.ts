import { pipeline } from 'node:stream/promises';
import { type Pack, pack } from 'tar-stream';
import { awaitedLater, Gate } from '../../util/async.js';
import { ByteWriter } from '../../util/bytes.js';
import { chunksIn, type RandomAccessFile } from '../random-access.js';
import type { FileWriter } from '../store.js';

/** Headers and small files go out together, once they make this much. */
const LEAST_WRITE_BYTES = 64 * 1024;
const PRIVATE_FILE = 0o600;

/** Writes files to an output as one tar, one after another, and no faster than the output takes them. */
export class TarWriter {
  private readonly packer: Pack = pack();
  private readonly turn: Gate = new Gate(1);
  private readonly pumping: Promise<void>;

  constructor(private readonly output: FileWriter) {
    this.pumping = awaitedLater(this.pump());
  }

  add(name: string, file: RandomAccessFile): Promise<void> {
    return this.turn.pass(async () => {
      try {
        const entry = this.packer.entry({ name, size: file.size, mode: PRIVATE_FILE, type: 'file' });
        await pipeline(chunksIn(file), entry as unknown as NodeJS.WritableStream);
      } catch (error) {
        // If the output failed, its error says more than that of the entry.
        this.packer.destroy(error as Error);
        await this.pumping;
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    this.packer.finalize();
    await this.pumping;
    await this.output.close();
  }

  /** Leaves the tar without its end. Does no harm after `close`. */
  async abort(): Promise<void> {
    this.packer.destroy();
    await this.pumping.catch(() => undefined);
    await this.output.abort();
  }

  private async pump(): Promise<void> {
    const small = new ByteWriter();
    for await (const chunk of this.packer as AsyncIterable<Uint8Array>) {
      const isSmall = chunk.length < LEAST_WRITE_BYTES;
      if (isSmall) small.copy(chunk);
      if (small.length >= (isSmall ? LEAST_WRITE_BYTES : 1)) await this.output.write(Buffer.from(small.take()));
      if (!isSmall) await this.output.write(chunk);
    }
    if (small.length > 0) await this.output.write(Buffer.from(small.take()));
  }
}
