import { areSameColumns } from '../../model/entity.js';
import {
  ALL_TIME,
  between,
  earlier,
  intersect,
  later,
  type TimeRange,
  type TimeSet,
  joinNearest,
} from '../../model/time-set.js';
import type { Selection } from '../../selection/selection.js';
import { once } from '../../util/async.js';
import { rangeOfBlock } from '../read/chosen-entries.js';
import { type Both, mapBoth } from '../../util/both.js';
import { differingBlocks } from './differing-blocks.js';
import { DifferingDeletions } from './differing-deletions.js';
import type { Pair, Stored } from './pair-entries.js';
import { identityBeforeDeletions, shownFrom, type SnapshotReader } from './snapshot-reader.js';

const MOST_RANGES = 64;

/**
 * The times at which two snapshots may differ. A point depends only on the files and blocks that reach over its time,
 * so it is the same wherever both snapshots have the same ones.
 */
export class DifferingTimes {
  /** Look only in the files that the other snapshot lacks. */
  private readonly finders: Both<ReturnType<SnapshotReader['timesIn']>>;

  private readonly deletions: () => Promise<DifferingDeletions>;

  constructor(
    snapshots: Both<SnapshotReader>,
    private readonly selection: Selection,
  ) {
    this.deletions = once(() => DifferingDeletions.read(mapBoth(snapshots, ({ files }) => files)));
    const held = mapBoth(snapshots, ({ files }) => new Set(files.map(identityBeforeDeletions)));
    const isLone = (identity: string): boolean => !held.from.has(identity) || !held.to.has(identity);
    this.finders = mapBoth(snapshots, (own) =>
      own.timesIn(own.files.filter((file) => isLone(identityBeforeDeletions(file)))),
    );
  }

  /** For each pair, the chosen times that must be compared. */
  async of(pairs: readonly Pair[]): Promise<TimeSet[]> {
    const inFrom = await this.finders.from(pairs.flatMap(({ from }) => from ?? []));
    const inTo = await this.finders.to(pairs.flatMap(({ to }) => to ?? []));
    const deletions = await this.deletions();
    return pairs.map(({ from, to }) => {
      if (!from || !to) return this.selection.times;
      const { name } = from.entity;
      const inFiles = [...(inFrom.get(name) ?? []), ...(inTo.get(name) ?? []), ...deletions.timesOf(from.chosen)];
      return intersect(this.selection.times, joinNearest([...inFiles, ...this.besideFiles({ from, to })], MOST_RANGES));
    });
  }

  private besideFiles(pair: Both<Stored>): readonly TimeRange[] {
    const { from, to } = pair;
    if (!areSameColumns(from.chosen.columns, to.chosen.columns)) return ALL_TIME;
    // A roster says which devices have the chosen attributes.
    const rosters = differingBlocks(mapBoth(pair, ({ roster }) => roster));
    if (this.selection.tags.length > 0 && rosters.from.length + rosters.to.length > 0) return ALL_TIME;
    const blocks = differingBlocks(pair);
    const expired = between(earlier(shownFrom(from), shownFrom(to)), later(shownFrom(from), shownFrom(to)) - 1n);
    return [...expired, ...[...blocks.from, ...blocks.to].map(rangeOfBlock)];
  }
}
