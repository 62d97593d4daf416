import { type Batch, countPoints } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import type { Outcome, Sink, SinkContext } from '../pipeline/sink.js';
import { isLive, type Slice } from '../pipeline/source.js';

/** Names and counts what a job would write to a folder. A live server is spared the reading, and so the count. */
export function dryRunSink(context: SinkContext, known: Outcome): Sink {
  const naming = namingSink(context, () => undefined);
  return {
    ...naming,
    write: (slice) => (isLive(slice.origin) ? naming.write(slice) : countRows(slice, context)),
    finish: () => Promise.resolve({ ...known, dryRun: true }),
  };
}

/** Names a job's entities, with the points that their source gives for them, and reads no row. */
export function namingSink({ tally }: SinkContext, close: () => void): Sink {
  return {
    write({ entities }) {
      for (const entity of entities) {
        tally.moved(entity.extent?.points ?? 0, 0);
        tally.entityDone(entity, entity.extent?.points ?? 0);
      }
      return Promise.resolve();
    },
    finish: () => Promise.resolve({ dryRun: true }),
    close() {
      close();
      return Promise.resolve();
    },
  };
}

/** Reads a slice, to tally its points. An entity's extent counts whole blocks, and knows nothing of filters on rows. */
export async function countRows(
  slice: Slice,
  { signal, tally }: SinkContext,
  weigh: (batch: Batch) => number = () => 0,
  knownPoints?: (entity: Entity) => number | undefined,
): Promise<void> {
  const points = new Map<Entity, number>();
  for await (const batch of slice.read({ signal })) {
    const count = countPoints(batch);
    points.set(batch.entity, (points.get(batch.entity) ?? 0) + count);
    tally.moved(count, weigh(batch));
  }
  for (const entity of slice.entities) tally.entityDone(entity, knownPoints?.(entity) ?? points.get(entity) ?? 0);
}
