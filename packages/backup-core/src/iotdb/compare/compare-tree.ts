import type { Batch } from '../../model/batch.js';
import { DeviceStream } from '../../model/device-stream.js';
import type { Device, Entity } from '../../model/entity.js';
import type { EntityReader } from '../entity-reader.js';
import { planGroups } from '../tree/plan-groups.js';
import { compareDevice, type DeviceComparison, type Rows } from './compare-device.js';
import { type DeviceWithRows, takeSeveral } from './held-devices.js';
import { type Pair, underJoint } from './pair.js';

type Found = (pair: Pair, comparison: DeviceComparison) => void;

/** Reads each side once. `source` has the rows of all the pairs, under their joint entities. */
export async function compareTree(
  reader: EntityReader,
  pairs: readonly Pair[],
  source: AsyncIterable<Batch>,
  found: Found,
): Promise<void> {
  const unmet = new Map(pairs.map((pair) => [pair.joint, pair]));
  const meet = (devices: readonly DeviceWithRows[]): Map<Pair, Rows> => {
    const rows = new Map(devices.map((device) => [unmet.get(device.entity) as Pair, device.rows]));
    for (const { entity } of devices) unmet.delete(entity);
    return rows;
  };
  await DeviceStream.over(source, async (ours) => {
    while (ours.next) {
      const { whole, open } = await takeSeveral(ours);
      await compareGroups(reader, meet(whole), found);
      if (open) await compareGroups(reader, meet([open]), found);
    }
  });
  await compareGroups(reader, new Map(Array.from(unmet.values(), (pair) => [pair, []])), found);
}

async function compareGroups(reader: EntityReader, left: Map<Pair, Rows>, found: Found): Promise<void> {
  const byHeld = new Map<Entity, Pair>();
  for (const pair of left.keys()) if (pair.held) byHeld.set(pair.held, pair);
  for (const group of planGroups([...byHeld.keys()] as Device[])) {
    await DeviceStream.over(reader.read(group, {}), async (theirs) => {
      while (theirs.next) {
        const pair = byHeld.get(theirs.next.entity) as Pair;
        found(pair, await compareDevice(pair, left.get(pair) ?? [], underJoint(pair, theirs.take())));
        left.delete(pair);
      }
    });
  }
  for (const [pair, rows] of left) found(pair, await compareDevice(pair, rows, []));
}
