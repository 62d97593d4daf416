import { createHash } from 'node:crypto';
import { inLanes } from '../../util/async.js';
import { readAll, type Store } from '../../stores/store.js';
import { HashingWriter } from '../lines.js';
import { type DataFile, SERVER_FILES, type ServerFile } from '../manifest.js';
import type { Backup } from '../read/backup.js';
import type { Parent } from './parent.js';
import { type Footer, readFooter, type Schema } from '../../tsfiles/footer.js';
import { serverFilesOf, storeOf } from '../read/server-files.js';

const HEAD_BYTES = 64 << 10;

export function headOf(firstPiece: Buffer): string {
  return createHash('sha256').update(firstPiece.subarray(0, HEAD_BYTES)).digest('hex').slice(0, 32);
}

/** Where a snapshot keeps the server's files, under names of its own, and finds those that it need not keep again. */
export class Shelf {
  private lastNumber: number = 0;

  private constructor(
    private readonly store: Store,
    private readonly parent: Backup | undefined,
    private readonly schema: Schema,
    /** By the server's name for them. */
    private readonly earlier: Map<string, ServerFile>,
  ) {}

  /** Reads the earlier snapshot's files now, since the server would not wait for that in the middle of a transfer. */
  static async open(folder: Store, parent: Parent | undefined, schema: Schema, signal: AbortSignal): Promise<Shelf> {
    const earlier = new Map<string, ServerFile>();
    await inLanes(parent ? await serverFilesOf(parent.backup) : [], 8, async (file) => {
      const held = { ...file, backup: file.backup ?? parent?.link.id };
      if (await parent?.canBorrow(held, signal)) earlier.set(file.sentAs, held);
    });
    return new Shelf(folder.readingBack?.() ?? folder, parent?.backup, schema, earlier);
  }

  create(ending: string): Promise<HashingWriter> {
    return HashingWriter.create(this.store, `${SERVER_FILES}/${++this.lastNumber}${ending}`);
  }

  /**
   * The earlier snapshot's copy of a file that is arriving. A node never changes a closed file, and gives what
   * compaction makes of it another name. Another replica may use the same name for other contents.
   */
  async findHeld(sentAs: string, node: number, firstPiece: Buffer): Promise<ServerFile | undefined> {
    const file = this.earlier.get(sentAs);
    if (file?.node !== node || file.head !== headOf(firstPiece) || firstPiece.length > file.size) return undefined;
    if (firstPiece.length === file.size && createHash('sha256').update(firstPiece).digest('hex') !== file.sha256)
      return undefined;
    const store = await this.storeOf(file);
    // It was sound when the job began, which may be hours ago.
    return (await store.size(file.name)) === file.size ? file : undefined;
  }

  /** The earlier file of this name has turned out to be another. */
  distrust(sentAs: string): void {
    this.earlier.delete(sentAs);
  }

  async footerOf(file: DataFile & Pick<ServerFile, 'database' | 'deletions'>): Promise<Footer> {
    const deletions = file.deletions ? [await readAll(this.store, file.deletions.name)] : [];
    return readFooter(await this.storeOf(file), file, { database: file.database, deletions }, this.schema);
  }

  async discard(files: readonly (Pick<DataFile, 'name' | 'backup'> | undefined)[]): Promise<void> {
    await inLanes(files, 8, async (file) => file && file.backup === undefined && this.store.delete(file.name));
  }

  private async storeOf(file: DataFile): Promise<Store> {
    return file.backup === undefined || !this.parent ? this.store : storeOf(this.parent, file);
  }
}
