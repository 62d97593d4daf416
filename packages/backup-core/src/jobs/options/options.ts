import type { Readable, Writable } from 'node:stream';
import type { Store } from '../../stores/store.js';
import { choice, local, object, secret, text, texts, type Option, type Values, whole } from './define.js';
import {
  BACKUP_CHOICE,
  CACHE,
  CHECKING,
  CONNECTION,
  DECRYPTION,
  FILE_SINK,
  FOLDER,
  FOLDER_SINK,
  FOLDER_SOURCE,
  FOLLOWING,
  JOB,
  JOB_ID,
  LISTENING,
  MATCHING,
  OFFLINE,
  place,
  QUEUE,
  REFUSALS,
  RENAMING,
  REPEATS,
  REPOSITORY,
  RETENTION,
  RUN,
  S3,
  SALVAGE,
  SELECTION,
  SERVER_SINK,
  SERVER_SOURCE,
  SNAPSHOT,
  STREAM,
  TARGET_CONNECTION,
  WRITING,
} from './groups.js';

/** The options of each source, sink and job. */

const OR_TAR = 'or one tar, such as backup.tar';
/** A program may give a stream, from which one tar or file is read, or to which one tar is written. */
const INPUT = { folder: withStream<Readable>(FOLDER.folder, `; ${OR_TAR}`) };
const OUTPUT = { folder: withStream<Writable>(FOLDER.folder, `; ${OR_TAR}`) };

function withStream<Stream>(option: Option<string | Store>, moreHelp: string): Option<string | Store | Stream> {
  return { ...option, help: option.help + moreHelp };
}

export const FROM_SERVER = { ...CONNECTION, ...SELECTION, ...MATCHING, ...SERVER_SOURCE, parallel: RUN.parallel };
export const FROM_FOLDER = {
  ...FOLDER,
  ...INPUT,
  backup: BACKUP_CHOICE.backup,
  ...SALVAGE,
  ...SELECTION,
  ...MATCHING,
  ...FOLDER_SOURCE,
  ...OFFLINE,
};
export const RENAME = { ...RENAMING, ...MATCHING };
const TO_ROWS = { ...FOLDER, ...FOLDER_SINK, ...WRITING, ...RUN };
export const TO_FOLDER = { ...TO_ROWS, ...OUTPUT, ...SNAPSHOT, ...REPEATS, ...REFUSALS };
export const TO_FILE = {
  file: object<string | Writable>(
    '',
    'a path, a URL or a stream to write to',
    { wanted: 'a string or a Node stream', methods: ['write'] },
    ['string'],
  ),
  ...S3,
  format: FOLDER_SINK.format,
  delimiter: FOLDER_SINK.delimiter,
  quote: FOLDER_SINK.quote,
  escape: FOLDER_SINK.escape,
  lineEnd: FOLDER_SINK.lineEnd,
  timeFormat: FOLDER_SINK.timeFormat,
  timeZone: SELECTION.timeZone,
  ...FILE_SINK,
  overwrite: FOLDER_SINK.overwrite,
  encryptTo: FOLDER_SINK.encryptTo,
  ...DECRYPTION,
  ...REPEATS,
  ...REFUSALS,
  dryRun: WRITING.dryRun,
  ...RUN,
};
const OR_PLAIN_FILE = 'or one plain file: out.csv, out.parquet, out.jsonl, or - for standard output';
const OR_INPUT = { folder: withStream<Readable>(FOLDER.folder, '; or a tar or other file, or - for standard input') };
export const FROM_REPOSITORY = { ...REPOSITORY, ...BACKUP_CHOICE, ...SALVAGE, ...SELECTION, ...MATCHING };
const TO_PACKS = {
  ...REPOSITORY,
  encryptTo: FOLDER_SINK.encryptTo,
  ...CACHE,
  ...SNAPSHOT,
  dryRun: WRITING.dryRun,
  ...RUN,
};
export const TO_REPOSITORY = { ...TO_PACKS, ...REPEATS };
export const TO_SERVER = { ...CONNECTION, ...SERVER_SINK, ...WRITING, ...RUN };
export const COMPARE = {
  ...CONNECTION,
  ...RUN,
  ttl: choice('--ttl WHAT', 'skip leaves TTL out of the comparison, as after an import with --ttl skip', [
    'apply',
    'skip',
  ]),
};

