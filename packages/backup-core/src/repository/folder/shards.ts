import { shardOf, timesOf, withoutShard } from '../../selection/history.js';
import { type Shard, shardsOf } from '../../selection/shard.js';
import { hasFile, inTheClear } from '../../stores/encryption.js';
import { readAll, type Store } from '../../stores/store.js';
import { allDone } from '../../util/async.js';
import { damaged, someOf } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import type { Header } from '../manifest.js';
import { Backup } from '../read/backup.js';
import { FolderPart, peekHeader } from './folder-part.js';
import {
  choiceFile,
  isSafeName,
  MANIFEST,
  MARKER,
  parseQueuedShard,
  parseShardFolder,
  type QueuedShard,
  shardFolder,
  shardOfFolder,
} from './names.js';

const LONGEST_CHOICE = 256;
/** Less than lies between two nights, and more than a scheduler keeps a shard waiting. */
export const NIGHT_MS = 12 * 3_600_000;
/** Shards that follow each other within this time are taken to be of one export. */
export const TOGETHER_MS = 300_000;

/** The folder of each shard in turn, where it has one. */
type ShardFolders = readonly (string | undefined)[];

/** The folder of the attempt that became this shard, if one has. */
export async function chosenAttempt(whole: Store, shard: QueuedShard): Promise<string | undefined> {
  const file = choiceFile(shard);
  if (!(await hasFile(whole, file))) return undefined;
  const name = (await readAll(inTheClear(whole), file, { start: 0, end: LONGEST_CHOICE })).toString();
  // A shard that was begun for the run before may have been taken into this one.
  const named = shardOfFolder(name);
  if (named?.index === shard.index && named.count === shard.count && isSafeName(name) && !name.includes('/'))
    return name;
  throw damaged(`${whole.location}/${file} is damaged: it names no attempt at its shard`);
}

/** The latest run that has chosen all its shards, or else the shards that were first exported into the folder. */
export async function shardFoldersOf(whole: Store): Promise<ShardFolders> {
  const names = await whole.folders();
  const runs = new Map(names.flatMap((name) => parseQueuedShard(name) ?? []).map((shard) => [shard.run, shard]));
  let unfinished: ShardFolders | undefined;
  for (const run of [...runs.values()].sort((left, right) => right.run - left.run)) {
    const chosen = await allDone(shardsOf(run).map((shard) => chosenAttempt(whole, shard)));
    if (!chosen.includes(undefined)) return chosen;
    unfinished ??= chosen;
  }
  const shards = names.flatMap((name) => parseShardFolder(name) ?? []);
  if (shards.length === 0 || (unfinished && shards.length < shards[0].count)) return unfinished ?? [];
  if (shards.some(({ count }) => count !== shards[0].count))
    throw damaged(`${whole.location} holds shards of exports with different --shard counts`, 'Delete the older ones.');
  return shardsOf(shards[0]).map(shardFolder);
}

/** Where a shard of the backup in `whole` is, or would be. Refuses shards that are not one whole backup. */
export async function findShard(whole: Store, shard: Shard): Promise<Store> {
  const folders = await shardFoldersOf(whole);
  if (folders.length !== shard.count) return whole.at(shardFolder(shard));
  const headers: (Header | undefined)[] = [];
  for (const name of folders) {
    const isFinished = name !== undefined && !(await hasFile(whole.at(name), MARKER));
    headers.push(isFinished ? await peekHeader(whole.at(name), MANIFEST) : undefined);
  }
  checkShards(whole, folders, headers);
  return whole.at(folders[shard.index - 1] ?? shardFolder(shard));
}

/** The backup in a folder, with or without shards. Undefined if the folder is not ours. */
export async function openBackup(folder: Store): Promise<Backup<FolderPart> | undefined> {
  const whole = await FolderPart.open(folder);
  if (whole) return new Backup(folder, [whole]);
  const folders = await shardFoldersOf(folder);
  if (folders.length === 0) return undefined;
  const parts: (FolderPart | undefined)[] = [];
  for (const name of folders) parts.push(name === undefined ? undefined : await FolderPart.open(folder.at(name)));
  checkShards(
    folder,
    folders,
    parts.map((part) => part?.header),
  );
  const found = parts.filter((part) => part !== undefined);
  return new Backup(folder, found, warningsOfShards(folder.location, found));
}

/** `headers` has that of each finished shard in turn. */
export function checkShards(whole: Store, folders: ShardFolders, headers: readonly (Header | undefined)[]): void {
  const missing = shardsOf({ count: folders.length }).filter(({ index, count }) => {
    const shard = shardOf(headers[index - 1]?.selection);
    return shard?.index !== index || shard.count !== count;
  });
  if (missing.length > 0) {
    throw damaged(
      `${whole.location} is not whole: it lacks the shard ${someOf(missing.map(({ index, count }) => `${index}/${count}`))}`,
      'Finish its export with --resume, or export all shards again with --overwrite.',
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
    `${whole.location} holds shards of different exports`,
    "Export all shards again with --overwrite. Each shard's folder can still be imported by itself.",
  );
}

function isOneBackup(folders: ShardFolders, headers: readonly Header[]): boolean {
  const sources = headers.map(({ server, settings, selection, splitsTables }) =>
    fingerprint([server?.identity, settings.precision, withoutShard(selection), splitsTables]),
  );
  if (new Set(sources).size > 1) return false;
  const runsInNames = folders.map((name) => parseQueuedShard(name ?? '')?.run);
  if (runsInNames.every((run) => run === undefined))
    return new Set(headers.map(({ run }) => run)).size <= 1 || wereGathered(headers);
  // Here the choice files say which shards belong together, so each need only be the one that its folder was made for.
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

/**
 * A shard of a later export that fills a gap cannot be told from one that was merely late. So shards pass without a
 * word only if they were read in one stretch of time, as the devices of a single job are.
 */
function warningsOfShards(location: string, parts: readonly FolderPart[]): string[] {
  const spans = parts
    .map(({ header, trailer }) => ({ beganMs: Date.parse(header.started), endedMs: Date.parse(trailer.finished) }))
    .sort((left, right) => left.beganMs - right.beganMs);
  let lastEndMs = spans[0].endedMs;
  for (const { beganMs, endedMs } of spans) {
    if (beganMs - lastEndMs > TOGETHER_MS) return [describePause(location, lastEndMs, beganMs)];
    lastEndMs = Math.max(lastEndMs, endedMs);
  }
  return [];
}

export function describePause(location: string, endedMs: number, beganMs: number): string {
  const [ended, began] = [endedMs, beganMs].map((ms) => new Date(ms).toISOString());
  return (
    `the shards in ${location} may be of different exports: some had ended by ${ended}, ` +
    `and the next began at ${began}. The backup is as old as its oldest shard`
  );
}
