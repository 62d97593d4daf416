import { hasFile } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { BackupError, hasCode, usage } from '../../util/errors.js';
import { Journal } from '../journal.js';
import { FolderPart, peekHeader } from './folder-part.js';
import { MARKER, REPLACEMENT } from './names.js';
import { NIGHT_MS } from './shards.js';

/** Tells from its age whether the work in a folder is that of this job, or of an earlier night's. */

const RETRY_MS = 3_600_000;

/** Another shard began the run just before, and so fixed `now()`. The same job fits if it is started again. */
export class OtherNowError extends BackupError {}

/** Whether a `--resume` of what was finished then is only a scheduler's retry. */
export function isRetry(finishedMs: number): boolean {
  return Math.abs(Date.now() - finishedMs) <= RETRY_MS;
}

export function isAbandoned(lastWorkMs: number): boolean {
  return Date.now() - lastWorkMs > NIGHT_MS;
}

export function refuseUnlessRetry(folder: Store, finishedMs: number): void {
  if (isRetry(finishedMs)) return;
  throw usage(
    `${folder.location} holds a backup that was finished at ${new Date(finishedMs).toISOString()}, so there is nothing to resume`,
    'Choose another folder for a new backup, or replace this one with --overwrite.',
  );
}

/** Whether the unfinished backup in a folder, or its unfinished replacement, has been abandoned. */
export async function isLeftUnfinished(folder: Store): Promise<boolean> {
  return isAbandoned(await lastWorkIn((await hasFile(folder, MARKER)) ? folder : folder.at(REPLACEMENT)));
}

/** When the backup in a folder was finished, or last saved its progress. 0 if there is none that can be read. */
export async function lastWorkIn(folder: Store): Promise<number> {
  try {
    const unfinished = await peekHeader(folder, MARKER);
    if (!unfinished) return Date.parse((await FolderPart.open(folder))?.trailer.finished ?? '') || 0;
    const journal = new Journal(folder, await collect(folder.list()));
    return (await journal.lastSavedMs()) ?? Date.parse(unfinished.started);
  } catch (error) {
    if (hasCode(error, 'DAMAGED') || hasCode(error, 'ACCESS')) return 0;
    throw error;
  }
}
