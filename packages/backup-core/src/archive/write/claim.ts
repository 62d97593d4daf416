import { collect, inLanes } from '../../model/async.js';
import { someOf, usage } from '../../model/errors.js';
import type { Store } from '../../stores/store.js';
import { loadFormat } from '../../formats/registry.js';
import { Lock } from '../lock.js';
import { type Header, SERVER_FILES } from '../manifest.js';
import { isLitter, MANIFEST, MARKER, parseShareFolder, REPLACEMENT, ROSTERS, STRUCTURE, WORK } from '../names.js';
import { Backup, hasWholeReplacement, peekHeader, unfinishedHeader } from '../read/backup.js';
import { refuseIfBuiltOn } from '../read/shares.js';

export interface ClaimOptions {
  readonly resume?: boolean | undefined;
  readonly overwrite?: boolean | undefined;
  /** For a share: the folder of the whole backup. */
  readonly whole?: Store | undefined;
}

/** What a job will do with a folder. */
type Verdict =
  | { readonly action: 'done'; readonly backup: Backup }
  | {
      readonly action: 'start' | 'restart' | 'resume';
      readonly replaces: boolean;
      readonly unfinished?: Header | undefined;
    };

/** Writes nothing. Refuses a folder that the job may not use. */
export async function judgeFolder(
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
  if (resume && unfinished && unfinished.job !== job) {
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
  if (backup) await refuseIfBuiltOn(options.whole ?? folder, [folder]);
  return { action: !unfinished ? 'start' : resume ? 'resume' : 'restart', replaces, unfinished };
}

/** The folder of a share's whole backup may hold only shares of the same count. */
export async function checkShareParent(whole: Store, count: number): Promise<void> {
  for await (const name of whole.list()) {
    if (parseShareFolder(name.split('/')[0])?.count === count) continue;
    throw usage(`${whole.location} holds ${name}, which is not a share of ${count}`, 'Choose a new or empty folder.');
  }
}

/** The sole right to write a backup into a folder, and the steps that make the backup appear there whole. */
export class Claim {
  private constructor(
    private readonly folder: Store,
    readonly lock: Lock,
    /** Where the files go: the folder, or the one inside it in which a replacement is made. */
    readonly store: Store,
    /** What is in `store` from the run that this one resumes. */
    readonly names: readonly string[],
    readonly header: Header,
    /** The backup, if an earlier run left nothing to write. */
    readonly finished: Backup | undefined,
  ) {}

  static async take(folder: Store, fresh: Header, options: ClaimOptions): Promise<Claim> {
    let names = await collect(folder.list());
    await Lock.refuseIfHeld(folder, names);
    await judgeFolder(folder, fresh.job, options, names);
    const lock = await Lock.take(folder, names);
    try {
      const wasSwapping = await hasWholeReplacement(folder);
      if (wasSwapping) await moveIntoPlace(folder);
      names = await collect(folder.list());
      for (const name of names) if (isLitter(name) && name.startsWith(MARKER)) await folder.delete(name);
      // The swap was all that was left of this job, so there is nothing more to overwrite.
      const isDone = wasSwapping && options.resume && (await peekHeader(folder, MANIFEST))?.job === fresh.job;
      const verdict = await judgeFolder(folder, fresh.job, isDone ? { ...options, overwrite: false } : options, names);
      if (verdict.action === 'done') return new Claim(folder, lock, folder, [], verdict.backup.header, verdict.backup);
      const store = verdict.replaces ? folder.at(REPLACEMENT) : folder;
      const inside = verdict.replaces
        ? names.filter((name) => name.startsWith(`${REPLACEMENT}/`)).map((name) => name.slice(REPLACEMENT.length + 1))
        : names;
      const { unfinished } = verdict;
      if (unfinished && verdict.action === 'resume') {
        const finished = inside.includes(MANIFEST) ? await Backup.read(store).catch(() => undefined) : undefined;
        return new Claim(
          folder,
          lock,
          store,
          inside,
          unfinished,
          finished?.header.id === unfinished.id ? finished : undefined,
        );
      }
      if (unfinished) await deleteLeftovers(store, inside, unfinished, () => false);
      await store.put(MARKER, Buffer.from(`${JSON.stringify(fresh)}\n`));
      await store.sync();
      return new Claim(folder, lock, store, [], fresh, undefined);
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
    if (store !== folder) await refuseClobbering(folder);
    await store.sync();
    await store.delete(MARKER);
    await store.sync();
    if (store !== folder) await moveIntoPlace(folder);
  }
}

/** Deletes what an unfinished backup wrote, judging by name: its manifest, which would list it, is not there yet. */
export async function deleteLeftovers(
  store: Store,
  names: readonly string[],
  header: Header,
  keep: (name: string) => boolean,
): Promise<void> {
  const { extension, catalogFile } = await loadFormat(header.format);
  const isOurs = (name: string): boolean =>
    [MANIFEST, STRUCTURE, catalogFile].includes(name) ||
    [WORK, ROSTERS, SERVER_FILES].some((inner) => name.startsWith(`${inner}/`)) ||
    name.endsWith(extension);
  await inLanes(
    names.filter((name) => isOurs(name) && !keep(name)),
    8,
    (name) => store.delete(name),
  );
}

export async function filesOf(backup: Backup): Promise<Set<string>> {
  const names = new Set([MANIFEST, ...backup.trailer.files.map(({ name }) => name)]);
  for await (const { files } of backup.records())
    for (const file of files) if (file.backup === undefined) names.add(file.name);
  return names;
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
async function moveIntoPlace(folder: Store): Promise<void> {
  const [old, next] = [
    await filesOf(await Backup.read(folder)),
    await filesOf(await Backup.read(folder.at(REPLACEMENT))),
  ];
  await inLanes(
    [...old].filter((name) => !next.has(name)),
    8,
    (name) => folder.delete(name),
  );
  const waiting = (await collect(folder.at(REPLACEMENT).list())).filter((name) => name !== MANIFEST);
  await inLanes(waiting, 8, (name) =>
    next.has(name) ? folder.move(`${REPLACEMENT}/${name}`, name) : folder.delete(`${REPLACEMENT}/${name}`),
  );
  await folder.sync();
  await folder.move(`${REPLACEMENT}/${MANIFEST}`, MANIFEST);
  await folder.sync();
}
