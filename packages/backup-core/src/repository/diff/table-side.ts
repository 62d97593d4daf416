import { type Batch, projectBatch } from '../../model/batch.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import { DeviceStream } from '../../model/device-stream.js';
import type { ColumnSchema, Table } from '../../model/entity.js';
import type { TimeSet } from '../../model/time-set.js';
import { usage } from '../../util/errors.js';
import type { BlockRecord } from '../manifest.js';
import type { Both } from '../../util/both.js';
import type { Comparison } from './comparison.js';
import { tagNamesOf } from './declarations.js';
import type { Stored } from './pair-entries.js';
import { inDeviceOrder } from './sorted-devices.js';
import { TableBlocks } from './table-blocks.js';

const LACKING_TAG: ColumnSchema = { name: '', type: 'STRING', role: 'tag' };

/** What must be read of a table in one backup. */
export interface TableReading {
  readonly side: keyof Both<unknown>;
  readonly stored: Stored;
  readonly blocks: readonly BlockRecord[];
  readonly rosterBlocks: readonly BlockRecord[];
  /** Those of both backups. A device has null for a tag that its table lacks. */
  readonly tags: readonly string[];
  readonly times: TimeSet;
}

/** A table in one backup, device by device: those with rows, and those of its roster. */
export class TableSide {
  /** A batch whose last row has the attributes of the device that was last taken. Undefined if it was not there. */
  described: Batch | undefined;
  private previous: DeviceKey | undefined;

  private constructor(
    private readonly name: string,
    private readonly rows: DeviceStream,
    private readonly roster: DeviceStream,
    private readonly blocks: TableBlocks | undefined,
  ) {}

  /** The caller closes it. */
  static async open(reading: TableReading, comparison: Comparison): Promise<TableSide> {
    const { side, stored, tags, times } = reading;
    const { timeless, signal } = comparison;
    const snapshot = comparison.snapshots[side];
    const joint = withTags(stored.chosen as Table, tags);
    const ownTags = tagNamesOf(stored.chosen);
    const isTagOrderKept = tags.filter((name) => ownTags.includes(name)).every((name, at) => name === ownTags[at]);
    const sorted = (read: () => AsyncIterable<Batch>): AsyncIterable<Batch> =>
      isTagOrderKept && !comparison.mayBeUnsorted[side] ? read() : inDeviceOrder(read);

    const blocks = snapshot ? undefined : new TableBlocks(stored, reading.blocks, joint, timeless, signal);
    async function* readRows(): AsyncGenerator<Batch> {
      if (blocks) yield* blocks.rows();
      if (snapshot) for await (const batch of snapshot.read([stored], times)) yield projectBatch(batch, joint);
    }
    async function* readRoster(): AsyncGenerator<Batch> {
      const { roster } = stored;
      if (!roster) return;
      yield* new TableBlocks(
        roster,
        reading.rosterBlocks,
        withTags(roster.chosen as Table, tags),
        timeless,
        signal,
      ).rows();
    }
    const rows = await DeviceStream.open(sorted(readRows));
    try {
      return new TableSide(joint.name, rows, await DeviceStream.open(sorted(readRoster)), blocks);
    } catch (error) {
      await rows.close();
      throw error;
    }
  }

  /** The devices that come next in its rows and in its roster. */
  get next(): DeviceKey[] {
    return [this.rows, this.roster].flatMap(({ next }) => (next ? [next.key] : []));
  }

  /** The rows of a device that is not later than any of `next`. They must be read to their end. */
  async *take(device: DeviceKey): AsyncGenerator<Batch> {
    if (this.previous && compareDevices(this.previous, device) >= 0)
      throw usage(
        `the devices of ${this.name} are not in the order of their tags, and so cannot be compared`,
        'Restore that backup, and back the table up again. Or leave it out with --exclude.',
      );
    this.previous = device;
    this.described = undefined;
    const isAt = ({ next }: DeviceStream): boolean => next !== undefined && compareDevices(next.key, device) === 0;
    for await (const batch of isAt(this.rows) ? this.rows.take() : []) {
      this.described = batch;
      yield batch;
    }
    for await (const batch of isAt(this.roster) ? this.roster.take() : []) this.described = batch;
  }

  breaksOf(device: DeviceKey): bigint[] {
    return this.blocks?.breaksOf(device) ?? [];
  }

  /** Whether a device that was taken has rows in the blocks that both backups have. */
  async goesOn(device: DeviceKey): Promise<boolean> {
    return (await this.blocks?.goesOn(device)) ?? false;
  }

  async close(): Promise<void> {
    await Promise.all([this.rows.close(), this.roster.close()]);
  }
}

/** The table with these tags first. One that it lacks gets a name that no column has, and so is null in its rows. */
function withTags(table: Table, tags: readonly string[]): Table {
  const tagNamed = (name: string): ColumnSchema =>
    table.columns.find((column) => column.role === 'tag' && column.name === name) ?? LACKING_TAG;
  return { ...table, columns: [...tags.map(tagNamed), ...table.columns.filter(({ role }) => role !== 'tag')] };
}
