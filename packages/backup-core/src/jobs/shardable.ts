import { copyJob } from './copy.js';
import { exportJob } from './export.js';
import { importJob } from './import.js';
import {
  COPY_OPTIONS,
  type CopyOptions,
  EXPORT_OPTIONS,
  type ExportOptions,
  IMPORT_OPTIONS,
  type ImportOptions,
} from './options/options.js';

/** The jobs that can be cut into shards, and so be done by workers. */
export const SHARDABLE_JOBS = {
  export: { options: EXPORT_OPTIONS, run: exportJob },
  import: { options: IMPORT_OPTIONS, run: importJob },
  copy: { options: COPY_OPTIONS, run: copyJob },
};

export type JobKind = keyof typeof SHARDABLE_JOBS;

export type AnyJobOptions = ExportOptions & ImportOptions & CopyOptions;
