import { crc32, gzipSync } from 'node:zlib';
import type { HeldFile } from '../../../model/server-file.js';
import { type Store, writeWhole } from '../../../stores/store.js';
import { allDone } from '../../../util/async.js';
import { Packer } from '../../write/packer.js';
import { digestOfBytes } from '../index/piece-tree.js';
import { packFile, twinOf } from '../names.js';
import type { PackedPlace } from '../read/pack-reader.js';
import type { PieceLink } from '../records.js';
import { UsedBytes } from '../uses.js';
import type { ContentsFiles, PackContents } from './contents.js';
import type { DigestTable, StoredObject } from './digest-table.js';

const NO_BYTES: Buffer = Buffer.alloc(0);

interface OpenPack extends PackContents {
  readonly pack: string;
}

/** Stores for one run whatever the repository lacks, and notes all that the run uses. */
export class PackWriter {
  readonly used: UsedBytes = new UsedBytes();
  private readonly data: Packer<OpenPack> = this.packer(false);
  private readonly index: Packer<OpenPack> = this.packer(true);
  private packCount: number = 0;

  constructor(
    readonly store: Store,
    private readonly run: string,
    private readonly table: DigestTable,
    private readonly contents: ContentsFiles,
  ) {}

  /** Where something is stored already, if it is. It then counts as used. */
  find(digest: string): StoredObject | undefined {
    const found = this.table.get(digest);
    if (found) this.use(found);
    return found;
  }

  use({ pack, offset, length }: PackedPlace): void {
    this.used.add(pack, { start: offset, end: offset + length });
  }

  /** A block, or a small file. */
  add(digest: string, bytes: Uint8Array): Promise<StoredObject> {
    return this.addTo(this.data, digest, bytes);
  }

  async addPiece(text: string): Promise<PieceLink> {
    const digest = digestOfBytes(text);
    const place = this.find(digest) ?? (await this.addTo(this.index, digest, gzipSync(text)));
    this.use({ ...place, pack: twinOf(place.pack) });
    return [place.pack, place.offset, place.length, digest];
  }

  /** Gives the pack whose contents file will speak of it. */
  noteServerFile(file: HeldFile): string {
    const { pack } = this.data.add(NO_BYTES);
    pack.serverFiles.push(file);
    return pack.pack;
  }

  newPackName(): string {
    return `${this.run}-${++this.packCount}`;
  }

  /** Call once a large file is written as a pack of its own. */
  async addWhole(pack: string, digest: string, length: number): Promise<StoredObject> {
    await this.store.sync();
    const { readers } = this.contents;
    await this.contents.write(pack, { readers, hasTwin: false, entries: [[digest, 0, length, 0]], serverFiles: [] });
    const place = { pack, offset: 0, length, crc32: 0 };
    this.table.add(digest, place);
    return place;
  }

  /** Makes the blocks and files so far last, and known to a later run. */
  flushData(): Promise<void> {
    return this.data.flush();
  }

  async flush(): Promise<void> {
    await allDone([this.data.flush(), this.index.flush()]);
    await this.store.sync();
  }

  private async addTo(packer: Packer<OpenPack>, digest: string, bytes: Uint8Array): Promise<StoredObject> {
    // Another lane may have come to the same block meanwhile.
    const known = this.find(digest);
    if (known) return known;
    const { pack: open, offset } = packer.add(bytes);
    const place = { pack: open.pack, offset, length: bytes.length, crc32: crc32(bytes) };
    open.entries.push([digest, offset, place.length, place.crc32]);
    this.table.add(digest, place);
    this.use(place);
    await packer.flushIfFull();
    return place;
  }

  private packer(hasTwin: boolean): Packer<OpenPack> {
    return new Packer(
      (): OpenPack => ({
        pack: this.newPackName(),
        readers: this.contents.readers,
        hasTwin,
        entries: [],
        serverFiles: [],
      }),
      async ({ pack, ...contents }, bytes) => {
        for (const name of hasTwin ? [pack, twinOf(pack)] : [pack]) await writeWhole(this.store, packFile(name), bytes);
        await this.store.sync();
        await this.contents.write(pack, contents);
      },
    );
  }
}
