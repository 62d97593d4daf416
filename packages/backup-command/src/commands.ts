import {
  CONVERT_OPTIONS,
  convertBackup,
  COPY_OPTIONS,
  copyData,
  EXPORT_OPTIONS,
  exportData,
  IMPORT_OPTIONS,
  importData,
  type JobEvent,
  LIST_OPTIONS,
  listBackup,
  type ListItem,
  type OptionTable,
  runWorker,
  VERIFY_OPTIONS,
  verifyBackup,
  WORKER_OPTIONS,
} from '@tool/backup-core';
import type { Observable } from 'rxjs';

export type Settings = Record<string, unknown>;

export interface Command {
  readonly purpose: string;
  readonly options: OptionTable;
  /** What the summary says was done. */
  readonly verb: string;
  run(options: Settings): Observable<JobEvent | ListItem>;
}

export const COMMANDS: Readonly<Record<string, Command>> = {
  export: { purpose: 'back up a server into a folder', verb: 'Exported', options: EXPORT_OPTIONS, run: exportData },
  import: {
    purpose: 'restore a backup, or load files, into a server',
    verb: 'Imported',
    options: IMPORT_OPTIONS,
    run: importData,
  },
  copy: { purpose: 'stream from one server to another', verb: 'Copied', options: COPY_OPTIONS, run: copyData },
  convert: {
    purpose: 'rewrite a backup in another format, or flatten a chain',
    verb: 'Converted',
    options: CONVERT_OPTIONS,
    run: convertBackup,
  },
  verify: {
    purpose: 'check a backup and, with -h, compare it with a server',
    verb: 'Verified',
    options: VERIFY_OPTIONS,
    run: verifyBackup,
  },
  list: { purpose: 'show what a backup holds', verb: 'Listed', options: LIST_OPTIONS, run: listBackup },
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
