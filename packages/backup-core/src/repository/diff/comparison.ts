import type { TimeSet } from '../../model/time-set.js';
import type { Selection } from '../../selection/selection.js';
import type { Both } from '../../util/both.js';
import type { Pair } from './pair-entries.js';
import type { SnapshotReader } from './snapshot-reader.js';

/** What the comparisons of all devices and tables have in common. */
export interface Comparison {
  readonly selection: Selection;
  /** The same choice at all times. */
  readonly timeless: Selection;
  /** Whether both backups have encodings, labels and the like. */
  readonly withStructure: boolean;
  readonly snapshots: Both<SnapshotReader | undefined>;
  /** Whether both backups hold their points in blocks, so that equal blocks can be passed over. */
  readonly isOfBlocks: boolean;
  /** Whether a backup may hold a table's devices in another order than that of their tags. */
  readonly mayBeUnsorted: Both<boolean>;
  readonly signal: AbortSignal;
  /** For each pair, the chosen times at which it may differ. */
  timesOf(pairs: readonly Pair[]): Promise<TimeSet[]>;
}
