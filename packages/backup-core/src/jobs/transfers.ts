import { resolve } from 'node:path';
import { defer, identity, type Observable, switchMap } from 'rxjs';
import { readClock } from '../iotdb/configuration.js';
import { usage } from '../util/errors.js';
import type { Warn } from '../util/retry.js';
import { usesNow } from '../selection/time-condition.js';
import { withEarlyWarnings } from '../pipeline/early-warnings.js';
import type { JobEvent } from '../pipeline/events.js';
import { rename } from '../pipeline/rename.js';
import type { Stage } from '../pipeline/stages.js';
import { throttle } from '../pipeline/throttle.js';
import { checkedCopy } from './checked-copy.js';
import { keepFromEmptying } from './keep-from-emptying.js';
import { type Checked, checkOptions, only } from './options/check.js';
import {
  CONNECTION,
  CONVERT_OPTIONS,
  type ConnectionOptions,
  type ConvertOptions,
  COPY_OPTIONS,
  type CopyOptions,
  EXPORT_OPTIONS,
  type ExportOptions,
  FROM_FOLDER,
  FROM_SERVER,
  IMPORT_OPTIONS,
  type ImportOptions,
  RENAMING,
  SELECTION,
  TO_FOLDER,
  TO_SERVER,
} from './options/options.js';
import { connect } from './resources.js';
import { fromFolder, fromServer } from './sources.js';
import { againIfNowDiffers, resumedNowOf, toFolder } from './to-folder.js';
import { checkpointNowOf, statusFolderOf, toServer } from './to-server.js';

/** The jobs that move data. Each is a source, the same stages, and a sink; each subscription runs the job. */

type StageOptions = Pick<Checked<CopyOptions>, 'rename' | 'setTag' | 'allowUnmatched' | 'maxRate'>;

export function stagesOf(options: StageOptions): Stage {
  const renaming: Stage =
    (options.rename?.length ?? 0) + (options.setTag?.length ?? 0) > 0 ? rename(options) : identity;
  const pace: Stage = options.maxRate === undefined ? identity : throttle(options.maxRate);
  return (slices) => slices.pipe(renaming, pace);
}

/** Taking a whole server, users included, should be asked for and not happen by omission. */
export function requireChoice({ all, include = [], table = [], database = [] }: Checked<ExportOptions>): void {
  if (all || include.length + table.length + database.length > 0) return;
  throw usage(
    'nothing was chosen',
    "Give -i a pattern of devices such as 'root.plant.**', or --table, --database or --all.",
  );
}

/** A job whose pipeline takes some finding out. */
function jobOf(compose: (warn: Warn) => Promise<Observable<JobEvent>>): Observable<JobEvent> {
  return withEarlyWarnings((warn) => defer(() => compose(warn)).pipe(switchMap(identity)));
}

/** Server to folder. */
export function exportData(given: ExportOptions): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(EXPORT_OPTIONS, given);
    requireChoice(options);
    if (!options.folder) throw usage('no folder was given', 'Give -f the folder for the backup.');
    if (options.snapshot) return (await import('./snapshot/export-snapshot.js')).exportSnapshot(options, warn);
    if ((options.listen ?? options.advertise) !== undefined) throw usage('--listen and --advertise are for --snapshot');
    const sink = only(TO_FOLDER, options);
    const nowMs = await resumedNowOf(sink, options.shard);
    const source = fromServer(only(FROM_SERVER, options), { nowMs, warn, onEmpty: keepFromEmptying(sink) });
    return source.pipe(stagesOf(options), toFolder(sink));
  }).pipe(againIfNowDiffers);
}

