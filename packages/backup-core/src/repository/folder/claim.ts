import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { usage } from '../../util/errors.js';
import { Lock, type LockOptions } from '../lock/lock.js';
import type { Header } from '../manifest.js';
import type { WriteFlags } from './backup-job.js';
import { checkPresence } from './check-presence.js';
import { deleteNotes, refuseIfBuiltOn, refuseIfNoted } from './children.js';
import { decide, finishedByAnotherJob } from './decide.js';
import { isLeftUnfinished, isRetry, refuseUnlessRetry } from './earlier-runs.js';
import { FolderPart, hasWholeReplacement, unfinishedHeader } from './folder-part.js';
import {
  isBookkeeping,
  MANIFEST,
  MARKER,
  namesInside,
  REPLACEMENT,
  shardFoldersAmong,
  shardOfFolder,
  WORK,
} from './names.js';
import { leftoversOf, refuseTakenNames, type Reservation } from './own-files.js';
import { deleteOwn } from './remove.js';
import { moveIntoPlace, refuseClobbering } from './swap.js';

export interface ClaimOptions extends WriteFlags {
  /** The folder that the user named: the job's own, or the one around its shard. */
  readonly whole: Store;
  /** Where the rows come from, which may be a backup that builds on the one to be replaced. */
  readonly source: string;
  /** A shard's age is judged with those of the others, before its folder is. */
  readonly isShard: boolean;
}

/** What a job will do with a folder. */
type Verdict =
  | { readonly action: 'done'; readonly backup: FolderPart }
  | {
      readonly action: 'start' | 'resume';
      readonly replaces: boolean;
      readonly unfinished?: Header | undefined;
    };

/** Writes nothing. Refuses a folder that the job may not use, and gives the backup there if nothing is left to do. */
export async function checkFolder(
  folder: Store,
  job: string,
  options: ClaimOptions,
  names: readonly string[],
): Promise<FolderPart | undefined> {
  const verdict = await judgeFolder(folder, job, options, names);
  if (verdict.action !== 'done') {
    const shards = shardFoldersAmong(names).map((name) => folder.at(name));
    if (verdict.replaces) await refuseIfBuiltOn(options.whole, [folder, ...shards], options.source);
    return undefined;
  }
  const finishedMs = Date.parse(verdict.backup.trailer.finished);
  if (!options.isShard && !(await hasWholeReplacement(folder))) refuseUnlessRetry(folder, finishedMs);
  await checkPresence([verdict.backup]);
  return verdict.backup;
}

async function judgeFolder(
  folder: Store,
  job: string,
  options: ClaimOptions,
  names: readonly string[],
): Promise<Verdict> {
  const holdsShards = shardFoldersAmong(names).length > 0;
  const replaces =
    !names.includes(MARKER) && (names.includes(MANIFEST) || holdsShards || (await hasWholeReplacement(folder)));
  const hasUnfinished = names.includes(MARKER) || (replaces && names.includes(`${REPLACEMENT}/${MARKER}`));
  const isAbandoned = (): Promise<boolean> => isLeftUnfinished(folder);
  const action = await decide(
    { location: folder.location, hasBackup: replaces, hasUnfinished, names, isAbandoned },
    options,
  );
  const unfinished = hasUnfinished ? await unfinishedHeader(folder) : undefined;
  if (action === 'resume' && unfinished?.job !== job) {
    throw usage(
      `${folder.location} holds the unfinished backup of another job or source`,
      'Repeat that command as it was, or use --overwrite without --resume.',
    );
  }
  // Opening it also shows that the old manifest, which says what may be deleted, can be read.
  const backup = replaces ? await FolderPart.open(folder) : undefined;
  if (action !== 'keep') return { action, replaces, unfinished };
  if (backup?.header.job !== job) throw finishedByAnotherJob(folder);
  return { action: 'done', backup };
}

/** The sole right to write a backup into a folder, and the steps that make the backup appear there whole. */
export class Claim {
  private constructor(
    private readonly folder: Store,
    private readonly whole: Store,
    readonly lock: Lock,
    /** Where the files go: the folder, or the one inside it in which a replacement is made. */
    readonly store: Store,
    /** What is in `store` from the run that this one resumes. */
    readonly names: readonly string[],
    readonly header: Header,
    /** The backup, if an earlier run left nothing to write. */
    readonly finished: FolderPart | undefined,
  ) {}

  /** `reservation` has the names that the job means to give its files. */
  static async take(
    unguarded: Store,
    fresh: Header,
    options: ClaimOptions & LockOptions,
    reservation: Reservation,
  ): Promise<Claim> {
    const { whole } = options;
    let names = await collect(unguarded.list());
    await Lock.refuseIfHeld(unguarded, names, options);
    for (const name of options.overwrite ? shardFoldersAmong(names) : [])
      await Lock.refuseIfHeld(unguarded.at(name), namesInside(name, names), options);
    await checkFolder(unguarded, fresh.job, options, names);
    const lock = await Lock.take(unguarded, names, options);
    const folder = lock.guard(unguarded);
    try {
      const swapped = (await hasWholeReplacement(folder)) ? await moveIntoPlace(folder) : undefined;
      names = await collect(folder.list());
      for (const name of names) if (isBookkeeping(name) && name.startsWith(MARKER)) await folder.delete(name);
      // The swap was all that was left of this job, so there is nothing more to overwrite.
      const isDone =
        options.resume && swapped?.header.job === fresh.job && isRetry(Date.parse(swapped.trailer.finished));
      const verdict = await judgeFolder(folder, fresh.job, isDone ? { ...options, overwrite: false } : options, names);
      if (verdict.action === 'done')
        return new Claim(folder, whole, lock, folder, [], verdict.backup.header, verdict.backup);
      const store = verdict.replaces ? folder.at(REPLACEMENT) : folder;
      const inside = verdict.replaces ? namesInside(REPLACEMENT, names) : names;
      const { unfinished } = verdict;
      if (unfinished && verdict.action === 'resume') {
        const finished = inside.includes(MANIFEST) ? await FolderPart.read(store).catch(() => undefined) : undefined;
        return new Claim(
          folder,
          whole,
          lock,
          store,
          inside,
          unfinished,
          finished?.header.id === unfinished.id ? finished : undefined,
        );
      }
      const leftovers = unfinished ? await leftoversOf(store, inside, unfinished, reservation) : new Set<string>();
      const others = inside.filter((name) => !leftovers.has(name));
      refuseTakenNames(store, others, reservation);
      await deleteOwn(store, leftovers);
      await store.put(MARKER, Buffer.from(`${JSON.stringify(fresh)}\n`));
      await store.sync();
      return new Claim(folder, whole, lock, store, [], fresh, undefined);
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  /** The manifest is written and synced. */
  async commit(): Promise<void> {
    const { folder, store } = this;
    await this.lock.check();
    for (const name of await collect(store.list())) if (name.startsWith(`${WORK}/`)) await store.delete(name);
    if (store !== folder) {
      await refuseClobbering(folder);
      const shards = (await folder.folders()).filter(shardOfFolder).map((name) => folder.at(name));
      await refuseIfNoted(this.whole, [folder, ...shards]);
      await deleteNotes(folder);
    }
    await store.sync();
    await store.delete(MARKER);
    await store.sync();
    if (store !== folder) await moveIntoPlace(folder);
  }
}
