import { secret, text, type Values, whole } from '../jobs/options/define.js';
import * as plain from '../jobs/options/options.js';

export const MOST_SHARDS = 9999;

const QUEUE = {
  queue: secret('--queue URL', 'hand the job to the workers of this Redis or Valkey: redis://host:6379'),
  shards: whole(
    '--shards N',
    'with --queue: how many shares (default: two for each worker, at least 8)',
    1,
    MOST_SHARDS,
  ),
};

export const EXPORT_OPTIONS = { ...plain.EXPORT_OPTIONS, ...QUEUE };
export const IMPORT_OPTIONS = { ...plain.IMPORT_OPTIONS, ...QUEUE };
export const COPY_OPTIONS = { ...plain.COPY_OPTIONS, ...QUEUE };

export const WORKER_OPTIONS = {
  queue: secret('--queue URL', 'the Redis or Valkey to take work from: redis://host:6379'),
  ...plain.CONNECTION,
  ...plain.TARGET_CONNECTION,
  ...plain.FOLDER,
  folder: { ...plain.FOLDER.folder, help: 'the folder or store prefix in which jobs may write and read backups' },
  encryptTo: plain.FOLDER_SINK.encryptTo,
  status: text('--status DIR', 'the folder in which imports and copies keep their checkpoints'),
  statusHome: plain.SERVER_SINK.statusHome,
  errorOutput: text('--error-output DIR', 'the folder in which jobs may save bad rows'),
  lease: whole('--lease SECONDS', 'after how long a silence another worker takes its share (default 15)', 2, 3600),
  signal: plain.RUN.signal,
};

export type ExportOptions = Values<typeof EXPORT_OPTIONS>;
export type ImportOptions = Values<typeof IMPORT_OPTIONS>;
export type CopyOptions = Values<typeof COPY_OPTIONS>;
export type WorkerOptions = Values<typeof WORKER_OPTIONS>;
export type AnyJobOptions = ExportOptions & ImportOptions & CopyOptions;

export const JOB_TABLES = { export: EXPORT_OPTIONS, import: IMPORT_OPTIONS, copy: COPY_OPTIONS };
export type JobKind = keyof typeof JOB_TABLES;
