import type { Catalog } from '../../catalog/catalog.js';
import type { Entity } from '../../model/entity.js';
import type { BackupFile, ServerFile } from '../../model/server-file.js';
import type { Store } from '../../stores/store.js';
import type { DataFile, EntityRecord, Header, Identity, Trailer } from '../manifest.js';

export interface BackupEntry {
  readonly part: BackupPart;
  /** Of a table that is joined from shards: all of them, in order. */
  readonly parts?: readonly BackupPart[] | undefined;
  readonly record: EntityRecord;
  readonly entity: Entity;
}

/** The part whose store has a file of an entry. */
export function holderOf({ part, parts }: BackupEntry, file: DataFile): Promise<BackupPart> {
  return ((file.part === undefined ? undefined : parts?.at(file.part)) ?? part).holderOf(file);
}

/** Whether a device or table is wanted. It must always give the same answer for a name. */
export type NameFilter = (named: Identity) => boolean;

/** One finished backup, or one shard of one, in a plain folder or in a repository. Its records are streamed. */
export interface BackupPart {
  /** Has the files that its records name. */
  readonly store: Store;
  readonly header: Header;
  readonly trailer: Trailer;
  /** Of its records as text. */
  readonly manifestBytes: number;
  /** Of all that it keeps in the store. */
  readonly bytes: number;
  /** Whether a file of blocks has a checksum. If not, its blocks are checked one by one. */
  readonly checksWholeFiles: boolean;
  /** Call `checkCommonFiles` before asking for details. Entries that `isWanted` refuses may be left out. */
  entries(withDetails: boolean, isWanted?: NameFilter): AsyncGenerator<BackupEntry>;
  catalog(): Promise<Catalog>;
  /** Checks what every entity needs. A server's files are checked by those who need them. */
  checkCommonFiles(): Promise<void>;
  /** Fails if a backup that it builds on is missing. */
  checkChain(): Promise<void>;
  /** The server's own files that a snapshot is made of, those that it shares with others too. */
  serverFiles(): Promise<ServerFile[]>;
  /** The part whose store has a file. */
  holderOf(file: Pick<BackupFile, 'name' | 'backup'>): Promise<BackupPart>;
  /** Whether other entities may have blocks in one of its own files. */
  sharesFile(file: DataFile): boolean;
}
