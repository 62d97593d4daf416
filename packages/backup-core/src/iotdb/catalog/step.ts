import type { DatabaseProperties } from '../../catalog/catalog.js';
import type { Server } from '../server.js';
import type { Dialect } from '../session.js';
import { tolerating } from '../status.js';

/** One part of a restore, planned. Each half may be repeated, broken off, or raced by another shard. */
export interface CatalogStep {
  beforeData?(): Promise<void>;
  afterData?(): Promise<void>;
}

/** The status codes that only the catalog's statements meet. */
export const CATALOG_STATUS = {
  pathExists: 506,
  metadata: 507,
  noSuchPath: 508,
  templateNotSet: 513,
  templateConflict: 516,
  templateNotActive: 524,
  databaseConflict: 529,
  userExists: 805,
  userHasRole: 806,
  userLacksRole: 807,
  noSuchRole: 808,
  roleExists: 809,
  queryExists: 1402,
} as const;

/** Runs a statement. The `harmless` codes mean that it is done. */
export function change(server: Server, sql: string, dialect: Dialect, ...harmless: number[]): Promise<void> {
  return tolerating(server.execute(sql, dialect), ...harmless);
}

const PROPERTY_NAMES: Readonly<Record<keyof DatabaseProperties, string>> = {
  timePartitionInterval: 'time partition interval',
  timePartitionOrigin: 'time partition origin',
  schemaReplicationFactor: 'schema replication factor',
  dataReplicationFactor: 'data replication factor',
  needLastCache: 'need_last_cache',
};

/** The properties that a statement can set. The rest are the cluster's. */
export function settableProperties({ timePartitionInterval, needLastCache }: DatabaseProperties): string {
  const interval = timePartitionInterval && `time_partition_interval=${timePartitionInterval}`;
  return [interval, needLastCache === false && 'need_last_cache=false'].filter(Boolean).join(', ');
}

/** A notice, if a database on the target is not as it was. */
export function propertyNotices(name: string, wanted: DatabaseProperties, found: DatabaseProperties): string[] {
  const withCache = (each: DatabaseProperties): Record<string, unknown> => ({ needLastCache: true, ...each });
  const [was, is] = [withCache(wanted), withCache(found)];
  const differences = Object.entries(PROPERTY_NAMES)
    .filter(([key]) => key in was && key in is && was[key] !== is[key])
    .map(([key, label]) => `${label} ${String(is[key])}, not ${String(was[key])}`);
  return differences.length > 0 ? [`on the target, the database ${name} has ${differences.join('; ')}`] : [];
}
