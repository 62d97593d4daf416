import type { Shard } from '../../selection/shard.js';
import { UNFINISHED } from '../../stores/store.js';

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
/** Before a shard's name, for its folder of such rows, which must not be taken for a shard of a backup. */
export const REFUSED_PREFIX = 'from-';
/** The folder of the lists of a table's devices that have no rows. */
export const ROSTERS = 'table-devices';
/** The folder in which `--overwrite` makes the new backup. */
export const REPLACEMENT = 'replacement';
/** Starts the name of the note that an incremental leaves in the backup that it builds on. */
export const CHILD_PREFIX = 'BACKUP_CHILD.';
/** The folder in which shards that are started one by one agree on the run that they belong to. */
export const RUNS = 'BACKUP_RUNS';

const CHOICE = /^shard-\d+-of-\d+\.\d+\.chosen/;

/** A shard of a job that workers do, or that replaces other shards. Of two runs into one folder, the later has the higher number. */
export interface QueuedShard extends Shard {
  readonly run: number;
}

/** A lock, a note, a shard's choice of attempt, or what a kill left of a marker. None makes a folder used. */
export function isBookkeeping(name: string): boolean {
  return (
    [LOCK_PREFIX, CHILD_PREFIX, `${RUNS}/`].some((prefix) => name.startsWith(prefix)) ||
    CHOICE.test(name) ||
    (name.startsWith(MARKER) && name.endsWith(UNFINISHED))
  );
}

/** The first step of a file's name: the folder that it lies in, or the file itself. */
export function topOf(name: string): string {
  return name.split('/')[0];
}

/** Those of a folder's names that lie in its subfolder, as that lists them. */
export function namesInside(subfolder: string, names: readonly string[]): string[] {
  return names.filter((name) => name.startsWith(`${subfolder}/`)).map((name) => name.slice(subfolder.length + 1));
}

export function shardFolder({ index, count }: Shard): string {
  return `shard-${index}-of-${count}`;
}

export function parseShardFolder(name: string): Shard | undefined {
  const match = /^shard-(\d+)-of-(\d+)$/.exec(name);
  return match ? { index: Number(match[1]), count: Number(match[2]) } : undefined;
}

/** The folder of one worker's attempt at a shard. `id` is in hexadecimal. */
export function attemptFolder(shard: QueuedShard, id: string): string {
  return `${shardFolder(shard)}.${shard.run}.${id}`;
}

/** The file that names the attempt which became the shard. It is created once, and never changed. */
export function choiceFile(shard: QueuedShard): string {
  return `${shardFolder(shard)}.${shard.run}.chosen`;
}

/** The shard of an attempt's folder, of a file inside it, or of a choice. */
export function parseQueuedShard(name: string): QueuedShard | undefined {
  const match = /^shard-(\d{1,4})-of-(\d{1,4})\.(\d{1,15})\.(?:[\da-f]+(?:$|\/)|chosen)/.exec(name);
  return match ? { index: Number(match[1]), count: Number(match[2]), run: Number(match[3]) } : undefined;
}

/** The shard that a folder of this name holds, in either layout. */
export function shardOfFolder(name: string): Shard | undefined {
  return CHOICE.test(name) ? undefined : (parseShardFolder(name) ?? parseQueuedShard(name));
}

/** `names` is a folder's listing. */
export function shardFoldersAmong(names: readonly string[]): string[] {
  return [...new Set(names.map(topOf))].filter(shardOfFolder);
}

export function isAttemptAt(shard: QueuedShard, name: string): boolean {
  return name.startsWith(attemptFolder(shard, '')) && parseQueuedShard(name) !== undefined && !CHOICE.test(name);
}

/** Whether a name from a manifest stays inside its folder, on any system. */
export function isSafeName(name: unknown): name is string {
  return typeof name === 'string' && name.split('/').every((part) => /^[^\\:\0]+$/.test(part) && !/^\.+$/.test(part));
}
