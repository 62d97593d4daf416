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
import { usage } from './usage.js';

export const PROGRAM = 'iotdb-backup';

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
    if (options.repo !== undefined) return ofRepository(options);
    if (options.folder === undefined)
      throw usage('no backup was given', 'Give --repo a repository, or -f the folder of an export.');
    // The rest are a config file's keys for a repository.
    return ofFolder(Object.fromEntries(Object.entries(options).filter(([key]) => key in table)));
  };
}

/** A job takes all the options of its parts. Its command leaves out those that can do nothing there. */
function without(table: OptionTable, keys: readonly string[]): OptionTable {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));
}

const FOR_NEW_DATA = ['s3StorageClass'];
const FOR_READING = ['identity', 'passphraseFile', 'passphrase'];
const FOR_FILES = [
  ...['folder', 'format', 'delimiter', 'quote', 'escape', 'lineEnd', 'timeFormat', 'charset', 'dialect', 'device'],
  ...['timeColumn', 'seriesColumn', 'valueColumn', 'nullWords', 'header', 'sheet', 'types'],
];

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
    options: without(IMPORT_OPTIONS, [...FOR_FILES, ...FOR_NEW_DATA]),
    run: restoreData,
  },
  status: {
    purpose: 'say whether a repository is healthy, and show its runs',
    verb: '',
    options: without(STATUS_OPTIONS, FOR_NEW_DATA),
    run: repositoryStatus,
  },
  prune: {
    purpose: 'remove old backups from a repository, and free their space',
    verb: '',
    options: without(PRUNE_OPTIONS, FOR_READING),
    run: pruneRepository,
  },
  export: {
    purpose: 'write a server to a backup folder, or to one plain file',
    verb: 'Exported',
    options: EXPORT_OPTIONS,
    target: 'folder',
    run: exportData,
  },
  import: {
    purpose: 'load a backup folder, or files from elsewhere, into a server',
    verb: 'Imported',
    options: without(IMPORT_OPTIONS, FOR_NEW_DATA),
    run: importData,
  },
  copy: { purpose: 'stream from one server to another', verb: 'Copied', options: COPY_OPTIONS, run: copyData },
  convert: {
    purpose: 'rewrite a backup in another format, or as one plain file',
    verb: 'Converted',
    options: CONVERT_OPTIONS,
    target: 'to',
    run: convertBackup,
  },
  verify: {
    purpose: 'check a backup or a repository, or compare one with a server',
    verb: 'Verified',
    options: without(VERIFY_REPOSITORY_OPTIONS, FOR_NEW_DATA),
    run: ofFolderOrRepository(VERIFY_OPTIONS, verifyBackup, verifyRepository),
  },
  list: {
    purpose: 'show the backups of a repository, or what one backup holds',
    verb: 'Listed',
    options: without({ ...LIST_OPTIONS, ...LIST_REPOSITORY_OPTIONS }, FOR_NEW_DATA),
    run: ofFolderOrRepository(LIST_OPTIONS, listBackup, listRepository),
  },
  diff: {
    purpose: 'show how one backup differs from another',
    verb: 'Compared',
    options: without(DIFF_OPTIONS, FOR_NEW_DATA),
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
const OWN_OPTIONS: OptionTable = {
  prompt: { flags: ['-P', '--prompt'], schema: toggle, help: 'ask for the password' },
  tar: {
    flags: ['--tar'],
    schema: toggle,
    help: 'with - as the target: write a backup, as one tar, to standard output',
  },
  config: { flags: ['--config'], placeholder: 'FILE', schema: text, help: 'a JSON file of options; flags win over it' },
  logFile: { flags: ['--log-file'], placeholder: 'FILE', schema: text, help: 'also append all messages to this file' },
  verbose: {
    flags: ['--verbose'],
    schema: toggle,
    help: 'name each device as it is done, and show the causes of an error',
  },
  quiet: { flags: ['-q', '--quiet'], schema: toggle, help: 'print only warnings and errors' },
  json: { flags: ['--json'], schema: toggle, help: 'print events as lines of JSON' },
  help: { flags: ['--help', '-help'], schema: toggle, help: 'show this' },
  version: { flags: ['--version'], schema: toggle, help: 'show the version' },
};

/** Every option that a command takes. */
export function tableOf(name: string): OptionTable {
  const { options, target } = COMMANDS[name];
  const idle = [...('password' in options ? [] : ['prompt']), ...(target === undefined ? ['tar'] : [])];
  return { ...options, ...without(OWN_OPTIONS, idle) };
}
