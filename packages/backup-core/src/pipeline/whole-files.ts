import type { Batch } from '../model/batch.js';
import type { FileRecord, HeldFile, ServerFile, SnapshotExtent } from '../model/server-file.js';
import type { HashingWriter } from '../stores/hashing-writer.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import type { JobContext, Tally } from './job-context.js';

/** Waits until a job's rate allows so much more. */
export type FileThrottle = (
  moved: { readonly points: number; readonly bytes: number },
  signal: AbortSignal,
) => Promise<void>;

/** The files of a snapshot, for a sink that can load them. */
export interface StoredFiles {
  readonly kind: 'stored';
  /** The databases of which every point is chosen. */
  readonly databases: readonly StoredDatabase[];
}

export interface StoredDatabase {
  readonly name: string;
  /** How many devices and tables it has. */
  readonly entities: number;
  /** By name, the fewest points that a device or table can have once the files are loaded. */
  readonly leastPoints: ReadonlyMap<string, number>;
  readonly files: readonly StoredFile[];
  /** What each file holds near some rows, values that later files overwrite included. A batch is of one file. */
  readEachFile(rows: Batch, signal: AbortSignal): AsyncIterable<Batch>;
}

export interface StoredFile {
  readonly record: ServerFile;
  readonly bytes: RandomAccessFile;
  /** Fails after the last byte unless the file is still what its record says. */
  read(): AsyncIterable<Buffer>;
  /** One list, or none. */
  readDeletions(): Promise<Buffer[]>;
}

/** The files that a server can be made to send, for a sink that can store them. */
export interface LiveFiles {
  readonly kind: 'live';
  /** Makes every check that needs no file, and gives the function that fetches them. */
  prepare(addresses: ListenOptions): Promise<FetchFiles>;
}

export interface ListenOptions {
  readonly listen?: string | undefined;
  readonly advertise?: string | undefined;
  readonly tls?: PipeTls | undefined;
  /** For a caller that finds out by itself whether an older server has left deletions out. */
  readonly trustsDeletions?: boolean | undefined;
}

export interface PipeTls {
  /** The listener's certificate and private key, in PEM. */
  readonly cert: string;
  readonly key: string;
  /** A path on the server's machines. */
  readonly trustStore: string;
  readonly trustStorePassword: string;
}

export type FetchFiles = (store: ServerFileStore, context: FetchContext) => Promise<FetchedFiles>;

export interface FetchContext extends JobContext {
  readonly tally: Tally;
  readonly throttle?: FileThrottle | undefined;
}

export interface FetchedFiles {
  readonly files: readonly ServerFile[];
  /** They have no row, or theirs are read by query. A store that keeps them spares the next job their transfer. */
  readonly unusedFiles: readonly ServerFile[];
  /** By the name of each device and table that has rows. */
  readonly extents: ReadonlyMap<string, SnapshotExtent>;
  /** What the server sent. */
  readonly receivedBytes: number;
}

/** Where a snapshot keeps the server's files, under names of its own. Those that `FetchFiles` does not give are deleted. */
export interface ServerFileStore {
  /** Whether it keeps the `unusedFiles` of a snapshot. */
  readonly keepsUnusedFiles: boolean;
  /** `ending` is `.tsfile`, or that of a list of deletions. */
  create(ending: string): Promise<HashingWriter>;
  /** Takes note of a file that has arrived whole, for later attempts and for a resumed job. */
  hold(file: HeldFile): void;
  /** Whether `findHeld` could find anything. */
  holdsAny(): boolean;
  /** The copies that are held already of a file that is arriving. Each selection may have cut its own. */
  findHeld(sentAs: string, node: number, firstPiece: Buffer): Promise<HeldFile[]>;
  /** The held files of this name have turned out to be others. */
  distrust(sentAs: string): void;
  /** Reads a TsFile by the record that its writer has just given. A held one is never opened, since that may need a secret key. */
  open(file: FileRecord): Promise<RandomAccessFile>;
  /** Gives up a file that is being written. */
  discard(writer: HashingWriter): Promise<void>;
}
