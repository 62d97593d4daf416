import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { startingAt } from '../../model/row-key.js';
import type { RepeatedTimes } from '../../model/sort-rows.js';
import { chunksOf, Gate } from '../../util/async.js';
import type { Sink } from '../sink.js';
import type { Origin, ReadRequest } from '../source.js';
import type { SortedRows } from './sorted-rows.js';

const ENTITIES_A_SLICE = 256;

/**
 * Stands before a sink that takes only ordered slices. It sorts the rows of all others, and hands those on last, since
 * any later slice may have more rows of the same entities.
 */
export function sortingSink(sink: Sink, origin: Origin, repeated: RepeatedTimes, signal: AbortSignal): Sink {
  // One slice after another, so that it is settled which of two rows is the later.
  const turn = new Gate(1);
  let sorted: SortedRows | undefined;
  return {
    write(slice) {
      if (slice.ordered) return sink.write(slice);
      return turn.pass(async () => {
        signal.throwIfAborted();
        sorted ??= new (await import('./sorted-rows.js')).SortedRows(repeated, signal, { precision: origin.precision });
        await sorted.add(slice);
      });
    },
    async finish() {
      if (!sorted) return sink.finish();
      const rows = sorted;
      await rows.finish();
      for (const entities of chunksOf(rows.entities, ENTITIES_A_SLICE))
        await sink.write({ origin, entities, ordered: true, read: (request) => readSorted(rows, entities, request) });
      // What the sink has left to do may need the room.
      await rows.close();
      return sink.finish();
    },
    close: () => sink.close().finally(() => sorted?.close()),
  };
}

async function* readSorted(
  rows: SortedRows,
  entities: readonly Entity[],
  { starts }: ReadRequest,
): AsyncGenerator<Batch> {
  for (const [index, entity] of entities.entries()) yield* startingAt(rows.read(entity), starts?.[index]);
}
