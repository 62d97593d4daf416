import { crc32 } from 'node:zlib';
import type { FileEncoder, Format, FormatSettings } from '../../formats/format.js';
import type { FormatName } from '../../formats/registry.js';
import { type Batch, countPoints, sliceBatch } from '../../model/batch.js';
import { grainOf } from '../../model/convert-precision.js';
import type { Entity } from '../../model/entity.js';
import { refused } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import type { Precision } from '../../model/precision.js';
import { lastKey, restoreKey, type StoredKey, storeKey } from '../../model/row-key.js';
import type { Tally } from '../../pipeline/sink.js';
import type { Store } from '../../stores/store.js';
import { BlockCutter } from '../blocks/cutter.js';
import { digestOf } from '../blocks/digest.js';
import { rangeOf, shapeOf } from '../blocks/shape.js';
import { HashingWriter } from '../lines.js';
import { type BlockRecord, type DataFile, describeEntity, type EntityRecord } from '../manifest.js';
import { hashFile } from '../read/integrity.js';
import { structureOf, type StructureRecord } from '../structure.js';
import type { Layout } from './layouts.js';
import type { Borrowable } from './parent.js';

/** An entity's record with what the journal needs besides. */
export type Draft = EntityRecord & {
  readonly number: number;
  readonly stem: string;
  /** A fingerprint of how the entity was declared when these rows were read. */
  readonly schema?: string | undefined;
  readonly escapes: number;
  /** Of a finished entity. */
  readonly structure?: StructureRecord;
  /** Of an unfinished one. Its `blocks` follow the first `earlierBlocks` of its last draft. */
  readonly partial?: {
    readonly after: StoredKey;
    /** The digest of that row. */
    readonly lastRow?: string | undefined;
    readonly earlierBlocks: number;
    readonly openFile?: number | undefined;
  };
};

/** Where and how an entity's files are written. */
export interface Destination {
  readonly store: Store;
  readonly format: Format;
  /** If it is not the backup's own. */
  readonly formatName?: FormatName;
  readonly settings: FormatSettings;
  /** What stands before each file's name. */
  readonly prefix: string;
  /** In a store that cannot go on with a file, the size at which the next part begins. */
  readonly partBytes: number;
  readonly layout?: Layout | undefined;
  /** Whether an entity with no rows gets a file too. */
  readonly writesEmpty: boolean;
}

interface OpenFile {
  readonly index: number;
  readonly writer: HashingWriter;
  readonly encoder: FileEncoder;
}

/** Encodes a block onto the end of a file, and says where it went. */
export async function appendBlock(
  writer: HashingWriter,
  encoder: FileEncoder,
  batch: Batch,
): Promise<Pick<BlockRecord, 'offset' | 'length' | 'crc32'>> {
  const header = writer.size === 0 ? encoder.header(batch.entity) : undefined;
  const bytes = await encoder.block(batch);
  if (bytes.length > LIMITS.blockBytes) {
    throw refused(
      `${batch.entity.name}: the row at time ${batch.times[0]} takes more than ${LIMITS.blockBytes} bytes in this format`,
      'Use -c gzip.',
    );
  }
  const offset = writer.size + (header?.length ?? 0);
  await writer.write(header ? Buffer.concat([header, bytes]) : bytes);
  return { offset, length: bytes.length, crc32: crc32(bytes) };
}

export async function closeFile(writer: HashingWriter, encoder: FileEncoder): Promise<DataFile> {
  for (const piece of encoder.footer?.() ?? []) await writer.write(piece);
  return writer.close();
}

/** Writes the blocks of one entity that no earlier backup holds. */
export class EntityWriter {
  private readonly cutter: BlockCutter;
  private readonly files: DataFile[];
  private readonly blocks: BlockRecord[];
  private grain: Precision;
  private escapes: number;
  private open: OpenFile | undefined;
  /** The file that an earlier run left open. */
  private leftOpen: number | undefined;
  /** The last point from which another run could go on. */
  private safe: (() => Draft) | undefined;
  private journaledBlocks: number;

  constructor(
    readonly entity: Entity,
    private readonly place: Pick<Draft, 'number' | 'stem' | 'schema'>,
    private readonly destination: Destination,
    private readonly borrowable: Borrowable | undefined,
    private readonly tally: Tally,
    earlier: Draft | undefined,
  ) {
    this.files = [...(earlier?.files ?? [])];
    this.blocks = [...(earlier?.blocks ?? [])];
    this.journaledBlocks = this.blocks.length;
    this.grain = earlier?.grain ?? 'ms';
    this.escapes = earlier?.escapes ?? 0;
    this.leftOpen = earlier?.partial?.openFile;
    this.cutter = new BlockCutter(entity, {
      after: earlier?.partial && restoreKey(earlier.partial.after),
      partitionAt: destination.layout?.partitionAt,
    });
  }

