import {
  type BackupFile,
  type FileRecord,
  type HeldFile,
  isSameFile,
  type ServerFile,
} from '../../model/server-file.js';
import type { FetchContext, FetchedFiles, FetchFiles, ServerFileStore } from '../../pipeline/whole-files.js';
import { readingBack } from '../../stores/encryption.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import { fileIn, type RandomAccessFile } from '../../stores/random-access.js';
import type { Store } from '../../stores/store.js';
import { summariseFile } from '../../tsfiles/file-summary.js';
import { packSummary } from '../../tsfiles/pack-summary.js';
import { inLanes } from '../../util/async.js';
import { unlessCode } from '../../util/errors.js';
import type { BackupWriter } from '../folder/backup-job.js';
import { isServerFile } from '../folder/own-files.js';
import { deleteOwn } from '../folder/remove.js';
import { type Journal, timeLine } from '../journal.js';
import { objectsOf } from '../lines.js';
import { SERVER_FILES } from '../manifest.js';
import { checkFile } from '../read/integrity.js';
import { Saver } from '../saver.js';

const CHECKS_AT_ONCE = 8;
/** A file of the chain is checked when the server names it, unless the server might not wait for that long. */
const MOST_BYTES_CHECKED_LATE = 256 << 20;

/** Keeps the files that a server sends in `server-files/`, and finds those that an earlier attempt, run or snapshot stored. */
export class SnapshotFileStore implements ServerFileStore {
  readonly keepsUnusedFiles: boolean = false;
  private readonly store: Store;
  /** By the server's name for them. */
  private readonly held: Map<string, ServerFile> = new Map();
  /** Those of the held files that are in the chain, and not yet known to be sound. */
  private readonly unchecked: Set<ServerFile> = new Set();
  /** Every name that is in `server-files/`. */
  private readonly names: Set<string>;
  private unsaved: ServerFile[] = [];
  private lastNumber: number = 0;

  private constructor(
    private readonly writer: BackupWriter,
    private readonly journal: Journal,
    private readonly signal: AbortSignal,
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
    const files = new SnapshotFileStore(writer, journal, context.signal);
    await files.findInParent();
    await files.recover();
    const saver = new Saver(() => files.save());
    try {
      const fetched = await fetchFiles(files, context);
      await saver.now();
      await files.deleteAllBut(fetched.files);
      return { ...fetched, files: fetched.files.map((file) => files.withSummary(file)) };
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

  hold(file: HeldFile): void {
    this.held.set(file.sentAs, file);
    this.unsaved.push(file);
  }

  holdsAny(): boolean {
    return this.held.size > 0;
  }

  async findHeld(sentAs: string, node: number, firstPiece: Buffer): Promise<HeldFile[]> {
    const file = this.held.get(sentAs);
    if (!file || !isSameFile(file, node, firstPiece) || !(await this.isSound(file))) return [];
    const store = await this.storeOf(file);
    // It may have been checked hours ago.
    if ((await store.size(file.name)) !== file.size) return [];
    const summary = file.summary ?? packSummary(await summariseFile(fileIn(store, file), file.database, () => true));
    return [{ ...file, summary }];
  }

  distrust(sentAs: string): void {
    this.held.delete(sentAs);
  }

  open(file: FileRecord): Promise<RandomAccessFile> {
    return Promise.resolve(fileIn(this.store, file));
  }

  async discard(writer: HashingWriter): Promise<void> {
    await writer.abort();
    await this.store.delete(writer.name);
    this.names.delete(writer.name);
  }

  /** Each summary is kept once in a chain, in the manifest of the backup that has the file. */
  private withSummary(file: ServerFile): ServerFile {
    return file.backup === undefined ? { ...file, summary: this.held.get(file.sentAs)?.summary } : file;
  }

  private async findInParent(): Promise<void> {
    const { parent } = this.writer;
    if (!parent) return;
    const files = (await parent.backup.serverFiles()).map((file) => ({
      ...file,
      backup: file.backup ?? parent.link.id,
    }));
    const summaries = new Map<string, string | undefined>();
    const chain = await parent.backup.chain();
    for (const id of new Set(files.map(({ backup }) => backup))) {
      const own = id === parent.link.id ? files : ((await chain.get(id)?.serverFiles()) ?? []);
      for (const { name, backup = id, summary } of own) if (backup === id) summaries.set(`${id} ${name}`, summary);
    }
    for (const file of files) {
      const held = { ...file, summary: summaries.get(`${file.backup} ${file.name}`) };
      this.held.set(file.sentAs, held);
      this.unchecked.add(held);
    }
    const large = [...this.unchecked].filter(({ size }) => size > MOST_BYTES_CHECKED_LATE);
    await inLanes(large, CHECKS_AT_ONCE, (file) => this.isSound(file));
  }

  /** Reads a file of the chain whole, the first time, and forgets it if it is damaged. */
  private async isSound(file: ServerFile): Promise<boolean> {
    if (!this.unchecked.has(file)) return true;
    const isSound = (await this.writer.parent?.canBorrow(file, this.signal)) === true;
    if (isSound) this.unchecked.delete(file);
    else if (this.held.get(file.sentAs) === file) this.distrust(file.sentAs);
    return isSound;
  }

  /** Keeps what earlier runs recorded, as far as the files bear it out. */
  private async recover(): Promise<void> {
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
      checkFile(this.store, file, this.signal).then(() => sound.push(file), unlessCode('DAMAGED')),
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
