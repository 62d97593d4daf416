import type { Entity } from '../model/entity.js';
import type { Selection } from '../selection/selection.js';
import { awaitedLater } from '../util/async.js';
import type { Server } from './server.js';
import { listTables, rosterOf } from './tables/list-tables.js';
import { listDevices } from './tree/list-devices.js';

/**
 * The chosen entities of a server, in natural order: devices, then tables. A `quick` listing has only the names, types
 * and roles of columns, and is not checked for being whole.
 */
export async function listEntities(
  server: Server,
  selection: Selection,
  effort: 'full' | 'quick' = 'full',
): Promise<Entity[]> {
  const isFull = effort === 'full';
  const tables = awaitedLater(
    selection.tables.length === 0
      ? Promise.resolve([])
      : listTables(
          server,
          (database, table) => selection.hasTable(database, table),
          (database) => selection.tables.some((pattern) => pattern.touches(database)),
        ),
  );
  const devices = await listDevices(server, {
    patterns: selection.paths,
    wanted: (name) => selection.hasDevice(name) && selection.isInShard({ kind: 'device', name }),
    isShard: selection.shard !== undefined,
    counted: isFull,
    namesOnly: !isFull,
    labelled: (isFull && selection.wantsStructure) || selection.looksAtLabels,
  });
  const chosenTables = (await tables).flatMap((table) => selection.entity(table) ?? []);
  return [
    ...devices.flatMap((device) => selection.entity(device) ?? []),
    ...chosenTables.flatMap((table) => [table, rosterOf(table) ?? []].flat()),
  ];
}
