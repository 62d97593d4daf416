import { expect } from '@jest/globals';
import { readCatalog } from '../../packages/backup-core/src/iotdb/catalog/read-catalog.js';
import { planCatalogRestore } from '../../packages/backup-core/src/iotdb/catalog/restore-catalog.js';
import { checkRelease } from '../../packages/backup-core/src/iotdb/restore/check-release.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { Catalog } from '../../packages/backup-core/src/catalog/catalog.js';
import { selectCatalog } from '../../packages/backup-core/src/catalog/select-catalog.js';
import type { Entity } from '../../packages/backup-core/src/model/entity.js';
import { Selection, type SelectionOptions } from '../../packages/backup-core/src/selection/selection.js';
import { run } from '../support/iotdb.js';

export { erase, lines, open, run } from '../support/iotdb.js';

export const PASSWORD = 'Catalog-pass-123';
export const CENTURY = '3153600000000';
export const DAY = '86400000';
export const T0 = 1_700_000_000_000n;

export const select = (options: SelectionOptions) => new Selection(options, 'ms', Date.now());

export async function catalogOf(
  server: Server,
  options: SelectionOptions = { all: true },
  entities: Entity[] = [],
  notices: string[] = [],
) {
  const selection = select(options);
  return selectCatalog(
    await readCatalog(server, selection, (_, message) => notices.push(message)),
    selection,
    entities,
  );
}

export function device(name: string, first = T0): Entity {
  return {
    kind: 'device',
    name,
    aligned: false,
    columns: [{ name: 's', type: 'INT32' }],
    extent: { first, last: first, points: 1 },
  };
}

export function table(database: string, name: string, first = T0): Entity {
  return {
    ...device('', first),
    kind: 'table',
    name: `${database}.${name}`,
    database,
    table: name,
    timeColumn: 'time',
  };
}

export interface Restoring {
  entities?: Entity[];
  ttl?: 'apply' | 'skip';
  notices?: string[];
}

export async function plan(server: Server, catalog: Catalog, { entities = [], ttl, notices = [] }: Restoring = {}) {
  const origin = { label: 'test', identity: 'test', precision: 'ms' as const, selection: {}, totals: { entities: 0 } };
  Object.assign(server, { warn: (_: string, message: string) => notices.push(message) });
  const whole = { ...origin, catalog: JSON.parse(JSON.stringify(catalog)), entities: () => entities };
  await checkRelease(server, whole, ttl !== 'skip');
  return planCatalogRestore(server, whole, { ttl });
}

/** Runs `data` between the two halves, and returns the notices. */
export async function restore(server: Server, catalog: Catalog, options: Restoring = {}, ...data: string[]) {
  const notices: string[] = [];
  const planned = await plan(server, catalog, { ...options, notices });
  await planned.beforeData();
  await run(server, ...data);
  await planned.afterData();
  return notices;
}

export function failure(code: string, message: RegExp) {
  return { code, message: expect.stringMatching(message) };
}
