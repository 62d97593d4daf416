import { concatMap, defer, from, map, type MonoTypeOperatorFunction, type Observable, of } from 'rxjs';
import { ownColumn } from '../model/spread-column.js';
import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import { type RowKey, type Start, startingAt } from '../model/row-key.js';
import type { TimeRange } from '../model/time-set.js';
import type { Origin, Read, ReadRequest, Slice } from './source.js';

/** A step between a source and a sink. Any RxJS operator on slices is one. */
export type Stage = MonoTypeOperatorFunction<Slice>;

/**
 * Runs `change` on each batch; nothing more is fetched while it is awaited. It returns a batch of the same entity,
 * with its rows still in order, or undefined to drop it. A sink may read a slice twice.
 */
export function mapBatches(change: (batch: Batch) => Batch | undefined | Promise<Batch | undefined>): Stage {
  async function* readChanged(slice: Slice, request: ReadRequest): AsyncGenerator<Batch> {
    // A source may give what it was told to skip.
    const skipped = new Set(slice.entities.filter((_, index) => request.starts?.[index] === 'skip'));
    for await (const batch of slice.read({ ...request, times: undefined })) {
      if (skipped.has(batch.entity)) continue;
      const changed = await change({ ...batch, columns: batch.columns.map(ownColumn) });

      if (changed && changed.times.length > 0) yield changed;
    }
  }
  // `change` may move times or tags, so the times that the sink wants and the row at which it stopped mean nothing to the source.
  return map((slice) => ({
    ...slice,
    read: (request) =>
      readReplaying(
        slice,
        request,
        (own) => readChanged(slice, own),
        () => true,
      ),
  }));
}

/** For a stage that changes the keys of rows: reads an entity from its first row, and drops those up to its start. */
export async function* readReplaying(
  { entities }: Slice,
  request: ReadRequest,
  read: Read,
  isChanged: (start: RowKey) => boolean,
): AsyncGenerator<Batch> {
  const starts = entities.map((_, index) => request.starts?.[index]);
  for (const [index, start] of starts.entries()) {
    if (typeof start !== 'object' || !isChanged(start)) continue;
    const alone = starts.map((_, other): Start => (other === index ? undefined : 'skip'));
    yield* startingAt(read({ ...request, starts: alone }), start);
    starts[index] = 'skip';
  }
  yield* read({ ...request, starts });
}

/** Changes what slices hold. All slices of one origin get the one new origin. */
export function mapSlices(
  changeOrigin: (origin: Origin) => Origin,
  change: (slice: Slice) => Pick<Slice, 'entities' | 'read'> & Partial<Slice>,
): Stage {
  const origins = new WeakMap<Origin['entities'], Origin>();
  return map((slice) => {
    const origin = origins.get(slice.origin.entities) ?? changeOrigin(slice.origin);
    origins.set(slice.origin.entities, origin);
    return { ...slice, ...change(slice), origin };
  });
}

/** For a stage that must go through an origin's entities first. `learn` gives the function that changes its slices. */
export function mapSlicesAfter(learn: (origin: Origin) => Promise<(slice: Slice) => Slice>): Stage {
  return (slices) =>
    defer(() => {
      const known = new WeakMap<Origin['entities'], (slice: Slice) => Slice>();
      const changed = (slice: Slice): Observable<Slice> => {
        const { origin } = slice;
        const change = known.get(origin.entities);
        if (change) return of(change(slice));
        const learning = learn(origin).then((learnt) => {
          known.set(origin.entities, learnt);
          return learnt(slice);
        });
        // The source waits meanwhile, so later slices pass without delay.
        slice.control?.hold(learning.catch(() => undefined));
        return from(learning);
      };
      return slices.pipe(concatMap(changed));
    });
}

/** The origin with each of its entities changed, wherever it lists them. One that comes out undefined is dropped. */
export function withEntitiesMapped(origin: Origin, change: (entity: Entity) => Entity | undefined): Origin {
  async function* changedOf(entities: AsyncIterable<Entity> | Iterable<Entity> = []): AsyncGenerator<Entity> {
    for await (const entity of entities) {
      const changed = change(entity);
      if (changed) yield changed;
    }
  }
  async function* timeRanges(): AsyncGenerator<readonly [Entity, TimeRange]> {
    for await (const [entity, range] of origin.timeRanges?.() ?? []) {
      const changed = change(entity);
      if (changed) yield [changed, range];
    }
  }
  return {
    ...origin,
    entities: () => changedOf(origin.entities()),
    ...(origin.timeRanges && { timeRanges }),
    ...(origin.otherShards && { otherShards: () => changedOf(origin.otherShards?.()) }),
  };
}
