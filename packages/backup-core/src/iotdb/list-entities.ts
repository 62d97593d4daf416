import { crc32 } from 'node:zlib';
import type { Entity, Table } from '../model/entity.js';
import { parsePath } from '../model/path.js';
import type { Selection } from '../selection/selection.js';
import { awaitedLater } from '../util/async.js';
import { sumOf } from '../util/collections.js';
import type { Server } from './server.js';
import { listTables, rosterOf } from './tables/list-tables.js';
import { type DeviceQuery, listDevices, streamSeries } from './tree/list-devices.js';
import { devicesWithSeries } from './tree/list-series.js';

/** The chosen entities of a server, in natural order: devices, then tables. */
export async function listEntities(server: Server, selection: Selection): Promise<Entity[]> {
  const tables = awaitedLater(listChosenTables(server, selection));
  const labelled = selection.wantsStructure || selection.looksAtLabels;
  const devices = await listDevices(server, { ...(await queryOf(server, selection)), counted: true, labelled });
  return [
    ...devices.flatMap((device) => selection.entity(device) ?? []),
    ...(await tables).flatMap((table) => [table, rosterOf(table) ?? []].flat()),
  ];
}

/**
 * Whether the server still has just these entities, by the names, types and roles of their columns. It keeps no listing,
 * and checks none for being whole, so a no may be wrong.
 */
export async function stillHasEntities(
  server: Server,
  selection: Selection,
  entities: readonly Entity[],
): Promise<boolean> {
  const tables = awaitedLater(listChosenTables(server, selection));
  let balance = -sumOf(entities, checksumOf);
  await streamSeries(server, await queryOf(server, selection), {
    add(name, columns) {
      const chosen = selection.entity({ kind: 'device', name, aligned: false, columns });
      if (chosen) balance += checksumOf(chosen);
    },
  });
  return balance + sumOf(await tables, checksumOf) === 0;
}

/** The same whether a device's series come together or in several runs. Sums of ten million stay exact. */
function checksumOf({ kind, name, columns }: Entity): number {
  if (kind === 'roster') return 0;
  const own = crc32(name);
  const ofColumns = sumOf(
    columns,
    ({ name: column, type, role = '' }) => crc32(`${type} ${role} ${column}`, own) >>> 4,
  );
  return kind === 'table' ? ofColumns + (own >>> 4) : ofColumns;
}

async function queryOf(server: Server, selection: Selection): Promise<DeviceQuery> {
  const forSeries = await devicesWithSeries(server, selection.seriesPaths);
  // A pattern of series may match only in another shard, which the selection must see to know that it matches.
  const isForSeries = (name: string): boolean => forSeries.some((pattern) => pattern.matches(parsePath(name)));
  return {
    patterns: [...selection.paths, ...forSeries],
    wanted: (name) =>
      (selection.hasDevice(name) && selection.isInShard({ kind: 'device', name })) ||
      (isForSeries(name) && selection.mayHaveDevice(name)),
    isShard: selection.shard !== undefined,
    labelled: selection.looksAtLabels,
  };
}

async function listChosenTables(server: Server, selection: Selection): Promise<Table[]> {
  if (selection.tables.length === 0) return [];
  const tables = await listTables(
    server,
    (database, table) => selection.hasTable(database, table),
    (database) => selection.tables.some((pattern) => pattern.touches(database)),
  );
  return tables.flatMap((table) => selection.entity(table) ?? []);
}
