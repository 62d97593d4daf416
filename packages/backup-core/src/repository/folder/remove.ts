import { hasFile } from '../../stores/encryption.js';
import { type Store, withChanges } from '../../stores/store.js';
import { collect, inLanes } from '../../util/async.js';
import { hasCode } from '../../util/errors.js';
import type { Header } from '../manifest.js';
import { deleteNotes, refuseIfNoted, withdrawNote } from './children.js';
import { FolderPart, peekHeader } from './folder-part.js';
import {
  choiceFile,
  isBookkeeping,
  MANIFEST,
  MARKER,
  parseQueuedShard,
  type QueuedShard,
  REPLACEMENT,
  shardOfFolder,
  topOf,
  WORK,
} from './names.js';
import { filesOf, leftoversOf } from './own-files.js';
import { chosenAttempt, NIGHT_MS, shardFoldersOf } from './shards.js';

/** All deleting of backups. Only files that a backup names as its own go, and each step can be repeated after a kill. */

const DELETES_AT_ONCE = 8;

/** Deletes data before the files that say which data is ours, so that a job that is killed here can do it again. */
export async function deleteOwn(store: Store, own: Iterable<string>): Promise<void> {
  const names = [...own];
  const rankOf = (name: string): number => {
    if (name === MARKER) return 2;
    return name === MANIFEST || name.startsWith(`${WORK}/`) ? 1 : 0;
  };
  for (const rank of [0, 1, 2]) {
    const due = names.filter((name) => rankOf(name) === rank);
    await inLanes(due, DELETES_AT_ONCE, (name) => store.delete(name));
  }
}

/** Removes the backup without shards that a folder held before a run of shards became whole. */
export async function removeTop(whole: Store): Promise<void> {
  if (!(await hasFile(whole, MANIFEST))) return;
  await refuseIfNoted(whole, [whole]);
  const { files, header } = await contentsOf(whole, []);
  // The manifest goes first, since it hides the shards.
  await whole.delete(MANIFEST);
  await whole.sync();
  await deleteOwn(whole, files);
  await deleteNotes(whole);
  if (header?.parent) await withdrawNote(whole, header.parent);
}

/** Removes the shards of the runs up to this one, but not the folders that are `kept`. */
export async function removeShards(whole: Store, run: number, kept: ReadonlySet<string>): Promise<void> {
  const runOf = (name: string): number => parseQueuedShard(name)?.run ?? 0;
  const tops = new Set((await collect(whole.list())).map(topOf));
  const spent = [...tops].filter((name) => shardOfFolder(name) && runOf(name) <= run && !kept.has(name));
  await refuseIfNoted(
    whole,
    spent.map((name) => whole.at(name)),
  );
  await whole.sync();
  for (const name of tops)
    if (isBookkeeping(name) && parseQueuedShard(name) && runOf(name) < run) await whole.delete(name);
  for (const name of spent) await (runOf(name) === run ? removeAttempt(whole, name) : removeShard(whole, name));
  await whole.sync();
}

/** Removes a finished shard's copies in the failed runs of earlier nights, which would pile up while another keeps failing. */
export async function removeFromFailedRuns(whole: Store, shard: QueuedShard): Promise<void> {
  const inUse = new Set([...(await shardFoldersOf(whole)), await chosenAttempt(whole, shard)]);
  for (const name of await whole.folders()) {
    const old = parseQueuedShard(name);
    if (old?.index !== shard.index || shard.run - old.run < NIGHT_MS || inUse.has(name)) continue;
    await refuseIfNoted(whole, [whole.at(name)]);
    await whole.delete(choiceFile(old));
    await removeShard(whole, name);
  }
}

/** Removes an attempt that was not chosen. Its worker may still be writing, so all in its folder goes. */
export async function removeAttempt(whole: Store, name: string): Promise<void> {
  const folder = subfolderOf(whole, name);
  await deleteOwn(folder, await collect(folder.list()));
}

/** Removes the shard in a subfolder, finished or not. */
async function removeShard(outer: Store, name: string): Promise<void> {
  const folder = subfolderOf(outer, name);
  if ((await folder.folders()).includes(REPLACEMENT)) await removeShard(folder, REPLACEMENT);
  const names = await collect(folder.list());
  const { files, header } = await contentsOf(folder, names);
  if (header?.parent) await withdrawNote(folder, header.parent);
  await deleteOwn(folder, [...names.filter(isBookkeeping), ...files]);
}

/** The files of the backup in a folder. If that cannot be read, `names` are taken for its own. */
async function contentsOf(
  folder: Store,
  names: readonly string[],
): Promise<{ files: Iterable<string>; header?: Header }> {
  try {
    const unfinished = await peekHeader(folder, MARKER);
    if (unfinished)
      return { files: [...(await leftoversOf(folder, names, unfinished, {})), MARKER], header: unfinished };
    const part = await FolderPart.read(folder);
    return { files: await filesOf(part), header: part.header };
  } catch (error) {
    if (!hasCode(error, 'ACCESS') && !hasCode(error, 'DAMAGED')) throw error;
    // Another job may be deleting it too, and be ahead.
    const isThere = (await hasFile(folder, MANIFEST)) || (await hasFile(folder, MARKER));
    return { files: isThere ? names : [] };
  }
}

/** As `at`, but deletes through the outer store, which also removes a local subfolder once it is empty. */
function subfolderOf(outer: Store, subfolder: string): Store {
  return withChanges(outer.at(subfolder), { delete: (name) => outer.delete(`${subfolder}/${name}`) });
}
