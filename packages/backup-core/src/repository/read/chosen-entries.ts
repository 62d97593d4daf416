import type { Entity, Extent } from '../../model/entity.js';
import { earlier, intersect, isAllTime, later, overlaps, type TimeRange, type TimeSet } from '../../model/time-set.js';
import type { Selection } from '../../selection/selection.js';
import { stepsOf } from '../../selection/history.js';
import { mayOverlap } from '../../selection/shard.js';
import { addIfNew } from '../../util/collections.js';
import { refused } from '../../util/errors.js';
import { type BlockRecord, pointsOf, snapshotExtentOf } from '../manifest.js';
import type { BackupEntry } from './backup-part.js';

export interface ChosenEntry extends BackupEntry {
  /** With only the chosen columns, and the extent of the chosen times. */
  readonly chosen: Entity;
  readonly blocks: readonly BlockRecord[];
}

export function rangeOfBlock({ first, last }: Pick<BlockRecord, 'first' | 'last'>): TimeRange {
  return { first: BigInt(first), last: BigInt(last) };
}

export function rangeOfBlocks(blocks: readonly BlockRecord[]): TimeRange | undefined {
  if (blocks.length === 0) return undefined;
  return blocks
    .map(rangeOfBlock)
    .reduce((whole, { first, last }) => ({ first: earlier(whole.first, first), last: later(whole.last, last) }));
}

export async function* chosenEntries(
  backup: { entries(withDetails: boolean): AsyncIterable<BackupEntry> | Iterable<BackupEntry> },
  selection: Selection,
  signal: AbortSignal,
  isSound?: (entry: BackupEntry, block: BlockRecord) => boolean,
): AsyncGenerator<ChosenEntry> {
  for await (const entry of backup.entries(selection.wantsStructure || selection.looksAtLabels)) {
    signal.throwIfAborted();
    const narrowed = selection.entity(entry.entity);
    if (!narrowed) continue;
    const sound = isSound
      ? { ...entry, record: { ...entry.record, blocks: entry.record.blocks.filter((block) => isSound(entry, block)) } }
      : entry;
    if (entry.parts) refuseTwoTypes(narrowed);
    yield withinShard(withChosenTimes(sound, narrowed, selection.times), selection);
  }
}

function refuseTwoTypes({ name: table, columns }: Entity): void {
  const seen = new Set<string>();
  const twice = columns.find(({ name }) => !addIfNew(seen, name));
  if (!twice) return;
  throw refused(
    `the shards of this backup hold ${twice.name} of ${table} with different types, since it was changed between them`,
    'Leave it out with --ignore-fields, or take the folder of each shard by itself.',
  );
}

/** A shard that has some of a table's devices needs no block from a shard of the backup that had none of those. */
function withinShard(entry: ChosenEntry, selection: Selection): ChosenEntry {
  const { parts, record, chosen } = entry;
  const { shard } = selection;
  if (!shard || !selection.splitsTables || chosen.kind === 'device') return entry;
  // The times stay those of the whole table, by which every shard must judge its TTL.
  const extent = chosen.extent && { ...chosen.extent, points: selection.shareOf(chosen, chosen.extent.points) };
  const isNamedAlike = stepsOf(entry.part.header.selection).every(({ rename, setTag }) => !rename && !setTag);
  const mayHaveOwn = ({ file }: BlockRecord): boolean =>
    !parts || !isNamedAlike || mayOverlap(shard, { index: (record.files[file].part ?? 0) + 1, count: parts.length });
  return { ...entry, chosen: { ...chosen, extent }, blocks: entry.blocks.filter(mayHaveOwn) };
}

function withChosenTimes(entry: BackupEntry, narrowed: Entity, wanted: TimeSet): ChosenEntry {
  const { part, parts, record, entity } = entry;
  // A spread makes a larger object, and slowly, and this is done for each device.
  const entryOf = (chosen: Entity, blocks: readonly BlockRecord[]): ChosenEntry => ({
    part,
    parts,
    record,
    entity,
    chosen,
    blocks,
  });
  if (entity.kind === 'roster') return entryOf(narrowed, record.blocks);
  const isWhole = isAllTime(wanted);
  const blocks = isWhole ? record.blocks : record.blocks.filter((block) => overlaps(wanted, rangeOfBlock(block)));
  const range = snapshotExtentOf(record) ?? rangeOfBlocks(blocks);
  const times = range ? intersect(wanted, [range]) : [];
  if (times.length === 0) return entryOf(narrowed, blocks);
  // A snapshot's record says that only of its blocks.
  const isKnown = isWhole && narrowed.columns.length === entity.columns.length && !record.extent;
  const extent: Extent = {
    first: times[0].first,
    last: times[times.length - 1].last,
    points: record.extent?.points ?? pointsOf(blocks),
    coarsestPrecision: isKnown ? record.grain : undefined,
  };
  return entryOf(Object.assign({}, narrowed, { extent }), blocks);
}