export const EXPORT_OPTIONS = {
  ...CONNECTION,
  ...FOLDER,
  ...FROM_SERVER,
  ...RENAMING,
  ...TO_ROWS,
  ...SNAPSHOT,
  folder: withStream<Writable>(FOLDER.folder, `; ${OR_TAR}; ${OR_PLAIN_FILE}`),
  ...FILE_SINK,
  ...STREAM,
  ...JOB,
  ...QUEUE,
};

export const BACKUP_OPTIONS = {
  ...REPOSITORY,
  ...FROM_SERVER,
  ...RENAMING,
  ...TO_PACKS,
  ...RETENTION,
  backup: { ...text('--backup ID', 'remove this backup once the new one is whole'), isOnlyAFlag: true },
  ...local({
    from: place('--from DIR', 'bring in this backup folder, with those that it builds on, in place of a server'),
    every: text('--every DURATION', 'keep running, and begin a backup this often, such as 10m'),
  }),
  ...JOB,
  ...QUEUE,
};
export const IMPORT_OPTIONS = {
  ...CONNECTION,
  ...FOLDER,
  ...OR_INPUT,
  ...BACKUP_CHOICE,
  ...SALVAGE,
  ...SELECTION,
  ...MATCHING,
  ...RENAMING,
  ...FOLDER_SOURCE,
  ...TO_SERVER,
  ...JOB,
  ...CHECKING,
  ...QUEUE,
};
export const COPY_OPTIONS = {
  ...CONNECTION,
  ...TARGET_CONNECTION,
  ...FROM_SERVER,
  ...RENAMING,
  ...TO_SERVER,
  ...JOB,
  ...CHECKING,
  ...FOLLOWING,
  ...QUEUE,
};
export const CONVERT_OPTIONS = {
  ...FOLDER,
  ...BACKUP_CHOICE,
  to: withStream<Writable>(place('--to DIR', 'the folder of the new backup'), `; ${OR_TAR}; ${OR_PLAIN_FILE}`),
  ...FROM_FOLDER,
  fromFormat: {
    ...FOLDER_SOURCE.format,
    flags: ['--from-format'],
    help: 'read only the files of this format, as -c does in import',
  },
  ...REPEATS,
  ...REFUSALS,
  ...RENAMING,
  ...TO_ROWS,
  ...OR_INPUT,
  ...FILE_SINK,
  ...STREAM,
  ...DECRYPTION,
  ...JOB,
};
export const VERIFY_OPTIONS = {
  ...FOLDER,
  ...INPUT,
  ...BACKUP_CHOICE,
  ...CONNECTION,
  ...SELECTION,
  ...MATCHING,
  ...RENAMING,
  ...COMPARE,
  ...JOB,
};
export const LIST_OPTIONS = { ...FOLDER, ...INPUT, signal: RUN.signal };
export const DIFF_OPTIONS = {
  from: {
    ...place('A', 'the earlier backup: a folder or, with --repo, an id, its start, or latest'),
    isPositional: true,
  },
  to: { ...place('B', 'the later backup, named in the same way'), isPositional: true },
  ...REPOSITORY,
  ...JOB_ID,
  ...SELECTION,
  ...MATCHING,
  signal: RUN.signal,
};

