import { catchError, defer, type Observable, type OperatorFunction, throwError } from 'rxjs';
import { checkCsvDialect, parseDelimiter } from '../formats/csv/csv-dialect.js';
import type { CsvDialect } from '../formats/format.js';
import { capabilitiesOf, type FormatName, formatsThat } from '../formats/registry.js';
import type { JobEvent } from '../pipeline/events.js';
import type { Sink, SinkContext } from '../pipeline/sink.js';
import { sortingSink } from '../pipeline/sorting/sorting-sink.js';
import type { Origin, Slice } from '../pipeline/source.js';
import { toSink } from '../pipeline/to-sink.js';
import { BackupFolder } from '../repository/folder/backup-folder.js';
import type { WorkerAttempt } from '../repository/folder/backup-job.js';
import { OtherNowError } from '../repository/folder/earlier-runs.js';
import { dailyLayout, type FileLayout, tsFileLayout, withNumberedFiles } from '../repository/write/layouts.js';
import type { BackupSettings } from '../repository/write/open-sink.js';
import { parseShard } from '../selection/shard.js';
import { isSecret } from '../stores/encryption.js';
import { deferErrors } from '../stores/pipes.js';
import type { Store } from '../stores/store.js';
import { collect } from '../util/async.js';
import { usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import { dryRunSink } from './dry-run.js';
import { listenOptionsOf } from './listening.js';
import { type Checked, checkOptions } from './options/check.js';
import { TO_FOLDER, type ToFolderOptions } from './options/options.js';
import { settingAside } from './refusals/setting-aside.js';
import { repeatedTimesOf } from './repeated-times.js';
import { closingStore, handOver, lanesOf, openFolder } from './resources.js';
import type { BackupOutput } from './tar-output.js';
import { mayBeTar, writesTar } from './tar-target.js';
import { withoutResumeHints } from './without-resume.js';

const DEFAULT_PART_BYTES = 64 << 20;

type Options = Checked<ToFolderOptions>;

/** Writes a backup. A worker names its `attempt` at a shard. */
export function toFolder(given: ToFolderOptions, attempt?: WorkerAttempt): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_FOLDER, given);
      const format = checkFormat(options);
      const beganMs = Date.now();
      deferErrors(options.folder);
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> =>
        handOver(await openOutput(options, origin, context), async (output) => {
          const { store, replaced } = output;
          const { signal } = context;
          const openSorting = async (): Promise<Sink> => {
            const own = settingsOf(output, format, options, origin, context.warn);
            const since = await openSince(options, signal);
            const settings = { ...own, since, replaced, beganMs, attempt };
            const sink = await openSink(new BackupFolder(store), origin, settings, options, context).finally(() =>
              since?.close?.(),
            );
            return sortingSink(finishingOutput(sink, output, options), origin, repeatedTimesOf(options), signal);
          };
          const isResumed = options.errorOutput !== undefined && (await resumesWorkIn(store, options));
          return closingStore(await settingAside(openSorting, origin, { ...options, isResumed, signal }), store);
        });
      const job = slices.pipe(toSink(open, { parallel: lanesOf(options), signal: options.signal }));
      return mayBeTar(options.folder) ? withoutResumeHints(job) : job;
    });
}

async function openOutput(options: Options, origin: Origin, context: SinkContext): Promise<BackupOutput> {
  if (await writesTar(options)) return (await import('./tar-output.js')).openTarOutput(options, origin, context);
  const store = await openFolder(options, context.signal, context.warn);
  return { store, close: () => store.close?.() };
}

function finishingOutput(sink: Sink, { finish, close }: BackupOutput, { dryRun }: Options): Sink {
  if (!finish) return sink;
  return {
    write: (slice) => sink.write(slice),
    async finish() {
      const outcome = await sink.finish();
      if (!dryRun) await finish();
      return outcome;
    },
    close: () => sink.close().finally(close),
  };
}

async function openSince(options: Options, signal: AbortSignal): Promise<Store | undefined> {
  const since = { ...options, folder: options.since };
  if (since.folder === undefined) return undefined;
  if (await writesTar(since))
    throw usage('--since cannot name a tar', 'Unpack it beside the new backup, and give that folder.');
  return openFolder(since, signal);
}

async function resumesWorkIn(store: Store, { resume = false }: Options): Promise<boolean> {
  return resume && (await collect(store.list())).length > 0;
}

/** What `now()` meant to the run that `--resume` would finish, or that a shard would join. */
export async function resumedNowOf(given: ToFolderOptions, shard: string | undefined): Promise<number | undefined> {
  const options = checkOptions(TO_FOLDER, given);
  const { resume, overwrite } = options;
  if ((!resume && shard === undefined) || (await writesTar(options))) return undefined;
  const store = await openFolder(options, options.signal);
  try {
    return await new BackupFolder(store).resumedNow(
      { resume, overwrite },
      shard === undefined ? undefined : parseShard(shard),
    );
  } finally {
    store.close?.();
  }
}

