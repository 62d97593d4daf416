import { type BackupFile, type FileRecord, isSameFile, type ServerFile } from '../../../model/server-file.js';
import type { ServerFileStore } from '../../../pipeline/whole-files.js';
import { HashingWriter } from '../../../stores/hashing-writer.js';
import { PartBuffer } from '../../../stores/part-buffer.js';
import { PieceChecksums } from '../../../stores/piece-checksums.js';
import { fileIn, type RandomAccessFile } from '../../../stores/random-access.js';
import type { FileWriter, Store } from '../../../stores/store.js';
import { packFile } from '../names.js';
import { innerFileName, type PackedPlace, packReader, parseInnerFile } from '../read/pack-reader.js';
import type { PackWriter } from './pack-writer.js';
import type { Reusable } from './reusable.js';

/** A file up to this size shares a pack. A larger one is a pack of its own. */
const SMALL_BYTES = 1 << 20;
/** A file is read back just after it has arrived, when its pack may be unwritten or closed to this job's keys. */
const RECENT_FILES = 16;

interface Held {
  readonly file: ServerFile;
  readonly notedIn: string;
}

/** Keeps the files that a server sends in a repository, and finds those that an earlier attempt, run or snapshot stored. */
export class PackedServerFiles implements ServerFileStore {
  /** By the server's name for them. */
  private readonly held: Map<string, Held>;
  private readonly recent: Map<string, Buffer> = new Map();
  private readonly reader: Store;

  constructor(
    private readonly packs: PackWriter,
    reusable: Reusable,
  ) {
    this.held = new Map(reusable.serverFiles.map((held) => [held.file.sentAs, held]));
    this.reader = packReader(packs.store);
  }

  create(ending: string): Promise<HashingWriter> {
    const remember = (name: string, bytes: Buffer): void => {
      this.recent.delete(name);
      this.recent.set(name, bytes);
      const [oldest] = this.recent.keys();
      if (this.recent.size > RECENT_FILES) this.recent.delete(oldest);
    };
    return Promise.resolve(new PackedFileWriter(new ArrivingFile(this.packs), ending, remember));
  }

  hold(file: ServerFile): void {
    // A list of deletions is good for one attempt only.
    const record = { ...file, deletions: undefined };
    this.held.set(file.sentAs, { file: record, notedIn: this.packs.noteServerFile(record) });
  }

  findHeld(sentAs: string, node: number, firstPiece: Buffer): Promise<ServerFile | undefined> {
    const file = this.held.get(sentAs)?.file;
    return Promise.resolve(file && isSameFile(file, node, firstPiece) ? file : undefined);
  }

  distrust(sentAs: string): void {
    this.held.delete(sentAs);
  }

  async open(file: BackupFile): Promise<RandomAccessFile> {
    const bytes = this.recent.get(file.name);
    if (bytes) return { size: bytes.length, read: (start, end) => Promise.resolve(bytes.subarray(start, end)) };
    if (file.size <= SMALL_BYTES) await this.packs.flushData();
    return fileIn(this.reader, file);
  }

  /** A prune frees what it leaves. */
  discard(writer: HashingWriter): Promise<void> {
    return writer.abort();
  }

  /** Notes these as the snapshot's files. */
  use(files: readonly ServerFile[]): void {
    for (const { name, deletions, sentAs } of files) {
      for (const place of [name, deletions?.name ?? ''].flatMap((each) => parseInnerFile(each) ?? []))
        this.packs.use(place);
      const held = this.held.get(sentAs);
      if (held) this.packs.used.add(held.notedIn);
    }
  }
}

/** A file gets its name once its place is known. */
class PackedFileWriter extends HashingWriter {
  constructor(
    private readonly file: ArrivingFile,
    private readonly ending: string,
    private readonly remember: (name: string, bytes: Buffer) => void,
  ) {
    super(ending, file, 0, undefined, new PieceChecksums());
  }

  override async close(): Promise<FileRecord> {
    const record = await super.close();
    const { place, bytes } = await this.file.keep(record);
    const name = innerFileName(place, this.ending);
    if (bytes) this.remember(name, bytes);
    return { ...record, name };
  }
}

/** Waits in memory for as long as it is small. */
class ArrivingFile implements FileWriter {
  private readonly waiting: PartBuffer = new PartBuffer();
  private large: { readonly pack: string; readonly writer: FileWriter } | undefined;

  constructor(private readonly packs: PackWriter) {}

  async write(bytes: Uint8Array): Promise<void> {
    this.waiting.add(bytes);
    if (!this.large && this.waiting.length > SMALL_BYTES) {
      const pack = this.packs.newPackName();
      this.large = { pack, writer: await this.packs.store.create(packFile(pack)) };
    }
    await this.large?.writer.write(this.waiting.take());
  }

  async close(): Promise<void> {
    await this.large?.writer.close();
  }

  async abort(): Promise<void> {
    await this.large?.writer.abort();
  }

  async keep({ sha256, size }: FileRecord): Promise<{ place: PackedPlace; bytes?: Buffer }> {
    const digest = sha256.slice(0, 32);
    if (this.large) return { place: await this.packs.addWhole(this.large.pack, digest, size) };
    const bytes = Buffer.from(this.waiting.take());
    return { place: await this.packs.add(digest, bytes), bytes };
  }
}
