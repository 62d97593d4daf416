import { isDeepStrictEqual } from 'node:util';
import { sliceBatch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { keyAt, restoreKey, type Start, storeKey } from '../../model/row-key.js';
import type { Slice } from '../../pipeline/source.js';
import { hasCode } from '../../util/errors.js';
import { digestOf } from '../../model/digest.js';
import type { Draft } from './draft.js';

/**
 * Whether the source still has the row at which an earlier run stopped. A server gives a table or device no identity, so
 * nothing else shows that it was dropped and created again with the same declaration.
 */
export async function stillHasLastRow(
  slice: Slice,
  entity: Entity,
  { partial }: Draft,
  signal: AbortSignal,
): Promise<boolean> {
  const isServer = slice.origin.identity === slice.origin.server?.identity;
  if (!isServer || !partial || entity.kind === 'roster') return true;
  const { time, tags } = restoreKey(partial.after);
  const starts = slice.entities.map((each): Start => (each === entity ? { time: time - 1n, tags } : 'skip'));
  try {
    for await (const batch of slice.read({ signal, starts, onlyNextTime: true })) {
      if (!isDeepStrictEqual(storeKey(keyAt(batch, 0)), partial.after)) return false;
      return partial.lastRow === undefined || partial.lastRow === digestOf(sliceBatch(batch, 0, 1));
    }
  } catch (error) {
    // A stage that cannot seek refuses a row that it does not find. Any other refusal comes again with the next read.
    if (!hasCode(error, 'REFUSED')) throw error;
  }
  return false;
}
