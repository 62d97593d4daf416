/** What went wrong, in terms that a caller can act on. The codes are stable. */
export type ErrorCode =
  /** The options, or what they point at, do not make a job. */
  | 'USAGE'
  /** The server or store cannot be reached, or stopped answering. */
  | 'CONNECTION'
  /** The login failed, or the user lacks a privilege. */
  | 'ACCESS'
  /** The input is damaged, unfinished, ambiguous or past a limit. */
  | 'DAMAGED'
  /** Data or schema was refused: by the server, or because storing it would change or lose a value. */
  | 'REFUSED'
  /** A file cannot be read or written, as on a full disk. */
  | 'STORAGE'
  /** A backup and a server hold different data. */
  | 'DIFFERENT'
  /** A repository's last good backup is too old, or there is none. */
  | 'OVERDUE'
  | 'INTERRUPTED';

export interface ErrorDetails {
  /** What the user can do about it. */
  readonly hint?: string;
  readonly cause?: unknown;
}

/** Every failure that the library foresees. Anything else that it throws is a bug, or comes from the caller's stage. */
export class BackupError extends Error {
  override readonly name: string = 'BackupError';
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.hint = details.hint;
  }
}

export function damaged(message: string, hint?: string): BackupError {
  return new BackupError('DAMAGED', message, { hint });
}

export function usage(message: string, hint?: string): BackupError {
  return new BackupError('USAGE', message, { hint });
}

export function refused(message: string, hint?: string): BackupError {
  return new BackupError('REFUSED', message, { hint });
}

/** Says where a failure happened (a device, a file), keeping its code and hint. */
export function withPlace(place: string, error: unknown): unknown {
  if (!(error instanceof BackupError) || error.code === 'INTERRUPTED' || error.message.includes(place)) return error;
  return new BackupError(error.code, `${place}: ${error.message}`, { hint: error.hint, cause: error });
}

export function hasCode(error: unknown, code: ErrorCode): error is BackupError {
  return error instanceof BackupError && error.code === code;
}

export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function systemCodeOf(error: unknown): string | undefined {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : undefined;
}

/** The first few of a list that may be long, for a one-line message. */
export function someOf(names: readonly string[], most: number = 5): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** For a `catch`: gives undefined in place of an error with one of these codes. */
export function unlessCode(...codes: readonly ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.some((code) => hasCode(error, code))) throw error;
  };
}

export function interrupted(): BackupError {
  return new BackupError('INTERRUPTED', 'the job was interrupted', {
    hint: 'The same command with --resume finishes it.',
  });
}
