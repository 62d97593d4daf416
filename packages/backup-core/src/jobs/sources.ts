import { defer, type Observable } from 'rxjs';
import { readClock } from '../iotdb/configuration.js';
import { serverContents } from '../iotdb/server-contents.js';
import { openServerSource } from '../iotdb/server-source.js';
import type { Precision } from '../model/precision.js';
import { checkChoices, type SourceContents } from '../pipeline/check-choices.js';
import { fromSource } from '../pipeline/from-source.js';
import type { JobContext } from '../pipeline/job-context.js';
import type { Slice, Source } from '../pipeline/source.js';
import { backupContents } from '../repository/read/backup-contents.js';
import { openBackupSource } from '../repository/read/backup-source.js';
import type { Backup } from '../repository/read/backup.js';
import { type History, stepsOf } from '../selection/history.js';
import {
  type Matching,
  parsePair,
  Selection,
  type SelectionOptions,
  type SelectionRecord,
} from '../selection/selection.js';
import { usesNow } from '../selection/time-condition.js';
import { inTheClear } from '../stores/encryption.js';
import type { Store } from '../stores/store.js';
import { usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import { checkBackupOptions } from './backup-options.js';
import { backupIn, sourceOfHeld } from './open-backup.js';
import { type Checked, checkOptions, only } from './options/check.js';
import { FOLDER_SOURCE } from './options/groups.js';
import {
  type ConnectionOptions,
  FROM_FOLDER,
  FROM_SERVER,
  type FromFolderOptions,
  type FromServerOptions,
  type RepeatsOptions,
} from './options/options.js';
import { openInput } from './piped-input.js';
import { repeatedTimesOf } from './repeated-times.js';
import { connect, handOver, lanesOf, openFolder } from './resources.js';

export interface SourceSettings {
  /** What `now()` means, in epoch milliseconds. A resumed job gives that of its first run. */
  readonly nowMs?: number | undefined;
  /**
   * With `shard`: take some devices of every table, and not some tables whole. A snapshot cannot be written from that.
   * Snapshots and loose files are read by whole tables all the same.
   */
  readonly splitsTables?: boolean | undefined;
  /** Takes the warnings that come before the first slice. */
  readonly warn?: Warn | undefined;
}

export interface FolderSourceSettings extends SourceSettings {
  /** The server that loose files are meant for, whose types and precision then beat guessing. */
  readonly target?: ConnectionOptions;
  /** The rules by which they will be renamed on the way there. */
  readonly rename?: readonly string[] | undefined;
  /** Bad records will be set aside, so they do not fail the first look at the files. */
  readonly isTolerant?: boolean;
  /** The rule for a point that is there already. It also settles two rows of a loose file that have one time. */
  readonly ifExists?: RepeatsOptions['ifExists'];
  /** The delimiter, quote and escape describe what the job writes, and only such loose files as use them too. */
  readonly sharesMarks?: boolean;
  /** Thrown if the source is a backup, by a job that was given options which only loose files can use. */
  readonly refusalOfBackup?: Error | undefined;
  /** Also give the points in a snapshot's files that were past their TTL when it was taken. */
  readonly withExpired?: boolean;
}

/** The chosen devices and tables of a server. With nothing chosen, all that it has. */
export function fromServer(given: FromServerOptions, settings: SourceSettings = {}): Observable<Slice> {
  return defer(() => {
    const options = checkOptions(FROM_SERVER, given);
    // A mistake in the selection should not have to wait for a server.
    selectionOf(options, 'ms');
    const open = async (signal: AbortSignal, warn: Warn): Promise<Source> =>
      handOver(await connect(options, signal, warn), async (server) => {
        const nowMs = settings.nowMs ?? (usesNow(options.where) ? await readClock(server) : undefined);
        const selection = selectionOf(
          { ...options, splitsTables: settings.splitsTables },
          server.properties.precision,
          nowMs,
        );
        const source = await openServerSource(server, selection, {
          parallel: lanesOf(options),
          onlyVisible: options.onlyVisible,
        });
        return checked(source, selection, serverContents(server), warn);
      });
    return fromSource(open, settings.warn);
  });
}

function checked(source: Source, selection: Selection, contents: SourceContents, warn: Warn): Promise<Source> {
  return handOver(source, async () => {
    await checkChoices(source, selection, contents, warn);
    return source;
  });
}

function selectionOf(options: SelectionRecord & Matching, precision: Precision, nowMs: number = Date.now()): Selection {
  return new Selection(options, precision, nowMs);
}

/** A backup of ours, a folder of the Java tool, or any file or folder of files that can be imported. */
export function fromFolder(given: FromFolderOptions, settings: FolderSourceSettings = {}): Observable<Slice> {
  return defer(() => {
    const options = checkOptions(FROM_FOLDER, given);
    selectionOf(options, 'ms');
    const open = async (signal: AbortSignal, warn: Warn): Promise<Source> =>
      handOver(await openInput(options, signal, warn), async (store) => {
        const file = await fileNamed(store);
        const held = file === undefined ? await backupIn(store, options.backup) : undefined;
        const context = { signal, warn };
        if (held) return sourceOfHeld(held, store, () => ofBackup(held.backup, options, settings, context));
        return { ...(await ofOtherFiles(store, file, options, settings, context)), close: () => store.close?.() };
      });
    return fromSource(open, settings.warn);
  });
}

/** Whether `fromFolder` would find a backup of ours. */
export async function holdsBackup(
  options: Checked<FromFolderOptions>,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const store = await openFolder(options, signal);
  try {
    const held = (await fileNamed(store)) === undefined ? await backupIn(store, options.backup) : undefined;
    await held?.release();
    return held !== undefined;
  } finally {
    store.close?.();
  }
}

/** The file's name, if the location is that of a file and not of a folder. */
async function fileNamed(store: Store): Promise<string | undefined> {
  const { piped } = inTheClear(store);
  if (piped) return piped.name;
  const name = /[/\\]([^/\\]+)$/.exec(store.location.replace(/^\w{2,}:\/\/[^/]*/, ''))?.[1];
  if (name === undefined) return undefined;
  return (await inTheClear(store).at('..').size(name)) === undefined ? undefined : name;
}

export async function ofBackup(
  backup: Backup,
  options: Checked<FromFolderOptions>,
  settings: FolderSourceSettings,
  context: JobContext,
): Promise<Source> {
  if (settings.refusalOfBackup) throw settings.refusalOfBackup;
  checkBackupOptions(backup, options, settings.sharesMarks ?? false);
  const selection = selectionFromBackup(backup, options, settings);
  const source = await openBackupSource(backup, selection, {
    ...context,
    withExpired: settings.withExpired,
    skipsDamaged: options.skipDamaged,
  });
  return checked(source, selection, backupContents(backup, context.signal), context.warn);
}

export function selectionFromBackup(
  { header, selection }: Backup,
  options: SelectionOptions & Matching,
  { nowMs, splitsTables }: SourceSettings = {},
): Selection {
  const whereTag = options.whereTag?.filter((pair) => !isSpent(pair, selection));
  return selectionOf(
    { ...options, whereTag, splitsTables: splitsTables && !header.snapshot },
    header.settings.precision,
    nowMs,
  );
}

/** Whether a backup was chosen by this tag and then left the tag out, so that all of it matches and none shows that. */
function isSpent(pair: string, history: History): boolean {
  const [key] = parsePair(pair, '--where-tag');
  return stepsOf(history).some((step) => step.whereTag?.includes(pair) && step.ignoreFields?.includes(key));
}

async function ofOtherFiles(
  store: Store,
  file: string | undefined,
  options: Checked<FromFolderOptions>,
  settings: FolderSourceSettings,
  { signal, warn }: JobContext,
): Promise<Source> {
  if (options.skipDamaged)
    throw usage(
      `--skip-damaged is for a backup, and ${store.location} is not one`,
      'Give --error-output a folder, to carry on past rows that cannot be read.',
    );
  const { openLooseFiles } = await import('../importers/open-loose-files.js');
  const { describeRenamed } = await import('../iotdb/restore/survey.js');
  const { selectFrom, sourceContents } = await import('../pipeline/select-source.js');
  const sole = (names: readonly string[] = []): string | undefined =>
    names.length === 1 && !names[0].includes('*') ? names[0] : undefined;
  const { structure, timeZone, whereTag = [] } = options;
  // A column that rows are chosen by must be read, and the selection then drops it.
  const tagKeys = whereTag.map((pair) => parsePair(pair, '--where-tag')[0].toLowerCase());
  const ignoreFields = options.ignoreFields?.filter((name) => !tagKeys.includes(name.toLowerCase()));
  const reading = { ...only(FOLDER_SOURCE, options), structure, timeZone, ignoreFields };
  const server = settings.target && (await connect(settings.target, signal, warn));
  try {
    const precision = server?.properties.precision ?? options.precision ?? 'ms';
    const selection = selectionOf(options, precision, settings.nowMs);
    const source = await openLooseFiles(
      file === undefined ? store : store.at('..'),
      file,
      {
        ...reading,
        table: sole(options.table),
        database: sole(options.database),
        tolerant: settings.isTolerant,
        sharesMarks: settings.sharesMarks,
        repeatedTimes: repeatedTimesOf(settings),
        isChosen: (entity) => selection.entity(entity) !== undefined,
        chosenTimes: selection.times,
        onIgnored: (name) => selection.noteIgnored(name),
        signal,
      },
      {
        precision,
        isPrecisionStated: !server && options.precision !== undefined,
        describe: (entities) => (server ? describeRenamed(server, entities, settings.rename) : Promise.resolve([])),
      },
      warn,
    );
    return await checked(await selectFrom(source, selection, warn), selection, sourceContents(source, signal), warn);
  } finally {
    server?.close();
  }
}
