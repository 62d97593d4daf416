import type { Observable } from 'rxjs';
import { eventsOf, warnBy } from '../../pipeline/events-of.js';
import type { WarningEvent } from '../../pipeline/events.js';
import { damageTest, listDamage } from '../../repository/packed/damage-notes.js';
import type { PackedRepository } from '../../repository/packed/packed-repository.js';
import { byJob, listBackups, ofJob } from '../../repository/packed/stored-backups.js';
import { listItemsOf, type ListItem } from '../list.js';
import { checkOptions, only } from '../options/check.js';
import { LIST_REPOSITORY_OPTIONS, type ListRepositoryOptions, SEARCH } from '../options/options.js';
import { type Choice, chooseBackup } from './choose-backup.js';
import { describeJob, describeStored, type JobItem, type StoredBackupItem } from './describe.js';
import { usingRepository } from './open-repository.js';
import type { HoldingItem, SearchedItem } from './search-repository.js';

export type RepositoryListItem = JobItem | StoredBackupItem | HoldingItem | SearchedItem | ListItem | WarningEvent;

/**
 * Each job, followed by its backups, the oldest first. That needs no key. Given `backup` or `asOf`, what that one holds.
 * Given a choice of devices or times, only the backups that hold some of it.
 */
export function listRepository(given: ListRepositoryOptions): Observable<RepositoryListItem> {
  return eventsOf(given.signal, async (emit, signal) => {
    const options = checkOptions(LIST_REPOSITORY_OPTIONS, given);
    const context = { signal, warn: warnBy(emit) };
    await usingRepository(options, context, async (repository) => {
      if (Object.keys(only(SEARCH, options)).length > 0) {
        const { searchRepository } = await import('./search-repository.js');
        for await (const item of searchRepository(repository, options, context)) emit(item);
        return;
      }
      const isOfOne = (options.backup ?? options.asOf) !== undefined;
      for await (const item of isOfOne ? contentsOf(repository, options, signal) : backupsIn(repository, options.job))
        emit(item);
    });
  });
}

async function* backupsIn(repository: PackedRepository, job: string | undefined): AsyncGenerator<RepositoryListItem> {
  const { root, location } = repository;
  const [backups, notes] = await Promise.all([listBackups(root), listDamage(root)]);
  const isDamaged = damageTest(notes);
  for (const own of byJob(ofJob(backups, job, location)).values()) {
    yield await describeJob(repository, own);
    for (const backup of own) yield describeStored(backup, isDamaged(backup));
  }
}

async function* contentsOf(
  repository: PackedRepository,
  choice: Choice,
  signal: AbortSignal,
): AsyncGenerator<ListItem> {
  const stored = await chooseBackup(repository, choice);
  const { BackupOpener } = await import('../../repository/packed/read/open-backup.js');
  const backup = await (await BackupOpener.of(repository)).open(stored);
  yield* listItemsOf(backup, signal);
}
