import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { SortedRows } from '../../pipeline/sorting/sorted-rows.js';
import type { Slice } from '../../pipeline/source.js';

/** Gives some entities' rows, with those of each device together and in time order. */
export type ReadInOrder = (entities: readonly Entity[]) => AsyncIterable<Batch>;

/** Lets `use` read a slice in order, which loose files do not promise. `winner` counts where two rows have one key. */
export async function withOrderedRows<T>(
  slice: Slice,
  signal: AbortSignal,
  winner: 'first' | 'last',
  use: (read: ReadInOrder) => Promise<T>,
): Promise<T> {
  if (slice.ordered) {
    return use((entities) => {
      const wanted = new Set(entities);
      return slice.read({ signal, starts: slice.entities.map((entity) => (wanted.has(entity) ? undefined : 'skip')) });
    });
  }
  const sorted = new SortedRows(winner, signal);
  try {
    await sorted.add(slice);
    await sorted.finish();
    return await use(async function* (entities) {
      for (const entity of entities) yield* sorted.read(entity);
    });
  } finally {
    await sorted.close();
  }
}
