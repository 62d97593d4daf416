import type { CsvDialect } from '../../formats/format.js';
import type { FormatName } from '../../formats/registry.js';
import type { Origin } from '../../pipeline/source.js';
import type { Store } from '../../stores/store.js';
import type { Header, Totals } from '../manifest.js';
import type { Naming } from '../write/file-names.js';
import type { FolderPart } from './folder-part.js';
import type { Reservation } from './own-files.js';
import type { Parent } from './parent.js';

/** What a job does with backups that are there already. */
export interface WriteFlags {
  readonly resume?: boolean | undefined;
  readonly overwrite?: boolean | undefined;
}

/** One backup to write, or one shard of one. */
export interface BackupJob extends WriteFlags {
  readonly origin: Origin;
  readonly format: FormatName;
  readonly csv?: CsvDialect | undefined;
  readonly naming: Naming;
  readonly isSnapshot: boolean;
  /** Whatever else decides what the files will be. A resumed job must have the same. */
  readonly variant: unknown;
  /** The backup to build on. */
  readonly since?: Store | undefined;
  /** The backup that `overwrite` replaces, if that is not the one in the folder. */
  readonly replaced?: Store | undefined;
  /** The names that the job means to give its files. */
  readonly reservation: Reservation;
  /** When the job was started, which is before its source was opened. */
  readonly beganMs: number;
  readonly attempt?: WorkerAttempt | undefined;
}

/** A worker's try at a shard, beside which another's may run. The first to be committed counts. */
export interface WorkerAttempt {
  readonly run: number;
  /** In hexadecimal. */
  readonly id: string;
  /** Fails if the shard may have gone to another worker. */
  confirm(): void;
}

/** The run that workers are to write, as plain data. */
export interface WorkerRun {
  readonly number: number;
  readonly count: number;
  /** What `now()` meant to it, if it has begun. */
  readonly nowMs?: number | undefined;
  /** It was begun with `--shard`, and workers go on with it in that way, with no attempts. */
  readonly isBegunByHand?: boolean | undefined;
}

export interface RunRequest extends WriteFlags, Pick<WorkerRun, 'number' | 'count'> {
  /** Whether the user chose the count. */
  readonly isCountFixed: boolean;
  readonly since?: Store | undefined;
  readonly signal: AbortSignal;
}

/** The sole right to write a backup, or a shard of one. Nothing of it is seen before `commit`. */
export interface BackupWriter {
  readonly header: Header;
  /** Where its files go. */
  readonly store: Store;
  /** What is in `store` from the run that this one resumes. */
  readonly names: readonly string[];
  readonly parent: Parent | undefined;
  /** Set if an earlier run left nothing to write. */
  readonly finished: FolderPart | undefined;
  /** Fails if another job has taken over. */
  check(): Promise<void>;
  /** Call once the manifest is written and synced. Removes what the backup replaces. */
  commit(totals: Totals): Promise<void>;
  /** Runs last, after a failure too. */
  close(): Promise<void>;
}
