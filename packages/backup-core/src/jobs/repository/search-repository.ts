import type { JobContext } from '../../pipeline/job-context.js';
import { type Held, HoldingSearch } from '../../repository/diff/what-backup-holds.js';
import { damageTest, listDamage } from '../../repository/packed/damage-notes.js';
import type { PackedRepository } from '../../repository/packed/packed-repository.js';
import { BackupOpener } from '../../repository/packed/read/open-backup.js';
import { byJob, listBackups, type StoredBackup } from '../../repository/packed/stored-backups.js';
import { allDone, chunksOf } from '../../util/async.js';
import { damaged, hasCode, someOf } from '../../util/errors.js';
import type { Checked } from '../options/check.js';
import type { ListRepositoryOptions } from '../options/options.js';
import { selectionFromBackup } from '../sources.js';
import { chooseBackups } from './choose-backup.js';
import { describeJob, describeStored, type JobItem, type StoredBackupItem } from './describe.js';

/** A remote store answers slowly but in parallel. */
const BACKUPS_AT_ONCE = 8;

/** A backup that has some of what was chosen. */
export interface HoldingItem extends Omit<StoredBackupItem, 'type'>, Held {
  readonly type: 'holding';
}

/** The last item of a search. */
export interface SearchedItem {
  readonly type: 'searched';
  readonly backups: number;
  readonly holding: number;
}

/** The backups that hold a chosen row, each job's after its own item. It fails at the end if one could not be read. */
export async function* searchRepository(
  repository: PackedRepository,
  options: Checked<ListRepositoryOptions>,
  { signal, warn }: JobContext,
): AsyncGenerator<JobItem | HoldingItem | SearchedItem> {
  const { root } = repository;
  const opener = await BackupOpener.of(repository);
  const backups = await chooseBackups(repository, options);
  const isDamaged = damageTest(await listDamage(root));
  const [search, nowMs] = [new HoldingSearch(signal), Date.now()];
  const unreadable: string[] = [];

  const ask = async (stored: StoredBackup): Promise<HoldingItem | undefined> => {
    try {
      const backup = await opener.open(stored);
      const held = await search.whatBackupHolds(backup, selectionFromBackup(backup, options, { nowMs }));
      return held && { ...describeStored(stored, isDamaged(stored)), ...held, type: 'holding' };
    } catch (error) {
      signal.throwIfAborted();
      const isPruned = !(await listBackups(root)).some(({ id }) => id === stored.id);
      if (isPruned) return undefined;
      if (!hasCode(error, 'DAMAGED')) throw error;
      warn('DAMAGED_FILE', `backup ${stored.id} cannot be searched: ${error.message}`);
      unreadable.push(stored.id);
      return undefined;
    }
  };

  let holding = 0;
  for (const own of byJob(backups).values()) {
    const before = holding;
    // The first goes alone, so that the others find what it has read.
    for (const some of [own.slice(0, 1), ...chunksOf(own.slice(1), BACKUPS_AT_ONCE)]) {
      for (const item of await allDone(some.map(ask))) {
        if (!item) continue;
        if (holding++ === before) yield await describeJob(repository, own);
        yield item;
      }
    }
  }
  if (unreadable.length > 0)
    throw damaged(
      `these backups may hold what was chosen too, and are damaged: ${someOf(unreadable)}`,
      '"iotdb-backup verify --repo" says what they have lost.',
    );
  yield { type: 'searched', backups: backups.length, holding };
}
