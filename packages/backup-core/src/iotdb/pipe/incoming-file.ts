import { addExtents, type EntitiesByName, type Extent } from '../../model/entity.js';
import type { HeldFile, ServerFile } from '../../model/server-file.js';
import type { ServerFileStore } from '../../pipeline/whole-files.js';
import type { HashingWriter } from '../../stores/hashing-writer.js';
import type { RandomAccessFile } from '../../stores/random-access.js';
import { type FileSummary, summariseFile } from '../../tsfiles/file-summary.js';
import { type Footer, footerOf } from '../../tsfiles/footer.js';
import { placesWantedBy } from '../../tsfiles/rounding.js';
import { packSummary } from '../../tsfiles/pack-summary.js';

/** What the name of an arriving file says of it. */
export type FileIdentity = Pick<
  ServerFile,
  'sentAs' | 'database' | 'region' | 'node' | 'partition' | 'isSequence' | 'version'
>;

export type SentFile = FileIdentity & Pick<ServerFile, 'head'>;

/** Takes the pieces of a TsFile or of its list of deletions. */
export interface PieceWriter {
  readonly size: number;
  write(bytes: Uint8Array): Promise<void>;
}

export interface TakenFile {
  /** Undefined if nothing could be stored for it. */
  readonly stored: HeldFile | undefined;
  /** With the bytes of the file as it was sent, and the rows that are wanted of it. */
  readonly footer: Footer;
}

/** The store's copy of a file, with its summary unpacked. */
export interface HeldCopy {
  readonly file: HeldFile;
  readonly summary: FileSummary;
}

/** Brings one TsFile and its list of deletions into the store. The list arrives first. */
export interface IncomingFile {
  readonly body: PieceWriter | undefined;
  readonly deletions: PieceWriter | undefined;
  createBody(): Promise<PieceWriter>;
  createDeletions(ending: string): Promise<PieceWriter>;
  /** Whether the store's copy can stand for the file. */
  canReuse(held: HeldCopy): Promise<boolean>;
  /** All has arrived, or else the TsFile is `held`. */
  take(sent: SentFile, held: HeldCopy | undefined): Promise<TakenFile>;
  /** Frees whatever `take` has not kept. */
  close(): Promise<void>;
}

export interface IncomingFileContext {
  readonly store: ServerFileStore;
  readonly schema: EntitiesByName;
}

export function summarise(
  { schema }: IncomingFileContext,
  bytes: RandomAccessFile,
  database: string,
): Promise<FileSummary> {
  return summariseFile(bytes, database, placesWantedBy(schema));
}

/** Undefined if the file has no rows. */
export function wholeExtentOf({ extents }: Footer): Extent | undefined {
  return [...extents.values()].reduce<Extent | undefined>(addExtents, undefined);
}

/** What a file's record says of its rows. */
export function rowFiguresOf(footer: Footer): Pick<ServerFile, 'points' | 'first' | 'last'> {
  const whole = wholeExtentOf(footer);
  return { points: whole?.points ?? 0, first: whole?.first.toString(), last: whole?.last.toString() };
}

/** For a database that is chosen whole: its files go straight into the store, as they are. */
export class IncomingWholeFile implements IncomingFile {
  body: HashingWriter | undefined;
  deletions: PieceWriter | undefined;
  private list: { readonly writer: HashingWriter; readonly pieces: Buffer[] } | undefined;
  private isTaken: boolean = false;

  constructor(private readonly context: IncomingFileContext) {}

  async createBody(): Promise<PieceWriter> {
    return (this.body = await this.context.store.create('.tsfile'));
  }

  async createDeletions(ending: string): Promise<PieceWriter> {
    const [writer, pieces] = [await this.context.store.create(ending), [] as Buffer[]];
    this.list = { writer, pieces };
    return (this.deletions = {
      get size(): number {
        return writer.size;
      },
      write(bytes: Uint8Array): Promise<void> {
        pieces.push(Buffer.from(bytes));
        return writer.write(bytes);
      },
    });
  }

  canReuse({ file }: HeldCopy): Promise<boolean> {
    return Promise.resolve(file.cut === undefined);
  }

  async take(sent: SentFile, held: HeldCopy | undefined): Promise<TakenFile> {
    const { context, list } = this;
    const record = held?.file ?? (await (this.body as HashingWriter).close());
    const deletions = await list?.writer.close();
    this.isTaken = true;
    const summary = held?.summary ?? (await summarise(context, await context.store.open(record), sent.database));
    const footer = footerOf(summary, list ? [Buffer.concat(list.pieces)] : [], context.schema);
    const packed = held?.file.summary ?? packSummary(summary);
    return { stored: { ...record, ...sent, deletions, ...rowFiguresOf(footer), summary: packed }, footer };
  }

  async close(): Promise<void> {
    for (const writer of this.isTaken ? [] : [this.list?.writer, this.body])
      if (writer) await this.context.store.discard(writer);
  }
}
