import type { OptionTable, Values } from '../jobs/options/define.js';
import type { CONNECTION } from '../jobs/options/groups.js';
import type * as tables from '../jobs/options/options.js';

/** The build writes each type of this file out as an interface, with every option's help as its comment. */

/** A table's options, of which `Needed` must be given, and `Omitted` cannot be. */
type OptionsOf<Table extends OptionTable, Needed extends keyof Table = never, Omitted extends keyof Table = never> = {
  readonly [Key in Needed]-?: Exclude<Values<Table>[Key], undefined>;
} & {
  readonly [Key in Exclude<keyof Table, Needed | Omitted>]?: Values<Table>[Key] | undefined;
};

/** How to reach a server, and log in to it. */
export type ConnectionOptions = OptionsOf<typeof CONNECTION>;

/** The options of `backupData`. Choose what to take with `include`, `table`, `database` or `all`. */
export type BackupOptions = OptionsOf<typeof tables.BACKUP_OPTIONS, 'repo'>;
/** The options of `restoreData`. */
export type RestoreOptions = OptionsOf<typeof tables.IMPORT_OPTIONS, 'repo', 'folder'>;
/** The options of `listRepository`. */
export type ListRepositoryOptions = OptionsOf<typeof tables.LIST_REPOSITORY_OPTIONS, 'repo'>;
/** The options of `repositoryStatus`. */
export type StatusOptions = OptionsOf<typeof tables.STATUS_OPTIONS, 'repo'>;
/** The options of `pruneRepository`. Give at least one rule, or a `backup` to remove. */
export type PruneOptions = OptionsOf<typeof tables.PRUNE_OPTIONS, 'repo'>;
/** The options of `verifyRepository`. */
export type VerifyRepositoryOptions = OptionsOf<typeof tables.VERIFY_REPOSITORY_OPTIONS, 'repo', 'folder'>;

/** The options of `exportData`. Choose what to take with `include`, `table`, `database` or `all`. */
export type ExportOptions = OptionsOf<typeof tables.EXPORT_OPTIONS, 'folder'>;
/** The options of `importData`. */
export type ImportOptions = OptionsOf<typeof tables.IMPORT_OPTIONS, 'folder', 'repo' | 'asOf' | 'job'>;
/** The options of `copyData`. Name the target with `toHost` or `toPort`, unless workers have their own. */
export type CopyOptions = OptionsOf<typeof tables.COPY_OPTIONS>;
/** The options of `convertBackup`. Name the source with `folder` or `repo`. */
export type ConvertOptions = OptionsOf<typeof tables.CONVERT_OPTIONS, 'to'>;
/** The options of `verifyBackup`. */
export type VerifyOptions = OptionsOf<typeof tables.VERIFY_OPTIONS, 'folder', 'repo' | 'asOf' | 'job'>;
/** The options of `listBackup`. */
export type ListOptions = OptionsOf<typeof tables.LIST_OPTIONS, 'folder'>;
/** The options of `diffBackups`. */
export type DiffOptions = OptionsOf<typeof tables.DIFF_OPTIONS, 'from' | 'to'>;
/** The options of `runWorker`. */
export type WorkerOptions = OptionsOf<typeof tables.WORKER_OPTIONS, 'queue'>;

/** The options of `fromServer`. */
export type FromServerOptions = OptionsOf<typeof tables.FROM_SERVER>;
/** The options of `fromRepository`. */
export type FromRepositoryOptions = OptionsOf<typeof tables.FROM_REPOSITORY, 'repo'>;
/** The options of `fromFolder`. */
export type FromFolderOptions = OptionsOf<typeof tables.FROM_FOLDER, 'folder'>;

/** The options of `rename`. */
export type RenameOptions = OptionsOf<typeof tables.RENAME>;

/** The options of `toRepository`. */
export type ToRepositoryOptions = OptionsOf<typeof tables.TO_REPOSITORY, 'repo'>;
/** The options of `toFolder`. */
export type ToFolderOptions = OptionsOf<typeof tables.TO_FOLDER, 'folder'>;
/** The options of `toFile`. */
export type ToFileOptions = OptionsOf<typeof tables.TO_FILE, 'file'>;
/** The options of `toServer`. */
export type ToServerOptions = OptionsOf<typeof tables.TO_SERVER>;
/** The options of `compareWithServer`. */
export type CompareWithServerOptions = OptionsOf<typeof tables.COMPARE>;