export const VERIFY_REPOSITORY_OPTIONS = {
  ...VERIFY_OPTIONS,
  sample: text('--sample PERCENT', 'with --repo: read only this much of the stored bytes, such as 10%'),
};
/** With any of these, `list` gives the backups of a repository that hold what they choose. */
export const SEARCH = {
  include: SELECTION.include,
  table: SELECTION.table,
  database: SELECTION.database,
  exclude: SELECTION.exclude,
  where: SELECTION.where,
  ignoreFields: SELECTION.ignoreFields,
  whereTag: SELECTION.whereTag,
};
export const LIST_REPOSITORY_OPTIONS = {
  ...REPOSITORY,
  ...BACKUP_CHOICE,
  ...SEARCH,
  timeZone: SELECTION.timeZone,
  signal: RUN.signal,
};
export const PRUNE_OPTIONS = {
  ...REPOSITORY,
  ...RETENTION,
  timeZone: { ...SELECTION.timeZone, help: "the zone in which days begin (default: this machine's)" },
  backup: { ...texts('--backup ID', 'remove this backup, whatever the rules say; repeatable'), isOnlyAFlag: true },
  ...JOB_ID,
  dryRun: WRITING.dryRun,
  signal: RUN.signal,
};
export const STATUS_OPTIONS = {
  ...REPOSITORY,
  maxAge: text('--max-age DURATION', 'fail if the last good backup finished longer ago than this, such as 26h'),
  metricsFile: text(
    '--metrics-file FILE',
    "write metrics here, for the textfile collector of Prometheus's node exporter",
  ),
  ...JOB_ID,
  signal: RUN.signal,
};

export const WORKER_OPTIONS = {
  queue: secret('--queue URL', 'the Redis or Valkey to take work from: redis://host:6379'),
  ...CONNECTION,
  ...TARGET_CONNECTION,
  ...FOLDER,
  folder: { ...FOLDER.folder, help: 'the folder or store prefix in which jobs may write and read backups' },
  encryptTo: FOLDER_SINK.encryptTo,
  ...CACHE,
  ...LISTENING,
  status: text('--status DIR', 'the folder in which imports and copies keep their checkpoints'),
  statusHome: SERVER_SINK.statusHome,
  errorOutput: text('--error-output DIR', 'the folder in which jobs may save bad rows'),
  lease: whole('--lease SECONDS', 'after how long a silence another worker takes its shard (default 15)', 2, 3600),
  signal: RUN.signal,
};

export type WorkerOptions = Values<typeof WORKER_OPTIONS>;
export type ConnectionOptions = Values<typeof CONNECTION>;
export type ListeningOptions = Values<typeof LISTENING>;
export type RepeatsOptions = Values<typeof REPEATS>;
export type FolderOptions = Omit<Values<typeof FOLDER>, 'folder'> & {
  readonly folder?: string | Store | Readable | Writable;
};
export type FromServerOptions = Values<typeof FROM_SERVER>;
export type FromFolderOptions = Values<typeof FROM_FOLDER>;
export type ToFolderOptions = Values<typeof TO_FOLDER>;
export type ToFileOptions = Values<typeof TO_FILE>;
export type ToServerOptions = Values<typeof TO_SERVER>;
export type ExportOptions = Values<typeof EXPORT_OPTIONS>;
export type ImportOptions = Values<typeof IMPORT_OPTIONS>;
export type CopyOptions = Values<typeof COPY_OPTIONS>;
export type ConvertOptions = Values<typeof CONVERT_OPTIONS>;
export type VerifyOptions = Values<typeof VERIFY_OPTIONS>;
export type DiffOptions = Values<typeof DIFF_OPTIONS>;
export type ListOptions = Values<typeof LIST_OPTIONS>;
export type RepositoryOptions = Values<typeof REPOSITORY>;
export type RetentionOptions = Values<typeof RETENTION>;
export type FromRepositoryOptions = Values<typeof FROM_REPOSITORY>;
export type ToRepositoryOptions = Values<typeof TO_REPOSITORY>;
export type BackupOptions = Values<typeof BACKUP_OPTIONS>;
export type VerifyRepositoryOptions = Values<typeof VERIFY_REPOSITORY_OPTIONS>;
export type ListRepositoryOptions = Values<typeof LIST_REPOSITORY_OPTIONS>;
export type PruneOptions = Values<typeof PRUNE_OPTIONS>;
export type StatusOptions = Values<typeof STATUS_OPTIONS>;
