import { catchError, concatMap, defer, type Observable, of } from 'rxjs';
import type { JobEvent } from '../../pipeline/events.js';
import { distinctWarnings } from '../../pipeline/warnings.js';
import { type FailedRun, newRunId, NO_JOB } from '../../repository/packed/names.js';
import { BackupError } from '../../util/errors.js';
import { ignoreWarnings } from '../../util/warnings.js';
import { jobOf, requireChoice, splitsTablesIn, stagesOf, type WorkerSettings } from '../job.js';
import { type Checked, checkOptions, only } from '../options/check.js';
import { REPOSITORY } from '../options/groups.js';
import { BACKUP_OPTIONS, type BackupOptions, FROM_SERVER, TO_REPOSITORY } from '../options/options.js';
import { resumingAfterChanges } from '../resume-after-change.js';
import { fromServer } from '../sources.js';
import { bringIn } from './bring-in.js';
import { NO_KEYS, noRepository, usingRepository, withoutResume } from './open-repository.js';
import { rulesOf, thenPrune } from './prune.js';
import { toRepository } from './to-repository.js';

const NOTE_WITHIN_MS = 10_000;

type Options = Checked<BackupOptions>;

/** Server, or backup folder, to repository. Then it prunes that job's backups, if it has a rule. */
export function backupJob(given: BackupOptions, worker?: WorkerSettings): Observable<JobEvent> {
  return defer(() => {
    const options = checkOptions(BACKUP_OPTIONS, given);
    if (!options.repo) throw noRepository();
    if (options.from === undefined) requireChoice(options);
    rulesOf(options);
    const taking = options.from === undefined ? takeBackup(options, worker) : bringIn(options);
    // The last step of a queued job prunes for all its shards.
    return worker
      ? taking
      : taking.pipe(
          concatMap((event) => (event.type === 'summary' ? thenPrune(options, event) : of(event))),
          distinctWarnings,
        );
  });
}

function takeBackup(options: Options, worker: WorkerSettings | undefined): Observable<JobEvent> {
  const failure = { run: '', job: NO_JOB };
  const start = (): Observable<JobEvent> =>
    jobOf((warn) => {
      failure.run = newRunId();
      const onJob = (job: string): void => void (failure.job = job);
      const settings = { run: failure.run, id: worker?.backupId, trustsDeletions: worker?.trustsDeletions, onJob };
      const source = fromServer(only(FROM_SERVER, options), {
        nowMs: worker?.nowMs,
        warn,
        splitsTables: splitsTablesIn(options),
      });
      return Promise.resolve(
        source.pipe(stagesOf(options, worker), toRepository(only(TO_REPOSITORY, options), settings)),
      );
    });
  return resumingAfterChanges(start, {}).pipe(
    catchError(async (error: unknown) => {
      const cause = error instanceof BackupError ? error.code : 'BUG';
      // The store may be what has failed.
      if (!options.dryRun)
        await leaveFailure(options, { ...failure, cause, endedMs: Date.now() }).catch(() => undefined);
      throw withoutResume(error);
    }),
  );
}

async function leaveFailure(options: Options, failure: FailedRun): Promise<void> {
  const { noteFailure } = await import('../../repository/packed/failures.js');
  const context = { signal: AbortSignal.timeout(NOTE_WITHIN_MS), warn: ignoreWarnings };
  await usingRepository({ ...only(REPOSITORY, options), ...NO_KEYS }, context, ({ root }) =>
    noteFailure(root, failure),
  );
}
