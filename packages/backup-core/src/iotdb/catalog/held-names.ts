import { type Catalog, CATALOG_KEYS } from '../../catalog/catalog.js';
import { sqlPath } from '../../sql/quoting.js';
import { readCounterpart } from '../compare/read-counterpart.js';
import type { Server } from '../server.js';
import { namesIn } from './listing.js';
import { readContinuousQueries } from './read-catalog.js';
import { readDatabases, readLogicalViews, readTemplates } from './read-tree.js';

/** Some items of a catalog, and devices, as `heldName` spells them. */
export type HeldNames = ReadonlySet<string>;

export function heldName(part: keyof Catalog | 'devices', name: string): string {
  return `${part} ${name}`;
}

/** Those of a catalog's items that a server has something by the name of. */
export async function readHeldNames(server: Server, wanted: Catalog): Promise<HeldNames> {
  const { tables, tableDatabases, logicalViews = [] } = wanted;
  const accounts = async (kind: string): Promise<Catalog['users']> =>
    namesIn(await server.list(`list ${kind}`)).map((name) => ({ name, grants: [] }));
  const found: Catalog = {
    ...(await readCounterpart(server, { tables, tableDatabases })),
    databases: wanted.databases && (await readDatabases(server)),
    templates: wanted.templates && (await readTemplates(server, () => true)),
    logicalViews: await readLogicalViews(
      server,
      logicalViews.map(({ path }) => sqlPath(path)),
    ),
    continuousQueries: wanted.continuousQueries && (await readContinuousQueries(server)).continuousQueries,
    users: wanted.users && (await accounts('user')),
    roles: wanted.roles && (await accounts('role')),
  };
  const names = new Set(namesOf(wanted));
  return new Set(namesOf(found).filter((name) => names.has(name)));
}

export function namesOf(catalog: Catalog): string[] {
  return (Object.keys(CATALOG_KEYS) as (keyof Catalog)[]).flatMap((part) => {
    const keyOf = CATALOG_KEYS[part] as (item: unknown) => string;
    return (catalog[part] ?? []).map((item) => heldName(part, keyOf(item)));
  });
}

/** The items of a catalog whose names pass a test. */
export function filterCatalog(catalog: Catalog, keep: (name: string) => boolean): Catalog {
  const parts = (Object.keys(CATALOG_KEYS) as (keyof Catalog)[]).map((part): [string, unknown[]] => {
    const keyOf = CATALOG_KEYS[part] as (item: unknown) => string;
    const items: readonly unknown[] = catalog[part] ?? [];
    return [part, items.filter((item) => keep(heldName(part, keyOf(item))))];
  });
  return Object.fromEntries(parts.filter(([, items]) => items.length > 0));
}