/** Folder, or file, to server. */
export function importData(given: ImportOptions): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(IMPORT_OPTIONS, given);
    const { folder = '', host, port, shard } = options;
    const location = typeof folder !== 'string' ? folder.location : folder.includes('://') ? folder : resolve(folder);
    const status = statusFolderOf(
      options,
      [location, host, port, sorted(only({ ...SELECTION, ...RENAMING }, options))],
      shard,
    );
    const nowMs = await checkpointNowOf(options, status);
    const source = fromFolder(only(FROM_FOLDER, options), {
      nowMs,
      warn,
      target: only(CONNECTION, options),
      rename: options.rename,
      isTolerant: options.errorOutput !== undefined,
      openSnapshot: async (backup, selection, signal) =>
        (await import('./snapshot/snapshot-source.js')).openSnapshotSource(backup, selection, options, signal),
    });
    return source.pipe(stagesOf(options), toServer(only(TO_SERVER, options), status));
  });
}

/** Server to server. */
export function copyData(given: CopyOptions): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(COPY_OPTIONS, given);
    requireChoice(options);
    if (options.toHost === undefined && options.toPort === undefined)
      throw usage('no target was given', 'Give --to-host and --to-port.');
    const { host, port, toHost, toPort, shard, parallel, signal } = options;
    const status = statusFolderOf(
      options,
      [host, port, toHost, toPort, sorted(only({ ...SELECTION, ...RENAMING }, options))],
      shard,
    );
    const nowMs = (await checkpointNowOf(options, status)) ?? (await sourceNowOf(options, warn));
    const source = fromServer(only(FROM_SERVER, options), { nowMs, warn }).pipe(stagesOf(options));
    const target = targetOf(options);
    const sink = toServer({ ...only(TO_SERVER, options), ...target }, status);
    if (!options.verify || options.dryRun) return source.pipe(sink);
    const settings = { startedMs: nowMs, ifExists: options.ifExists, isResumed: options.resume ?? false };
    return checkedCopy(source, sink, { ...target, parallel, signal }, settings);
  });
}

/** Folder to folder: flattens a chain, changes the format, or turns the Java tool's folder into a backup. */
export function convertBackup(given: ConvertOptions): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(CONVERT_OPTIONS, given);
    if (!options.to) throw usage('no folder to write was given', 'Give --to a new or empty folder.');
    // The options that describe a format are about the new backup. Its times can only be iso, so others are the files'.
    const { format, delimiter, quote, escape, lineEnd, timeFormat, ...rest } = only(FROM_FOLDER, options);
    const writesIso = timeFormat?.toLowerCase() === 'iso';
    const reading = { ...rest, timeFormat: writesIso ? undefined : timeFormat };
    const writing = { format, delimiter, quote, escape, lineEnd, timeFormat: writesIso ? timeFormat : undefined };
    const sink = { ...only(TO_FOLDER, options), ...writing, charset: undefined, folder: options.to };
    const nowMs = await resumedNowOf(sink, options.shard);
    return fromFolder(reading, { nowMs, warn, onEmpty: keepFromEmptying(sink) }).pipe(
      stagesOf(options),
      toFolder(sink),
    );
  }).pipe(againIfNowDiffers);
}

/** One `now()` for a copy and its check. */
async function sourceNowOf(options: Checked<CopyOptions>, warn: Warn): Promise<number> {
  if (!usesNow(options.where)) return Date.now();
  const server = await connect(options, options.signal ?? new AbortController().signal, warn);
  return readClock(server).finally(() => server.close());
}

export function targetOf(options: CopyOptions): ConnectionOptions {
  const {
    toHost: host,
    toPort: port,
    toUser: user,
    toPassword: password,
    toPasswordFile: passwordFile,
    toTls: tls,
    toTlsCa: tlsCa,
    retryFor,
  } = options;
  if (password === undefined && passwordFile === undefined)
    throw usage(
      'no password was given for the target',
      'Give --to-password or --to-password-file, or set IOTDB_TO_PASSWORD.',
    );
  return { host, port, user, password, passwordFile, tls, tlsCa, retryFor };
}

function sorted(options: object): unknown {
  return Object.entries(options).sort(([left], [right]) => (left < right ? -1 : 1));
}
