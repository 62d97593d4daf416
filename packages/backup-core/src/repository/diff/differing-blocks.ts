import { type Both, mapBoth } from '../../util/both.js';
import type { BlockRecord } from '../manifest.js';
import type { ChosenEntry } from '../read/chosen-entries.js';
import { pairColumns } from './declarations.js';

/** Each side's blocks, of all times, less those from which the other side gives the same chosen rows. */
export function differingBlocks(entries: Both<ChosenEntry | undefined>): Both<readonly BlockRecord[]> {
  const { from, to } = entries;
  const all = mapBoth(entries, (entry) => entry?.record.blocks ?? []);
  if (!from || !to || !areChosenAlike({ from, to })) return all;
  const digests = mapBoth(all, (blocks) => new Set(blocks.map(({ digest }) => digest)));
  return {
    from: all.from.filter(({ digest }) => !digests.to.has(digest)),
    to: all.to.filter(({ digest }) => !digests.from.has(digest)),
  };
}

/** A digest knows names and types. It does not know roles, nor the labels by which a series may be chosen. */
function areChosenAlike(entries: Both<ChosenEntry>): boolean {
  const chosen = pairColumns(mapBoth(entries, (entry) => entry.chosen));
  for (const [name, { from, to }] of pairColumns(mapBoth(entries, ({ entity }) => entity))) {
    if (!from || !to) continue;
    const own = chosen.get(name);
    if (from.role !== to.role || (own?.from === undefined) !== (own?.to === undefined)) return false;
  }
  return true;
}

/** Of a device: the first time of each of these blocks that follows one which is not among them. */
export function breaksBetween({ record }: ChosenEntry, blocks: readonly BlockRecord[]): bigint[] {
  const read = new Set(blocks);
  return record.blocks
    .filter((block, at) => at > 0 && read.has(block) && !read.has(record.blocks[at - 1]))
    .map(({ first }) => BigInt(first));
}
