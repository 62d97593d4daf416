import { filter, identity, map, Observable, ReplaySubject, takeUntil } from 'rxjs';
import { eventsOf, warnBy } from '../../pipeline/events-of.js';
import type { ChosenEvent, WarningEvent } from '../../pipeline/events.js';
import { wrapReads } from '../../pipeline/shortcut.js';
import type { Read, Slice } from '../../pipeline/source.js';
import { hasCode, usage } from '../../util/errors.js';
import { ignoreWarnings } from '../../util/warnings.js';
import { type Checked, checkOptions, only } from '../options/check.js';
import type { OptionTable } from '../options/define.js';
import { FROM_FOLDER, FROM_REPOSITORY, type FromRepositoryOptions, type ImportOptions } from '../options/options.js';
import { fromFolder } from '../sources.js';
import { usingRepository } from './open-repository.js';

type Choosing = Pick<ImportOptions, 'folder' | 'repo' | 'backup' | 'asOf' | 'job' | 'timeZone' | 'signal'>;

/**
 * Runs a job on the backup that its options choose, and first says which that is. The job gets the repository as its
 * `folder` and the id as its `backup`, so that its shards and its checks all read the same one. `resumedBackup` is
 * that of an earlier run, which stands in for the latest.
 */
export function withChosenBackup<Options extends Choosing, Event>(
  table: OptionTable,
  given: Options,
  job: (options: Options) => Observable<Event>,
  resumedBackup?: () => Promise<string | undefined>,
): Observable<Event | ChosenEvent | WarningEvent> {
  if ((given.repo ?? given.backup ?? given.asOf ?? given.job) === undefined) return job(given);
  return new Observable((subscriber) => {
    const options = checkOptions(table, given) as Checked<FromRepositoryOptions>;
    if (given.folder !== undefined && given.repo !== undefined)
      throw usage('-f and --repo do not go together', 'Give one of them.');
    const runOn = (backup: string): Promise<void> => {
      const unset = { repo: undefined, asOf: undefined, job: undefined };
      return job({ ...given, ...unset, folder: given.repo, backup })
        .pipe(takeUntil(left))
        .forEach((event) => subscriber.next(event));
    };
    const left = new ReplaySubject<void>();
    const running = eventsOf<ChosenEvent | WarningEvent>(given.signal, (emit, signal) => {
      const context = { signal, warn: warnBy(emit) };
      return usingRepository(
        options,
        context,
        async (repository) => {
          const { namesOneBackup, runOnChosen } = await import('./choose-backup.js');
          const resumed = namesOneBackup(options) ? undefined : await resumedBackup?.();
          await runOnChosen(repository, { ...options, backup: resumed ?? options.backup }, context, emit, runOn);
        },
        identity,
      );
    }).subscribe(subscriber);
    running.add(() => left.next());
  });
}

/** One backup of a repository: the latest, unless the options choose another. */
export function fromRepository(given: FromRepositoryOptions): Observable<Slice> {
  const options = { ...given, repo: given.repo ?? '' };
  const slices = withChosenBackup(FROM_REPOSITORY, options, (chosen) => fromFolder(only(FROM_FOLDER, chosen)));
  return slices.pipe(
    filter((each): each is Slice => !('type' in each)),
    map((slice) => wrapReads(slice, (read) => notingDamage(read, options))),
  );
}

/** A read fails in the sink that pulls it, so the source never hears of that. */
function notingDamage(read: Read, given: FromRepositoryOptions): Read {
  return async function* (request) {
    try {
      yield* read(request);
    } catch (error) {
      if (!hasCode(error, 'DAMAGED')) throw error;
      const { noteIfDamage } = await import('./choose-backup.js');
      const context = { signal: request.signal, warn: ignoreWarnings };
      const options = checkOptions(FROM_REPOSITORY, given);
      await usingRepository(options, context, (repository) => noteIfDamage(repository, error, context)).catch(
        () => undefined,
      );
      throw error;
    }
  };
}
