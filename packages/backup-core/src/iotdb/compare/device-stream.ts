import { type Batch, batchBytes, sliceBatch } from '../../model/batch.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import type { Entity } from '../../model/entity.js';
import { deviceStarts } from '../../model/row-key.js';
import { deviceAt } from '../tables/device-keys.js';
import type { Rows } from './compare-device.js';

const HELD_BYTES = 8 << 20;
const HELD_DEVICES = 2000;

/** A device of the tree, whose key is empty, or of a table. */
export interface DeviceName {
  readonly entity: Entity;
  readonly key: DeviceKey;
}

export interface DeviceWithRows extends DeviceName {
  readonly rows: Rows;
}

/** Gives the rows of a stream device by device. */
export class DeviceStream {
  /** Whose rows come next. Undefined at the end. */
  next: DeviceName | undefined;
  private batch: Batch | undefined;
  private starts: Int32Array = new Int32Array(0);
  private run: number = 0;

  private constructor(private readonly batches: AsyncIterator<Batch>) {}

  /** Closes the batches when `use` ends, however it does. */
  static async over(batches: AsyncIterable<Batch>, use: (stream: DeviceStream) => Promise<void>): Promise<void> {
    const stream = new DeviceStream(batches[Symbol.asyncIterator]());
    try {
      await stream.advance();
      await use(stream);
    } finally {
      await stream.batches.return?.();
    }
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

  /**
   * Some devices that are held whole, so that the server can be asked for them together and in its own order. If the
   * next one is too long for that it comes as `open`, and must be read before the stream is used again.
   */
  async takeSeveral(): Promise<{ whole: DeviceWithRows[]; open?: DeviceWithRows }> {
    const whole: DeviceWithRows[] = [];
    let bytes = 0;
    while (this.next && whole.length < HELD_DEVICES && bytes < HELD_BYTES) {
      const [device, rows] = [this.next, [] as Batch[]];
      while (this.isAt(device) && bytes < HELD_BYTES) {
        const piece = this.piece();
        rows.push(piece);
        bytes += batchBytes(piece);
        await this.advance();
      }
      if (this.isAt(device)) return { whole, open: { ...device, rows: this.takeAfter(rows) } };
      whole.push({ ...device, rows });
    }
    return { whole };
  }

  private async *takeAfter(held: Batch[]): AsyncGenerator<Batch> {
    yield* held.splice(0);
    yield* this.take();
  }

  private isAt({ entity, key }: DeviceName): boolean {
    return this.next?.entity === entity && compareDevices(this.next.key, key) === 0;
  }

  private piece(): Batch {
    return sliceBatch(this.batch as Batch, this.starts[this.run], this.starts[this.run + 1]);
  }

  private async advance(): Promise<void> {
    if (++this.run >= this.starts.length - 1) {
      const next = await this.batches.next();
      this.batch = next.done ? undefined : next.value;
      if (this.batch) this.starts = deviceStarts(this.batch);
      this.run = 0;
    }
    this.next = this.batch && { entity: this.batch.entity, key: deviceAt(this.batch, this.starts[this.run]) };
  }
}
