import type { ListObjectsV2Output, StorageClass } from '@aws-sdk/client-s3';
import { posix } from 'node:path';
import { inLanes } from '../../util/async.js';
import { BackupError, damaged, usage } from '../../util/errors.js';
import { checkedName, standInFor } from '../remote/paths.js';
import { isDesktopFile } from '../desktop-files.js';
import type { ByteRange, FileWriter, Store } from '../store.js';
import { Bucket, type S3Options } from './bucket.js';
import { abortUploadsOf, MultipartUpload, unfinishedUploads } from './multipart.js';
import { putIfAbsent } from './put-if-absent.js';
import { explainS3Error, statusOf } from './s3-errors.js';
import { S3Writer } from './s3-writer.js';

/** Small enough that a server copies one well within the stall time-out. */
const COPY_PART_BYTES = 64 * 1024 * 1024;
const COPIES_AT_ONCE = 8;
const MOST_PARTS = 10_000;
/** Some compatible servers turn a backslash into a slash. */
const NAMES = standInFor('\\');

/** The folder `s3://bucket/prefix`. As with the AWS command, the prefix is taken literally, not as URL-encoded. */
export async function s3Store(url: string, options: S3Options = {}): Promise<Store> {
  const match = /^s3:\/\/([\w.-]+)(\/.*)?$/is.exec(url);
  // It is not quoted back, since it may hold a secret.
  if (match === null) throw usage('the S3 location is not s3://bucket/prefix', 'Credentials do not go in the URL.');
  return new S3Store(await Bucket.open(match[1], options), posix.resolve('/', match.at(2) ?? ''));
}

class S3Store implements Store {
  readonly location: string;
  private readonly prefix: string;

  constructor(
    private readonly bucket: Bucket,
    private readonly path: string,
  ) {
    this.prefix = path === '/' ? '' : `${path.slice(1)}/`;
    this.location = bucket.urlOf(this.prefix).slice(0, -1);
  }

  /** Includes names that have only an unfinished upload, so that whoever clears the folder removes those too. */
  async *list(): AsyncGenerator<string> {
    const onlyUnfinished = new Set<string>();
    for await (const { Key } of unfinishedUploads(this.bucket, this.prefix)) {
      onlyUnfinished.add(Key);
      this.bucket.unfinishedKeys.add(Key);
    }
    for await (const page of this.pages()) {
      for (const { Key } of page.Contents ?? []) {
        const key = listedKey(page, Key);
        onlyUnfinished.delete(key);
        // Consoles stand for a folder with an empty object.
        if (!key.endsWith('/') && !isDesktopFile(key)) yield this.nameOf(key);
      }
    }
    for (const key of onlyUnfinished) yield this.nameOf(key);
  }

  async folders(): Promise<string[]> {
    const names: string[] = [];
    for await (const page of this.pages('/')) {
      for (const { Prefix } of page.CommonPrefixes ?? []) names.push(this.nameOf(listedKey(page, Prefix)).slice(0, -1));
    }
    return names;
  }

  async size(name: string): Promise<number | undefined> {
    return (await this.bucket.head(this.keyOf(name)))?.ContentLength;
  }

  async *read(name: string, { start, end }: ByteRange = { start: 0, end: Infinity }): AsyncGenerator<Buffer> {
    const { bucket } = this;
    const Key = this.keyOf(name);
    let version: string | undefined;
    yield* bucket.link.download(start, async function* (offset, abortSignal) {
      if (offset >= end) return;
      const Range = end < Infinity ? `bytes=${offset}-${end - 1}` : offset > 0 ? `bytes=${offset}-` : undefined;
      try {
        const input = { Bucket: bucket.name, Key, Range, IfMatch: version };
        const { Body, ETag } = await bucket.s3.getObject(input, { abortSignal });
        version = ETag;
        yield* Body as AsyncIterable<Buffer>;
      } catch (error) {
        if (statusOf(error) === 416) return;
        if (statusOf(error) !== 412) throw explainS3Error(bucket.urlOf(Key), error);
        throw new BackupError('STORAGE', `${bucket.urlOf(Key)} was replaced while it was being read`, {
          hint: 'Wait for the job that writes it, then try again.',
        });
      }
    });
  }

  create(name: string): Promise<FileWriter> {
    return new Promise((resolve) => resolve(new S3Writer(this.bucket, this.keyOf(name))));
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    return this.bucket.put(this.keyOf(name), bytes);
  }

  async putIfAbsent(name: string, bytes: Uint8Array): Promise<boolean> {
    return putIfAbsent(this.bucket, this.keyOf(name), bytes);
  }

  async move(from: string, to: string): Promise<void> {
    const { bucket } = this;
    const [fromKey, Key] = [this.keyOf(from), this.keyOf(to)];
    const { ContentLength: size, StorageClass } = (await bucket.head(fromKey)) ?? {};
    if (size === undefined) throw damaged(`${bucket.urlOf(fromKey)} is missing`);
    if (from === to) return;
    const CopySource = [bucket.name, ...fromKey.split('/')].map(encodeURIComponent).join('/');
    if (size > COPY_PART_BYTES) await this.copyInParts(CopySource, Key, size, StorageClass);
    else
      await bucket.call(Key, (s3, options) =>
        s3.copyObject({ ...bucket.newObject(Key, StorageClass), CopySource }, options),
      );
    await this.delete(from);
  }

  async delete(name: string): Promise<void> {
    const key = this.keyOf(name);
    const hadUploads = await abortUploadsOf(this.bucket, key);
    // A versioned bucket would keep a delete marker for an object that never was.
    if (hadUploads && !(await this.bucket.head(key))) return;
    await this.bucket.delete(key);
  }

  /** S3 answers a write only once it is durable. */
  sync(): Promise<void> {
    return Promise.resolve();
  }

  at(relativePath: string): Store {
    return new S3Store(this.bucket, posix.resolve(this.path, NAMES.stored(relativePath)));
  }

  close(): void {
    this.bucket.close();
  }

  private keyOf(name: string): string {
    return this.prefix + NAMES.stored(checkedName(name, this.location));
  }

  private nameOf(key: string): string {
    return NAMES.given(key.slice(this.prefix.length));
  }

  private async *pages(Delimiter?: string): AsyncGenerator<ListObjectsV2Output> {
    const { bucket, prefix: Prefix } = this;
    for (let ContinuationToken: string | undefined; ;) {
      const input = { Bucket: bucket.name, Prefix, Delimiter, ContinuationToken, EncodingType: 'url' } as const;
      const page: ListObjectsV2Output = await bucket.call(Prefix, (s3, options) => s3.listObjectsV2(input, options));
      yield page;
      if (!page.IsTruncated) return;
      ContinuationToken = page.NextContinuationToken;
    }
  }

  private async copyInParts(source: string, key: string, size: number, storageClass?: StorageClass): Promise<void> {
    const partBytes = Math.max(COPY_PART_BYTES, Math.ceil(size / MOST_PARTS));
    const upload = await MultipartUpload.start(this.bucket, key, storageClass);
    try {
      await inLanes(Array(Math.ceil(size / partBytes)).keys(), COPIES_AT_ONCE, (index) =>
        upload.copyPart(index, source, index * partBytes, Math.min(size, (index + 1) * partBytes)),
      );
      await upload.complete();
    } catch (error) {
      await upload.abort();
      throw error;
    }
  }
}

/** Listings are asked for in URL encoding, since XML cannot hold every character. Not every server obliges. */
function listedKey(page: ListObjectsV2Output, key: string = ''): string {
  return page.EncodingType === 'url' ? decodeURIComponent(key.replaceAll('+', ' ')) : key;
}
