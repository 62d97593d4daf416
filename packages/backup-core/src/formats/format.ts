import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import type { Precision } from '../model/precision.js';

export interface CsvDialect {
  readonly delimiter?: string;
  readonly quote?: string;
  /** What stands before a quote inside a quoted cell. By default, another quote. */
  readonly escape?: string;
  readonly lineEnd?: 'crlf' | 'lf';
  /** `iso`, or a pattern in Java's letters. A backup has only `iso`, and none of what follows. */
  readonly timeFormat?: string;
  /** Of the times that are written as dates. By default, UTC. */
  readonly timeZone?: string;
  readonly decimalComma?: boolean;
  /** Whether the file begins with a byte order mark. */
  readonly bom?: boolean;
}

/** What a format must know beyond the rows. The manifest records it, so that reading needs no options. */
export interface FormatSettings {
  readonly precision: Precision;
  readonly csv?: CsvDialect;
  /** Only of a file that is no part of a backup, whose columns have their final names: whose rows it holds. */
  readonly plain?: 'one table' | 'many';
}

/** Makes one file: the header, then blocks, then the footer. Equal input gives equal bytes. The caller owns them. */
export interface FileEncoder {
  /** `entity` is that of the first block. Only a format that `holdsManyEntities` sees another. */
  header(entity: Entity): Uint8Array;
  /** Encodes one or more rows. A call is awaited before the next is made. */
  block(batch: Batch): Uint8Array | Promise<Uint8Array>;
  /** Absent where a file can end after any block, and a new encoder can carry on from there. */
  footer?(): Iterable<Uint8Array>;
  /** Values so far that other readers will see in a documented, reversible escape. */
  readonly escapes: number;
  /** Times so far of which a pattern shows only a part. */
  readonly shortenedTimes?: number;
}

/** A block, as the index describes it. */
export interface StoredBlock {
  readonly bytes: Buffer;
  /** With the columns that the block was encoded from. */
  readonly entity: Entity;
  readonly rows: number;
  /** Where the block starts in its file, for messages. */
  readonly offset: number;
}

/** What a job may do with a format. No code outside `formats/` goes by a format's name. */
export interface FormatCapabilities {
  /** No other program reads its files, so nobody misses the points that a snapshot keeps elsewhere. */
  readonly isOnlyForRestoring?: boolean;
  /** Decoding a block takes less time than encoding its rows in any format. */
  readonly decodesQuickly?: boolean;
  /** A folder with only the changed blocks is of use, as `--since` writes it. */
  readonly isIncremental?: boolean;
  readonly holdsManyEntities?: boolean;
  /** How the name of a plain file in this format ends. Absent if it has none. */
  readonly plainExtension?: string;
  /** Each row says which device or table it is of, without being given a column for that. */
  readonly namesOwner?: boolean;
  /** A file declares one type for each of its columns. */
  readonly hasTypedColumns?: boolean;
  /** It takes a `CsvDialect`. */
  readonly hasDialect?: boolean;
  /** Its files are always cut by `groups` of devices and by time, or may be cut by `days`. */
  readonly layout?: 'groups' | 'days';
}

/** Turns batches into bytes and back, exactly, for every kind of entity. */
export interface Format {
  /** With its dot, such as `.gz.bin`. */
  readonly extension: string;
  /** The file that says which device each numbered file holds. */
  readonly catalogFile?: string;

  createEncoder(settings: FormatSettings): FileEncoder;
  /** Fails with a DAMAGED error, in bounded time and memory, on bytes that no encoder makes. */
  decode(block: StoredBlock, settings: FormatSettings): Batch | Promise<Batch>;
}
