import { allDone, collect } from '../../util/async.js';
import type { Store } from '../../stores/store.js';
import { choiceFile, isLitter, parseQueuedShare, type QueuedShare, shareOfFolder, topOf } from './names.js';
import { chosenAttempt, NIGHT_MS, shareFoldersOf, sharesOf } from './shards.js';
import { refuseIfNoted } from './children.js';
import { deleteOwn, deleteShare, subfolderOf } from './own-files.js';

/** Deletes the shares of earlier runs, and the attempts that this whole run did not choose. Several jobs may do so at once. */
export async function deleteReplacedShares(whole: Store, run: Pick<QueuedShare, 'run' | 'count'>): Promise<void> {
  const chosen = new Set(await allDone(sharesOf(run).map((share) => chosenAttempt(whole, share))));
  // A later run has been finished meanwhile, and what is to go is for that one to say.
  if (chosen.has(undefined)) return;
  const runOf = (name: string): number => parseQueuedShare(name)?.run ?? 0;
  const tops = new Set((await collect(whole.list())).map(topOf));
  const spent = [...tops].filter((name) => shareOfFolder(name) && runOf(name) <= run.run && !chosen.has(name));
  await refuseIfNoted(
    whole,
    spent.map((name) => whole.at(name)),
  );
  await whole.sync();
  for (const name of tops)
    if (isLitter(name) && parseQueuedShare(name) && runOf(name) < run.run) await whole.delete(name);
  for (const name of spent) {
    const folder = subfolderOf(whole, name);
    if (runOf(name) === run.run) await deleteOwn(folder, await collect(folder.list()));
    else await deleteShare(folder);
  }
  await whole.sync();
}

/** Deletes a finished share's copies in the failed runs of earlier nights, which would pile up while another keeps failing. */
export async function deleteFromFailedRuns(whole: Store, share: QueuedShare): Promise<void> {
  const inUse = new Set([...(await shareFoldersOf(whole)), await chosenAttempt(whole, share)]);
  for (const name of await whole.folders()) {
    const old = parseQueuedShare(name);
    if (old?.index !== share.index || share.run - old.run < NIGHT_MS || inUse.has(name)) continue;
    await refuseIfNoted(whole, [whole.at(name)]);
    await whole.delete(choiceFile(old));
    await deleteShare(subfolderOf(whole, name));
  }
}
