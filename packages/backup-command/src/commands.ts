import {
  BACKUP_OPTIONS,
  type CheckedItem,
  LIST_REPOSITORY_OPTIONS,
  PRUNE_OPTIONS,
  type PruneEvent,
  type RepositoryListItem,
  STATUS_OPTIONS,
  type StatusItem,
  VERIFY_REPOSITORY_OPTIONS,
  CONVERT_OPTIONS,
  COPY_OPTIONS,
  DIFF_OPTIONS,
  type DiffItem,
  EXPORT_OPTIONS,
  IMPORT_OPTIONS,
  type JobEvent,
  LIST_OPTIONS,
  type ListItem,
  type OptionTable,
  VERIFY_OPTIONS,
  WORKER_OPTIONS,
} from '@tool/backup-core';
import {
  backupData,
  convertBackup,
  copyData,
  diffBackups,
  exportData,
  importData,
  listBackup,
  listRepository,
  pruneRepository,
  repositoryStatus,
  restoreData,
  runWorker,
  verifyBackup,
  verifyRepository,
} from '@tool/backup-core/with-flags';
import type { Observable } from 'rxjs';
import { usage } from './flags.js';

export type Settings = Record<string, unknown>;

export type Item = JobEvent | ListItem | RepositoryListItem | PruneEvent | StatusItem | CheckedItem | DiffItem;

export interface Command {
  readonly purpose: string;
  readonly options: OptionTable;
  /** What the summary says was done. */
  readonly verb: string;
  /** The option that names where it writes, if `-` may stand there for standard output. */
  readonly target?: string;
  run(options: Settings): Observable<Item>;
}

/** Runs one job with `-f`, and another with `--repo`. */
function ofFolderOrRepository(
  table: OptionTable,
  ofFolder: Command['run'],
  ofRepository: Command['run'],
): Command['run'] {
  return (options) => {
    if (options.repo !== undefined && options.folder !== undefined)
      throw usage('-f and --repo do not go together', 'Give one of them.');
    const isForFolder = Object.keys(options).every((key) => key in table || options[key] === undefined);
    return (options.repo === undefined && isForFolder ? ofFolder : ofRepository)(options);
  };
}

export const COMMANDS: Readonly<Record<string, Command>> = {
  backup: {
    purpose: 'back up a server into a repository',
    verb: 'Backed up',
    options: BACKUP_OPTIONS,
    run: backupData,
  },
  restore: {
    purpose: 'restore a backup of a repository into a server',
    verb: 'Restored',
    options: IMPORT_OPTIONS,
    run: restoreData,
  },
  status: {
    purpose: 'say whether a repository is healthy, and show its runs',
    verb: '',
    options: STATUS_OPTIONS,
    run: repositoryStatus,
  },
  prune: {
    purpose: 'remove old backups from a repository, and free their space',
    verb: '',
    options: PRUNE_OPTIONS,
    run: pruneRepository,
  },
  export: {
    purpose: 'back up a server into a folder, or write its rows to one plain file',
    verb: 'Exported',
    options: EXPORT_OPTIONS,
    target: 'folder',
    run: exportData,
  },
  import: {
    purpose: 'restore a backup, or load files, into a server',
    verb: 'Imported',
    options: IMPORT_OPTIONS,
    run: importData,
  },
  copy: { purpose: 'stream from one server to another', verb: 'Copied', options: COPY_OPTIONS, run: copyData },
  convert: {
    purpose: 'rewrite a backup in another format or as one plain file, or flatten a chain',
    verb: 'Converted',
    options: CONVERT_OPTIONS,
    target: 'to',
    run: convertBackup,
  },
  verify: {
    purpose: 'check a backup or a repository and, with -h, compare with a server',
    verb: 'Verified',
    options: VERIFY_REPOSITORY_OPTIONS,
    run: ofFolderOrRepository(VERIFY_OPTIONS, verifyBackup, verifyRepository),
  },
  list: {
    purpose: 'show the backups of a repository, or what one backup holds',
    verb: 'Listed',
    options: { ...LIST_OPTIONS, ...LIST_REPOSITORY_OPTIONS },
    run: ofFolderOrRepository(LIST_OPTIONS, listBackup, listRepository),
  },
  diff: {
    purpose: 'show how one backup differs from another',
    verb: 'Compared',
    options: DIFF_OPTIONS,
    run: diffBackups,
  },
  worker: {
    purpose: 'do shards of the jobs that are given --queue, until stopped',
    verb: 'Finished a shard of',
    options: WORKER_OPTIONS,
    run: runWorker,
  },
};

const toggle = { type: 'boolean' };
const text = { type: 'string' };

/** The options of the command line itself, which the library never sees. */
export const OWN_OPTIONS: OptionTable = {
  prompt: { flags: ['-P', '--prompt'], schema: toggle, help: 'ask for the password' },
  config: { flags: ['--config'], placeholder: 'FILE', schema: text, help: 'a JSON file of options; flags win over it' },
  logFile: { flags: ['--log-file'], placeholder: 'FILE', schema: text, help: 'also append all messages to this file' },
  verbose: {
    flags: ['--verbose'],
    schema: toggle,
    help: 'name each device as it is done, and show the causes of an error',
  },
  json: { flags: ['--json'], schema: toggle, help: 'print events as lines of JSON' },
  help: { flags: ['--help', '-help'], schema: toggle, help: 'show this' },
};
