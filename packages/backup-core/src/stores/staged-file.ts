import { createCipheriv, randomBytes, randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { RandomAccessFile } from './random-access.js';
import { temporaryFolder } from './temporary-folder.js';
import { BackupError, messageOf, systemCodeOf } from '../util/errors.js';

const CIPHER_BLOCK_BYTES = 16;

/** The words for a failure. */
export interface StagingPurpose {
  /** Follows "cannot". */
  readonly doing: string;
  /** Follows "room for". */
  readonly room: string;
}

/**
 * A file on this machine that only this process can read. It loses its name before its first byte, so that nothing is
 * left after a kill, and its key is never written down, so that the freed disk blocks give nothing away.
 */
export class StagedFile implements RandomAccessFile {
  size: number = 0;
  private readonly key: Buffer = randomBytes(32);

  private constructor(
    private readonly handle: FileHandle,
    private readonly fail: (error: unknown) => never,
  ) {}

  static async create(purpose: StagingPurpose): Promise<StagedFile> {
    const folder = await temporaryFolder();
    if (folder === undefined) throw failure(purpose, 'the temporary folder', new Error('it lies in memory'));
    const fail = (error: unknown): never => {
      throw failure(purpose, folder, error);
    };
    const path = join(folder, `iotdb-backup-${randomUUID()}`);
    const handle = await open(path, 'wx+', 0o600).catch(fail);
    await unlink(path).catch((error: unknown) => handle.close().then(() => fail(error)));
    return new StagedFile(handle, fail);
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.handle.appendFile(this.mask(bytes, this.size)).catch(this.fail);
    this.size += bytes.length;
  }

  async read(start: number, end: number): Promise<Buffer> {
    const buffer = Buffer.allocUnsafe(Math.min(end, this.size) - start);
    const { bytesRead } = await this.handle.read(buffer, 0, buffer.length, start).catch(this.fail);
    if (bytesRead < buffer.length) this.fail(new Error('it gave fewer bytes than were written'));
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

function failure({ doing, room }: StagingPurpose, place: string, cause: unknown): BackupError {
  const why = ['ENOSPC', 'EDQUOT'].includes(systemCodeOf(cause) ?? '') ? 'its disk is full' : messageOf(cause);
  return new BackupError('STORAGE', `cannot ${doing} in ${place}: ${why}`, {
    hint: `Set TMPDIR to a folder on a disk with room for ${room}, and run the same command with --resume.`,
    cause,
  });
}
