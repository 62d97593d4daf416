import { awaitedLater } from '../../util/async.js';
import { PartBuffer } from '../part-buffer.js';
import type { FileWriter } from '../store.js';
import type { Bucket } from './bucket.js';
import { abortUploadsOf, MultipartUpload } from './multipart.js';

const FIRST_PART_BYTES = 8 * 1024 * 1024;
const PARTS_IN_FLIGHT = 2;

/** Parts double in size every 1,000, so that the 10,000 that S3 allows hold more than 5 TiB. */
export function partBytesAt(index: number): number {
  return FIRST_PART_BYTES * 2 ** Math.floor(index / 1000);
}

/** Sends a file of up to one part in a single request, and a larger one in parts while the next is filled. */
export class S3Writer implements FileWriter {
  private readonly waiting: PartBuffer = new PartBuffer();
  private readonly inFlight: Promise<void>[] = [];
  private upload: MultipartUpload | undefined;
  private partCount: number = 0;

  constructor(
    private readonly bucket: Bucket,
    private readonly key: string,
  ) {}

  write(bytes: Uint8Array): Promise<void> {
    this.waiting.add(bytes);
    return this.abortingOnFailure(async () => {
      while (this.waiting.length > partBytesAt(this.partCount)) await this.sendPart(partBytesAt(this.partCount));
    });
  }

  close(): Promise<void> {
    return this.abortingOnFailure(async () => {
      if (this.upload === undefined) {
        if (this.bucket.unfinishedKeys.has(this.key)) await abortUploadsOf(this.bucket, this.key);
        return this.bucket.put(this.key, this.waiting.take(), this.bucket.storageClass);
      }
      await this.sendPart(this.waiting.length);
      await Promise.all(this.inFlight);
      await this.upload.complete();
    });
  }

  async abort(): Promise<void> {
    // A part that lands after the abort would be kept, and billed.
    await Promise.allSettled(this.inFlight);
    await this.upload?.abort();
  }

  private async sendPart(length: number): Promise<void> {
    this.upload ??= await MultipartUpload.start(this.bucket, this.key, this.bucket.storageClass);
    if (this.inFlight.length === PARTS_IN_FLIGHT) await this.inFlight.shift();
    this.inFlight.push(awaitedLater(this.upload.sendPart(this.partCount++, this.waiting.take(length))));
  }

  private async abortingOnFailure(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      await this.abort();
      throw error;
    }
  }
}
