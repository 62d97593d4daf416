import { catchError, concat, defer, filter, type Observable, throwError } from 'rxjs';
import { eventsOf, warnBy } from '../../pipeline/events-of.js';
import type { JobEvent } from '../../pipeline/events.js';
import type { CheckedPacks } from '../../repository/packed/check/check-packs.js';
import type { PackedRepository } from '../../repository/packed/packed-repository.js';
import { byJob, type StoredBackup } from '../../repository/packed/stored-backups.js';
import { hasCode, usage } from '../../util/errors.js';
import { parseRate } from '../../util/rate.js';
import { pause } from '../../util/retry.js';
import { type Checked, checkOptions, only } from '../options/check.js';
import { RENAMING, SELECTION } from '../options/groups.js';
import { VERIFY_REPOSITORY_OPTIONS, type VerifyRepositoryOptions } from '../options/options.js';
import { hasPrivateKey } from '../resources.js';
import { verifyBackup } from '../verify.js';
import { chooseBackups, namesOneBackup } from './choose-backup.js';
import { usingRepository } from './open-repository.js';

type Options = Checked<VerifyRepositoryOptions>;

/** The last item of a check of the stored bytes that found no fault. */
export interface CheckedItem extends CheckedPacks {
  readonly type: 'checked';
  readonly backups: number;
  readonly seconds: number;
}

/**
 * Checks the stored bytes of all backups, which needs no key. Given a backup, a choice or a server, and a key if need be, it
 * verifies that one backup value by value. Either way it leaves notes of any damage.
 */
export function verifyRepository(given: VerifyRepositoryOptions): Observable<JobEvent | CheckedItem> {
  return defer(() => {
    const { sample, ...rest } = checkOptions(VERIFY_REPOSITORY_OPTIONS, given);
    const options = { ...rest, repo: rest.repo ?? '' };
    const needsValues =
      (options.host ?? options.port) !== undefined ||
      Object.keys(only({ ...SELECTION, ...RENAMING }, { ...options })).some((key) => key !== 'timeZone');
    if (sample !== undefined && needsValues)
      throw usage('--sample is for the stored bytes, and does not go with -h or a choice of devices');
    const isOfOne = needsValues || namesOneBackup(options);
    const choice = needsValues && !namesOneBackup(options) ? { ...options, backup: 'latest' } : options;
    const storedBytes = checkStoredBytes(choice, parseSample(sample ?? '100%'));
    if (!isOfOne || sample !== undefined) return storedBytes;
    return verifyBackup(options).pipe(
      catchError((error: unknown) => {
        if (hasCode(error, 'ACCESS') && !needsValues && !hasPrivateKey(options)) return storedBytes;
        if (!hasCode(error, 'DAMAGED')) return throwError(() => error);
        return concat(
          storedBytes.pipe(filter(({ type }) => type === 'warning')),
          throwError(() => error),
        );
      }),
    );
  });
}

function parseSample(text: string): number {
  const percent = Number(/^\s*(\d+(?:[.,]\d+)?)\s*%\s*$/.exec(text)?.[1].replace(',', '.'));
  if (percent > 0 && percent <= 100) return percent / 100;
  throw usage(`--sample ${text} is not a percentage`, 'Write it with its sign, such as 10%.');
}

function checkStoredBytes(options: Options, sample: number): Observable<JobEvent | CheckedItem> {
  return eventsOf(options.signal, (emit, signal) => {
    const context = { signal, warn: warnBy(emit) };
    const startedMs = performance.now();
    const secondsSoFar = (): number => (performance.now() - startedMs) / 1000;
    const rate = options.maxRate === undefined ? undefined : parseRate(options.maxRate);
    if (rate?.unit === 'points')
      throw usage('stored bytes are checked without counting points', 'Give --max-rate in bytes, such as 20MB.');
    let bytes = 0;
    const onRead = async (more: number, ofBytes: number): Promise<void> => {
      bytes += more;
      emit({
        type: 'progress',
        points: 0,
        bytes,
        seconds: secondsSoFar(),
        pointsPerSecond: 0,
        fraction: bytes / ofBytes,
      });
      if (rate) await pause(1000 * Math.max(0, bytes / rate.perSecond - secondsSoFar()), signal);
    };
    return usingRepository(options, context, async (repository) => {
      const backups = await chooseBackups(repository, options);
      if (backups.length === 0)
        throw usage(`${repository.location} has no finished backup`, '"iotdb-backup status" shows its runs.');
      const { checkPacks } = await import('../../repository/packed/check/check-packs.js');
      const checked = await checkPacks(
        repository,
        backups.flatMap(({ records }) => records),
        { ...context, sample, onRead },
      );
      await checkKey(repository, backups);
      emit({ type: 'checked', backups: backups.length, ...checked, seconds: secondsSoFar() });
    });
  });
}

/** A key that was given must open the latest backup of each job. */
async function checkKey(repository: PackedRepository, backups: readonly StoredBackup[]): Promise<void> {
  if (!(await repository.canRead())) return;
  const { BackupOpener } = await import('../../repository/packed/read/open-backup.js');
  const opener = await BackupOpener.of(repository);
  for (const own of byJob(backups.filter(({ isWhole }) => isWhole)).values()) await opener.open(own[own.length - 1]);
}
