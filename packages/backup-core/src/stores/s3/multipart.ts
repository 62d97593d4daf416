import type { CompletedPart, ListMultipartUploadsOutput, StorageClass } from '@aws-sdk/client-s3';
import { collect } from '../../util/async.js';
import { BackupError } from '../../util/errors.js';
import { md5Of, newWriterMetadata, type Bucket, type WriterMetadata } from './bucket.js';

interface UploadName {
  readonly Bucket: string;
  readonly Key: string;
  readonly UploadId: string | undefined;
}

/** One object on its way up in parts. */
export class MultipartUpload {
  private readonly parts: CompletedPart[] = [];

  private constructor(
    private readonly bucket: Bucket,
    private readonly upload: UploadName,
    private readonly mark: WriterMetadata,
  ) {}

  /** Also removes the uploads of this key that a killed run left. */
  static async start(bucket: Bucket, Key: string, storageClass: StorageClass | undefined): Promise<MultipartUpload> {
    const Metadata = newWriterMetadata();
    const { UploadId } = await bucket.call(Key, async (s3, options) => {
      // Within the attempt, since one whose answer is lost leaves an upload too.
      await abortUploadsOf(bucket, Key);
      return s3.createMultipartUpload({ ...bucket.newObject(Key, storageClass), Metadata }, options);
    });
    return new MultipartUpload(bucket, { Bucket: bucket.name, Key, UploadId }, Metadata);
  }

  async sendPart(index: number, Body: Buffer): Promise<void> {
    const input = { ...this.upload, PartNumber: index + 1, Body, ContentMD5: md5Of(Body) };
    const { ETag } = await this.bucket.call(input.Key, (s3, options) => s3.uploadPart(input, options));
    this.parts[index] = { PartNumber: input.PartNumber, ETag };
  }

  async copyPart(index: number, CopySource: string, start: number, end: number): Promise<void> {
    const input = { ...this.upload, PartNumber: index + 1, CopySource, CopySourceRange: `bytes=${start}-${end - 1}` };
    const { CopyPartResult } = await this.bucket.call(input.Key, (s3, options) => s3.uploadPartCopy(input, options));
    this.parts[index] = { PartNumber: input.PartNumber, ETag: CopyPartResult?.ETag };
  }

  async complete(): Promise<void> {
    const { bucket, upload } = this;
    const input = { ...upload, MultipartUpload: { Parts: this.parts } };
    const completed = await bucket.call(
      upload.Key,
      (s3, options) => s3.completeMultipartUpload(input, options).then(() => true),
      { 404: { result: false } },
    );
    if (completed || (await bucket.bears(upload.Key, this.mark))) return;
    throw new BackupError('STORAGE', `the upload of ${bucket.urlOf(upload.Key)} was cancelled by someone else`, {
      hint: 'Make sure that only one job writes to this folder.',
    });
  }

  /** Never fails. What an unreachable server keeps is removed when the key is next written or deleted. */
  async abort(): Promise<void> {
    await abortUpload(this.bucket, this.upload).catch(() => undefined);
  }
}

/** The uploads under `prefix` that were started and never finished. None if the server will not tell. */
export async function* unfinishedUploads(bucket: Bucket, prefix: string): AsyncGenerator<UploadName> {
  const untold = { result: {} };
  // A directory bucket lists only whole folders.
  const folder = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  let Prefix = prefix;
  for (let marker = {}; ;) {
    const input = { Bucket: bucket.name, Prefix, ...marker };
    const page = await bucket.call<ListMultipartUploadsOutput | undefined>(
      Prefix,
      (s3, options) => s3.listMultipartUploads(input, options),
      { 400: Prefix === folder ? untold : { result: undefined }, 403: untold, 405: untold, 501: untold },
    );
    if (page === undefined) {
      Prefix = folder;
      continue;
    }
    for (const { Key = '', UploadId } of page.Uploads ?? [])
      if (Key.startsWith(prefix)) yield { Bucket: bucket.name, Key, UploadId };
    if (!page.IsTruncated) return;
    marker = { KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker };
  }
}

/** True if there were any. */
export async function abortUploadsOf(bucket: Bucket, key: string): Promise<boolean> {
  const uploads = (await collect(unfinishedUploads(bucket, key))).filter(({ Key }) => Key === key);
  for (const upload of uploads) await abortUpload(bucket, upload);
  bucket.unfinishedKeys.delete(key);
  return uploads.length > 0;
}

async function abortUpload(bucket: Bucket, upload: UploadName): Promise<void> {
  await bucket.call<unknown>(upload.Key, (s3, options) => s3.abortMultipartUpload(upload, options), {
    404: { result: undefined },
  });
}
