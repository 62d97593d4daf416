import { type Batch, sliceBatch } from './batch.js';
import { compareDevices, type DeviceKey } from './device-order.js';
import type { Entity } from './entity.js';
import { deviceAt, deviceStarts } from './row-key.js';

/** A device of the tree, whose key is empty, or of a table. */
export interface KeyedDevice {
  readonly entity: Entity;
  readonly key: DeviceKey;
}

/** Gives the rows of a stream device by device. */
export class DeviceStream {
  /** Whose rows come next. Undefined at the end. */
  next: KeyedDevice | undefined;
  private batch: Batch | undefined;
  private starts: Int32Array = new Int32Array(0);
  private run: number = 0;

  private constructor(private readonly batches: AsyncIterator<Batch>) {}

  /** The caller closes it. */
  static async open(batches: AsyncIterable<Batch>): Promise<DeviceStream> {
    const stream = new DeviceStream(batches[Symbol.asyncIterator]());
    await stream.advance();
    return stream;
  }

  /** Closes the batches when `use` ends, however it does. */
  static async over(batches: AsyncIterable<Batch>, use: (stream: DeviceStream) => Promise<void>): Promise<void> {
    const stream = await DeviceStream.open(batches);
    await use(stream).finally(() => stream.close());
  }

  async close(): Promise<void> {
    await this.batches.return?.();
  }

  /** The rows of the next device, which must be read to their end. */
  async *take(): AsyncGenerator<Batch> {
    const device = this.next;
    while (device && this.isAt(device)) {
      yield this.piece();
      await this.advance();
    }
  }

  async skip(): Promise<void> {
    const device = this.next;
    while (device && this.isAt(device)) await this.advance();
  }

  /** In one table's rows: passes the devices before this one, and gives its first rows if it has any. */
  async seek(key: DeviceKey): Promise<Batch | undefined> {
    while (this.next && compareDevices(this.next.key, key) < 0) await this.advance();
    return this.next && compareDevices(this.next.key, key) === 0 ? this.piece() : undefined;
  }

  isAt({ entity, key }: KeyedDevice): boolean {
    return this.next?.entity === entity && compareDevices(this.next.key, key) === 0;
  }

  /** The next device's rows in the batch at hand. */
  piece(): Batch {
    return sliceBatch(this.batch as Batch, this.starts[this.run], this.starts[this.run + 1]);
  }

  /** Moves past `piece`. */
  async advance(): Promise<void> {
    if (++this.run >= this.starts.length - 1) {
      const next = await this.batches.next();
      this.batch = next.done ? undefined : next.value;
      if (this.batch) this.starts = deviceStarts(this.batch);
      this.run = 0;
    }
    this.next = this.batch && { entity: this.batch.entity, key: deviceAt(this.batch, this.starts[this.run]) };
  }
}
