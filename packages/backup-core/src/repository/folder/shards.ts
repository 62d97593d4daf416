import { allDone } from '../../util/async.js';
import { damaged, someOf } from '../../util/errors.js';
import { parseShard, type Shard } from '../../selection/selection.js';
import { fingerprint, type History } from '../../pipeline/source.js';
import { readAll, type Store } from '../../stores/store.js';
import type { Header } from '../manifest.js';
import {
  choiceFile,
  isSafeName,
  MANIFEST,
  MARKER,
  parseQueuedShare,
  parseShareFolder,
  type QueuedShare,
  shareFolder,
  shareOfFolder,
} from './names.js';
import { Backup, has, peekHeader } from '../read/backup.js';

const LONGEST_CHOICE = 256;
/** Less than lies between two nights, and more than a scheduler keeps a share waiting. */
export const NIGHT_MS = 12 * 3_600_000;

/** The folder of each share in turn, where it has one. */
type ShareFolders = readonly (string | undefined)[];

export function shardOf(history: History | undefined): Shard | undefined {
  return history && (history.shard === undefined ? shardOf(history.before) : parseShard(history.shard));
}

export function nowOf(history: History | undefined): number | undefined {
  return history && (history.resolved?.nowMs ?? nowOf(history.before));
}

/** What `-w` came to at each step. */
export function timesOf(history: History | undefined): unknown[] {
  return history ? [history.resolved?.times, ...timesOf(history.before)] : [];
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
  // A share that was begun for the run before may have been taken into this one.
  const named = shareOfFolder(name);
  if (named?.index === share.index && named.count === share.count && isSafeName(name) && !name.includes('/'))
    return name;
  throw damaged(`${whole.location}/${file} is damaged: it names no attempt at its share`);
}

/** The latest run that has chosen all its shares, or else the shares that were first exported into the folder. */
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
  if (shares.length === 0 || (unfinished && shares.length < shares[0].count)) return unfinished ?? [];
  if (shares.some(({ count }) => count !== shares[0].count))
    throw damaged(`${whole.location} holds shares of exports with different --shard counts`, 'Delete the older ones.');
  return sharesOf(shares[0]).map(shareFolder);
}

/** Where a share of the backup in `whole` is, or would be. Refuses shares that are not one whole backup. */
export async function findShare(whole: Store, shard: Shard): Promise<Store> {
  const folders = await shareFoldersOf(whole);
  if (folders.length !== shard.count) return whole.at(shareFolder(shard));
  const headers: (Header | undefined)[] = [];
  for (const name of folders) {
    const isFinished = name !== undefined && !(await has(whole.at(name), MARKER));
    headers.push(isFinished ? await peekHeader(whole.at(name), MANIFEST) : undefined);
  }
  checkShares(whole, folders, headers);
  return whole.at(folders[shard.index - 1] ?? shareFolder(shard));
}

/** The backup in a folder, as one part or as all its shares; none if the folder is not ours. */
export async function openParts(folder: Store): Promise<Backup[]> {
  const whole = await Backup.open(folder);
  if (whole) return [whole];
  const folders = await shareFoldersOf(folder);
  const parts: (Backup | undefined)[] = [];
  for (const name of folders) parts.push(name === undefined ? undefined : await Backup.open(folder.at(name)));
  checkShares(
    folder,
    folders,
    parts.map((part) => part?.header),
  );
  return parts.filter((part) => part !== undefined);
}

/** `headers` has that of each finished share in turn. */
function checkShares(whole: Store, folders: ShareFolders, headers: readonly (Header | undefined)[]): void {
  const missing = sharesOf({ count: folders.length }).filter(({ index, count }) => {
    const shard = shardOf(headers[index - 1]?.selection);
    return shard?.index !== index || shard.count !== count;
  });
  if (missing.length > 0) {
    throw damaged(
      `${whole.location} is not whole: it lacks the share ${someOf(missing.map(({ index, count }) => `${index}/${count}`))}`,
      'Finish its export with --resume, or export all shares again with --overwrite.',
    );
  }
  if (
    isOneBackup(
      folders,
      headers.filter((header) => header !== undefined),
    )
  )
    return;
  throw damaged(
    `${whole.location} holds shares of different exports`,
    "Export all shares again with --overwrite. Each share's folder can still be imported by itself.",
  );
}

function isOneBackup(folders: ShareFolders, headers: readonly Header[]): boolean {
  const sources = headers.map(({ server, settings, selection }) =>
    fingerprint([server?.identity, settings.precision, withoutShard(selection)]),
  );
  if (new Set(sources).size > 1) return false;
  const runsInNames = folders.map((name) => parseQueuedShare(name ?? '')?.run);
  if (runsInNames.every((run) => run === undefined))
    return new Set(headers.map(({ run }) => run)).size <= 1 || wereGathered(headers);
  // Here the choice files say which shares belong together, so each need only be the one that its folder was made for.
  return headers.every(({ run }, at) => run === undefined || run === (runsInNames[at] ?? run));
}

/** Whether machines that could not see each other's disks each began a run of one job, at one path and in one night. */
function wereGathered(headers: readonly Header[]): boolean {
  const byMachine = new Map<string, { run: number; startedMs: number }>();
  for (const { run, writtenAt, started } of headers) {
    if (run === undefined || !writtenAt) return false;
    const known = byMachine.get(writtenAt.machine) ?? { run, startedMs: Infinity };
    if (known.run !== run) return false;
    byMachine.set(writtenAt.machine, { run, startedMs: Math.min(known.startedMs, Date.parse(started)) });
  }
  const jobs = headers.map(({ writtenAt, selection }) => fingerprint([writtenAt?.folder, timesOf(selection)]));
  return new Set(jobs).size === 1 && !areNightsApart([...byMachine.values()].map(({ startedMs }) => startedMs));
}

function areNightsApart(timesMs: readonly number[]): boolean {
  return Math.max(...timesMs) - Math.min(...timesMs) > NIGHT_MS;
}

/** Shares with no run recorded are taken for one backup, but their times may speak against that. */
export function doubtsAboutShares(location: string, parts: readonly Backup[]): string[] {
  if (parts.some(({ header }) => header.run !== undefined)) return [];
  if (!areNightsApart(parts.map(({ header }) => Date.parse(header.started)))) return [];
  return [`the shares in ${location} were begun over 12 hours apart, and may be of different exports`];
}
