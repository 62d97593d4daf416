import type { Store } from '../stores/store.js';
import { copyJob } from './copy.js';
import { exportJob } from './export.js';
import { importJob } from './import.js';
import {
  BACKUP_OPTIONS,
  type BackupOptions,
  COPY_OPTIONS,
  type CopyOptions,
  EXPORT_OPTIONS,
  type ExportOptions,
  IMPORT_OPTIONS,
  type ImportOptions,
} from './options/options.js';
import { backupJob } from './repository/backup.js';

/** The jobs that can be cut into shards, and so be done by workers. */
export const SHARDABLE_JOBS = {
  export: { options: EXPORT_OPTIONS, run: exportJob },
  backup: { options: BACKUP_OPTIONS, run: backupJob },
  import: { options: IMPORT_OPTIONS, run: importJob },
  copy: { options: COPY_OPTIONS, run: copyJob },
};

export type JobKind = keyof typeof SHARDABLE_JOBS;

/** Streams are left out, since they cannot be queued. */
export type AnyJobOptions = ExportOptions & ImportOptions & CopyOptions & BackupOptions & { folder?: string | Store };

export function writesBackup(kind: JobKind): boolean {
  return kind === 'export' || kind === 'backup';
}