  async write(batch: Batch): Promise<void> {
    for (const block of this.cutter.push(batch)) {
      await this.writeBlock(block);
      this.markSafe(block);
    }
  }

  async finish(): Promise<Draft> {
    for (const block of this.cutter.end()) await this.writeBlock(block);
    if (this.leftOpen !== undefined) await this.openFile();
    if (this.files.length === 0 && this.destination.writesEmpty) {
      const { writer, encoder } = await this.openFile();
      await writer.write(encoder.header(this.entity));
    }
    await this.closeOpenFile();
    return { ...this.draft(), structure: structureOf(this.entity) };
  }

  async abort(): Promise<void> {
    await this.open?.writer.abort();
  }

  /** What is new since the last call, if anything. It counts once the store is synced. */
  progress(): Draft | undefined {
    const draft = this.safe?.();
    this.safe = undefined;
    if (draft) this.journaledBlocks += draft.blocks.length;
    return draft;
  }

  private draft(): Draft {
    const { grain, escapes, files, blocks } = this;
    return { ...describeEntity(this.entity), grain, files, blocks, ...this.place, escapes };
  }

  private async writeBlock(batch: Batch): Promise<void> {
    const { store, settings, partBytes } = this.destination;
    const digest = digestOf(batch);
    const points = countPoints(batch);
    const borrowed = this.borrowable?.get(digest);
    const sizeBefore = this.open?.writer.size ?? 0;
    if (borrowed) {
      const known = this.files.findIndex(
        ({ name, backup }) => name === borrowed.file.name && backup === borrowed.file.backup,
      );
      this.blocks.push({ ...borrowed.block, file: known === -1 ? this.files.push(borrowed.file) - 1 : known });
    } else {
      const { index, writer, encoder } = this.open ?? (await this.openFile());
      const range = rangeOf(batch.times);
      const where = await appendBlock(writer, encoder, batch);
      const times = { first: String(range.first), last: String(range.last) };
      this.blocks.push({
        file: index,
        ...where,
        rows: batch.times.length,
        points,
        ...times,
        digest,
        shape: shapeOf(batch.times, range),
      });
    }
    this.tally.moved(points, (this.open?.writer.size ?? 0) - sizeBefore);
    this.grain = grainOf(batch, settings.precision, this.grain);
    const { open } = this;
    if (open && !open.encoder.footer && !store.reopen && open.writer.size >= partBytes) await this.closeOpenFile();
  }

  private markSafe(batch: Batch): void {
    const { open, grain } = this;
    if (open && (open.encoder.footer || !this.destination.store.reopen)) return;
    const files = this.files.map((file, index) => (index === open?.index ? { ...file, ...open.writer.record } : file));
    const [count, after, escapes] = [
      this.blocks.length,
      storeKey(lastKey(batch)),
      this.escapes + (open?.encoder.escapes ?? 0),
    ];
    const openFile = open?.index ?? this.leftOpen;
    this.safe = () => {
      const lastRow = digestOf(sliceBatch(batch, batch.times.length - 1));
      const partial = { after, lastRow, earlierBlocks: this.journaledBlocks, openFile };
      return {
        ...this.draft(),
        grain,
        escapes,
        files,
        blocks: this.blocks.slice(this.journaledBlocks, count),
        partial,
      };
    };
  }

  private async openFile(): Promise<OpenFile> {
    const { store, format, formatName, settings, prefix } = this.destination;
    const encoder = format.createEncoder(settings);
    const { leftOpen } = this;
    if (leftOpen !== undefined && store.reopen) {
      const { name, size } = this.files[leftOpen];
      const { hash } = await hashFile(store, name, size, true);
      this.open = {
        index: leftOpen,
        encoder,
        writer: new HashingWriter(name, await store.reopen(name, size), size, hash),
      };
    } else {
      const part = this.files.filter((file) => file.backup === undefined).length + 1;
      const name = `${prefix}${this.place.stem}${part > 1 ? `~${part}` : ''}${format.extension}`;
      const writer = await HashingWriter.create(store, name);
      this.open = { index: this.files.push({ name, size: 0, sha256: '', format: formatName }) - 1, encoder, writer };
    }
    this.leftOpen = undefined;
    return this.open;
  }

  private async closeOpenFile(): Promise<void> {
    if (!this.open) return;
    const { index, writer, encoder } = this.open;
    this.files[index] = { ...this.files[index], ...(await closeFile(writer, encoder)) };
    this.escapes += encoder.escapes;
    this.open = undefined;
  }
}
