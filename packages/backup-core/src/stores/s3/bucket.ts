import { S3, type HeadObjectOutput, type S3ClientConfig } from '@aws-sdk/client-s3';
import { createHash, randomUUID } from 'node:crypto';
import { Link, type LinkOptions } from '../remote/link.js';
import { explainS3Error, statusOf } from './s3-errors.js';

/** Serves compatible servers, which ignore it, and AWS, which redirects to the bucket's own region. */
const DEFAULT_REGION = 'us-east-1';
/** The SDK adjusts its clock a little with every answer. No server refuses a request for less than this. */
const LEAST_CORRECTION_MS = 60_000;

export interface S3Options extends LinkOptions {
  /** The URL of a compatible server, which is then addressed in path style. */
  readonly endpoint?: string | undefined;
  /** This and the credentials default to what the SDK finds. */
  readonly region?: string;
  readonly credentials?: S3ClientConfig['credentials'];
}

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
  ) {}

  static async open(name: string, options: S3Options): Promise<Bucket> {
    const link = new Link(options);
    const s3 = new S3({
      endpoint: options.endpoint,
      forcePathStyle: options.endpoint !== undefined,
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
    return new Bucket(name, s3, link);
  }

  urlOf(key: string): string {
    return `s3://${this.name}/${key}`;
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

  head(Key: string): Promise<HeadObjectOutput | undefined> {
    return this.call<HeadObjectOutput | undefined>(
      Key,
      (s3, options) => s3.headObject({ Bucket: this.name, Key }, options),
      { 404: { result: undefined } },
    );
  }

  async put(Key: string, Body: Uint8Array): Promise<void> {
    const input = { Bucket: this.name, Key, Body, ContentMD5: md5Of(Body) };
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
