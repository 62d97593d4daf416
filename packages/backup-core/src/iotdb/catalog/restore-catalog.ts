import type { ColumnSchema } from '../../model/entity.js';
import { sqlPath } from '../../model/path.js';
import type { Origin } from '../../model/slice.js';
import type { Server } from '../server.js';
import { STATUS, tolerating } from '../status.js';

export interface CatalogRestore {
  beforeData(): Promise<void>;
  templateOf(devicePath: string): { name: string; aligned: boolean; columns: readonly ColumnSchema[] } | undefined;
  afterData(): Promise<void>;
}

export function planCatalogRestore(server: Server, origin: Origin, _options: { ttl?: 'apply' | 'skip' | undefined }): Promise<CatalogRestore> {
  return Promise.resolve({
    async beforeData(): Promise<void> {
      for (const { name } of origin.catalog.databases ?? [])
        await tolerating(server.execute(`create database ${sqlPath(name)}`), STATUS.databaseExists);
    },
    templateOf: () => undefined,
    afterData: () => Promise.resolve(),
  });
}
