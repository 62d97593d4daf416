import { isDeepStrictEqual } from 'node:util';
import { type FileRecord, type HeldFile, isSameFile } from '../../../model/server-file.js';
import type { FetchedFiles, ServerFileStore } from '../../../pipeline/whole-files.js';
import { HashingWriter } from '../../../stores/hashing-writer.js';
import { PartBuffer } from '../../../stores/part-buffer.js';
import { PieceChecksums } from '../../../stores/piece-checksums.js';
import { fileIn, fileOfBytes, type RandomAccessFile } from '../../../stores/random-access.js';
import type { FileWriter, Store } from '../../../stores/store.js';
import { appendTo } from '../../../util/collections.js';
import { packFile } from '../names.js';
import { innerFileName, type PackedPlace, packReader, parseInnerFile } from '../read/pack-reader.js';
import type { PackWriter } from './pack-writer.js';
import type { Reusable } from './reusable.js';

/** A file up to this size shares a pack. A larger one is a pack of its own. */
const SMALL_BYTES = 1 << 20;

type Held = Reusable['serverFiles'][number];

/** Keeps the files that a server sends in a repository, and finds those that an earlier attempt, run or snapshot stored. */
export class PackedServerFiles implements ServerFileStore {
  readonly keepsUnusedFiles: boolean = true;
  /** By the server's name for them. */
  private readonly held: Map<string, Held[]> = new Map();
  /** A small file is read back from here, since its pack may be unwritten, or closed to this job's keys. */
  private readonly smallFiles: WeakMap<FileRecord, Buffer> = new WeakMap();
  private readonly reader: Store;

  constructor(
    private readonly packs: PackWriter,
    reusable: Reusable,
  ) {
    for (const held of reusable.serverFiles) appendTo(this.held, held.file.sentAs, held);
    this.reader = packReader(packs.store);
  }

  create(ending: string): Promise<HashingWriter> {
    const onSmallFile = (record: FileRecord, bytes: Buffer): void => {
      if (ending === '.tsfile') this.smallFiles.set(record, bytes);
    };
    return Promise.resolve(new PackedFileWriter(new ArrivingFile(this.packs), ending, onSmallFile));
  }

  hold(file: HeldFile): void {
    appendTo(this.held, file.sentAs, { file, notedIn: this.packs.noteServerFile(file) });
  }

  holdsAny(): boolean {
    return this.held.size > 0;
  }

  findHeld(sentAs: string, node: number, firstPiece: Buffer): Promise<HeldFile[]> {
    const files = (this.held.get(sentAs) ?? []).map(({ file }) => file);
    return Promise.resolve(files.filter((file) => isSameFile(file, node, firstPiece)));
  }

  distrust(sentAs: string): void {
    this.held.delete(sentAs);
  }

  open(file: FileRecord): Promise<RandomAccessFile> {
    const bytes = this.smallFiles.get(file);
    return Promise.resolve(bytes ? fileOfBytes(bytes) : fileIn(this.reader, file));
  }

  /** A prune frees what it leaves. */
  discard(writer: HashingWriter): Promise<void> {
    return writer.abort();
  }

  /** Notes these as the snapshot's files, with the packs whose contents files let the next one skip them. */
  use({ files, unusedFiles }: FetchedFiles): void {
    for (const { name, deletions, sentAs, cut } of [...files, ...unusedFiles]) {
      for (const place of [name, deletions?.name ?? ''].flatMap((each) => parseInnerFile(each) ?? []))
        this.packs.use(place);
      const held = this.held
        .get(sentAs)
        ?.findLast(({ file }) => file.name === name && isDeepStrictEqual(file.cut, cut));
      if (held) this.packs.used.add(held.notedIn);
    }
  }
}

/** A file gets its name once its place is known. */
class PackedFileWriter extends HashingWriter {
  constructor(
    private readonly file: ArrivingFile,
    private readonly ending: string,
    private readonly onSmallFile: (record: FileRecord, bytes: Buffer) => void,
  ) {
    super(ending, file, 0, undefined, new PieceChecksums());
  }

  override async close(): Promise<FileRecord> {
    const record = await super.close();
    const { place, bytes } = await this.file.keep(record);
    const named = { ...record, name: innerFileName(place, this.ending) };
    if (bytes) this.onSmallFile(named, bytes);
    return named;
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
