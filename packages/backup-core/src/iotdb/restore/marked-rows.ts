import { type Batch, projectBatch, sliceBatch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { rowAfter, type RowKey } from '../../model/row-key.js';
import { sortAndMerge } from '../../model/sort-rows.js';
import { bundlesOf } from './bundles.js';
import { findUnstored } from './conflicts.js';
import type { Load, StoredValues } from './load.js';

/** The rows of an entity that a mark passes, as far as they must be compared with the server. */
export interface MarkedRows {
  /** The entity with only its tags and the columns to compare. */
  readonly compared: Entity;
  /** The last row, unless the mark passes all. */
  readonly through: RowKey | undefined;
}

/** Those of the entities of which the server lacks a marked value, or has another. `batches` may go on past a mark. */
export async function findChanged(
  stored: StoredValues,
  marked: ReadonlyMap<Entity, MarkedRows>,
  batches: AsyncIterable<Batch>,
): Promise<Entity[]> {
  const unread = new Map(marked);
  const entityOf = new Map(Array.from(marked, ([entity, { compared }]) => [compared, entity]));
  const changed = new Set<Entity>();
  for await (const bundle of bundlesOf(markedParts(unread, batches))) {
    const loads = bundle.map(loadOf);
    const found = await stored.of(loads);
    for (const [index, { batch }] of loads.entries()) {
      if (!findUnstored(batch, found[index], 'it has changed')) continue;
      const entity = entityOf.get(bundle[index].entity) as Entity;
      changed.add(entity);
      unread.delete(entity);
    }
  }
  return [...changed];
}

/** Takes each entity out of `unread` at its mark, and ends when none is left. */
async function* markedParts(unread: Map<Entity, MarkedRows>, batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    const rows = unread.get(batch.entity);
    if (rows) {
      const end = rows.through && rowAfter(batch, rows.through);
      if (end !== undefined) unread.delete(batch.entity);
      if (end !== 0) yield projectBatch(sliceBatch(batch, 0, end ?? batch.times.length), rows.compared);
    }
    if (unread.size === 0) return;
  }
}

/** The rows of a user's file may be in any order. */
function loadOf(rows: Batch): Load {
  const batch = sortAndMerge(rows, 'last');
  return { batch, target: { entity: batch.entity, mayHoldRows: true, lossy: [] } };
}
