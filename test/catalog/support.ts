import { expect } from '@jest/globals';
import { readCatalog } from '../../packages/backup-core/src/iotdb/catalog/read-catalog.js';
import { planCatalogRestore } from '../../packages/backup-core/src/iotdb/catalog/restore-catalog.js';
import { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { Catalog } from '../../packages/backup-core/src/model/catalog.js';
import { selectCatalog } from '../../packages/backup-core/src/model/catalog-selection.js';
import type { Entity } from '../../packages/backup-core/src/model/entity.js';
import { Selection, type SelectionOptions } from '../../packages/backup-core/src/model/selection.js';
import { afterThisFile } from '../support/clean-up.js';
import type { Login } from '../support/servers.js';

export const PASSWORD = 'Catalog-pass-123';
export const CENTURY = '3153600000000';
export const DAY = '86400000';
export const T0 = 1_700_000_000_000n;

export async function open({ host, port, user, password }: Login): Promise<Server> {
  const settings = { endpoints: [{ host, port }], user, password, patienceMs: 20_000 };
  const server = await Server.connect(settings, new AbortController().signal);
  afterThisFile(() => server.close());
  return server;
}

/** Runs statements; those that begin with `table:` in the table dialect. */
export async function run(server: Server, ...statements: string[]) {
  for (const text of statements) {
    await server.execute(text.replace(/^table: /, ''), text.startsWith('table: ') ? 'table' : 'tree');
  }
}

export async function lines(server: Server, text: string) {
  const rows = await server.list(text.replace(/^table: /, ''), text.startsWith('table: ') ? 'table' : 'tree');
  return rows.map((row) => Object.values(row).join('|')).sort();
}

export async function erase(server: Server) {
  const names = async (sql: string, column: string) =>
    (await server.list(sql)).map((row) => `\`${String(row[column]).replaceAll('`', '``')}\``);
  for (const name of await names('show cqs', 'CQId')) await run(server, `drop cq ${name}`);
  for (const name of await names('list user', 'User')) if (name !== '`root`') await run(server, `drop user ${name}`);
  for (const name of await names('list role', 'Role')) await run(server, `drop role ${name}`);
  for (const { Database } of await server.list('show databases', 'table'))
    if (Database !== 'information_schema') await run(server, `table: drop database "${Database}"`);
  if ((await lines(server, 'show databases')).length > 0) await run(server, 'drop database root.**');
  for (const name of await names('show schema templates', 'TemplateName'))
    await run(server, `drop schema template ${name}`);
  for (const { Device } of await server.list('show all ttl'))
    await run(server, `unset ttl from ${Device}`).catch(() => undefined);
  if ((await lines(server, 'show all ttl')).join() !== 'root.**|INF') throw new Error('a TTL rule is left');
}

export const select = (options: SelectionOptions) => new Selection(options, 'ms', Date.now());

export async function catalogOf(
  server: Server,
  options: SelectionOptions = { all: true },
  entities: Entity[] = [],
  notices: string[] = [],
) {
  const selection = select(options);
  return selectCatalog(await readCatalog(server, selection, notices), selection, entities);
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

export function plan(server: Server, catalog: Catalog, { entities = [], ttl, notices = [] }: Restoring = {}) {
  const origin = { label: 'test', identity: 'test', precision: 'ms' as const, selection: {}, totals: { entities: 0 } };
  return planCatalogRestore(
    server,
    { ...origin, catalog: JSON.parse(JSON.stringify(catalog)), entities: () => entities, notices },
    { ttl },
  );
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
