import type { Extent } from '../../model/entity.js';
import type { BackupFile, ServerFile } from '../../model/server-file.js';
import type { ServerFileStore } from '../../pipeline/whole-files.js';
import type { HashingWriter } from '../../stores/hashing-writer.js';
import { type EntitiesByName, type Footer, readFooter } from '../../tsfiles/footer.js';
import { addExtents } from '../../tsfiles/stored-device.js';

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
  readonly stored: ServerFile | undefined;
  /** With the bytes of the file as it was sent, and the rows that are wanted of it. */
  readonly footer: Footer;
}

/** Brings one TsFile and its list of deletions into the store. The list arrives first. */
export interface IncomingFile {
  readonly body: PieceWriter | undefined;
  readonly deletions: PieceWriter | undefined;
  createBody(): Promise<PieceWriter>;
  createDeletions(ending: string): Promise<PieceWriter>;
  /** Whether the store's copy can stand for the file. */
  canReuse(held: ServerFile): Promise<boolean>;
  /** All has arrived, or else the TsFile is `held`. */
  take(sent: SentFile, held: ServerFile | undefined): Promise<TakenFile>;
  /** Frees whatever `take` has not kept. */
  close(): Promise<void>;
}

export interface IncomingFileContext {
  readonly store: ServerFileStore;
  readonly schema: EntitiesByName;
}

export async function readFooterOf(
  { store, schema }: IncomingFileContext,
  file: BackupFile & Pick<ServerFile, 'database' | 'deletions'>,
): Promise<Footer> {
  const list = file.deletions && (await store.open(file.deletions));
  const deletions = list ? [await list.read(0, list.size)] : [];
  return readFooter(await store.open(file), { database: file.database, deletions }, schema);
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
  deletions: HashingWriter | undefined;
  private isTaken: boolean = false;

  constructor(private readonly context: IncomingFileContext) {}

  async createBody(): Promise<PieceWriter> {
    return (this.body = await this.context.store.create('.tsfile'));
  }

  async createDeletions(ending: string): Promise<PieceWriter> {
    return (this.deletions = await this.context.store.create(ending));
  }

  canReuse(held: ServerFile): Promise<boolean> {
    return Promise.resolve(held.cut === undefined);
  }

  async take(sent: SentFile, held: ServerFile | undefined): Promise<TakenFile> {
    const { name, size, sha256, pieces } = held ?? (await (this.body as HashingWriter).close());
    const deletions = await this.deletions?.close();
    this.isTaken = true;
    const file = { name, size, sha256, pieces, backup: held?.backup, ...sent, deletions };
    const footer = await readFooterOf(this.context, file);
    return { stored: { ...file, ...rowFiguresOf(footer) }, footer };
  }

  async close(): Promise<void> {
    for (const writer of this.isTaken ? [] : [this.deletions, this.body])
      if (writer) await this.context.store.discard(writer);
  }
}
