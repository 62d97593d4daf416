import type { Store } from '../../stores/store.js';
import type { Totals } from '../manifest.js';
import type { WriteFlags } from './backup-job.js';

/** Where in a folder one part of a backup is written, and how it then comes to count. */
export interface PartPlace {
  /** The folder itself, or the subfolder of a shard. */
  readonly store: Store;
  /** Of a shard: the number of its run. */
  readonly run?: number | undefined;
  /** As they apply to `store`. */
  readonly flags: WriteFlags;
  /** False if another job was quicker, so that the place must be found again. */
  take(): Promise<boolean>;
  /** The job holds `store`. */
  started(): Promise<void>;
  /** The part is whole, and its lock is released. */
  ended(totals: Totals): Promise<void>;
  /** The job writes no more to `store`, whether or not the part is whole. */
  closed?(): Promise<void>;
}

/** The place of a backup that has no shards. */
export function placeAtTop(whole: Store, flags: WriteFlags): PartPlace {
  return {
    store: whole,
    flags,
    take: () => Promise.resolve(true),
    started: () => Promise.resolve(),
    ended: () => Promise.resolve(),
  };
}
