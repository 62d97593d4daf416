/** What a warning is about, in terms that a caller can act on. The codes are stable. */
export type WarningCode =
  /** The job waits for a server, a store, a lock or a worker. */
  | 'WAITING'
  /** A choice or an option has no effect. */
  | 'NO_EFFECT'
  /** Something that the source has is not taken, or not restored. */
  | 'LEFT_OUT'
  /** The source's schema changed during the job, or since the run that it resumes. */
  | 'SCHEMA_CHANGED'
  /** The target has, or gets, something in another form than the source has it. */
  | 'TARGET_DIFFERS'
  /** Users were created, and need passwords. */
  | 'NEW_PASSWORDS'
  /** What `--ttl` did. */
  | 'TTL'
  /** How a loose file was understood, or that it was passed over. */
  | 'INPUT_FILE'
  /** A comparison found a difference, for which the job fails. */
  | 'DIFFERENCE'
  /** A comparison left something out, or let it pass. */
  | 'NOT_COMPARED'
  /** `--if-exists replace` or `--follow` leaves something on the target that the source lacks. */
  | 'NOT_REMOVED'
  /** A file of a backup is damaged or missing. */
  | 'DAMAGED_FILE'
  /** A backup's folder holds files that are no part of it. */
  | 'STRAY_FILE'
  /** Parts of the backup are older than this run, or may be. */
  | 'OLDER_PARTS'
  /** A safeguard is missing: a flush, a checkpoint, or a note in an earlier backup. */
  | 'UNPROTECTED'
  /** A snapshot's files hold deleted or expired values. */
  | 'HIDDEN_VALUES'
  /** A snapshot's pipe was left on the server, or such a one was dropped. */
  | 'LEFTOVER_PIPE'
  /** A copy that follows its source cannot use snapshots, so each round reads everything. */
  | 'READS_ALL'
  /** A round of a repeated backup or copy failed. The next one still runs. */
  | 'ROUND_FAILED'
  /** The server refused a file, so its rows and all later ones go as tablets. */
  | 'FILE_REFUSED'
  /** Work is done again. */
  | 'REPEATED';

export interface Warning {
  readonly code: WarningCode;
  readonly message: string;
}

/** Tells the user of something. */
export type Warn = (code: WarningCode, message: string) => void;

export function warnOfEach(warn: Warn, code: WarningCode, messages: Iterable<string>): void {
  for (const message of messages) warn(code, message);
}

export function ignoreWarnings(): void {}
