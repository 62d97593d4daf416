import type { Origin } from '../../pipeline/source.js';
import { stepsOf } from '../../selection/history.js';
import { Selection } from '../../selection/selection.js';
import { usage } from '../../util/errors.js';
import type { Server } from '../server.js';

/** A copy must not remove points from what it reads. */
export async function checkApart(server: Server, origin: Origin): Promise<void> {
  if (origin.server?.identity !== server.identity && origin.server?.address !== server.address) return;
  const read = new Selection(stepsOf(origin.selection)[0], origin.precision, 0);
  for await (const entity of origin.entities()) {
    const isRead =
      entity.kind === 'device'
        ? read.hasDevice(entity.name) || read.entity(entity) !== undefined
        : read.hasTable(entity.database, entity.table);
    if (!isRead) continue;
    throw usage(
      `the source and the target are one cluster, and ${entity.name} is among what the copy reads`,
      'Copy to another server, or --rename to a place that is not chosen.',
    );
  }
}
