import type { JobContext } from '../../pipeline/job-context.js';
import { nowOf } from '../../selection/history.js';
import type { Shard } from '../../selection/selection.js';
import type { Store } from '../../stores/store.js';
import { type BackupPart, unfinishedHeader } from '../read/backup-part.js';
import type { Backup } from '../read/backup.js';
import type { BackupJob, BackupWriter, Repository, RunRequest, WorkerRun, WriteFlags } from '../repository.js';
import { isLeftUnfinished } from './earlier-runs.js';
import { openBackup } from './shards.js';

/** A plain folder, which is a repository of one backup. The code that writes loads only when it is used. */
export class BackupFolder implements Repository {
  constructor(private readonly store: Store) {}

  async list(): Promise<Backup[]> {
    const backup = await openBackup(this.store);
    return backup ? [backup] : [];
  }

  async resumedNow(flags: WriteFlags, shard: Shard | undefined): Promise<number | undefined> {
    const { store } = this;
    if (shard) return (await import('./shard-run.js')).nowOfRun(store, { ...flags, shard });
    const unfinished = flags.resume ? await unfinishedHeader(store) : undefined;
    if (!unfinished || (flags.overwrite && (await isLeftUnfinished(store)))) return undefined;
    return nowOf(unfinished.selection);
  }

  async check(job: BackupJob, context: JobContext): Promise<BackupPart | undefined> {
    return (await import('./begin.js')).checkBackup(this.store, job, context);
  }

  async begin(job: BackupJob, context: JobContext): Promise<BackupWriter> {
    return (await import('./begin.js')).beginBackup(this.store, job, context);
  }

  async planRun(request: RunRequest): Promise<WorkerRun> {
    return (await import('./worker-run.js')).planWorkerRun(this.store, request);
  }

  async commitRun(run: WorkerRun): Promise<void> {
    return (await import('./worker-run.js')).commitWorkerRun(this.store, run);
  }
}
