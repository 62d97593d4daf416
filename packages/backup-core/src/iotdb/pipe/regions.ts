import { quoteIdentifier, quoteText, sqlPath } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { isStatus, ServerError, STATUS } from '../status.js';
import { hasPartition } from './partition-range.js';
import type { PipeScope } from './scope.js';

export interface Region {
  readonly database: string;
  /** The DataNode that sends its files. Undefined while no replica that runs leads it. */
  readonly leader: number | undefined;
  readonly replicas: number;
}

/** The data regions of some databases, by id. */
export type Regions = ReadonlyMap<number, Region>;

const SERVING = /^(?:Running|ReadOnly)/;

export async function readRegions(server: Server, scopes: readonly PipeScope[]): Promise<Regions> {
  const databases = new Set(scopes.flatMap((scope) => scope.databases));
  const regions = new Map<number, Region>();
  for (const dialect of new Set(scopes.map((scope) => scope.dialect))) {
    for (const row of await server.list('show data regions', dialect)) {
      const [id, database] = [Number(row.RegionId), String(row.Database)];
      const leads = row.Role === 'Leader' && SERVING.test(String(row.Status));
      if (!databases.has(database)) continue;
      const { leader, replicas = 0 } = regions.get(id) ?? {};
      regions.set(id, { database, leader: leads ? Number(row.DataNodeId) : leader, replicas: replicas + 1 });
    }
  }
  return regions;
}

/** Closes the files that are being written, so that they last and the server measures them. Only the leaders must succeed. */
export function flush(server: Server, { dialect, databases }: PipeScope, regions: Regions): Promise<void> {
  const leaders = new Set([...regions.values()].map(({ leader }) => leader));
  return server.run(async (session) => {
    try {
      await session.execute(`flush ${databases.map(dialect === 'tree' ? sqlPath : quoteIdentifier).join()}`);
    } catch (error) {
      const said = error instanceof ServerError ? error.failures.map(({ message }) => message).join() : '';
      const failed = Array.from(said.matchAll(/on DataNode: \{id=(\d+)/g), (match) => Number(match[1]));
      if (failed.length === 0 || leaders.has(undefined) || failed.some((node) => leaders.has(node))) throw error;
    }
  }, dialect);
}

export function partitionKey(region: number, partition: string): string {
  return `time partition ${partition} of region ${region}`;
}

/** Whether a measure has some bytes of each database. One that is silent about a database confirms none of its files. */
export function measuresEachDatabase(sizes: ReadonlyMap<string, number>, regions: Regions): boolean {
  const regionOf = (key: string): number => Number(key.slice(key.lastIndexOf(' ')));
  const measured = new Set([...sizes.keys()].map((key) => regions.get(regionOf(key))?.database));
  return [...regions.values()].every(({ database }) => measured.has(database));
}

/** By `partitionKey`, the bytes that each leader holds in closed files. Undefined if the server is too old to say. */
export async function measurePartitions(
  server: Server,
  scopes: readonly PipeScope[],
  regions: Regions,
): Promise<Map<string, number> | undefined> {
  const sizes = new Map<string, number>();
  try {
    for (const scope of scopes) {
      for (const row of await server.list(usageQuery(scope), scope.dialect)) {
        const [node, region, partition, bytes] = Object.values(row).slice(-4);
        if (regions.get(Number(region))?.leader !== Number(node) || Number(bytes) === 0) continue;
        if (!hasPartition(scope.partitions ?? {}, BigInt(String(partition)))) continue;
        const key = partitionKey(Number(region), String(partition));
        sizes.set(key, (sizes.get(key) ?? 0) + Number(bytes));
      }
    }
    return sizes;
  } catch (error) {
    if (isStatus(error, STATUS.syntax, STATUS.semantic, STATUS.noSuchTable, STATUS.noSuchDatabase)) return undefined;
    throw error;
  }
}

function usageQuery({ dialect, databases: [database], isAll }: PipeScope): string {
  if (dialect === 'tree') return `show disk_usage from ${isAll ? 'root' : sqlPath(database)}.**`;
  const where = isAll ? '' : ` where database = ${quoteText(database)}`;
  return `select datanode_id, region_id, time_partition, size_in_bytes from information_schema.table_disk_usage${where}`;
}
