import { identity, type Observable } from 'rxjs';
import type { Catalog } from '../../catalog/catalog.js';
import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import { projectBatch } from '../../model/batch.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { later } from '../../model/time-set.js';
import { narrowSlice } from '../../pipeline/filter-entities.js';
import { fromSource, noBatches } from '../../pipeline/from-source.js';
import type { Origin, Slice } from '../../pipeline/source.js';
import { mapSlices, type Stage } from '../../pipeline/stages.js';
import { chunksOf } from '../../util/async.js';

/** The last stages of a round's restores. */

const ENTITIES_A_SLICE = 200;

/**
 * Puts a catalog in place of the source's. A backup that was just taken also counts as a live source here: its points
 * reach right up to its TTL, and that some of them expire on the way is no reason to ask the user.
 */
export function withCatalog(catalog: Catalog): Stage {
  return mapSlices((origin) => {
    const lifetimes = new EntityTtls(origin.catalog);
    return {
      ...origin,
      catalog,
      async *timeRanges() {
        for await (const entity of origin.entities()) {
          const { extent } = entity;
          const oldest = oldestKept(lifetimes.of(entity), Date.now(), origin.precision);
          if (extent && entity.kind !== 'roster') yield [entity, { ...extent, first: later(extent.first, oldest) }];
        }
      },
    };
  }, identity);
}

/**
 * Keeps the entities that have rows, with the columns that `narrow` leaves them. Attributes are left out, since they belong
 * to devices, which are changed by themselves.
 */
export function onlyRows(narrow: (entity: Entity) => Entity = identity): Stage {
  const narrowed = (entity: Entity): Entity => narrow(withoutAttributes(entity));
  const hasRows = (entity: Entity): boolean =>
    entity.kind !== 'roster' && entity.extent !== undefined && narrowed(entity).columns.length > 0;
  return mapSlices(
    (origin) => ({
      ...origin,
      async *entities() {
        for await (const entity of origin.entities()) if (hasRows(entity)) yield narrowed(entity);
      },
    }),
    (whole) => {
      const slice = narrowSlice(whole, hasRows);
      const entities = new Map(slice.entities.map((entity) => [entityKey(entity), narrowed(entity)]));
      return {
        entities: [...entities.values()],
        async *read(request) {
          for await (const batch of slice.read(request))
            yield projectBatch(batch, entities.get(entityKey(batch.entity)) as Entity);
        },
      };
    },
  );
}

function withoutAttributes(entity: Entity): Entity {
  if (entity.kind === 'device') return entity;
  return { ...entity, columns: entity.columns.filter(({ role }) => role !== 'attribute') };
}

/** A source of some entities without their rows. */
export function declarationsOf(whole: Origin, given: Iterable<Entity>): Observable<Slice> {
  const entities = Array.from(given, (entity): Entity => ({ ...entity, extent: undefined }));
  const origin: Origin = { ...whole, entities: () => entities, totals: { entities: entities.length } };
  const slices = chunksOf(entities, ENTITIES_A_SLICE).map((some): Slice => ({
    origin,
    entities: some,
    ordered: true,
    read: noBatches,
  }));
  return fromSource(() => Promise.resolve({ origin, slices: () => slices }));
}
