import type { JobContext } from '../../pipeline/job-context.js';
import { nowOf } from '../../selection/history.js';
import type { Shard } from '../../selection/shard.js';
import type { Store } from '../../stores/store.js';
import type { Backup } from '../read/backup.js';
import type { BackupJob, BackupWriter, RunRequest, WorkerRun, WriteFlags } from './backup-job.js';
import { isLeftUnfinished } from './earlier-runs.js';
import { type FolderPart, unfinishedHeader } from './folder-part.js';
import { openBackup } from './shards.js';

/** A plain folder, which holds one backup. The code that writes loads only when it is used. */
export class BackupFolder {
  constructor(private readonly store: Store) {}

  /** Undefined if the folder is not ours. Fails if its backup is unfinished. */
  open(): Promise<Backup<FolderPart> | undefined> {
    return openBackup(this.store);
  }

  /** What `now()` meant to the run that a job would go on with. */
  async resumedNow(flags: WriteFlags, shard: Shard | undefined): Promise<number | undefined> {
    const { store } = this;
    if (shard) return (await import('./shard-run.js')).nowOfRun(store, { ...flags, shard });
    const unfinished = flags.resume ? await unfinishedHeader(store) : undefined;
    if (!unfinished || (flags.overwrite && (await isLeftUnfinished(store)))) return undefined;
    return nowOf(unfinished.selection);
  }

  /** Makes the checks of `begin`, and writes nothing. Gives the backup if nothing is left to do. */
  async check(job: BackupJob, context: JobContext): Promise<FolderPart | undefined> {
    return (await import('./begin.js')).checkBackup(this.store, job, context);
  }

  async begin(job: BackupJob, context: JobContext): Promise<BackupWriter> {
    return (await import('./begin.js')).beginBackup(this.store, job, context);
  }

  /** Decides, once for all workers, which run their shards belong to. Writes nothing. */
  async planRun(request: RunRequest): Promise<WorkerRun> {
    return (await import('./worker-run.js')).planWorkerRun(this.store, request);
  }

  /** Call once all the shards of a run are committed. */
  async commitRun(run: WorkerRun): Promise<void> {
    return (await import('./worker-run.js')).commitWorkerRun(this.store, run);
  }
}
