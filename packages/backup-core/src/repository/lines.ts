import { createHash, type Hash } from 'node:crypto';
import { damaged } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';
import type { FileWriter, Store } from '../stores/store.js';

const NEWLINE = 10;
const BUFFER_CHARACTERS = 256 * 1024;

/** The lines of a file, some at a time, without their ends. */
export async function* linesOf(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  place: string,
): AsyncGenerator<Buffer[]> {
  let unfinished: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      lines.push(
        length === 0 ? chunk.subarray(start, end) : Buffer.concat([...unfinished, chunk.subarray(start, end)]),
      );
      [unfinished, length] = [[], 0];
    }
    unfinished.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > LIMITS.lineBytes) throw damaged(`${place} has a line of more than ${LIMITS.lineBytes} bytes`);
    yield lines;
  }
  if (length > 0) throw damaged(`${place} is cut short`);
}

/** The objects of a JSON Lines file. */
export async function* objectsOf(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  place: string,
): AsyncGenerator<object> {
  for await (const lines of linesOf(chunks, place)) for (const line of lines) yield parseObject(line, place);
}

export function parseObject(line: Buffer, place: string): object {
  try {
    const value: unknown = JSON.parse(line.toString());
    if (typeof value === 'object' && value !== null) return value;
  } catch {
    // Reported below.
  }
  throw damaged(`${place} has a line that is not a JSON object`);
}

export interface FileRecord {
  readonly name: string;
  readonly size: number;
  readonly sha256: string;
}

/** Writes a file while taking its size and SHA-256. */
export class HashingWriter {
  private text: string = '';

  constructor(
    readonly name: string,
    private readonly writer: FileWriter,
    public size: number = 0,
    private readonly hash: Hash = createHash('sha256'),
  ) {}

  static async create(store: Store, name: string): Promise<HashingWriter> {
    return new HashingWriter(name, await store.create(name));
  }

  /** Of what `write` has finished with. */
  get record(): FileRecord {
    return { name: this.name, size: this.size, sha256: this.hash.copy().digest('hex') };
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.writer.write(bytes);
    this.hash.update(bytes);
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
    return { name: this.name, size: this.size, sha256: this.hash.digest('hex') };
  }

  abort(): Promise<void> {
    return this.writer.abort();
  }
}
