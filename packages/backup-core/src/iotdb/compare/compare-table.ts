import { type Batch, countPoints } from '../../model/batch.js';
import { compareDevices, type DeviceKey, idOf } from '../../model/device-order.js';
import { DeviceStream } from '../../model/device-stream.js';
import type { Table } from '../../model/entity.js';
import type { TimeSet } from '../../model/time-set.js';
import { withPlace } from '../../util/errors.js';
import type { Server } from '../server.js';
import { readTable } from '../tables/read-table.js';
import { compareDevice, type DeviceComparison } from './compare-device.js';
import { type DeviceWithRows, takeSeveral } from './held-devices.js';
import { type MatchedEntity, withJointColumns } from './matched-entity.js';

/**
 * Compares a table, or its roster, device by device. While the source keeps to the server's order of devices, each side
 * is read once. If it does not, as when its tags stand in another order, the server is asked for its other devices by name.
 */
export class TableComparison {
  /** The points of each device that the server has and the source has not shown so far. */
  private readonly unmet: Map<string, number> = new Map();

  constructor(
    private readonly server: Server,
    private readonly matched: MatchedEntity,
    private readonly times: TimeSet,
    private readonly found: (key: DeviceKey, comparison: DeviceComparison) => void,
  ) {}

  /** `source` has the rows under the joint entity. Returns the points of the devices that only the server has. */
  async run(source: AsyncIterable<Batch>): Promise<number> {
    await DeviceStream.over(source, async (ours) => {
      if (!this.matched.held) return this.compareWithNothing(ours);
      // The server lists every device, so a roster is worth that only if it has one.
      if (!ours.next && this.isRoster) return;
      await DeviceStream.over(this.read(), (theirs) => this.compareInOrder(ours, theirs));
      while (ours.next) {
        const { whole, open } = await takeSeveral(ours);
        if (whole.length > 0) await this.compareByName(whole);
        if (open) await this.compareByName([open]);
      }
    });
    let points = 0;
    for (const count of this.unmet.values()) points += count;
    return points;
  }

  private get isRoster(): boolean {
    return this.matched.source.kind === 'roster';
  }

  private async compareWithNothing(ours: DeviceStream): Promise<void> {
    if (this.isRoster) return;
    while (ours.next) this.found(ours.next.key, await compareDevice(this.matched, ours.take(), []));
  }

  private async compareInOrder(ours: DeviceStream, theirs: DeviceStream): Promise<void> {
    for (let last: DeviceKey | undefined; ours.next && (!last || compareDevices(last, ours.next.key) < 0);) {
      last = ours.next.key;
      while (theirs.next && compareDevices(theirs.next.key, last) < 0) await this.noteUnmet(theirs.next.key, theirs);
      await this.compareNext({ ...ours.next, rows: ours.take() }, theirs);
    }
    while (theirs.next && !this.isRoster) await this.noteUnmet(theirs.next.key, theirs);
  }

  private compareByName(devices: readonly DeviceWithRows[]): Promise<void> {
    const sorted = devices.toSorted((left, right) => compareDevices(left.key, right.key));
    return DeviceStream.over(this.read(sorted.map(({ key }) => key)), async (theirs) => {
      for (const device of sorted) {
        this.unmet.delete(idOf(device.key));
        while (theirs.next && compareDevices(theirs.next.key, device.key) < 0) await theirs.skip();
        await this.compareNext(device, theirs);
      }
    });
  }

  private async compareNext({ key, rows }: DeviceWithRows, theirs: DeviceStream): Promise<void> {
    const isHeld = theirs.next !== undefined && compareDevices(theirs.next.key, key) === 0;
    this.found(key, await compareDevice(this.matched, rows, isHeld ? theirs.take() : []));
  }

  private async noteUnmet(key: DeviceKey, theirs: DeviceStream): Promise<void> {
    let points = 0;
    for await (const batch of theirs.take()) points += countPoints(batch);
    if (points > 0) this.unmet.set(idOf(key), points);
  }

  private async *read(devices?: readonly DeviceKey[]): AsyncGenerator<Batch> {
    const { server, matched } = this;
    // With no times, a roster has every device.
    const request = { times: this.isRoster ? [] : this.times, tags: matched.tags, devices };
    try {
      yield* withJointColumns(matched, readTable(server, matched.held as Table, request));
    } catch (error) {
      throw withPlace(matched.source.name, error);
    }
  }
}
