import { allDone, inLanes } from '../../model/async.js';
import { BackupError, damaged, someOf, usage } from '../../model/errors.js';
import { parseShard, type Shard } from '../../model/selection.js';
import { fingerprint, type History } from '../../model/slice.js';
import { readAll, type Store } from '../../stores/store.js';
import {
  choiceFile,
  isAttemptAt,
  isSafeName,
  MANIFEST,
  parseQueuedShare,
  parseShareFolder,
  type QueuedShare,
  shareFolder,
} from '../names.js';
import { Backup, has, peekHeader, unfinishedHeader } from './backup.js';

const LONGEST_CHOICE = 256;

/** The folder of each share in turn, where it has one. */
type ShareFolders = readonly (string | undefined)[];

export function shardOf(history: History | undefined): Shard | undefined {
  return history && (history.shard === undefined ? shardOf(history.before) : parseShard(history.shard));
}

/** The history that all the shares of one job have in common. */
export function withoutShard(history: History): History {
  const own: History = Object.fromEntries(Object.entries(history).filter(([key]) => key !== 'shard'));
  return history.before ? { ...own, before: withoutShard(history.before) } : own;
}

export function sharesOf<T extends Pick<Shard, 'count'>>(job: T): (T & Shard)[] {
  return Array.from({ length: job.count }, (_, at) => ({ ...job, index: at + 1 }));
}

/** The folder of the attempt that became this share, if one has. */
export async function chosenAttempt(whole: Store, share: QueuedShare): Promise<string | undefined> {
  const file = choiceFile(share);
  if (!(await has(whole, file))) return undefined;
  const name = (await readAll(whole.unencrypted ?? whole, file, { start: 0, end: LONGEST_CHOICE })).toString();
  if (isAttemptAt(share, name) && isSafeName(name) && !name.includes('/')) return name;
  throw damaged(`${whole.location}/${file} is damaged: it names no attempt at its share`);
}

/** The latest run of workers that finished, or else the shares that were exported one by one. */
export async function shareFoldersOf(whole: Store): Promise<ShareFolders> {
  const names = await whole.folders();
  const runs = new Map(names.flatMap((name) => parseQueuedShare(name) ?? []).map((share) => [share.run, share]));
  let unfinished: ShareFolders | undefined;
  for (const run of [...runs.values()].sort((left, right) => right.run - left.run)) {
    const chosen = await allDone(sharesOf(run).map((share) => chosenAttempt(whole, share)));
    if (!chosen.includes(undefined)) return chosen;
    unfinished ??= chosen;
  }
  const shares = names.flatMap((name) => parseShareFolder(name) ?? []);
  if (shares.length === 0) return unfinished ?? [];
  if (shares.some(({ count }) => count !== shares[0].count))
    throw damaged(`${whole.location} holds shares of exports with different --shard counts`, 'Delete the older ones.');
  return sharesOf(shares[0]).map(shareFolder);
}

/** Where a share of the backup in `whole` is, or would be. */
export async function findShare(whole: Store, shard: Shard): Promise<Store> {
  const folders = await shareFoldersOf(whole);
  return whole.at((folders.length === shard.count ? folders[shard.index - 1] : undefined) ?? shareFolder(shard));
}

/** The backup in a folder, as one part or as all its shares; none if the folder is not ours. */
export async function openParts(folder: Store): Promise<Backup[]> {
  const whole = await Backup.open(folder);
  if (whole) return [whole];
  const folders = await shareFoldersOf(folder);
  const parts: Backup[] = [];
  const missing: string[] = [];
  for (const { index, count } of sharesOf({ count: folders.length })) {
    const name = folders[index - 1];
    const part = name === undefined ? undefined : await Backup.open(folder.at(name));
    const shard = shardOf(part?.header.selection);
    if (part && shard?.index === index && shard.count === count) parts.push(part);
    else missing.push(`${index}/${count}`);
  }
  if (missing.length > 0)
    throw damaged(
      `${folder.location} is not whole: it lacks the share ${someOf(missing)}`,
      folders.includes(undefined) ? 'Run its export again with --resume.' : 'Export that share with --shard.',
    );
  const sourceOf = ({ header }: Backup): string =>
    fingerprint([header.server?.identity, header.settings.precision, withoutShard(header.selection)]);
  if (parts.some((part) => sourceOf(part) !== sourceOf(parts[0])))
    throw damaged(
      `${folder.location} holds shares of different exports`,
      'Export each with the same source and selection.',
    );
  return parts;
}

/** Refuses to let these parts of `whole` go if a backup beside it, or any share of one, builds on them. */
export async function refuseIfBuiltOn(whole: Store, parts: readonly Store[]): Promise<void> {
  const ids = new Set<string>();
  for (const part of parts) {
    const header = await peekHeader(part, MANIFEST);
    if (header) ids.add(header.id);
  }
  if (ids.size === 0) return;
  const passOver = (error: unknown): undefined => {
    // A neighbour that we may not read, or have no key to, was not made from this backup by this user.
    if (!(error instanceof BackupError) || error.code === 'CONNECTION') throw error;
  };
  const around = whole.at('..');
  await inLanes((await around.folders().catch(passOver)) ?? [], 8, async (name) => {
    const sibling = around.at(name);
    if (sibling.location === whole.location) return;
    const inner = (await sibling.folders().catch(passOver)) ?? [];
    const shares = inner.filter((each) => parseShareFolder(each) ?? parseQueuedShare(each));
    for (const part of [sibling, ...shares.map((share) => sibling.at(share))]) {
      const header = await unfinishedHeader(part)
        .then((found) => found ?? peekHeader(part, MANIFEST))
        .catch(passOver);
      if (!header?.parent || !ids.has(header.parent.id)) continue;
      throw usage(
        `${sibling.location} builds on the backup in ${whole.location}`,
        'Delete or flatten that one first, or choose another folder.',
      );
    }
  });
}
