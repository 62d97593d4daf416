import type { ChosenEvent } from '../../pipeline/events.js';
import type { Header } from '../../repository/manifest.js';
import type { PackedRepository } from '../../repository/packed/packed-repository.js';
import type { StoredBackup } from '../../repository/packed/stored-backups.js';
import { unlessCode } from '../../util/errors.js';

/** One server and selection. The rest is known only with a key. */
export interface JobItem extends Partial<Pick<Header, 'server' | 'selection'>> {
  readonly type: 'job';
  readonly job: string;
}

/** A backup of a repository, as it is known without a key. */
export interface StoredBackupItem {
  readonly type: 'stored';
  readonly id: string;
  readonly job: string;
  /** An ISO date, as is `finished`. */
  readonly started: string;
  readonly finished: string;
  readonly snapshot: boolean;
  readonly shards: number;
  /** `unfinished` if a shard is missing. */
  readonly state: 'good' | 'damaged' | 'unfinished';
  /** What it uses in the repository, and what it added. */
  readonly bytes: number;
  readonly addedBytes: number;
}

export function describeRecords(backup: StoredBackup): Omit<StoredBackupItem, 'type' | 'state'> {
  const { id, job, kind, shards, bytes, addedBytes } = backup;
  const [started, finished] = [backup.startedMs, backup.finishedMs].map((ms) => new Date(ms).toISOString());
  return { id, job, started, finished, snapshot: kind === 'snapshot', shards, bytes, addedBytes };
}

export function describeStored(backup: StoredBackup, isDamaged: boolean): StoredBackupItem {
  return {
    type: 'stored',
    ...describeRecords(backup),
    state: !backup.isWhole ? 'unfinished' : isDamaged ? 'damaged' : 'good',
  };
}

/** `backups` are those of one job, the oldest first. */
export async function describeJob(repository: PackedRepository, backups: readonly StoredBackup[]): Promise<JobItem> {
  const item = { type: 'job', job: backups[0].job } as const;
  const latest = backups.findLast(({ isWhole }) => isWhole);
  if (!latest || !(await repository.canRead())) return item;
  const { BackupOpener } = await import('../../repository/packed/read/open-backup.js');
  const backup = await (await BackupOpener.of(repository)).open(latest).catch(unlessCode('DAMAGED', 'ACCESS', 'USAGE'));
  return backup ? { ...item, server: backup.header.server, selection: backup.selection } : item;
}

export function chosenEventOf(backup: StoredBackup): ChosenEvent {
  const { id, job, started, finished } = describeRecords(backup);
  return { type: 'chosen', id, job, started, finished, ageSeconds: (Date.now() - backup.finishedMs) / 1000 };
}
