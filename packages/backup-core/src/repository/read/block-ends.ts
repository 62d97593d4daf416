import type { Batch } from '../../model/batch.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import { lastKey, type RowKey } from '../../model/row-key.js';
import type { BlockRecord } from '../manifest.js';

/** A manifest does not say which devices a table's block holds, so a reading notes that for the next ones. */
const lastKeys = new WeakMap<BlockRecord, RowKey>();

export function noteBlockEnd(block: BlockRecord, batch: Batch): void {
  if (batch.entity.kind === 'table') lastKeys.set(block, lastKey(batch));
}

/** Of blocks whose devices ascend, leaves out those known to lie before the row `from`, or after the device `through`. */
export function blocksInRange(
  blocks: readonly BlockRecord[],
  from: RowKey | undefined,
  through: DeviceKey,
): BlockRecord[] {
  const endsBefore = (block: BlockRecord): boolean => {
    const end = lastKeys.get(block);
    if (!end?.tags || !from?.tags) return false;
    const order = compareDevices(end.tags, from.tags);
    return order < 0 || (order === 0 && end.time < from.time);
  };
  const endsAfter = (block: BlockRecord): boolean => compareDevices(lastKeys.get(block)?.tags ?? through, through) > 0;
  const last = blocks.findIndex(endsAfter);
  return blocks.slice(blocks.findLastIndex(endsBefore) + 1, last === -1 ? blocks.length : last + 1);
}
