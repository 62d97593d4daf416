import type { Batch } from '../model/batch.js';
import type { Entity, Extent } from '../model/entity.js';
import type { TimeRange } from '../model/time-set.js';
import type { ListedFile } from './file-listing.js';
import type { StoredDevice } from './stored-device.js';

/** A device's rows in one file. No row lies outside its extent. */
export interface Part extends Extent {
  readonly file: ListedFile;
  /** About what one decoded page of each of its series takes. */
  readonly pageBytes: number;
  /** Its index. With a range, all other times count as deleted. */
  load(range?: TimeRange): Promise<StoredDevice>;
  /** `entity` has at least the tags and the live series. `share` is the part of the usual memory that it may take. */
  read(entity: Entity, device: StoredDevice, share: number): AsyncIterable<Batch>;
}

/** Whether the points of one file are known to be newer than those of another. */
export type Overrides = (later: ListedFile, before: ListedFile) => boolean;

export const UNKNOWN_ORDER_HINT =
  "Import one DataNode's files, in the sequence and unsequence folders that it keeps them in. " +
  'Import other files one at a time, the oldest first, with --if-exists overwrite.';
