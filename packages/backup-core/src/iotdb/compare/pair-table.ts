import { type Batch, countPoints, projectBatch } from '../../model/batch.js';
import { compareDevices, type DeviceKey, idOf } from '../../model/device-order.js';
import { DeviceStream } from '../../model/device-stream.js';
import type { Table } from '../../model/entity.js';
import { deviceAt } from '../../model/row-key.js';
import type { TimeSet } from '../../model/time-set.js';
import { chunksOf } from '../../util/async.js';
import { sumOf } from '../../util/collections.js';
import { withPlace } from '../../util/errors.js';
import type { Server } from '../server.js';
import { readTable, type TableRequest } from '../tables/read-table.js';
import type { Rows } from './compare-device.js';
import { type DeviceWithRows, takeSeveral } from './held-devices.js';
import { type Counterparts, withJointColumns } from './matched-entity.js';

const UNMET_AT_ONCE = 1000;

/** Must read both sides to their ends. */
type Visit = (key: DeviceKey, source: Rows, server: Rows) => Promise<void>;

/**
 * Visits the devices of a table, or of its roster, with their rows on both sides. While the source keeps to the server's
 * order of devices, each side is read once. If it does not, as when its tags stand in another order, the server is asked
 * for its other devices by name. In each method, `source` has the rows under the joint entity.
 */
export class TablePairing {
  /** Each device that the server has and the source has not shown so far. */
  private readonly unmet: Map<string, { readonly key: DeviceKey; readonly points: number }> = new Map();
  /** Those that were visited by name, if a roster is to follow. */
  private met: Set<string> | undefined;

  constructor(
    private readonly server: Server,
    private readonly matched: Counterparts,
    private readonly times: TimeSet,
    private readonly visit: Visit,
  ) {}

  /** Visits the source's devices. Returns the points of those that only the server has, and that pass `isOwn`. */
  async pairAndCount(source: AsyncIterable<Batch>, isOwn?: TableRequest['isWanted']): Promise<number> {
    await DeviceStream.over(source, async (ours) => {
      if (!this.matched.held) return this.pairWithNothing(ours);
      // The server lists every device, so a roster is worth that only if it has one.
      if (!ours.next && this.isRoster) return;
      await DeviceStream.over(this.read({ isWanted: isOwn }), (theirs) => this.pairInOrder(ours, theirs));
      await this.pairRest(ours);
    });
    return sumOf([...this.unmet.values()], ({ points }) => points);
  }

  /** Visits the source's devices, and then those that only the server has. */
  async pairAll(source: AsyncIterable<Batch>): Promise<void> {
    await this.pairAndCount(source);
    await this.pairWithoutRows(Array.from(this.unmet.values(), ({ key }) => key));
  }

  /** Visits the source's devices, and reads no others. `roster` may name further ones, of which the source has no row. */
  async pairByName(source: AsyncIterable<Batch>, roster?: AsyncIterable<Batch>): Promise<void> {
    const { held, joint } = this.matched;
    if (!held) return DeviceStream.over(source, (ours) => this.pairWithNothing(ours));
    if (roster) this.met = new Set();
    await DeviceStream.over(source, (ours) => this.pairRest(ours));
    for await (const batch of roster ?? []) {
      const devices = projectBatch(batch, joint);
      const keys = Array.from(batch.times, (_, row) => deviceAt(devices, row));
      await this.pairWithoutRows(keys.filter((key) => !this.met?.has(idOf(key))));
    }
  }

  private async pairWithoutRows(keys: readonly DeviceKey[]): Promise<void> {
    const entity = this.matched.joint;
    for (const some of chunksOf(keys, UNMET_AT_ONCE))
      await this.pairNamed(some.map((key) => ({ entity, key, rows: [] })));
  }

  private async pairRest(ours: DeviceStream): Promise<void> {
    while (ours.next) {
      const { whole, open } = await takeSeveral(ours);
      if (whole.length > 0) await this.pairNamed(whole);
      if (open) await this.pairNamed([open]);
    }
  }

  private get isRoster(): boolean {
    return this.matched.source.kind === 'roster';
  }

  private async pairWithNothing(ours: DeviceStream): Promise<void> {
    if (this.isRoster) return;
    while (ours.next) await this.visit(ours.next.key, ours.take(), []);
  }

  private async pairInOrder(ours: DeviceStream, theirs: DeviceStream): Promise<void> {
    for (let last: DeviceKey | undefined; ours.next && (!last || compareDevices(last, ours.next.key) < 0);) {
      last = ours.next.key;
      while (theirs.next && compareDevices(theirs.next.key, last) < 0) await this.noteUnmet(theirs.next.key, theirs);
      await this.pairNext({ ...ours.next, rows: ours.take() }, theirs);
    }
    while (theirs.next && !this.isRoster) await this.noteUnmet(theirs.next.key, theirs);
  }

  private pairNamed(devices: readonly DeviceWithRows[]): Promise<void> {
    const sorted = devices.toSorted((left, right) => compareDevices(left.key, right.key));
    return DeviceStream.over(this.read({ devices: sorted.map(({ key }) => key) }), async (theirs) => {
      for (const device of sorted) {
        this.unmet.delete(idOf(device.key));
        this.met?.add(idOf(device.key));
        while (theirs.next && compareDevices(theirs.next.key, device.key) < 0) await theirs.skip();
        await this.pairNext(device, theirs);
      }
    });
  }

  private async pairNext({ key, rows }: DeviceWithRows, theirs: DeviceStream): Promise<void> {
    const isHeld = theirs.next !== undefined && compareDevices(theirs.next.key, key) === 0;
    await this.visit(key, rows, isHeld ? theirs.take() : []);
  }

  private async noteUnmet(key: DeviceKey, theirs: DeviceStream): Promise<void> {
    let points = 0;
    for await (const batch of theirs.take()) points += countPoints(batch);
    if (!this.isRoster) this.unmet.set(idOf(key), { key, points });
  }

  private async *read(choice: Pick<TableRequest, 'devices' | 'isWanted'>): AsyncGenerator<Batch> {
    const { server, matched } = this;
    // With no times, a roster has every device.
    const request = { times: this.isRoster ? [] : this.times, tags: matched.tags, ...choice };
    try {
      yield* withJointColumns(matched, readTable(server, matched.held as Table, request));
    } catch (error) {
      throw withPlace(matched.source.name, error);
    }
  }
}
