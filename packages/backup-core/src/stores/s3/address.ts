import { isIP } from 'node:net';
import { usage } from '../../util/errors.js';
import type { S3Settings } from './settings.js';

/** The hosts of providers that refuse a bucket in the path. */
const VIRTUAL_ONLY = [
  // Alibaba OSS
  /^(s3\.)?oss(-[\w-]+)?\.aliyuncs\.com$/,
  // Tencent COS
  /^cos(-internal)?\.[\w-]+\.(myqcloud\.com|tencentcos\.cn)$/,
];

/** In the SDK's terms. */
export interface BucketAddress {
  readonly endpoint: string | undefined;
  readonly forcePathStyle: boolean;
}

/** Other compatible servers get path style, which needs no name in DNS for each bucket. */
export function addressOfBucket(bucket: string, { s3Endpoint, s3Addressing }: S3Settings): BucketAddress {
  if (s3Endpoint === undefined) return { endpoint: undefined, forcePathStyle: s3Addressing === 'path' };
  const url = URL.parse(s3Endpoint);
  // It is not quoted back, since it may hold a secret.
  if (url === null || !/^https?:\/\/[^@]+$/.test(url.href))
    throw usage('the S3 endpoint is not an http or https URL without credentials', 'Write it like https://host:9000.');

  // The providers' consoles show the host with the bucket's name before it.
  const [firstLabel, ...otherLabels] = url.hostname.split('.');
  if (firstLabel === bucket && isVirtualOnly(otherLabels.join('.'))) url.hostname = otherLabels.join('.');

  const addressing = s3Addressing ?? (isVirtualOnly(url.hostname) ? 'virtual' : 'path');
  if (addressing === 'virtual' && isIP(url.hostname.replace(/^\[|\]$/g, '')))
    throw usage('--s3-addressing virtual needs a host name in --s3-endpoint, not an IP address');
  return { endpoint: url.href, forcePathStyle: addressing === 'path' };
}

function isVirtualOnly(host: string): boolean {
  return VIRTUAL_ONLY.some((pattern) => pattern.test(host));
}
