import type { Origin } from '../../pipeline/source.js';
import { REFUSED_PREFIX, shardFolder } from '../../repository/folder/names.js';
import { parseShard } from '../../selection/shard.js';
import { localStore } from '../../stores/local-store.js';
import type { Store } from '../../stores/store.js';

/** A job's own folder inside `--error-output`. Shards that run side by side must not save rows in the same files. */
export function errorFolderOf(shard: string | undefined): string | undefined {
  return shard === undefined ? undefined : REFUSED_PREFIX + shardFolder(parseShard(shard));
}

/** Where a job saves refused rows, which is encrypted if their source is. */
export function errorStoreOf(errorOutput: string, errorFolder: string | undefined, origin: Origin): Store {
  // Encrypted from the top, so that all shards use one key for a passphrase.
  const whole = origin.encrypt?.(localStore(errorOutput)) ?? localStore(errorOutput);
  return errorFolder === undefined ? whole : whole.at(errorFolder);
}
