import { isDeepStrictEqual } from 'node:util';
import { type Catalog, CATALOG_KEYS } from '../../catalog/catalog.js';
import { selectCatalog } from '../../catalog/select-catalog.js';
import type { Entity } from '../../model/entity.js';
import type { Selection } from '../../selection/selection.js';
import type { Backup } from '../read/backup.js';
import { chosenEntries } from '../read/chosen-entries.js';
import { type Both, latestOf, mapBoth, pairByName } from '../../util/both.js';
import { type CatalogChange, changeKindOf, type Properties, propertyChanges } from './changes.js';

/** How the chosen parts of two catalogs differ. */
export async function catalogChanges(
  backups: Both<Backup>,
  selection: Selection,
  signal: AbortSignal,
): Promise<CatalogChange[]> {
  const whole = { from: await backups.from.catalog(), to: await backups.to.catalog() };
  const areEqual = isDeepStrictEqual(whole.from, whole.to);
  // Those of both backups choose from each catalog, or a new device would make its old database look new.
  async function* entities(): AsyncGenerator<Entity> {
    for (const backup of areEqual ? [] : [backups.from, backups.to])
      for await (const { chosen } of chosenEntries(backup, selection, signal)) yield chosen;
  }
  const chosen = {
    from: await selectCatalog(whole.from, selection, entities()),
    to: await selectCatalog(whole.to, selection, entities()),
  };
  return (Object.keys(CATALOG_KEYS) as (keyof Catalog)[]).flatMap((part) => changesInPart(part, chosen));
}

function changesInPart(part: keyof Catalog, catalogs: Both<Catalog>): CatalogChange[] {
  const lists = mapBoth(catalogs, (catalog): readonly object[] => catalog[part] ?? []);
  const changes: CatalogChange[] = [];
  for (const [name, pair] of pairByName(lists, CATALOG_KEYS[part] as (item: object) => string)) {
    const { from, to } = pair;
    const properties = from && to ? propertyChanges(mapBoth({ from, to }, propertiesOf)) : [];
    // A table that comes or goes is reported with its rows.
    const isBaseTable = part === 'tables' && !('view' in latestOf(pair));
    if (from && to ? properties.length === 0 : isBaseTable) continue;
    changes.push({ type: 'change', kind: 'catalog', part, name, change: changeKindOf(pair), properties });
  }
  return changes;
}

/** Each member of a list counts as a property, so that a long list is not shown whole for one change. */
function propertiesOf(item: object): Properties {
  return Object.entries(item).flatMap(([key, value]: [string, unknown]): Properties => {
    if (!Array.isArray(value)) return [[key, textOf(value)]];
    return value.map((member: unknown) => {
      if (key !== 'columns') return [`${key} ${textOf(member) ?? ''}`, 'present'];
      const { name, ...rest } = member as { readonly name: string };
      return [`column ${name}`, textOf(rest)];
    });
  });
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' || value === undefined ? value : JSON.stringify(value);
}
