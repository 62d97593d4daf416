import { type BackupFile, isSameFile, type ServerFile } from '../../model/server-file.js';
import type { FetchContext, FetchedFiles, FetchFiles, ServerFileStore } from '../../pipeline/whole-files.js';
import { readingBack } from '../../stores/encryption.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import { fileIn, type RandomAccessFile } from '../../stores/random-access.js';
import type { Store } from '../../stores/store.js';
import { inLanes } from '../../util/async.js';
import { unlessCode } from '../../util/errors.js';
import type { BackupWriter } from '../folder/backup-job.js';
import { isServerFile } from '../folder/own-files.js';
import { deleteOwn } from '../folder/remove.js';
import { type Journal, Saver, timeLine } from '../journal.js';
import { objectsOf } from '../lines.js';
import { SERVER_FILES } from '../manifest.js';
import { checkFile } from '../read/integrity.js';

const CHECKS_AT_ONCE = 8;

/** Keeps the files that a server sends in `server-files/`, and finds those that an earlier attempt, run or snapshot stored. */
export class SnapshotFileStore implements ServerFileStore {
  private readonly store: Store;
  /** By the server's name for them. */
  private readonly held: Map<string, ServerFile> = new Map();
  /** Every name that is in `server-files/`. */
  private readonly names: Set<string>;
  private unsaved: ServerFile[] = [];
  private lastNumber: number = 0;

  private constructor(
    private readonly writer: BackupWriter,
    private readonly journal: Journal,
  ) {
    this.store = readingBack(writer.store);
    this.names = new Set(writer.names.filter(isServerFile));
    for (const name of this.names) this.retireNumberOf(name);
  }

  /** Leaves exactly the files that `fetchFiles` gives, or after a failure all that arrived, with a record for `--resume`. */
  static async fill(
    writer: BackupWriter,
    journal: Journal,
    fetchFiles: FetchFiles,
    context: FetchContext,
  ): Promise<FetchedFiles> {
    const files = new SnapshotFileStore(writer, journal);
    // Both read whole files, for which the server would not wait in the middle of a transfer.
    await files.findInParent(context.signal);
    await files.recover(context.signal);
    const saver = new Saver(() => files.save());
    try {
      const fetched = await fetchFiles(files, context);
      await saver.now();
      await files.deleteAllBut(fetched.files);
      return fetched;
    } catch (error) {
      await saver.now().catch(() => undefined);
      throw error;
    } finally {
      await saver.stop();
    }
  }

  create(ending: string): Promise<HashingWriter> {
    const name = `${SERVER_FILES}/${++this.lastNumber}${ending}`;
    this.names.add(name);
    return HashingWriter.createWithPieces(this.store, name);
  }

  hold(file: ServerFile): void {
    // A list of deletions is good for one attempt only.
    const record = { ...file, deletions: undefined };
    this.held.set(file.sentAs, record);
    this.unsaved.push(record);
  }

  async findHeld(sentAs: string, node: number, firstPiece: Buffer): Promise<ServerFile | undefined> {
    const file = this.held.get(sentAs);
    if (!file || !isSameFile(file, node, firstPiece)) return undefined;
    const store = await this.storeOf(file);
    // It was sound when the job began, which may be hours ago.
    return (await store.size(file.name)) === file.size ? file : undefined;
  }

  distrust(sentAs: string): void {
    this.held.delete(sentAs);
  }

  async open(file: BackupFile): Promise<RandomAccessFile> {
    return fileIn(await this.storeOf(file), file);
  }

  async discard(writer: HashingWriter): Promise<void> {
    await writer.abort();
    await this.store.delete(writer.name);
    this.names.delete(writer.name);
  }

  private async findInParent(signal: AbortSignal): Promise<void> {
    const { parent } = this.writer;
    await inLanes(parent ? await parent.backup.serverFiles() : [], CHECKS_AT_ONCE, async (file) => {
      const held = { ...file, backup: file.backup ?? parent?.link.id };
      if (await parent?.canBorrow(held, signal)) this.held.set(file.sentAs, held);
    });
  }

  /** Keeps what earlier runs recorded, as far as the files bear it out. */
  private async recover(signal: AbortSignal): Promise<void> {
    const recorded = new Map<string, ServerFile>();
    for (const page of this.journal.pages) {
      const bytes = await this.journal.read(page);
      for await (const line of objectsOf(bytes ? [bytes] : [], this.store.location)) {
        const { serverFile } = line as { serverFile?: ServerFile };
        if (!serverFile || !isServerFile(serverFile.name)) continue;
        this.retireNumberOf(serverFile.name);
        if (this.names.has(serverFile.name)) recorded.set(serverFile.sentAs, serverFile);
      }
    }
    const sound: ServerFile[] = [];
    await inLanes(recorded.values(), CHECKS_AT_ONCE, (file) =>
      checkFile(this.store, file, signal).then(() => sound.push(file), unlessCode('DAMAGED')),
    );
    for (const file of sound) this.held.set(file.sentAs, file);
    await this.deleteAllBut(sound);
  }

  /** So that a name which the journal has keeps one meaning. */
  private retireNumberOf(name: string): void {
    this.lastNumber = Math.max(this.lastNumber, parseInt(name.slice(SERVER_FILES.length + 1)));
  }

  private async save(): Promise<void> {
    const files = this.unsaved;
    this.unsaved = [];
    if (files.length === 0) return;
    await this.writer.check();
    await this.store.sync();
    await this.journal.append([timeLine(), ...files.map((serverFile) => `${JSON.stringify({ serverFile })}\n`)]);
  }

  private async deleteAllBut(files: readonly ServerFile[]): Promise<void> {
    const kept = new Set(files.flatMap(({ name, backup, deletions }) => [backup ? undefined : name, deletions?.name]));
    const others = [...this.names].filter((name) => !kept.has(name));
    await deleteOwn(this.store, others);
    for (const name of others) this.names.delete(name);
  }

  private async storeOf(file: BackupFile): Promise<Store> {
    const { parent } = this.writer;
    return file.backup === undefined || !parent ? this.store : (await parent.backup.holderOf(file)).store;
  }
}
