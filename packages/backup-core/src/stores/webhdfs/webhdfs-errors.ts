import { BackupError, type ErrorCode } from '../../model/errors.js';
import { firstLine } from '../remote/link.js';

/** Exceptions that pass: a NameNode that is starting, a lease still held, a write pipeline that broke. */
const PASSING =
  /^(Standby|SafeMode|Retriable|AlreadyBeingCreated|RecoveryInProgress|Connect|SocketTimeout|IO)Exception$/;
const USER_HINT = 'Name a user with access, as in webhdfs://user@host:port/path. Kerberos is not supported.';

/** What the server answered in place of a success. It is the `cause` of the error that `explained` gives. */
export class Refusal {
  /** The Java exception's name; empty if the answer is not one of WebHDFS's. */
  readonly exception: string;
  readonly message: string;

  constructor(
    readonly status: number,
    body: string,
  ) {
    const answer: { RemoteException?: { exception?: string; message?: string } } | undefined = parseObject(body);
    this.exception = answer?.RemoteException?.exception ?? '';
    this.message = firstLine(answer?.RemoteException?.message ?? `status ${status}`);
  }
}

/** Undefined for anything but a JSON object, such as a gateway's page. */
export function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export function refusalOf(error: unknown): Refusal | undefined {
  return error instanceof BackupError && error.cause instanceof Refusal ? error.cause : undefined;
}

export function isMissing(error: unknown): boolean {
  return refusalOf(error)?.exception === 'FileNotFoundException';
}

export function explained(place: string, refusal: Refusal): BackupError {
  const { status, exception, message } = refusal;
  const failure = (code: ErrorCode, text: string, hint?: string): BackupError =>
    new BackupError(code, text, { hint, cause: refusal });
  if (exception === 'FileNotFoundException') return failure('DAMAGED', `${place} is missing`);
  if (status === 401 || exception === 'AccessControlException' || exception === 'SecurityException') {
    return failure('ACCESS', `access to ${place} was denied: ${message}`, USER_HINT);
  }
  if (PASSING.test(exception) || status === 429 || status >= 500) {
    return failure('CONNECTION', `${place} keeps answering: ${message}`, 'Check that HDFS is healthy and has room.');
  }
  if (exception === '') return notWebHdfs(place, message);
  return failure('STORAGE', `a request for ${place} was refused: ${message}`, "Check the path and the folder's quota.");
}

export function notWebHdfs(place: string, answer: string): BackupError {
  return new BackupError('USAGE', `the server of ${place} does not speak WebHDFS: it answered ${answer}`, {
    hint: "Give the NameNode's HTTP port, which is 9870 by default.",
  });
}
