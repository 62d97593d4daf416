import { createHash, type Hash } from 'node:crypto';
import type { FileRecord } from '../model/server-file.js';
import { PieceChecksums } from './piece-checksums.js';
import type { FileWriter, Store } from './store.js';

const BUFFER_CHARACTERS = 256 * 1024;

/** Writes a file while taking its size and SHA-256. */
export class HashingWriter {
  private text: string = '';

  constructor(
    readonly name: string,
    private readonly writer: FileWriter,
    public size: number = 0,
    private readonly hash: Hash = createHash('sha256'),
    private readonly pieces?: PieceChecksums,
  ) {}

  static async create(store: Store, name: string): Promise<HashingWriter> {
    return new HashingWriter(name, await store.create(name));
  }

  /** For a file that will be read in parts, and has no checksums of its own. */
  static async createWithPieces(store: Store, name: string): Promise<HashingWriter> {
    return new HashingWriter(name, await store.create(name), 0, undefined, new PieceChecksums());
  }

  /** Of what `write` has finished with. */
  get record(): FileRecord {
    return { name: this.name, size: this.size, sha256: this.hash.copy().digest('hex') };
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.writer.write(bytes);
    this.hash.update(bytes);
    this.pieces?.add(bytes);
    this.size += bytes.length;
  }

  /** Buffered. */
  async print(text: string): Promise<void> {
    this.text += text;
    if (this.text.length >= BUFFER_CHARACTERS) await this.flush();
  }

  async flush(): Promise<void> {
    if (this.text) await this.write(Buffer.from(this.text));
    this.text = '';
  }

  async close(): Promise<FileRecord> {
    await this.flush();
    await this.writer.close();
    return {
      name: this.name,
      size: this.size,
      sha256: this.hash.digest('hex'),
      ...(this.pieces && { pieces: this.pieces.toString() }),
    };
  }

  abort(): Promise<void> {
    return this.writer.abort();
  }
}
