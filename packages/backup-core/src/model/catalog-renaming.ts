import type { Catalog } from './catalog.js';
import type { Renaming } from './renaming.js';

export function renameCatalog(catalog: Catalog, renaming: Renaming, _notices: string[]): Catalog {
  return { databases: catalog.databases?.map((each) => ({ ...each, name: renaming.path(each.name) })) };
}
