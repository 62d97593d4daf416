import { type Batch, batchBytes, concatBatches, sliceBatch, takeBatchRows } from '../../model/batch.js';
import { compareDevices } from '../../model/device-order.js';
import type { Entity } from '../../model/entity.js';
import { keyAt, lastKey, type RowKey } from '../../model/row-key.js';
import { sortAndMerge } from '../../model/sort-rows.js';
import { OrderCheck } from '../../pipeline/check-order.js';
import type { Slice } from '../../pipeline/source.js';
import { appendTo } from '../../util/collections.js';

const MOST_SORTED_BYTES = 64 << 20;

/** Gives some entities' rows, with those of each device together and in time order. */
export type ReadInOrder = (entities: readonly Entity[]) => AsyncIterable<Batch>;

/** Which value counts where two rows have one key. */
type Winner = 'first' | 'last';

/** Loose files promise no order. Small ones are sorted at once, and large ones a part for each reading. */
export async function orderedRows(
  slice: Slice,
  signal: AbortSignal,
  winner: Winner,
  mostBytes: number = MOST_SORTED_BYTES,
): Promise<ReadInOrder> {
  const read: ReadInOrder = (entities) => {
    const wanted = new Set(entities);
    return slice.read({ signal, starts: slice.entities.map((entity) => (wanted.has(entity) ? undefined : 'skip')) });
  };
  if (slice.ordered) return read;
  const { held, disordered } = await survey(read(slice.entities), mostBytes);
  return async function* (entities) {
    for (const entity of entities) {
      const batches = held?.get(entity);
      if (batches) yield sortAndMerge(concatBatches(batches), winner);
      if (held) continue;
      yield* disordered.has(entity) ? sortedInParts(() => read([entity]), winner, mostBytes) : read([entity]);
    }
  };
}

interface Survey {
  /** All the rows, unless they are too many. */
  readonly held: ReadonlyMap<Entity, Batch[]> | undefined;
  readonly disordered: ReadonlySet<Entity>;
}

async function survey(batches: AsyncIterable<Batch>, mostBytes: number): Promise<Survey> {
  let held: Map<Entity, Batch[]> | undefined = new Map();
  const orders = new Map<Entity, OrderCheck>();
  const disordered = new Set<Entity>();
  let bytes = 0;
  for await (const batch of batches) {
    const { entity } = batch;
    bytes += batchBytes(batch);
    if (bytes > mostBytes) held = undefined;
    if (held) appendTo(held, entity, batch);
    if (disordered.has(entity)) continue;
    const order = orders.get(entity) ?? new OrderCheck(entity, undefined, 'each once');
    orders.set(entity, order);
    try {
      order.follow(batch);
    } catch {
      disordered.add(entity);
    }
  }
  return { held, disordered };
}

/** Each reading keeps the least keys that have not been given yet, as many as there is room for. */
async function* sortedInParts(
  read: () => AsyncIterable<Batch>,
  winner: Winner,
  mostBytes: number,
): AsyncGenerator<Batch> {
  let after: RowKey | undefined;
  do {
    let through: RowKey | undefined;
    let [held, bytes] = [[] as Batch[], 0];
    for await (const batch of read()) {
      const sorted = sortAndMerge(batch, winner);
      const start = after ? rowsThrough(sorted, after) : 0;
      const end = through ? rowsThrough(sorted, through) : sorted.times.length;
      if (start >= end) continue;
      const part = copyOfRows(sorted, start, end);
      held.push(part);
      bytes += batchBytes(part);
      if (bytes <= mostBytes) continue;
      const all = sortAndMerge(concatBatches(held), winner);
      const least = copyOfRows(all, 0, Math.ceil(all.times.length / 2));
      [held, bytes, through] = [[least], batchBytes(least), lastKey(least)];
    }
    if (held.length > 0) yield sortAndMerge(concatBatches(held), winner);
    after = through;
  } while (after);
}

/** A slice would keep the whole batch in memory. */
function copyOfRows(batch: Batch, start: number, end: number): Batch {
  const part = sliceBatch(batch, start, end);
  return part === batch ? batch : takeBatchRows(part, Int32Array.from(part.times.keys()));
}

/** How many rows of a sorted batch have this key or a lesser one. */
function rowsThrough(sorted: Batch, key: RowKey): number {
  let [start, end] = [0, sorted.times.length];
  while (start < end) {
    const middle = (start + end) >>> 1;
    const { tags = [], time } = keyAt(sorted, middle);
    const order = compareDevices(tags, key.tags ?? []);
    if (order < 0 || (order === 0 && time <= key.time)) start = middle + 1;
    else end = middle;
  }
  return start;
}
