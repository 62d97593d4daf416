import { mkdir, rm, rmdir } from 'node:fs/promises';
import path from 'node:path';
import type { JobContext } from '../../pipeline/job-context.js';
import { parseObject } from '../../repository/lines.js';
import { Lock } from '../../repository/lock/lock.js';
import { PackedRepository } from '../../repository/packed/packed-repository.js';
import { BackupOpener } from '../../repository/packed/read/open-backup.js';
import { backupWithId, listBackups } from '../../repository/packed/stored-backups.js';
import type { Backup } from '../../repository/read/backup.js';
import { failure } from '../../stores/local-errors.js';
import { localStore } from '../../stores/local-store.js';
import { readAll, type Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { usage } from '../../util/errors.js';
import { pruneRepository } from '../repository/prune.js';
import type { StatusFolder } from '../to-server.js';

const STATE_FILE = 'state.json';

export interface Cluster {
  readonly identity: string;
  readonly address: string;
}

/** What a copy that follows its source must know after a crash. */
export interface FollowState {
  /** Equal for two runs of one command. */
  readonly job: string;
  /** What `now()` meant in the first run. */
  readonly nowMs: number;
  readonly target: Cluster;
  /** What the target had by the source's names before the copy came to them, as `heldName` spells it. */
  readonly held: readonly string[];
  /** The backup that the target is to equal. */
  readonly applied?: string | undefined;
  /** Whether all of that has been written. */
  readonly isWritten?: boolean | undefined;
  /** A later backup, whose changes are being carried over. */
  readonly pending?: string | undefined;
  /** Whether what that has lost is gone from the target. */
  readonly isRemoved?: boolean | undefined;
}

/** Where a copy keeps its state, and the backups of its source that it compares. */
export class FollowFolder {
  /** The repository of those backups. */
  readonly repo: string;
  /** For the checkpoint of the restore that writes a whole backup. */
  readonly checkpoint: StatusFolder;

  private constructor(
    private readonly status: StatusFolder,
    readonly path: string,
    private readonly lock: Lock,
    private readonly store: Store,
    private saved: FollowState | undefined,
  ) {
    this.repo = `${path}/backups`;
    this.checkpoint = { path: `${path}/checkpoint`, isAutomatic: false };
  }

  static async open(status: StatusFolder, job: string, context: JobContext): Promise<FollowFolder> {
    const folder = path.resolve(status.path, 'follow');
    // It comes to hold all the source's values.
    await mkdir(folder, { recursive: true, mode: 0o700 }).catch((cause: unknown) => {
      throw failure('write', folder, cause);
    });
    const unguarded = localStore(path.join(folder, 'state'));
    const names = await collect(unguarded.list());
    const lock = await Lock.take(unguarded, names, context);
    try {
      const store = lock.guard(unguarded);
      const isNew = (await store.size(STATE_FILE)) === undefined;
      const state = isNew ? undefined : (parseObject(await readAll(store, STATE_FILE), store.location) as FollowState);
      if (state && state.job !== job)
        throw usage(
          `${folder} belongs to another copy`,
          'Repeat that command as it was, or give --status another folder.',
        );
      return new FollowFolder(status, folder, lock, store, state);
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  /** Undefined until the first `save`. */
  get state(): FollowState | undefined {
    return this.saved;
  }

  async save(state: FollowState): Promise<void> {
    await this.store.put(STATE_FILE, Buffer.from(JSON.stringify(state)));
    this.saved = state;
  }

  async backup(id: string): Promise<Backup> {
    const repository = await PackedRepository.open(localStore(this.repo));
    const stored = backupWithId(await listBackups(repository.root), id, repository.location);
    return (await BackupOpener.of(repository)).open(stored);
  }

  /** Removes the backups that the state does not name. */
  async prune(signal: AbortSignal): Promise<void> {
    const ids = (await listBackups(localStore(this.repo))).map(({ id }) => id);
    const backup = ids.filter((id) => id !== this.saved?.applied && id !== this.saved?.pending);
    if (backup.length > 0) await pruneRepository({ repo: this.repo, backup, signal }).forEach(() => undefined);
  }

  /** The state goes first, so that a folder which is half removed begins a new copy. */
  async remove(): Promise<void> {
    await this.store.delete(STATE_FILE);
    await this.store.sync();
    for (const folder of [this.repo, this.checkpoint.path]) await rm(folder, { recursive: true, force: true });
    await this.lock.release();
    const folders = [path.join(this.path, 'state'), this.path, ...(this.status.isAutomatic ? [this.status.path] : [])];
    for (const folder of folders) await rmdir(folder).catch(() => undefined);
  }

  close(): Promise<void> {
    return this.lock.release();
  }
}
