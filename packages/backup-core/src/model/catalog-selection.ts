import type { Catalog } from './catalog.js';
import type { Entity } from './entity.js';
import { isWithin } from './path.js';
import type { Selection } from './selection.js';

export async function selectCatalog(catalog: Catalog, selection: Selection, entities: Iterable<Entity> | AsyncIterable<Entity>): Promise<Catalog> {
  const all = catalog.databases ?? [];
  const chosen = new Set(all.filter(({ name }) => selection.coversPath(name)));
  if (!selection.wantsStructure) return {};
  for await (const entity of entities) for (const each of all) if (isWithin(entity.name, each.name)) chosen.add(each);
  return { databases: all.filter((each) => chosen.has(each)) };
}
