import { collect, inLanes } from '../../util/async.js';
import { someOf, usage } from '../../util/errors.js';
import type { Store } from '../../stores/store.js';
import { Lock, type LockOptions } from '../lock/lock.js';
import type { Header } from '../manifest.js';
import { isLitter, MANIFEST, MARKER, namesInside, REPLACEMENT, WORK } from './names.js';
import { Backup, has, hasWholeReplacement, unfinishedHeader } from '../read/backup.js';
import { checkPresence } from '../read/check-presence.js';
import { deleteNotes, refuseIfBuiltOn, refuseIfNoted, withdrawNote } from './children.js';
import { finishedLongAgo, isLeftUnfinished, isRetry } from './earlier-runs.js';
import { deleteOwn, filesOf, leftoversOf, refuseTakenNames, type Reservation } from './own-files.js';

export interface ClaimOptions {
  readonly resume?: boolean | undefined;
  readonly overwrite?: boolean | undefined;
  /** The folder that the user named: the job's own, or the one around its share. */
  readonly whole: Store;
  /** Where the rows come from, which may be a backup that builds on the one to be replaced. */
  readonly source: string;
  /** A share's age is judged with those of the others, before its folder is. */
  readonly isShare: boolean;
}

/** What a job will do with a folder. */
type Verdict =
  | { readonly action: 'done'; readonly backup: Backup }
  | {
      readonly action: 'start' | 'restart' | 'resume';
      readonly replaces: boolean;
      readonly unfinished?: Header | undefined;
    };

/** Writes nothing. Refuses a folder that the job may not use, and gives the backup there if nothing is left to do. */
export async function checkFolder(
  folder: Store,
  job: string,
  options: ClaimOptions,
  names: readonly string[],
): Promise<Backup | undefined> {
  const verdict = await judgeFolder(folder, job, options, names);
  if (verdict.action !== 'done') {
    if (verdict.replaces) await refuseIfBuiltOn(options.whole, [folder], options.source);
    return undefined;
  }
  const finishedMs = Date.parse(verdict.backup.trailer.finished);
  if (!options.isShare && !isRetry(finishedMs) && !(await hasWholeReplacement(folder)))
    throw finishedLongAgo(folder, finishedMs);
  await checkPresence([verdict.backup]);
  return verdict.backup;
}

async function judgeFolder(
  folder: Store,
  job: string,
  options: ClaimOptions,
  names: readonly string[],
): Promise<Verdict> {
  const { resume, overwrite } = options;
  const replaces = !names.includes(MARKER) && (names.includes(MANIFEST) || (await hasWholeReplacement(folder)));
  const isUnfinished = names.includes(MARKER) || (replaces && names.includes(`${REPLACEMENT}/${MARKER}`));
  if (!resume && !overwrite && (replaces || isUnfinished)) {
    throw replaces
      ? usage(`${folder.location} already holds a backup`, 'Choose another folder, or replace it with --overwrite.')
      : usage(
          `${folder.location} holds an unfinished backup`,
          'Finish it with --resume, or start again with --overwrite.',
        );
  }
  if (!replaces && !isUnfinished) {
    const used = names.filter((name) => !isLitter(name));
    if (used.length === 0) return { action: 'start', replaces };
    throw usage(
      `${folder.location} is not empty, and holds no backup to replace: ${someOf(used, 3)}`,
      'Choose a new or empty folder.',
    );
  }
  const unfinished = isUnfinished ? await unfinishedHeader(folder) : undefined;
  // Given both, a job must not pass off what an earlier night left as its own.
  const startsAfresh = !resume || (overwrite && unfinished && (await isLeftUnfinished(folder)));
  if (!startsAfresh && unfinished && unfinished.job !== job) {
    throw usage(
      `${folder.location} holds the unfinished backup of another job or source`,
      'Repeat that command as it was, or use --overwrite without --resume.',
    );
  }
  const backup = replaces ? await Backup.open(folder) : undefined;
  if (backup && !overwrite && !unfinished) {
    if (backup.header.job === job) return { action: 'done', backup };
    throw usage(
      `${folder.location} holds the finished backup of another job`,
      'Choose another folder, or replace it with --overwrite.',
    );
  }
  if (!unfinished) return { action: 'start', replaces };
  return { action: startsAfresh ? 'restart' : 'resume', replaces, unfinished };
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
    readonly finished: Backup | undefined,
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
    await checkFolder(unguarded, fresh.job, options, names);
    const lock = await Lock.take(unguarded, names, options);
    const folder = lock.guard(unguarded);
    try {
      const swapped = (await hasWholeReplacement(folder)) ? await moveIntoPlace(folder) : undefined;
      names = await collect(folder.list());
      for (const name of names) if (isLitter(name) && name.startsWith(MARKER)) await folder.delete(name);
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
        const finished = inside.includes(MANIFEST) ? await Backup.read(store).catch(() => undefined) : undefined;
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
      await refuseIfNoted(this.whole, [folder]);
      await deleteNotes(folder);
    }
    await store.sync();
    await store.delete(MARKER);
    await store.sync();
    if (store !== folder) await moveIntoPlace(folder);
  }
}

async function refuseClobbering(folder: Store): Promise<void> {
  const [old, next] = [
    await filesOf(await Backup.read(folder)),
    await filesOf(await Backup.read(folder.at(REPLACEMENT))),
  ];
  for await (const name of folder.list()) {
    if (!next.has(name) || old.has(name)) continue;
    throw usage(
      `${folder.location}/${name} is not part of the old backup, and the new one needs its name`,
      'Move it away, then add --resume.',
    );
  }
}

/** Safe to repeat: the old manifest, which says what may be deleted, is the last thing replaced. */
async function moveIntoPlace(folder: Store): Promise<Backup> {
  // A store that cannot replace a file at once may have been stopped between deleting the manifest and moving the new one.
  const oldBackup = (await has(folder, MANIFEST)) ? await Backup.read(folder) : undefined;
  const nextBackup = await Backup.read(folder.at(REPLACEMENT));
  const [old, next] = [oldBackup ? await filesOf(oldBackup) : [], await filesOf(nextBackup)];
  const names = await collect(folder.list());
  await inLanes(
    [...old].filter((name) => !next.has(name)),
    8,
    (name) => folder.delete(name),
  );
  await inLanes(namesInside(REPLACEMENT, names), 8, async (name) => {
    if (isLitter(name)) await folder.delete(`${REPLACEMENT}/${name}`);
    else if (next.has(name) && name !== MANIFEST) await folder.move(`${REPLACEMENT}/${name}`, name);
  });
  await folder.sync();
  await folder.move(`${REPLACEMENT}/${MANIFEST}`, MANIFEST);
  await folder.sync();
  const parent = oldBackup?.header.parent;
  if (parent && parent.path !== nextBackup.header.parent?.path) await withdrawNote(folder, parent);
  return nextBackup;
}
