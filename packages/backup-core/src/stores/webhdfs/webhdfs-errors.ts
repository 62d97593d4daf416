import { BackupError, type ErrorCode, messageOf, systemCodeOf } from '../../util/errors.js';
import { firstLine, unreachable } from '../remote/link.js';

/** Exceptions that pass: a NameNode that is starting, a lease still held, a write pipeline that broke. */
const PASSING =
  /^(Standby|SafeMode|Retriable|AlreadyBeingCreated|RecoveryInProgress|Connect|SocketTimeout|IO)Exception$/;
/** Exceptions that last, though HttpFS gives them the status of a passing fault. */
const LASTING =
  /^(PathIsNotEmptyDirectory|FileAlreadyExists|ParentNotDirectory|InvalidPath|\w*QuotaExceeded)Exception$/;
const USER_HINT = 'Name a user with access, as in webhdfs://user@host:port/path. Kerberos is not supported.';

/** What the server answered in place of a success. It is the `cause` of the error that `explainWebHdfsError` gives. */
export class WebHdfsFailure {
  /** The Java exception's name; empty if the answer is not one of WebHDFS's. */
  readonly exception: string;
  readonly message: string;

  constructor(
    readonly status: number,
    body: string,
  ) {
    const answer: { RemoteException?: { exception?: string; message?: string } } | undefined = parseAnswer(body);
    this.exception = answer?.RemoteException?.exception ?? '';
    this.message = firstLine(answer?.RemoteException?.message ?? `status ${status}`);
  }
}

/** Undefined for anything but a JSON object, such as a gateway's page. */
export function parseAnswer(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export function refusalOf(error: unknown): WebHdfsFailure | undefined {
  return error instanceof BackupError && error.cause instanceof WebHdfsFailure ? error.cause : undefined;
}

export function isMissing(error: unknown): boolean {
  return refusalOf(error)?.exception === 'FileNotFoundException';
}

export function explainWebHdfsError(place: string, refusal: WebHdfsFailure): BackupError {
  const { status, exception, message } = refusal;
  const failure = (code: ErrorCode, text: string, hint?: string): BackupError =>
    new BackupError(code, text, { hint, cause: refusal });
  if (exception === 'FileNotFoundException') return failure('DAMAGED', `${place} is missing`);
  if (status === 401 || exception === 'AccessControlException' || exception === 'SecurityException') {
    return failure('ACCESS', `access to ${place} was denied: ${message}`, USER_HINT);
  }
  if (PASSING.test(exception) || status === 429 || (status >= 500 && !LASTING.test(exception))) {
    return failure('CONNECTION', `${place} keeps answering: ${message}`, 'Check that HDFS is healthy and has room.');
  }
  if (exception === '') return notWebHdfs(place, message);
  return failure('STORAGE', `a request for ${place} was refused: ${message}`, "Check the path and the folder's quota.");
}

export function notWebHdfs(place: string, answer: string): BackupError {
  return new BackupError('USAGE', `the server of ${place} does not speak WebHDFS: it answered ${answer}`, {
    hint: "Give the NameNode's HTTP port, which is 9870 by default, or that of HttpFS.",
  });
}

/** For an answer of `false`, which gives no reason. */
export function notDone(action: string): BackupError {
  return new BackupError('STORAGE', `HDFS did not ${action}`, {
    hint: 'Make sure that only one job writes to this folder, and see the log of the NameNode.',
  });
}

export function otherProtocol(place: string, next: URL): BackupError {
  return new BackupError('USAGE', `the server of ${place} redirects to ${next.origin}, which is another protocol`, {
    hint: 'With swebhdfs:// every node must use TLS, and with webhdfs:// none.',
  });
}

export function unanswered(place: string, cause: unknown): BackupError {
  if (!/CERT|SIGNATURE|^EPROTO$/.test(systemCodeOf(cause) ?? '')) return unreachable(place, cause);
  return new BackupError('USAGE', `TLS with ${place} failed: ${firstLine(messageOf(cause))}`, {
    hint: "Give the HTTPS port, and name the PEM file of the certificate's issuer in NODE_EXTRA_CA_CERTS.",
    cause,
  });
}
