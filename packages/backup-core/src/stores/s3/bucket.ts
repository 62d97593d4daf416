import {
  S3,
  type HeadObjectOutput,
  type PutObjectCommandInput,
  type S3ClientConfig,
  type StorageClass,
} from '@aws-sdk/client-s3';
import { createHash, randomUUID } from 'node:crypto';
import { hasCode } from '../../util/errors.js';
import { Link, type LinkOptions } from '../remote/link.js';
import { addressOfBucket } from './address.js';
import { type ServerEncryption, serverEncryptionOf, storageClassOf } from './object-settings.js';
import { explainS3Error, statusOf } from './s3-errors.js';
import type { S3Settings } from './settings.js';

/** Serves compatible servers, which ignore it, and AWS, which redirects to the bucket's own region. */
const DEFAULT_REGION = 'us-east-1';
/** The SDK adjusts its clock a little with every answer. No server refuses a request for less than this. */
const LEAST_CORRECTION_MS = 60_000;

export interface S3Options extends LinkOptions, S3Settings {
  /** This and the credentials default to what the SDK finds. */
  readonly region?: string;
  readonly credentials?: S3ClientConfig['credentials'];
}

type NewObject = ServerEncryption & Pick<PutObjectCommandInput, 'Bucket' | 'Key' | 'StorageClass'>;
type Request<T> = (s3: S3, options: { abortSignal: AbortSignal }) => Promise<T>;

/** A connection to one bucket, shared by the stores of all its folders. */
export class Bucket {
  /** Keys that a listing showed to have an unfinished upload. */
  readonly unfinishedKeys: Set<string> = new Set();
  /** Whether the server honours `If-None-Match` on a write, once that has been tried. */
  honoursConditions: boolean | undefined;

  private constructor(
    readonly name: string,
    readonly s3: S3,
    readonly link: Link,
    readonly storageClass: StorageClass | undefined,
    private readonly encryption: ServerEncryption,
  ) {}

  static async open(name: string, options: S3Options): Promise<Bucket> {
    const address = addressOfBucket(name, options);
    const [storageClass, encryption] = [storageClassOf(options), serverEncryptionOf(options)];
    const link = new Link(options);
    const s3 = new S3({
      ...address,
      region: options.region ?? (await new S3().config.region().catch(() => DEFAULT_REGION)),
      credentials: options.credentials,
      followRegionRedirects: true,
      // The link retries, for a time rather than a count.
      maxAttempts: 1,
      // Many compatible servers lack the SDK's newer checksums; all know Content-MD5.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      expectContinueHeader: false,
      requestHandler: {
        connectionTimeout: link.stallMs,
        socketTimeout: link.stallMs,
        // A paused download holds its socket, so a cap could starve the request that it waits for.
        httpAgent: { maxSockets: Infinity },
        httpsAgent: { maxSockets: Infinity },
      },
    });
    repeatAfterClockCorrection(s3);
    return new Bucket(name, s3, link, storageClass, encryption);
  }

  urlOf(key: string): string {
    return `s3://${this.name}/${key}`;
  }

  /** What every request that makes an object says. */
  newObject(Key: string, StorageClass?: StorageClass): NewObject {
    return { Bucket: this.name, Key, StorageClass, ...this.encryption };
  }

  /** Makes a request about `key`, with retries. `answers` turns refusals that are no failure into results. */
  call<T>(
    key: string,
    request: Request<T>,
    answers: Readonly<Partial<Record<number, { result: T }>>> = {},
  ): Promise<T> {
    return this.link.call(async (abortSignal) => {
      try {
        return await request(this.s3, { abortSignal });
      } catch (error) {
        const answer = answers[statusOf(error) ?? 0];
        if (answer === undefined) throw explainS3Error(this.urlOf(key), error);
        return answer.result;
      }
    });
  }

  async head(Key: string): Promise<HeadObjectOutput | undefined> {
    const input = { Bucket: this.name, Key };
    try {
      return await this.call<HeadObjectOutput | undefined>(Key, (s3, options) => s3.headObject(input, options), {
        404: { result: undefined },
      });
    } catch (error) {
      if (!hasCode(error, 'ACCESS') || statusOf(error) === undefined) throw error;
      // The refusal of a HEAD request has no body to give the reason. That of a GET has.
      await this.call(
        Key,
        async (s3, options) => {
          const { Body } = await s3.getObject({ ...input, Range: 'bytes=0-0' }, options);
          await Body?.transformToByteArray();
        },
        { 404: { result: undefined }, 416: { result: undefined } },
      );
      throw error;
    }
  }

  async put(Key: string, Body: Uint8Array, storageClass?: StorageClass): Promise<void> {
    const input = { ...this.newObject(Key, storageClass), Body, ContentMD5: md5Of(Body) };
    await this.call(Key, (s3, options) => s3.putObject(input, options));
  }

  async delete(Key: string): Promise<void> {
    await this.call<unknown>(Key, (s3, options) => s3.deleteObject({ Bucket: this.name, Key }, options), {
      404: { result: undefined },
    });
  }

  /** Whether the object is the one written with this mark: how to tell that only the answer to a write was lost. */
  async bears(key: string, mark: WriterMetadata): Promise<boolean> {
    return (await this.head(key))?.Metadata?.writer === mark.writer;
  }

  close(): void {
    this.s3.destroy();
    this.link.close();
  }
}

/** The SDK learns the server's time from a refusal, and counts on retries of its own, which are turned off here. */
function repeatAfterClockCorrection(s3: S3): void {
  s3.middlewareStack.add(
    (next) => async (request) => {
      const offsetMs = s3.config.systemClockOffset;
      try {
        return await next(request);
      } catch (error) {
        if (Math.abs(s3.config.systemClockOffset - offsetMs) < LEAST_CORRECTION_MS) throw error;
        return next(request);
      }
    },
    { step: 'initialize' },
  );
}

export type WriterMetadata = Record<'writer', string>;

export function newWriterMetadata(): WriterMetadata {
  return { writer: randomUUID() };
}

export function md5Of(bytes: Uint8Array): string {
  return createHash('md5').update(bytes).digest('base64');
}
