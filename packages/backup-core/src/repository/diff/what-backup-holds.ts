import { type Batch, countPoints } from '../../model/batch.js';
import { addExtents, type Extent } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import { rangeOf } from '../../model/row-key.js';
import { covers } from '../../model/time-set.js';
import type { Selection } from '../../selection/selection.js';
import { fingerprint } from '../../util/fingerprint.js';
import { RecentMap } from '../../util/recent-map.js';
import type { BlockRecord } from '../manifest.js';
import type { NameFilter } from '../read/backup-part.js';
import type { Backup } from '../read/backup.js';
import { decodeBlock, readBlocks } from '../read/block-reader.js';
import { chosenEntries, rangeOfBlock } from '../read/chosen-entries.js';
import { type Stored, withRosters } from './pair-entries.js';
import { identityOf, shownFrom, SnapshotReader } from './snapshot-reader.js';

/** An answer takes about 250 bytes. */
const MOST_ANSWERS = 100_000;

/** What a backup has of a choice. */
export interface Held {
  /** Those with a chosen row. A table's devices are not counted. */
  readonly devices: number;
  readonly tables: number;
  readonly points: number;
  /** The earliest and the latest chosen row, in decimal. */
  readonly first: string;
  readonly last: string;
  readonly precision: Precision;
}

/** By what they were found in. Null stands for no rows. */
type KnownExtents = RecentMap<string, Extent | null>;

/** Puts one question to many backups. Blocks, files and pieces of an index that they share are read once. */
export class HoldingSearch {
  private readonly known: KnownExtents = new RecentMap(MOST_ANSWERS);
  /** By the patterns that they test. A repository remembers which pieces of its indexes a filter has no use for. */
  private readonly filters: Map<string, NameFilter> = new Map();

  constructor(private readonly signal: AbortSignal) {}

  /** Undefined if the backup has no chosen row. */
  async whatBackupHolds(backup: Backup, selection: Selection): Promise<Held | undefined> {
    const { known, signal } = this;
    if (selection.looksAtLabels) for (const part of backup.parts) await part.checkCommonFiles();
    // Only labels can decide what is chosen, so the structure is not read without need.
    const bare = selection.copy({ structure: false });
    const filter = this.filterOf(selection);
    const counts = { devices: 0, tables: 0 };
    let snapshot: SnapshotReader | undefined;
    let whole: Extent | undefined;
    const named = { entries: (withDetails: boolean) => backup.entries(withDetails, filter) };
    for await (const stored of withRosters(chosenEntries(named, bare, signal))) {
      if (backup.header.snapshot) snapshot ??= await SnapshotReader.open(backup, bare, signal);
      const extent = await (snapshot
        ? extentInSnapshot(stored, snapshot, bare, known)
        : extentInBlocks(stored, bare, known, signal));
      if (!extent) continue;
      counts[stored.entity.kind === 'device' ? 'devices' : 'tables']++;
      whole = addExtents(whole, extent);
    }
    const { precision } = backup.header.settings;
    return (
      whole && { ...counts, points: whole.points, first: String(whole.first), last: String(whole.last), precision }
    );
  }

  private filterOf(selection: Selection): NameFilter {
    const { include, table, database, exclude } = selection.record;
    const key = JSON.stringify([include, table, database, exclude]);
    const filter: NameFilter =
      this.filters.get(key) ??
      ((named) =>
        named.kind === 'device'
          ? selection.mayHaveDevice(named.name)
          : selection.hasTable(named.database, named.table));
    this.filters.set(key, filter);
    return filter;
  }
}

/** A block's record is the answer if all of the block is chosen. */
async function extentInBlocks(
  stored: Stored,
  selection: Selection,
  known: KnownExtents,
  signal: AbortSignal,
): Promise<Extent | undefined> {
  const isWhole = stored.chosen.columns.length === stored.entity.columns.length && !choosesRows(stored, selection);
  let choice: string | undefined;
  const keyOf = ({ digest }: BlockRecord): string => `${digest} ${(choice ??= choiceOf(stored, selection))}`;
  let extent: Extent | undefined;
  const unknown: BlockRecord[] = [];
  for (const block of stored.blocks) {
    const range = rangeOfBlock(block);
    const own =
      isWhole && covers(selection.times, range) ? { ...range, points: block.points } : known.get(keyOf(block));
    if (own === undefined) unknown.push(block);
    else if (own) extent = addExtents(extent, own);
  }
  if (unknown.length === 0) return extent;
  for await (const raw of readBlocks([{ entry: stored, blocks: unknown }])) {
    signal.throwIfAborted();
    const rows = selection.rows(await decodeBlock(raw), stored.chosen);
    const own = rows ? extentOf(rows) : null;
    known.set(keyOf(raw.block), own);
    if (own) extent = addExtents(extent, own);
  }
  return extent;
}

/** A snapshot's own count is not used: it was made before the files were taken, and so need not be exact. */
async function extentInSnapshot(
  stored: Stored,
  snapshot: SnapshotReader,
  selection: Selection,
  known: KnownExtents,
): Promise<Extent | undefined> {
  const { times } = selection;
  const byTags = choosesRows(stored, selection);
  const key = fingerprint([
    stored.entity.name,
    choiceOf(stored, selection),
    String(shownFrom(stored)),
    snapshot.filesOf(stored.entity, times).map(identityOf),
    [...stored.blocks, ...((byTags && stored.roster?.blocks) || [])].map(({ digest }) => digest),
  ]);
  const answer = known.get(key);
  if (answer !== undefined) return answer ?? undefined;
  let extent: Extent | undefined;
  if (stored.blocks.length === 0 && !byTags) extent = await snapshot.measure(stored, times);
  else for await (const batch of snapshot.read([stored], times)) extent = addExtents(extent, extentOf(batch));
  known.set(key, extent ?? null);
  return extent;
}

function choosesRows({ entity }: Stored, { tags }: Selection): boolean {
  return entity.kind !== 'device' && tags.length > 0;
}

/** All that decides which rows and points of a block are chosen. */
function choiceOf({ chosen }: Stored, { times, tags }: Selection): string {
  return fingerprint([chosen.kind, chosen.columns, tags, times.map(({ first, last }) => `${first} ${last}`)]);
}

function extentOf(batch: Batch): Extent {
  return { ...rangeOf(batch.times), points: countPoints(batch) };
}
