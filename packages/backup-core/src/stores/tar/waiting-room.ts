import { Gate } from '../../util/async.js';
import { chunksIn, fileOfBytes, partOf, type RandomAccessFile } from '../random-access.js';
import { StagedFile, type StagingPurpose } from '../staged-file.js';
import type { FileWriter } from '../store.js';

/** For all the files that are being written, and again for all that are kept. */
const MEMORY_BYTES = 32 << 20;
/** A file up to this size is kept in memory in any case, since one such as a lock's beat is replaced again and again. */
const TINY_BYTES = 256;

const PURPOSE: StagingPurpose = { doing: 'keep files of the tar', room: 'the largest of them, or all of a snapshot' };

/** A tar gives each file's size before its bytes, so files wait here until they are whole: in memory, or else on disk. */
export class WaitingRoom {
  private writingBytes: number = 0;
  private keptBytes: number = 0;
  /** One file for all that are kept, since a process may have only so many open. */
  private kept: StagedFile | undefined;
  private readonly keeping: Gate = new Gate(1);
  private readonly staged: Set<StagedFile> = new Set();

  /** The file can be read until `onWhole` has settled. */
  create(onWhole: (file: RandomAccessFile) => Promise<void>): FileWriter {
    let pieces: Uint8Array[] = [];
    let bytesInMemory = 0;
    let onDisk: StagedFile | undefined;
    const freeMemory = (): void => {
      this.writingBytes -= bytesInMemory;
      [pieces, bytesInMemory] = [[], 0];
    };
    const free = async (): Promise<void> => {
      freeMemory();
      if (onDisk && this.staged.delete(onDisk)) await onDisk.close().catch(() => undefined);
    };
    return {
      write: async (bytes) => {
        if (!onDisk && this.writingBytes + bytes.length > MEMORY_BYTES) {
          onDisk = await this.stage();
          await onDisk.write(Buffer.concat(pieces));
          freeMemory();
        }
        if (onDisk) return onDisk.write(bytes);
        pieces.push(bytes);
        bytesInMemory += bytes.length;
        this.writingBytes += bytes.length;
      },
      close: () => onWhole(onDisk ?? fileOfBytes(Buffer.concat(pieces.splice(0)))).finally(free),
      abort: free,
    };
  }

  /** A copy that can be read until the room is closed. */
  async keep(file: RandomAccessFile): Promise<RandomAccessFile> {
    if (file.size <= TINY_BYTES || this.keptBytes + file.size <= MEMORY_BYTES) {
      this.keptBytes += file.size;
      return fileOfBytes(await file.read(0, file.size));
    }
    return this.keeping.pass(async () => {
      const kept = (this.kept ??= await this.stage());
      const start = kept.size;
      for await (const chunk of chunksIn(file)) await kept.write(chunk);
      return partOf(kept, start, file.size);
    });
  }

  async close(): Promise<void> {
    const files = [...this.staged];
    this.staged.clear();
    await Promise.allSettled(files.map((file) => file.close()));
  }

  private async stage(): Promise<StagedFile> {
    const file = await StagedFile.create(PURPOSE);
    this.staged.add(file);
    return file;
  }
}
