import { createHash } from 'node:crypto';
import { type BackupFile, hashOfHead, type ServerFile } from '../../model/server-file.js';
import type { ServerFileStore } from '../../pipeline/whole-files.js';
import { readingBack } from '../../stores/encryption.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import { fileIn, type RandomAccessFile } from '../../stores/random-access.js';
import type { Store } from '../../stores/store.js';
import { inLanes } from '../../util/async.js';
import { SERVER_FILES } from '../manifest.js';
import type { BackupPart } from '../read/backup-part.js';
import type { BackupWriter } from '../repository.js';

/** Keeps the files that a server sends in `server-files/`, and finds those that an earlier snapshot holds. */
export class SnapshotFileStore implements ServerFileStore {
  private lastNumber: number = 0;

  private constructor(
    private readonly store: Store,
    private readonly parent: BackupPart | undefined,

    /** By the server's name for them. */
    private readonly earlier: Map<string, ServerFile>,
  ) {}

  /** Reads the earlier snapshot's files now, since the server would not wait for that in the middle of a transfer. */
  static async open({ store, parent }: BackupWriter, signal: AbortSignal): Promise<SnapshotFileStore> {
    const earlier = new Map<string, ServerFile>();
    await inLanes(parent ? await parent.backup.serverFiles() : [], 8, async (file) => {
      const held = { ...file, backup: file.backup ?? parent?.link.id };
      if (await parent?.canBorrow(held, signal)) earlier.set(file.sentAs, held);
    });
    return new SnapshotFileStore(readingBack(store), parent?.backup, earlier);
  }

  create(ending: string): Promise<HashingWriter> {
    return HashingWriter.createWithPieces(this.store, `${SERVER_FILES}/${++this.lastNumber}${ending}`);
  }

  /**
   * The earlier snapshot's copy of a file that is arriving. A node never changes a closed file, and gives what
   * compaction makes of it another name. Another replica may use the same name for other contents.
   */
  async findHeld(sentAs: string, node: number, firstPiece: Buffer): Promise<ServerFile | undefined> {
    const file = this.earlier.get(sentAs);
    if (file?.node !== node || file.head !== hashOfHead(firstPiece) || firstPiece.length > file.size) return undefined;
    if (firstPiece.length === file.size && createHash('sha256').update(firstPiece).digest('hex') !== file.sha256)
      return undefined;
    const store = await this.storeOf(file);
    // It was sound when the job began, which may be hours ago.
    return (await store.size(file.name)) === file.size ? file : undefined;
  }

  distrust(sentAs: string): void {
    this.earlier.delete(sentAs);
  }

  async open(file: BackupFile): Promise<RandomAccessFile> {
    return fileIn(await this.storeOf(file), file);
  }

  async discard(files: readonly (Pick<BackupFile, 'name' | 'backup'> | undefined)[]): Promise<void> {
    await inLanes(files, 8, async (file) => file && file.backup === undefined && this.store.delete(file.name));
  }

  private async storeOf(file: BackupFile): Promise<Store> {
    return file.backup === undefined || !this.parent ? this.store : (await this.parent.holderOf(file)).store;
  }
}
