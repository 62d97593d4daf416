import { createCipheriv, randomBytes, randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RandomAccessFile } from '../../stores/random-access.js';
import { BackupError, messageOf } from '../../util/errors.js';

const CIPHER_BLOCK_BYTES = 16;

/**
 * A file on this machine that only this process can read. It loses its name before its first byte, so that nothing is
 * left after a kill, and its key is never written down, so that the freed disk blocks give nothing away.
 */
export class StagedFile implements RandomAccessFile {
  size: number = 0;
  private readonly key: Buffer = randomBytes(32);

  private constructor(private readonly handle: FileHandle) {}

  static async create(): Promise<StagedFile> {
    const path = join(tmpdir(), `iotdb-backup-${randomUUID()}`);
    const handle = await open(path, 'wx+', 0o600).catch(failStaging);
    await unlink(path).catch((error: unknown) => handle.close().then(() => failStaging(error)));
    return new StagedFile(handle);
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.handle.appendFile(this.mask(bytes, this.size)).catch(failStaging);
    this.size += bytes.length;
  }

  async read(start: number, end: number): Promise<Buffer> {
    const buffer = Buffer.allocUnsafe(Math.min(end, this.size) - start);
    const { bytesRead } = await this.handle.read(buffer, 0, buffer.length, start).catch(failStaging);
    if (bytesRead < buffer.length) failStaging(new Error('it gave fewer bytes than were written'));
    return this.mask(buffer, start);
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  /** In counter mode, one step both encrypts and decrypts, and can begin at any byte. */
  private mask(bytes: Uint8Array, position: number): Buffer {
    const counter = Buffer.alloc(CIPHER_BLOCK_BYTES);
    counter.writeBigUInt64BE(BigInt(Math.floor(position / CIPHER_BLOCK_BYTES)), 8);
    const cipher = createCipheriv('aes-256-ctr', this.key, counter);
    cipher.update(Buffer.alloc(position % CIPHER_BLOCK_BYTES));
    return cipher.update(bytes);
  }
}

function failStaging(error: unknown): never {
  throw new BackupError('STORAGE', `cannot hold a server's file in ${tmpdir()} to cut it: ${messageOf(error)}`, {
    hint: "Set TMPDIR to a folder with room for several of the server's largest files, and use --resume.",
    cause: error,
  });
}
