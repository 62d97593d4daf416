import { basename } from 'node:path';
import type { Warn } from '../../util/warnings.js';
import type { Backup } from '../read/backup.js';
import { isBookkeeping, parseQueuedShard, REPLACEMENT } from './names.js';

/** Past this many, strays are not named. */
const MOST_NAMED = 1000;

/** Names the files in a backup's folder that are no part of it. */
export async function warnOfStrays(
  { store, parts }: Backup,
  isOwn: (name: string) => boolean,
  warn: Warn,
): Promise<void> {
  const ownRun = Math.max(...parts.map((part) => parseQueuedShard(basename(part.store.location))?.run ?? 0));
  let strays = 0;
  let isBeingReplaced = false;
  for await (const name of store.list()) {
    if (isOwn(name) || isOwn(name.replace(`${REPLACEMENT}/`, ''))) continue;
    if (isBookkeeping(name) || isBookkeeping(name.slice(name.lastIndexOf('/') + 1))) continue;
    if ((parseQueuedShard(name)?.run ?? 0) > ownRun) isBeingReplaced = true;
    else if (++strays <= MOST_NAMED)
      warn('STRAY_FILE', `${store.location}/${name} is stray: it is no part of the backup, and import ignores it`);
  }
  if (isBeingReplaced)
    warn('STRAY_FILE', `${store.location} also holds shards of a later export, which count once they are all there`);
}