/** Starts a shard's job once more if, while it listed its source, another shard fixed what `now()` means. */
export function againIfNowDiffers(job: Observable<JobEvent>): Observable<JobEvent> {
  return job.pipe(catchError((error: unknown) => (error instanceof OtherNowError ? job : throwError(() => error))));
}

async function openSink(
  folder: BackupFolder,
  origin: Origin,
  given: BackupSettings,
  options: Options,
  context: SinkContext,
): Promise<Sink> {
  const { checkBackupSink, openBackupSink } = await import('../repository/write/open-sink.js');
  const settings = { ...given, snapshot: await listenOptionsOf(options) };
  if (!options.dryRun) return openBackupSink(folder, origin, settings, context);
  const whole = await checkBackupSink(folder, origin, settings, context);
  return dryRunSink(context, whole ? { finishedEarlier: whole.trailer.finished } : {});
}

function checkFormat(options: Options): FormatName {
  const { snapshot } = options;
  const format = (options.format ?? (snapshot ? 'LZ4' : 'CSV')) as FormatName;
  const { layout, isIncremental, hasDialect, isOnlyForRestoring } = capabilitiesOf(format);

  if (snapshot && !isOnlyForRestoring) {
    throw usage(
      `-c ${format} does not work with a snapshot, whose points are in the server's own files`,
      'Leave out -c, and convert the snapshot when you need that format.',
    );
  }
  if (options.partitionBy && layout !== 'days')
    throw usage(
      `--partition-by is for -c ${formatsThat((can) => can.layout === 'days').toLowerCase()}`,
      'TsFiles are cut by time with -pi.',
    );
  if (options.since !== undefined && !isIncremental)
    throw usage(`--since does not work with ${format}`, 'Use -c gzip, and convert the backup when you need it.');
  const dialect = dialectOf(options);
  if (dialect && !hasDialect) throw noDialectIn(format);
  if (dialect) checkCsvDialect(dialect);
  return format;
}

export function noDialectIn(format: string): Error {
  const formats = formatsThat((can) => can.hasDialect);
  return usage(`--delimiter, --quote, --escape, --line-end and --time-format are for ${formats}, not ${format}`);
}

function dialectOf({ delimiter, quote, escape, lineEnd, timeFormat }: Options): CsvDialect | undefined {
  if (timeFormat !== undefined && timeFormat.toLowerCase() !== 'iso')
    throw usage(`--time-format ${timeFormat} cannot be written`, 'Give iso, or leave it out for numbers.');
  const dialect: CsvDialect = {
    delimiter: parseDelimiter(delimiter),
    quote,
    escape,
    lineEnd,
    timeFormat: timeFormat === undefined ? undefined : 'iso',
  };
  return Object.values(dialect).some((value) => value !== undefined) ? dialect : undefined;
}

function settingsOf(
  { store, partBytes = DEFAULT_PART_BYTES }: BackupOutput,
  format: FormatName,
  options: Options,
  origin: Origin,
  warn: Warn,
): Omit<BackupSettings, 'beganMs'> {
  const { resume, overwrite } = options;
  const isGrouped = capabilitiesOf(format).layout === 'groups';
  const { groups = 0, partitionSeconds = 0, partitionBy, numbered = true } = options;
  if (options.charset !== undefined && !/^utf-?8$/i.test(options.charset))
    warn('NO_EFFECT', '-cs has no effect on what is written, which is always UTF-8');
  if (!isGrouped && groups + partitionSeconds > 0) warn('NO_EFFECT', '-vn and -pi have no effect without -c tsfile');
  const hidesNames = isSecret(store);
  if (hidesNames && numbered !== true)
    throw usage('-sy false or file would show names in an encrypted backup', 'Leave out -sy.');
  let layout: FileLayout | undefined = partitionBy && dailyLayout(origin.precision);
  if (isGrouped) layout = tsFileLayout(groups, partitionSeconds, origin.precision, hidesNames);
  return {
    format,
    csv: dialectOf(options),
    naming: numbered === true ? 'number' : numbered === false ? 'last' : 'path',
    layout: layout && hidesNames ? withNumberedFiles(layout) : layout,
    variant: [
      groups,
      partitionSeconds,
      partitionBy,
      options.encryptTo?.toSorted(),
      ...(options.snapshot ? ['snapshot'] : []),
    ],
    partBytes: options.partBytes ?? partBytes,
    resume,
    overwrite,
  };
}
