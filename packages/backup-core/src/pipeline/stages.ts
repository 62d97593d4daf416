import { defer, map, type MonoTypeOperatorFunction } from 'rxjs';
import type { Batch } from '../model/batch.js';
import { startingAt } from '../model/row-key.js';
import type { Origin, ReadRequest, Slice, Start } from './source.js';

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
  async function* readChanged(slice: Slice, request: ReadRequest, starts: readonly Start[]): AsyncGenerator<Batch> {
    // A source may give what it was told to skip.
    const skipped = new Set(slice.entities.filter((_, index) => starts[index] === 'skip'));
    for await (const batch of slice.read({ ...request, starts })) {
      const changed = skipped.has(batch.entity) ? undefined : await change(batch);
      if (changed && changed.times.length > 0) yield changed;
    }
  }
  async function* read(slice: Slice, request: ReadRequest): AsyncGenerator<Batch> {
    const starts = slice.entities.map((_, index) => request.starts?.[index]);
    // `change` may move times or tags, so the row at which the sink stopped means nothing to the source.
    for (const [index, start] of starts.entries()) {
      if (typeof start !== 'object') continue;
      const alone = starts.map((_, other): Start => (other === index ? undefined : 'skip'));
      yield* startingAt(readChanged(slice, request, alone), start);
      starts[index] = 'skip';
    }
    yield* readChanged(slice, request, starts);
  }
  return mapReads(() => read);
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
