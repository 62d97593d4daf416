import { hasFile } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { collect, inLanes } from '../../util/async.js';
import { usage } from '../../util/errors.js';
import { withdrawNote } from './children.js';
import { FolderPart } from './folder-part.js';
import { isBookkeeping, MANIFEST, namesInside, REPLACEMENT, RUNS, shardFoldersAmong, topOf } from './names.js';
import { filesOf } from './own-files.js';
import { deleteOwn, removeShards } from './remove.js';

/** How a whole backup in `replacement/` takes the place of what its folder held. */

export async function refuseClobbering(folder: Store): Promise<void> {
  const old = (await hasFile(folder, MANIFEST)) ? await filesOf(await FolderPart.read(folder)) : new Set();
  const next = await filesOf(await FolderPart.read(folder.at(REPLACEMENT)));
  for await (const name of folder.list()) {
    if (!next.has(name) || old.has(name)) continue;
    throw usage(
      `${folder.location}/${name} is not part of the old backup, and the new one needs its name`,
      'Move it away, then add --resume.',
    );
  }
}

/** Safe to repeat: the old manifest, which says what may be deleted, is the last thing replaced. */
export async function moveIntoPlace(folder: Store): Promise<FolderPart> {
  // A store that cannot replace a file at once may have been stopped between deleting the manifest and moving the new one.
  const oldBackup = (await hasFile(folder, MANIFEST)) ? await FolderPart.read(folder) : undefined;
  const nextBackup = await FolderPart.read(folder.at(REPLACEMENT));
  const [old, next] = [oldBackup ? await filesOf(oldBackup) : [], await filesOf(nextBackup)];
  const names = await collect(folder.list());
  if (shardFoldersAmong(names).length > 0) await removeShards(folder, Infinity, new Set());
  await deleteOwn(
    folder,
    [...old, ...names.filter((name) => topOf(name) === RUNS)].filter((name) => !next.has(name)),
  );
  await inLanes(namesInside(REPLACEMENT, names), 8, async (name) => {
    if (isBookkeeping(name)) await folder.delete(`${REPLACEMENT}/${name}`);
    else if (next.has(name) && name !== MANIFEST) await folder.move(`${REPLACEMENT}/${name}`, name);
  });
  await folder.sync();
  await folder.move(`${REPLACEMENT}/${MANIFEST}`, MANIFEST);
  await folder.sync();
  const parent = oldBackup?.header.parent;
  if (parent && parent.path !== nextBackup.header.parent?.path) await withdrawNote(folder, parent);
  return nextBackup;
}
