import type { Batch } from '../../model/batch.js';
import { DeviceStream } from '../../model/device-stream.js';
import type { Device, Entity } from '../../model/entity.js';
import type { EntityReader } from '../entity-reader.js';
import { planGroups } from '../tree/plan-groups.js';
import type { Rows } from './compare-device.js';
import { type DeviceWithRows, takeSeveral } from './held-devices.js';
import { type Counterparts, withJointColumns } from './matched-entity.js';

/** Must read both sides to their ends. */
type Visit<T> = (matched: T, source: Rows, server: Rows) => Promise<void>;

/** Visits each device with its rows on both sides, which it reads once. `source` has the rows of all the entities, under their joint entities. */
export async function pairDevices<T extends Counterparts>(
  reader: EntityReader,
  entities: readonly T[],
  source: AsyncIterable<Batch>,
  visit: Visit<T>,
): Promise<void> {
  const unmet = new Map(entities.map((matched) => [matched.joint, matched]));
  const meet = (devices: readonly DeviceWithRows[]): Map<T, Rows> => {
    const rows = new Map(devices.map((device) => [unmet.get(device.entity) as T, device.rows]));
    for (const { entity } of devices) unmet.delete(entity);
    return rows;
  };
  await DeviceStream.over(source, async (ours) => {
    while (ours.next) {
      const { whole, open } = await takeSeveral(ours);
      await pairGroups(reader, meet(whole), visit);
      if (open) await pairGroups(reader, meet([open]), visit);
    }
  });
  await pairGroups(reader, new Map(Array.from(unmet.values(), (matched) => [matched, []])), visit);
}

async function pairGroups<T extends Counterparts>(
  reader: EntityReader,
  left: Map<T, Rows>,
  visit: Visit<T>,
): Promise<void> {
  const byHeld = new Map<Entity, T>();
  for (const matched of left.keys()) if (matched.held) byHeld.set(matched.held, matched);
  for (const group of planGroups([...byHeld.keys()] as Device[])) {
    await DeviceStream.over(reader.read(group, {}), async (theirs) => {
      while (theirs.next) {
        const matched = byHeld.get(theirs.next.entity) as T;
        await visit(matched, left.get(matched) ?? [], withJointColumns(matched, theirs.take()));
        left.delete(matched);
      }
    });
  }
  for (const [matched, rows] of left) await visit(matched, rows, []);
}
