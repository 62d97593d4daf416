import { concat, defer, filter, type Observable } from 'rxjs';
import { eventsOf, warnBy } from '../../pipeline/events-of.js';
import type { ChosenEvent, WarningEvent } from '../../pipeline/events.js';
import type { Slice } from '../../pipeline/source.js';
import { usage } from '../../util/errors.js';
import { type Checked, checkOptions, only } from '../options/check.js';
import type { OptionTable } from '../options/define.js';
import { FROM_FOLDER, FROM_REPOSITORY, type FromRepositoryOptions, type ImportOptions } from '../options/options.js';
import { fromFolder } from '../sources.js';
import { usingRepository } from './open-repository.js';

type Choosing = Pick<ImportOptions, 'folder' | 'repo' | 'backup' | 'asOf' | 'job' | 'timeZone' | 'signal'>;

/**
 * Runs a job on the backup that its options choose, and first says which that is. The job gets the repository as its
 * `folder` and the id as its `backup`, so that its shards and its checks all read the same one.
 */
export function withChosenBackup<Options extends Choosing, Event>(
  table: OptionTable,
  given: Options,
  job: (options: Options) => Observable<Event>,
): Observable<Event | ChosenEvent | WarningEvent> {
  if ((given.repo ?? given.backup ?? given.asOf ?? given.job) === undefined) return job(given);
  return defer(() => {
    const options = checkOptions(table, given) as Checked<FromRepositoryOptions>;
    if (given.folder !== undefined && given.repo !== undefined)
      throw usage('-f and --repo do not go together', 'Give one of them.');
    let id: string;
    const choosing = eventsOf<ChosenEvent | WarningEvent>(given.signal, (emit, signal) =>
      usingRepository(options, { signal, warn: warnBy(emit) }, async (repository) => {
        const backup = await (await import('./choose-backup.js')).chooseBackup(repository, options);
        id = backup.id;
        emit((await import('./describe.js')).chosenEventOf(backup));
      }),
    );
    const unset = { repo: undefined, asOf: undefined, job: undefined };
    return concat(
      choosing,
      defer(() => job({ ...given, ...unset, folder: given.repo, backup: id })),
    );
  });
}

/** One backup of a repository: the latest, unless the options choose another. */
export function fromRepository(given: FromRepositoryOptions): Observable<Slice> {
  const options = { ...given, repo: given.repo ?? '' };
  const slices = withChosenBackup(FROM_REPOSITORY, options, (chosen) => fromFolder(only(FROM_FOLDER, chosen)));
  return slices.pipe(filter((each): each is Slice => !('type' in each)));
}
