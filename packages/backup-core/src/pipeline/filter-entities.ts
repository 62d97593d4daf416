import { type Catalog, definedName, tidyCatalog } from '../catalog/catalog.js';
import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import { splitSeriesPath } from '../model/path.js';
import type { Start } from '../model/row-key.js';
import type { Origin, ReadRequest, Slice } from './source.js';
import { mapSlicesAfter, type Stage, withEntitiesMapped } from './stages.js';

/** Keeps only some devices and tables. The others are never read, and what the catalog says of them alone goes too. */
export function filterEntities(keep: (entity: Entity) => boolean): Stage {
  return mapSlicesAfter((origin) => filterOf(origin, keep));
}

async function filterOf(origin: Origin, keep: (entity: Entity) => boolean): Promise<(slice: Slice) => Slice> {
  const dropped = new Set<string>();
  const kept = new Set<string>();
  const hasTreeRules = (origin.catalog.ttlRules ?? origin.catalog.logicalViews) !== undefined;
  for await (const entity of origin.entities()) {
    if (entity.kind === 'roster') continue;
    const isKept = keep(entity);
    if (isKept && entity.kind === 'table') kept.add(entity.name);
    if (!isKept && (entity.kind === 'table' || hasTreeRules)) dropped.add(entity.name);
  }
  // A roster holds the rest of a table's devices, so it goes where the table goes.
  const isKept = (entity: Entity): boolean =>
    entity.kind === 'roster' ? kept.has(entity.name) || (!dropped.has(entity.name) && keep(entity)) : keep(entity);
  const filtered: Origin = {
    ...withEntitiesMapped(origin, (entity) => (isKept(entity) ? entity : undefined)),
    catalog: catalogWithout(origin.catalog, dropped),
  };
  return (slice) => ({ ...narrowSlice(slice, isKept), origin: filtered });
}

function catalogWithout(catalog: Catalog, dropped: ReadonlySet<string>): Catalog {
  return tidyCatalog({
    ...catalog,
    tables: catalog.tables?.filter((table) => !dropped.has(definedName(table))),
    ttlRules: catalog.ttlRules?.filter(({ pattern }) => !dropped.has(pattern)),
    logicalViews: catalog.logicalViews?.filter(({ path }) => !dropped.has(splitSeriesPath(path)[0])),
  });
}

export function narrowSlice(slice: Slice, isKept: (entity: Entity) => boolean): Slice {
  const verdicts = slice.entities.map(isKept);
  const dropped = new Set(slice.entities.filter((_, index) => !verdicts[index]));
  async function* read(request: ReadRequest): AsyncGenerator<Batch> {
    let place = 0;
    const starts = verdicts.map((isWanted): Start => (isWanted ? request.starts?.[place++] : 'skip'));
    if (starts.every((start) => start === 'skip')) return;
    // A source may give what it was told to skip.
    for await (const batch of slice.read({ ...request, starts })) if (!dropped.has(batch.entity)) yield batch;
  }
  return { ...slice, entities: slice.entities.filter((entity) => !dropped.has(entity)), read };
}
