import { isDeepStrictEqual } from 'node:util';
import type { Observable } from 'rxjs';
import type { Precision } from '../model/precision.js';
import { eventsOf, warnBy } from '../pipeline/events-of.js';
import type { WarningEvent } from '../pipeline/events.js';
import type { JobContext } from '../pipeline/job-context.js';
import { type ChangeTotals, countChange, noChanges } from '../repository/diff/change-totals.js';
import { type Both, mapBoth } from '../util/both.js';
import type { Change } from '../repository/diff/changes.js';
import type { PackedRepository } from '../repository/packed/packed-repository.js';
import type { HeldBackup } from '../repository/packed/read/open-backup.js';
import type { StoredBackup } from '../repository/packed/stored-backups.js';
import type { Backup } from '../repository/read/backup.js';
import type { Selection } from '../selection/selection.js';
import type { Store } from '../stores/store.js';
import { allDone } from '../util/async.js';
import { usage } from '../util/errors.js';
import { backupInFolder, noBackup } from './open-backup.js';
import { type Checked, checkOptions } from './options/check.js';
import { DIFF_OPTIONS, type DiffOptions } from './options/options.js';
import { chooseBackup } from './repository/choose-backup.js';
import { usingRepository } from './repository/open-repository.js';
import { openFolder } from './resources.js';
import { selectionFromBackup } from './sources.js';

/** The first item: the backups that are compared. */
export interface DiffStart extends Both<{ readonly id: string; readonly finished: string }> {
  readonly type: 'diff';
  /** Of all the times that follow. */
  readonly precision: Precision;
}

/** The last item. */
export interface DiffSummary extends ChangeTotals {
  readonly type: 'diffSummary';
  readonly isEqual: boolean;
}

export type DiffItem = DiffStart | Change | WarningEvent | DiffSummary;

/** What was added, removed and changed from one backup to another. A difference is no failure. */
export function diffBackups(given: DiffOptions): Observable<DiffItem> {
  return eventsOf(given.signal, async (emit, signal) => {
    const options = checkOptions(DIFF_OPTIONS, given);
    const { from, to } = options;
    if (from === undefined || to === undefined)
      throw usage('diff needs two backups', 'Give two folders, or --repo and two ids.');
    const context = { signal, warn: warnBy(emit) };
    const usingBoth = options.repo === undefined ? usingFolders : usingStored;
    await usingBoth({ from, to }, options, context, async (opened) => {
      for await (const item of compare(opened, options, context)) emit(item);
    });
  });
}

type Options = Checked<DiffOptions>;

interface Opened {
  /** As `list` shows it. */
  readonly id: string;
  readonly backup: Backup;
}

type Use = (opened: Both<Opened>) => Promise<void>;

async function usingFolders(
  folders: Both<string | Store>,
  options: Options,
  context: JobContext,
  use: Use,
): Promise<void> {
  if (options.job !== undefined) throw usage('--job is for a repository', 'Give --repo, or leave it out.');
  const stores: Store[] = [];
  const open = async (folder: string | Store): Promise<Opened> => {
    const store = await openFolder({ ...options, folder }, context.signal, context.warn);
    stores.push(store);
    const backup = await backupInFolder(store);
    if (!backup) throw noBackup(store);
    return { id: backup.header.id, backup };
  };
  try {
    await use({ from: await open(folders.from), to: await open(folders.to) });
  } finally {
    for (const store of stores) store.close?.();
  }
}

async function usingStored(
  { from, to }: Both<string | Store>,
  options: Options,
  context: JobContext,
  use: Use,
): Promise<void> {
  if (typeof from !== 'string' || typeof to !== 'string') throw usage('with repo, from and to must be ids');
  await usingRepository(options, context, async (repository) => {
    const { BackupOpener } = await import('../repository/packed/read/open-backup.js');
    const opener = await BackupOpener.of(repository);
    const stored = await chooseBoth(repository, { from, to }, options.job);
    const held: HeldBackup[] = [];
    const open = async (own: StoredBackup): Promise<Opened> => {
      held.push(await opener.hold(own));
      return { id: own.id, backup: held[held.length - 1].backup };
    };
    try {
      await use({ from: await open(stored.from), to: await open(stored.to) });
    } finally {
      await allDone(held.map((own) => own.release()));
    }
  });
}

/** Beside an id, `latest` means the latest of that backup's job. */
async function chooseBoth(
  repository: PackedRepository,
  ids: Both<string>,
  job: string | undefined,
): Promise<Both<StoredBackup>> {
  const named = [ids.from, ids.to].find((id) => id !== 'latest');
  const jobOfLatest = named === undefined ? job : (await chooseBackup(repository, { backup: named, job })).job;
  const choose = (backup: string): Promise<StoredBackup> =>
    chooseBackup(repository, { backup, job: backup === 'latest' ? jobOfLatest : job });
  return { from: await choose(ids.from), to: await choose(ids.to) };
}

async function* compare(opened: Both<Opened>, options: Options, context: JobContext): AsyncGenerator<DiffItem> {
  const { changesBetween } = await import('../repository/diff/diff-backups.js');
  const backups = mapBoth(opened, ({ backup }) => backup);
  const selection = selectionFromBoth(backups, options);
  const described = mapBoth(opened, ({ id, backup }) => ({ id, finished: backup.finished }));
  yield { type: 'diff', ...described, precision: backups.to.header.settings.precision };
  const totals = noChanges();
  let isEqual = true;
  for await (const change of changesBetween(backups, selection, context)) {
    countChange(totals, change);
    isEqual = false;
    yield change;
  }
  yield { type: 'diffSummary', isEqual, ...totals };
}

function selectionFromBoth(backups: Both<Backup>, options: Options): Selection {
  const { from, to } = mapBoth(backups, (backup) => selectionFromBackup(backup, options));
  if (isDeepStrictEqual(from.tags, to.tags)) return to;
  throw usage(
    '--where-tag names a tag that one of the backups was chosen by, and left out',
    'Convert the other with the same --where-tag and --ignore-fields, and compare with that.',
  );
}
