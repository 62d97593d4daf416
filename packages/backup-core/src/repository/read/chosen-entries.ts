import type { Entity, Extent } from '../../model/entity.js';
import { earlier, intersect, isAllTime, later, overlaps, type TimeRange, type TimeSet } from '../../model/time-set.js';
import type { Selection } from '../../selection/selection.js';
import { type BlockRecord, pointsOf, snapshotExtentOf } from '../manifest.js';
import type { BackupEntry } from './backup-part.js';
import type { Backup } from './backup.js';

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
  backup: Pick<Backup, 'entries'>,
  selection: Selection,
  signal: AbortSignal,
  isSound?: (entry: BackupEntry, block: BlockRecord) => boolean,
): AsyncGenerator<ChosenEntry> {
  for await (const entry of backup.entries(selection.wantsStructure || selection.looksAtLabels)) {
    signal.throwIfAborted();
    const narrowed = selection.entity(entry.entity);
    if (!narrowed) continue;
    const record = isSound
      ? { ...entry.record, blocks: entry.record.blocks.filter((block) => isSound(entry, block)) }
      : entry.record;
    yield withChosenTimes({ ...entry, record }, narrowed, selection.times);
  }
}

function withChosenTimes(entry: BackupEntry, narrowed: Entity, wanted: TimeSet): ChosenEntry {
  const { record, entity } = entry;
  if (entity.kind === 'roster') return { ...entry, chosen: narrowed, blocks: record.blocks };
  const isWhole = isAllTime(wanted);
  const blocks = isWhole ? record.blocks : record.blocks.filter((block) => overlaps(wanted, rangeOfBlock(block)));
  const range = snapshotExtentOf(record) ?? rangeOfBlocks(blocks);
  const times = range ? intersect(wanted, [range]) : [];
  if (times.length === 0) return { ...entry, chosen: narrowed, blocks };
  // A snapshot's record says that only of its blocks.
  const isKnown = isWhole && narrowed.columns.length === entity.columns.length && !record.extent;
  const extent: Extent = {
    first: times[0].first,
    last: times[times.length - 1].last,
    points: record.extent?.points ?? pointsOf(blocks),
    coarsestPrecision: isKnown ? record.grain : undefined,
  };
  return { ...entry, chosen: { ...narrowed, extent }, blocks };
}
