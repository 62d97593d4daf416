import { type Batch, batchBytes, concatBatches } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { sortAndMerge } from '../../model/sort-rows.js';
import { OrderCheck } from '../../pipeline/check-order.js';
import type { Slice } from '../../pipeline/source.js';
import { appendTo } from '../../util/collections.js';
import { BackupError } from '../../util/errors.js';

const MOST_SORTED_BYTES = 64 << 20;

/** Gives some entities' rows, with those of each device together and in time order. */
export type ReadInOrder = (entities: readonly Entity[]) => AsyncIterable<Batch>;

/** Loose files promise no order. Small ones are sorted, and large ones must turn out to be in order. */
export async function orderedRows(slice: Slice, signal: AbortSignal): Promise<ReadInOrder> {
  const read: ReadInOrder = (entities) => {
    const wanted = new Set(entities);
    return slice.read({ signal, starts: slice.entities.map((entity) => (wanted.has(entity) ? undefined : 'skip')) });
  };
  if (slice.ordered) return read;
  const held = await holdAll(read(slice.entities));
  return async function* (entities) {
    for (const entity of entities) {
      const batches = held?.get(entity);
      if (batches) yield sortAndMerge(concatBatches(batches), 'last');
      if (!held) yield* refusingDisorder(entity, read([entity]));
    }
  };
}

/** Undefined if they are too many. */
async function holdAll(batches: AsyncIterable<Batch>): Promise<Map<Entity, Batch[]> | undefined> {
  const held = new Map<Entity, Batch[]>();
  let bytes = 0;
  for await (const batch of batches) {
    bytes += batchBytes(batch);
    if (bytes > MOST_SORTED_BYTES) return undefined;
    appendTo(held, batch.entity, batch);
  }
  return held;
}

async function* refusingDisorder(entity: Entity, batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  const order = new OrderCheck(entity, undefined, 'each once');
  for await (const batch of batches) {
    try {
      order.follow(batch);
    } catch (cause) {
      throw new BackupError(
        'USAGE',
        `${entity.name}: its rows are not in order of device and time, and are too many to sort for a comparison`,
        { hint: 'Compare smaller files, one at a time.', cause },
      );
    }
    yield batch;
  }
}
