import { malformed } from '../formats/tsfile/bytes.js';
import type { DeviceEntry, IndexReader, Series } from '../formats/tsfile/index-reader.js';
import { type DeviceId, storedNodes, unquoteNode } from '../formats/tsfile/layout.js';
import { overlaps, type TimeSet } from '../model/time-set.js';
import type { Deletion, Deletions } from './deletions.js';
import type { StoredDevice } from './stored-device.js';

/** The library lets a device have any name; a server has only those below `root`. */
export function nodesOf(id: DeviceId): string[] {
  if (id.includes(null) || id.includes('')) throw malformed('a device has a node without a name');
  const nodes = storedNodes(id.join('.'));
  return nodes[0] === 'root' ? nodes : ['root', ...nodes];
}

/** A device's series in one file, without those that were deleted whole. `unwanted` times count as deleted. */
export async function storedDevice(
  index: IndexReader,
  deletions: Deletions,
  entry: DeviceEntry,
  isTable: boolean,
  unwanted: TimeSet = [],
): Promise<StoredDevice> {
  const id = entry.key;
  const all = await index.seriesOf(entry);
  const deletionsOf = deletions.of(isTable ? { id } : { nodes: nodesOf(id) });
  const cuts = unwanted.map((range): Deletion => ({ ...range, before: Infinity }));
  const live = all.flatMap((series) => {
    const isTimes = series.type === 'VECTOR';
    if (isTimes && !isTable) return [];
    const own = [...deletionsOf(series.name), ...cuts].filter((deletion) => overlaps([deletion], series.statistics));
    const column = isTimes ? undefined : isTable ? series.name : unquoteNode(series.name);
    return own.some((deletion) => erases(deletion, series)) ? [] : { series, column, deletions: own };
  });
  return { id, times: all.find(({ type }) => type === 'VECTOR'), live };
}

function erases({ first, last, before }: Deletion, { statistics, offsets }: Series): boolean {
  return first <= statistics.first && last >= statistics.last && offsets.every((offset) => offset < before);
}
