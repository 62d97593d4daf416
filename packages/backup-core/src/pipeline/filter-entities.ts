import { concatMap, defer, from, map, type Observable, of } from 'rxjs';
import { type Catalog, definedName, tidyCatalog } from '../catalog/catalog.js';
import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import { splitSeriesPath } from '../model/path.js';
import type { Start } from '../model/row-key.js';
import type { TimeRange } from '../model/time-set.js';
import type { Origin, ReadRequest, Slice } from './source.js';
import type { Stage } from './stages.js';

/** A filter as it came out for one origin. */
interface Filtered {
  readonly origin: Origin;
  readonly isKept: (entity: Entity) => boolean;
}

/** Keeps only some devices and tables. The others are never read, and what the catalog says of them alone goes too. */
export function filterEntities(keep: (entity: Entity) => boolean): Stage {
  return (slices) =>
    defer(() => {
      const known = new WeakMap<Origin['entities'], Filtered>();
      const learn = async (origin: Origin): Promise<Filtered> => {
        const filtered = await filterOrigin(origin, keep);
        known.set(origin.entities, filtered);
        return filtered;
      };
      const narrow = (slice: Slice): Observable<Slice> => {
        const filtered = known.get(slice.origin.entities);
        if (filtered) return of(filterSlice(slice, filtered));
        const learning = learn(slice.origin);
        // The source waits meanwhile, so later slices pass without delay.
        slice.control?.hold(learning.catch(() => undefined));
        return from(learning).pipe(map((learnt) => filterSlice(slice, learnt)));
      };
      return slices.pipe(concatMap(narrow));
    });
}

async function filterOrigin(origin: Origin, keep: (entity: Entity) => boolean): Promise<Filtered> {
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
  async function* keptOf(entities: AsyncIterable<Entity> | Iterable<Entity> = []): AsyncGenerator<Entity> {
    for await (const entity of entities) if (isKept(entity)) yield entity;
  }
  async function* timeRanges(): AsyncGenerator<readonly [Entity, TimeRange]> {
    for await (const timed of origin.timeRanges?.() ?? []) if (isKept(timed[0])) yield timed;
  }
  const filtered: Origin = {
    ...origin,
    catalog: catalogWithout(origin.catalog, dropped),
    entities: () => keptOf(origin.entities()),
    ...(origin.timeRanges && { timeRanges }),
    ...(origin.otherShards && { otherShards: () => keptOf(origin.otherShards?.()) }),
  };
  return { origin: filtered, isKept };
}

function catalogWithout(catalog: Catalog, dropped: ReadonlySet<string>): Catalog {
  return tidyCatalog({
    ...catalog,
    tables: catalog.tables?.filter((table) => !dropped.has(definedName(table))),
    ttlRules: catalog.ttlRules?.filter(({ pattern }) => !dropped.has(pattern)),
    logicalViews: catalog.logicalViews?.filter(({ path }) => !dropped.has(splitSeriesPath(path)[0])),
  });
}

function filterSlice(slice: Slice, { origin, isKept }: Filtered): Slice {
  return { ...narrowSlice(slice, isKept), origin };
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
