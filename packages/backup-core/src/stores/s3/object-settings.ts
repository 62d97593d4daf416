import type { ServerSideEncryption, StorageClass } from '@aws-sdk/client-s3';
import { usage } from '../../util/errors.js';
import type { S3Settings } from './settings.js';

/** Classes whose objects must be restored before they can be read, as AWS, OSS and COS name them. */
const ARCHIVE_CLASS = /^GLACIER$|ARCHIVE$/i;
const HEADER_VALUE = /^[!-~]+$/;

export interface ServerEncryption {
  readonly ServerSideEncryption: ServerSideEncryption | undefined;
  readonly SSEKMSKeyId: string | undefined;
}

/** Providers have classes of their own, so the server judges any name but that of an archive class. */
export function storageClassOf({ s3StorageClass }: S3Settings): StorageClass | undefined {
  if (s3StorageClass !== undefined && ARCHIVE_CLASS.test(s3StorageClass)) {
    throw usage(
      `objects of the class ${s3StorageClass} cannot be read at once, and jobs read what earlier ones wrote`,
      'Give STANDARD_IA, or GLACIER_IR on AWS. To archive a finished export, put a lifecycle rule on its folder.',
    );
  }
  return headerValue('--s3-storage-class', s3StorageClass) as StorageClass | undefined;
}

export function serverEncryptionOf({ s3Sse, s3SseKey }: S3Settings): ServerEncryption {
  const algorithm = s3Sse ?? (s3SseKey === undefined ? undefined : 'aws:kms');
  return {
    ServerSideEncryption: headerValue('--s3-sse', algorithm) as ServerSideEncryption | undefined,
    SSEKMSKeyId: headerValue('--s3-sse-key', s3SseKey),
  };
}

/** Node would refuse the request, and that would pass for a fault of the network. */
function headerValue(flag: string, value: string | undefined): string | undefined {
  if (value === undefined || HEADER_VALUE.test(value)) return value;
  throw usage(`${flag} must be one word in ASCII`);
}
