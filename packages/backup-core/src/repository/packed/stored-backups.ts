import type { Store } from '../../stores/store.js';
import { appendTo, sumOf } from '../../util/collections.js';
import { someOf, usage } from '../../util/errors.js';
import type { RecordName } from './names.js';
import { listRecords } from './records.js';

/** A backup as the names of its records show it. */
export interface StoredBackup extends Omit<RecordName, 'shard' | 'run'> {
  readonly shards: number;
  /** One for each shard that is there, in order. */
  readonly parts: readonly RecordName[];
  /** Also those of workers that did a shard twice. */
  readonly records: readonly RecordName[];
  readonly isWhole: boolean;
}

/** The id of the backup that a dry run would have taken. */
export const NOT_TAKEN = 'not taken';

/** Stands for that backup, so that rules can be applied as if it had just ended. */
export function backupNotTaken(job: string): StoredBackup {
  const nowMs = Date.now();
  const record: RecordName = {
    id: NOT_TAKEN,
    job,
    kind: 'rows',
    shard: { index: 1, count: 1 },
    round: 0,
    sequence: 0,
    startedMs: nowMs,
    finishedMs: nowMs,
    isBroughtIn: false,
    bytes: 0,
    addedBytes: 0,
    hasPoints: true,
    run: '',
  };
  return backupOf([record]);
}

/** The oldest first, with those that still lack a shard. */
export async function listBackups(root: Store): Promise<StoredBackup[]> {
  return backupsOf(await listRecords(root));
}

export function backupsOf(records: readonly RecordName[]): StoredBackup[] {
  const byBackup = new Map<string, RecordName[]>();
  for (const record of records) appendTo(byBackup, `${record.id} ${record.job} ${record.shard.count}`, record);
  return inTimeOrder([...byBackup.values()].map(backupOf));
}

/** A backup comes before all that its job took later, whatever the clock said when it was taken. */
function inTimeOrder(backups: readonly StoredBackup[]): StoredBackup[] {
  const earliestLater = new Map<string, number>();
  const lastWrittenFirst = backups.toSorted(
    (one, other) => other.sequence - one.sequence || other.finishedMs - one.finishedMs,
  );
  const placed = lastWrittenFirst.map((backup) => {
    const { job, finishedMs, isBroughtIn } = backup;
    if (isBroughtIn) return { backup, atMs: finishedMs };
    const atMs = Math.min(finishedMs, earliestLater.get(job) ?? Infinity);
    earliestLater.set(job, atMs);
    return { backup, atMs };
  });
  return placed
    .reverse()
    .sort((one, other) => one.atMs - other.atMs)
    .map(({ backup }) => backup);
}

function backupOf(records: readonly RecordName[]): StoredBackup {
  const byShard = new Map(records.map((record) => [record.shard.index, record]));
  const parts = [...byShard.values()].sort((one, other) => one.shard.index - other.shard.index);
  const [{ id, job, kind, round, isBroughtIn, shard }] = parts;
  return {
    id,
    job,
    kind,
    round,
    isBroughtIn,
    sequence: Math.max(...parts.map(({ sequence }) => sequence)),
    startedMs: Math.min(...parts.map(({ startedMs }) => startedMs)),
    finishedMs: Math.max(...parts.map(({ finishedMs }) => finishedMs)),
    bytes: sumOf(parts, ({ bytes }) => bytes),
    addedBytes: sumOf(records, ({ addedBytes }) => addedBytes),
    hasPoints: parts.some(({ hasPoints }) => hasPoints),
    shards: shard.count,
    parts,
    records,
    isWhole: parts.length === shard.count,
  };
}

/** The backups of each server and selection, in their order. */
export function byJob<T extends { readonly job: string }>(items: readonly T[]): Map<string, T[]> {
  const jobs = new Map<string, T[]>();
  for (const item of items) appendTo(jobs, item.job, item);
  return jobs;
}

/** `wanted` may be the start of an id. */
export function backupWithId(backups: readonly StoredBackup[], wanted: string, location: string): StoredBackup {
  const start = wanted.trim().toLowerCase();
  const found = start === '' ? [] : backups.filter(({ id }) => id.startsWith(start));
  if (found.length === 1) return found[0];
  const hint = '"iotdb-backup list --repo" shows the ids.';
  if (found.length === 0) throw usage(`${location} has no backup ${wanted}`, hint);
  throw usage(`${wanted} could mean the backups ${someOf(found.map(({ id }) => id))}`, 'Give more of the id.');
}

/** Fails for a job that none of them has. */
export function ofJob<T extends { readonly job: string }>(
  items: readonly T[],
  job: string | undefined,
  location: string,
): readonly T[] {
  if (job === undefined) return items;
  const own = items.filter((item) => item.job === job.trim().toLowerCase());
  if (own.length > 0) return own;
  throw usage(`${location} has no backup of the job ${job}`, '"iotdb-backup list --repo" shows the jobs.');
}
