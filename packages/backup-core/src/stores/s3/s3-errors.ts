import { S3ServiceException } from '@aws-sdk/client-s3';
import { BackupError, messageOf, type ErrorCode } from '../../util/errors.js';
import { firstLine, unreachable } from '../remote/link.js';

/** Refusals that a repeat can mend, though their status does not say so. */
const PASSING = new Set([
  'BadDigest',
  'ConditionalRequestConflict',
  'IncompleteBody',
  'InternalError',
  'OperationAborted',
  'RequestTimeout',
  'SlowDown',
]);
const BAD_LOGIN = new Set(['ExpiredToken', 'InvalidToken', 'InvalidAccessKeyId', 'SignatureDoesNotMatch']);
const ARCHIVED = new Set(['InvalidObjectState', 'ObjectNotInActiveTierError']);
/** How OSS and COS refuse a bucket in the path. */
const PATH_STYLE_REFUSED = new Set(['SecondLevelDomainForbidden', 'PathStyleDomainForbidden']);
const LOGIN_HINT =
  'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, to a login that may use the bucket.';

/** The HTTP status of the server's refusal, from the SDK's error or from ours. */
export function statusOf(error: unknown): number | undefined {
  if (error instanceof BackupError) return statusOf(error.cause);
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

export function explainS3Error(place: string, error: unknown): BackupError {
  if (error instanceof BackupError) return error;
  const failure = (code: ErrorCode, message: string, hint?: string): BackupError =>
    new BackupError(code, message, { hint, cause: error });
  const { name } = error as Error;
  if (name.endsWith('ProviderError')) {
    return failure('ACCESS', `no credentials for ${place}: ${firstLine(messageOf(error))}`, LOGIN_HINT);
  }
  const status = statusOf(error);
  if (status === undefined) return unreachable(place, error);

  // The answer to a HEAD request has no body, and so no name for the error.
  const answer =
    name.startsWith('Unknown') || /^\d+$/.test(name) ? `status ${status}` : `${name} (${firstLine(messageOf(error))})`;
  if (PASSING.has(name) || status === 408 || status === 429 || (status >= 500 && status !== 501 && status !== 507)) {
    return failure('CONNECTION', `${place} keeps answering ${answer}`, 'Try again later, with --resume.');
  }
  if (ARCHIVED.has(name)) {
    const hint = "Restore the backup's objects first, as with `aws s3api restore-object`, and wait until that is done.";
    return failure('STORAGE', `${place} is archived, as in Glacier, and cannot be read: ${answer}`, hint);
  }
  if (PATH_STYLE_REFUSED.has(name)) {
    const hint = 'Give --s3-addressing virtual.';
    return failure('USAGE', `the server of ${place} wants the bucket's name in the host name: ${answer}`, hint);
  }
  if (name === 'InvalidStorageClass') {
    const hint = 'Give --s3-storage-class one of its classes, such as STANDARD_IA.';
    return failure('USAGE', `the server of ${place} does not have that storage class: ${answer}`, hint);
  }
  if (name === 'RequestTimeTooSkewed') {
    return failure('ACCESS', `the server of ${place} finds this machine's clock wrong: ${answer}`, 'Set the clock.');
  }
  if (BAD_LOGIN.has(name) || status === 401 || status === 403) {
    return failure('ACCESS', `access to ${place} was denied: ${answer}`, LOGIN_HINT);
  }
  if (name === 'NoSuchBucket') {
    return failure('USAGE', `the bucket of ${place} does not exist`, 'Create it first, or check its name.');
  }
  if (name === 'NoSuchKey') return failure('DAMAGED', `${place} is missing`);
  return failure('STORAGE', `a request for ${place} was refused: ${answer}`, "Check the bucket's settings and quota.");
}
