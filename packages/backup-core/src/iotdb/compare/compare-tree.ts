import type { Batch } from '../../model/batch.js';
import { DeviceStream } from '../../model/device-stream.js';
import type { Device, Entity } from '../../model/entity.js';
import type { EntityReader } from '../entity-reader.js';
import { planGroups } from '../tree/plan-groups.js';
import { compareDevice, type DeviceComparison, type Rows } from './compare-device.js';
import { type DeviceWithRows, takeSeveral } from './held-devices.js';
import { type MatchedEntity, withJointColumns } from './matched-entity.js';

type Found = (matched: MatchedEntity, comparison: DeviceComparison) => void;

/** Reads each side once. `source` has the rows of all the entities, under their joint entities. */
export async function compareTree(
  reader: EntityReader,
  entities: readonly MatchedEntity[],
  source: AsyncIterable<Batch>,
  found: Found,
): Promise<void> {
  const unmet = new Map(entities.map((matched) => [matched.joint, matched]));
  const meet = (devices: readonly DeviceWithRows[]): Map<MatchedEntity, Rows> => {
    const rows = new Map(devices.map((device) => [unmet.get(device.entity) as MatchedEntity, device.rows]));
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
  await compareGroups(reader, new Map(Array.from(unmet.values(), (matched) => [matched, []])), found);
}

async function compareGroups(reader: EntityReader, left: Map<MatchedEntity, Rows>, found: Found): Promise<void> {
  const byHeld = new Map<Entity, MatchedEntity>();
  for (const matched of left.keys()) if (matched.held) byHeld.set(matched.held, matched);
  for (const group of planGroups([...byHeld.keys()] as Device[])) {
    await DeviceStream.over(reader.read(group, {}), async (theirs) => {
      while (theirs.next) {
        const matched = byHeld.get(theirs.next.entity) as MatchedEntity;
        found(matched, await compareDevice(matched, left.get(matched) ?? [], withJointColumns(matched, theirs.take())));
        left.delete(matched);
      }
    });
  }
  for (const [matched, rows] of left) found(matched, await compareDevice(matched, rows, []));
}
