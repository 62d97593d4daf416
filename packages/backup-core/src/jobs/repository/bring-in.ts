import type { Observable } from 'rxjs';
import { eventsOf } from '../../pipeline/events-of.js';
import type { JobEvent, SummaryEvent } from '../../pipeline/events.js';
import type { Backup } from '../../repository/read/backup.js';
import { inTheClear } from '../../stores/encryption.js';
import { type Store, withChanges } from '../../stores/store.js';
import { sumOf } from '../../util/collections.js';
import { unlessCode, usage } from '../../util/errors.js';
import { choiceOf, stagesOf } from '../job.js';
import { backupInFolder, noBackup } from '../open-backup.js';
import { type Checked, only } from '../options/check.js';
import { SELECTION } from '../options/groups.js';
import { BACKUP_OPTIONS, type BackupOptions, TO_REPOSITORY } from '../options/options.js';
import { handOver, openFolder } from '../resources.js';
import { fromFolder } from '../sources.js';
import { toRepository } from './to-repository.js';

type Options = Checked<BackupOptions>;

/** Makes each backup of a folder's chain a backup of the repository, the oldest first and with its own times. */
export function bringIn(options: Options): Observable<JobEvent> {
  if (options.snapshot) throw usage('--snapshot does not go with --from', "A snapshot's folder is brought in as rows.");
  return eventsOf(options.signal, async (emit, signal) => {
    const startedMs = performance.now();
    const store = await openWithKeysIfNeeded(options, signal);
    try {
      const summaries: SummaryEvent[] = [];
      for (const backup of await chainOf(store)) {
        await (
          await bringOne({ ...options, signal }, backup)
        ).forEach((event) => {
          if (event.type === 'summary') summaries.push(event);
          else emit(event);
        });
      }
      const [bytes, seconds] = [sumOf(summaries, (summary) => summary.bytes), (performance.now() - startedMs) / 1000];
      emit({
        ...summaries[summaries.length - 1],
        bytes,
        seconds,
        broughtBackups: summaries.filter(({ finishedEarlier }) => finishedEarlier === undefined).length,
      });
    } finally {
      store.close?.();
    }
  });
}

/** The job's keys may be for the repository alone. */
async function openWithKeysIfNeeded(options: Options, signal: AbortSignal): Promise<Store> {
  const store = await openFolder({ ...options, folder: options.from }, signal);
  return handOver(store, async () => {
    const opened = await backupInFolder(inTheClear(store)).then(() => true, unlessCode('ACCESS'));
    return opened ? withChanges(inTheClear(store), { close: () => store.close?.() }) : store;
  });
}

async function chainOf(store: Store): Promise<Backup[]> {
  const latest = await backupInFolder(store);
  if (!latest) throw noBackup(store);
  const chain: Backup[] = [latest];
  const isInShards = latest.parts[0].store.location !== store.location;
  for (const part of [...(await latest.parts[0].chain()).values()].slice(1)) {
    const folder = isInShards ? part.store.at('..') : part.store;
    const backup = await backupInFolder(folder);
    if (!backup) throw noBackup(folder);
    chain.unshift(backup);
  }
  return chain;
}

async function bringOne(options: Options, backup: Backup): Promise<Observable<JobEvent>> {
  const { backupIdOf } = await import('../../repository/packed/write/commit.js');
  const settings = {
    id: backupIdOf([
      backup.header.id,
      backup.selection.shard,
      options.shard?.split('/')[1],
      choiceOf({ ...options, shard: undefined }),
    ]),
    startedMs: Date.parse(backup.started),
    finishedMs: Date.parse(backup.finished),
  };
  const source = fromFolder({
    ...only({ ...SELECTION, allowUnmatched: BACKUP_OPTIONS.allowUnmatched }, options),
    folder: backup.store,
  });
  return source.pipe(stagesOf(options), toRepository(only(TO_REPOSITORY, options), settings));
}
