/** What a user may say about S3. Nothing here loads the SDK. */

export const ADDRESSING_STYLES = ['path', 'virtual'] as const;

export type Addressing = (typeof ADDRESSING_STYLES)[number];

export interface S3Settings {
  /** The URL of an S3-compatible server. */
  readonly s3Endpoint?: string | undefined;
  /** Whether the bucket is named in the path or in the host. By default, as the endpoint's provider needs. */
  readonly s3Addressing?: Addressing | undefined;
  /** For the files that `create` writes. Those of `put` are small or short-lived, which cheaper classes charge for. */
  readonly s3StorageClass?: string | undefined;
  /** The server's own encryption, such as `AES256` or `aws:kms`. */
  readonly s3Sse?: string | undefined;
  /** The KMS key for that. */
  readonly s3SseKey?: string | undefined;
}
