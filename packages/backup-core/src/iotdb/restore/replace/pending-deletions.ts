import { type Batch, batchBytes, concatBatches } from '../../../model/batch.js';
import type { DeviceKey } from '../../../model/device-order.js';
import { type Device, type Entity, type Table, tagSchemas } from '../../../model/entity.js';
import { appendTo } from '../../../util/collections.js';
import { withPlace } from '../../../util/errors.js';
import type { Server } from '../../server.js';
import { STATUS, tolerating } from '../../status.js';
import { type DeletedRows, deleteRows } from '../../tables/delete-rows.js';
import { writeTableRows } from '../../tables/write-table.js';
import { deletePoints } from '../../tree/delete-points.js';
import { writeTablets } from '../../tree/write-tablets.js';
import type { Deletion } from './plan-deletions.js';

const MOST_PENDING = 50;
const MOST_SURVIVOR_BYTES = 1 << 20;

interface Pending extends Deletion {
  readonly entity: Entity;
  readonly device: DeviceKey;
}

/** Gathers deletions into few statements, and writes back at once what had to go with them. */
export class PendingDeletions {
  private pending: Pending[] = [];
  private survivorBytes: number = 0;

  /** `confirm` throws if the job may no longer delete. */
  constructor(
    private readonly server: Server,
    private readonly confirm: (() => void) | undefined,
  ) {}

  async add(entity: Entity, device: DeviceKey, deletion: Deletion): Promise<void> {
    this.pending.push({ ...deletion, entity, device });
    this.survivorBytes += deletion.survivors ? batchBytes(deletion.survivors) : 0;
    if (this.pending.length >= MOST_PENDING || this.survivorBytes >= MOST_SURVIVOR_BYTES) await this.send();
  }

  async send(): Promise<void> {
    const groups = new Map<Entity | string, Pending[]>();
    for (const each of this.pending)
      appendTo(groups, each.entity.kind === 'device' ? `${each.first} ${each.last}` : each.entity, each);
    [this.pending, this.survivorBytes] = [[], 0];
    for (const group of groups.values()) {
      const { entity } = group[0];
      this.confirm?.();
      try {
        await (entity.kind === 'device' ? this.sendOfDevices(group) : this.sendOfTable(entity, group));
      } catch (error) {
        throw withPlace(entity.name, error);
      }
    }
  }

  /** They are all of one range of times. */
  private async sendOfDevices(group: readonly Pending[]): Promise<void> {
    await deletePoints(
      this.server,
      group.map(({ entity, series }) => ({ device: entity.name, series })),
      group[0],
    );
    for (const aligned of [true, false]) {
      const batches = survivorsOf(group).filter(({ entity }) => (entity as Device).aligned === aligned);
      await unlessExpired(writeTablets(this.server, batches, aligned));
    }
  }

  private async sendOfTable(table: Table, group: readonly Pending[]): Promise<void> {
    const names = tagSchemas(table).map(({ name }) => name);
    const tagsOf = (device: DeviceKey): DeletedRows['tags'] => names.map((name, index) => [name, device[index]]);
    await deleteRows(
      this.server,
      table,
      group.map(({ device, first, last }) => ({ tags: tagsOf(device), first, last })),
    );
    const batches = survivorsOf(group);
    if (batches.length > 0) await unlessExpired(writeTableRows(this.server, concatBatches(batches)));
  }
}

function survivorsOf(group: readonly Pending[]): Batch[] {
  return group.flatMap(({ survivors }) => survivors ?? []);
}

/** A point may pass its TTL between being read and written back. The server stores the others. */
function unlessExpired(writing: Promise<void>): Promise<void> {
  return tolerating(writing, STATUS.outsideTtl);
}
