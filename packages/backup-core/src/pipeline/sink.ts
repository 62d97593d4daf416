import type { BackupDescription } from '../model/backup-description.js';
import type { Batch } from '../model/batch.js';
import type { JobContext, Tally } from './job-context.js';
import type { BadRecord, FileShortcut, Origin, Slice } from './source.js';

export interface SinkContext extends JobContext {
  readonly tally: Tally;
  /** That of the first slice. A sink that takes it must make sure that every other slice has it too. */
  readonly shortcut?: FileShortcut | undefined;
}

/** What only the sink knows of a finished job. It describes the backup that was written; a plain file has only a `location`. */
export interface Outcome extends Partial<BackupDescription> {
  /** Where the files of a snapshot were tallied with their deleted and overwritten points. */
  readonly points?: number;
  /** The size of the backup's files, where that differs from the bytes tallied. */
  readonly bytes?: number;
  /** What the server sent for a snapshot. */
  readonly receivedBytes?: number;
  /** Values that other readers of the files will see in an escaped form. */
  readonly escapes?: number;
  /** Of a conversion or a plain file: what was written is encrypted. */
  readonly encrypted?: boolean;
  /** Points that an incremental backup found unchanged, and did not store again. */
  readonly unchangedPoints?: number;
  /** Points that the target held already. */
  readonly existingPoints?: number;
  /** Points left out because the target's other value was kept. */
  readonly keptPoints?: number;
  /** Points that `--if-exists replace` or `--follow` took from the target, since the source lacks them. */
  readonly removedPoints?: number;
  /** What was read, or copied, was then found on a server, apart from what the next four and `keptPoints` count. */
  readonly verified?: boolean;
  /** Points that were written to the server since the backup. */
  readonly newerPoints?: number;
  /** Points that the server no longer shows, because of a TTL that the source has too. */
  readonly expiredPoints?: number;
  /** Points that the target of a copy has beyond those of the source. */
  readonly extraPoints?: number;
  /** Points that were written to the source after the copy had read it. */
  readonly uncopiedPoints?: number;
  /** The backup was whole before this run, which took nothing: when it was finished, as an ISO date. */
  readonly finishedEarlier?: string;
  /** Of a backup in a repository: the id of its server and selection. */
  readonly job?: string;
  /** Of a shard: the others count the same tables, and have their other devices. */
  readonly splitsTables?: boolean;
  /** Of a shard: how many others its backup still lacked when it ended. */
  readonly missingShards?: number;
  /** How many backups of a folder's chain were new to the repository. The counts are those of the last. */
  readonly broughtBackups?: number;
  /** What the rules of a backup then pruned. */
  readonly removedBackups?: number;
  readonly freedBytes?: number;
  /** Of a copy that followed its source. Unless it is `verified`, it compared the numbers of points and not their values. */
  readonly rounds?: number;
  /** Nothing was written: the counts say what would be. An export's has no points. */
  readonly dryRun?: boolean;
}

/** An opened sink, before RxJS is put around it. */
export interface Sink {
  /** Called in the source's order, for several slices at once. Pulls the slice's batches at its own pace. */
  write(slice: Slice): Promise<void>;
  /** Runs once every slice is written. */
  finish(): Promise<Outcome>;
  /** Runs last, after a failure too, when no `write` is under way. */
  close(): Promise<void>;
}

/** Is given the origin of the first slice. Frees what it took if it fails. */
export type OpenSink = (origin: Origin, context: SinkContext) => Promise<Sink>;

/**
 * What a restore keeps across runs. It does not say which rows were written, since anyone may have changed those
 * since: a resumed job asks the target.
 */
export interface Checkpoint {
  /** Whether an earlier run of the job began. */
  readonly isResumed: boolean;
  /** Whether an earlier run began to load the files of this database. */
  hasBegunLoading(database: string): boolean;
  /** Resolves once the note will last. */
  beginLoading(databases: readonly string[]): Promise<void>;
  /** The job is whole, so the checkpoint goes. */
  finish(): Promise<void>;
  close(): Promise<void>;
}

/** Where rows go that cannot be read or stored, so that a job can carry on. */
export interface ErrorOutput {
  /** Whether anything has been set aside. */
  readonly hasRows: boolean;
  record(record: BadRecord): Promise<void>;
  rows(batch: Batch, cause: string): Promise<void>;
  /** Fails with REFUSED if anything was set aside. */
  finish(): Promise<void>;
  close(): Promise<void>;
}
