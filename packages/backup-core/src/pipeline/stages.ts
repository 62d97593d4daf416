import { defer, map, type MonoTypeOperatorFunction } from 'rxjs';
import type { Batch } from '../model/batch.js';
import { type Entity, entityKey } from '../model/entity.js';
import type { Origin, ReadRequest, Slice } from '../model/slice.js';

/** A step between a source and a sink. Any RxJS operator on slices is one. */
export type Stage = MonoTypeOperatorFunction<Slice>;

/** Changes how slices are read. `make` runs once a subscription, so it can keep state for one job. */
export function mapReads(make: () => (slice: Slice, request: ReadRequest) => AsyncIterable<Batch>): Stage {
  return (slices) =>
    defer(() => {
      const read = make();
      return slices.pipe(map((slice) => ({ ...slice, read: (request: ReadRequest) => read(slice, request) })));
    });
}

/**
 * Runs `change` on each batch; nothing more is fetched while it is awaited. It returns a batch of the same entity,
 * with its rows still in order, or undefined to drop it. A sink may read a slice twice.
 */
export function mapBatches(change: (batch: Batch) => Batch | undefined | Promise<Batch | undefined>): Stage {
  return mapReads(
    () =>
      async function* (slice, request) {
        for await (const batch of slice.read(request)) {
          const changed = await change(batch);
          if (changed && changed.times.length > 0) yield changed;
        }
      },
  );
}

/** Keeps only some devices and tables. The others are never read. */
export function filterEntities(keep: (entity: Entity) => boolean): Stage {
  return mapSlices(
    (origin) => ({
      ...origin,
      async *entities() {
        for await (const entity of origin.entities()) if (keep(entity)) yield entity;
      },
    }),
    (slice) => {
      const entities = slice.entities.filter(keep);
      const read = (request: ReadRequest): AsyncIterable<Batch> => {
        const wanted = new Map(entities.map((entity, index) => [entityKey(entity), request.starts?.[index]]));
        const starts = slice.entities.map((entity) =>
          wanted.has(entityKey(entity)) ? wanted.get(entityKey(entity)) : 'skip',
        );
        return slice.read({ ...request, starts });
      };
      return { entities, read };
    },
  );
}

/** Changes what slices hold. All slices of one origin get the one new origin. */
export function mapSlices(
  changeOrigin: (origin: Origin) => Origin,
  change: (slice: Slice) => Pick<Slice, 'entities' | 'read'> & Partial<Slice>,
): Stage {
  const origins = new WeakMap<Origin, Origin>();
  return map((slice) => {
    const origin = origins.get(slice.origin) ?? changeOrigin(slice.origin);
    origins.set(slice.origin, origin);
    return { ...slice, ...change(slice), origin };
  });
}
