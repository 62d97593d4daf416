import type { Shard } from '../model/selection.js';
import { UNFINISHED } from '../stores/local-store.js';

/** The files of a backup folder that hold no rows. */

export const MANIFEST = 'backup.manifest';
export const STRUCTURE = 'TIMESERIES_STRUCTURE.STRUCTURE';
/** There from the first write to the last. A folder that has it is not a backup. */
export const MARKER = 'BACKUP_IN_PROGRESS';
export const LOCK_PREFIX = 'BACKUP_LOCK.';
/** The folder of what an unfinished job keeps for itself. */
export const WORK = 'in-progress';
/** Beside the rows that `--error-output` saves. */
export const CAUSES = 'CAUSES.log';
/** The folder of the lists of a table's devices that have no rows. */
export const ROSTERS = 'table-devices';
/** The folder in which `--overwrite` makes the new backup. */
export const REPLACEMENT = 'replacement';

/** A lock, or what a kill left of a file on its way in. Neither makes a folder used. */
export function isLitter(name: string): boolean {
  return name.startsWith(LOCK_PREFIX) || (name.startsWith(MARKER) && name.endsWith(UNFINISHED));
}

export function shareFolder({ index, count }: Shard): string {
  return `shard-${index}-of-${count}`;
}

export function parseShareFolder(name: string): Shard | undefined {
  const match = /^shard-(\d+)-of-(\d+)$/.exec(name);
  return match ? { index: Number(match[1]), count: Number(match[2]) } : undefined;
}

/** Whether a name from a manifest stays inside its folder, on any system. */
export function isSafeName(name: unknown): name is string {
  return typeof name === 'string' && name.split('/').every((part) => /^[^\\:\0]+$/.test(part) && !/^\.+$/.test(part));
}
