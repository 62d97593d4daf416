import { awaitedLater } from '../../util/async.js';
import { BackupError } from '../../util/errors.js';
import { PartBuffer } from '../part-buffer.js';
import type { FileWriter } from '../store.js';
import type { WebHdfsClient } from './webhdfs-client.js';

const PART_BYTES = 16 * 1024 * 1024;
const PRIVATE_FILE = '600';

/** Creates a file with its first part and appends the others, since only what is still in memory can be sent again. */
export class WebHdfsWriter implements FileWriter {
  private readonly waiting: PartBuffer = new PartBuffer();
  private sending: Promise<void> | undefined;
  private offset: number = 0;
  private isWhole: boolean = false;

  constructor(
    private readonly client: WebHdfsClient,
    private readonly path: string,
  ) {}

  async write(bytes: Uint8Array): Promise<void> {
    this.waiting.add(bytes);
    while (this.waiting.length > PART_BYTES) await this.startSending(PART_BYTES);
  }

  async close(): Promise<void> {
    await this.startSending(this.waiting.length);
    await this.sending;
    if (this.offset > PART_BYTES)
      this.checkLength((await this.client.status(this.path))?.length, this.offset, this.offset);
    this.isWhole = true;
  }

  async abort(): Promise<void> {
    if (this.sending === undefined || this.isWhole) return;
    await this.sending.catch(() => undefined);
    await this.client.call({ op: 'DELETE', path: this.path }).catch(() => undefined);
  }

  private async startSending(length: number): Promise<void> {
    await this.sending;
    const part = this.waiting.take(length);
    this.sending = awaitedLater(this.offset === 0 ? this.create(part) : this.append(part, this.offset));
    this.offset += length;
  }

  private create(body: Buffer): Promise<void> {
    return this.client.call({
      op: 'CREATE',
      path: this.path,
      // The flag has each DataNode force the bytes to its disk. APPEND has none like it.
      query: { overwrite: true, permission: PRIVATE_FILE, createflag: 'create,sync_block' },
      body,
    });
  }

  private append(part: Buffer, offset: number): Promise<void> {
    const { client, path } = this;
    return client.link.call(async (signal, isRepeat) => {
      let arrived = 0;
      if (isRepeat) {
        // An empty append is refused until the broken one has closed the file, and only then is its length final.
        await client.ask({ op: 'APPEND', path, body: Buffer.alloc(0) }, signal);
        arrived =
          this.checkLength((await client.askStatus(path, signal))?.length, offset, offset + part.length) - offset;
      }
      await client.ask({ op: 'APPEND', path, body: part.subarray(arrived) }, signal);
    });
  }

  private checkLength(length: number | undefined, least: number, most: number): number {
    if (length !== undefined && length >= least && length <= most) return length;
    throw new BackupError('STORAGE', `${this.client.urlOf(this.path)} changed while it was being written`, {
      hint: 'Make sure that only one job writes to this folder, then run the same command with --resume.',
    });
  }
}
