import { defer, type OperatorFunction } from 'rxjs';
import { shareFolder } from '../archive/names.js';
import { type BackupSettings, openBackupSink, planBackup } from '../archive/write/backup-sink.js';
import { checkShareParent, judgeFolder, unfinishedHeader } from '../archive/write/claim.js';
import { dailyLayout, type Layout, tsFileLayout } from '../archive/write/layouts.js';
import { checkCsvDialect } from '../formats/csv/csv-dialect.js';
import type { CsvDialect } from '../formats/format.js';
import type { FormatName } from '../formats/registry.js';
import { collect } from '../model/async.js';
import { usage } from '../model/errors.js';
import { parseShard, type Shard } from '../model/selection.js';
import type { Sink, SinkContext } from '../model/sink.js';
import type { History, Origin, Slice } from '../model/slice.js';
import type { JobEvent } from '../pipeline/events.js';
import { toSink } from '../pipeline/to-sink.js';
import type { Store } from '../stores/store.js';
import { dryRunSink } from './dry-run.js';
import { type Checked, checkOptions } from './options/check.js';
import { TO_FOLDER, type ToFolderOptions } from './options/tables.js';
import { handOver, lanesOf, openFolder } from './resources.js';

const DEFAULT_PART_BYTES = 64 << 20;

type Options = Checked<ToFolderOptions>;

/** Writes a backup. */
export function toFolder(given: ToFolderOptions): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_FOLDER, given);
      const format = checkFormat(options);
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> =>
        handOver(await openFolder(options, context.signal), (store) =>
          openSink(store, format, options, origin, context),
        );
      return slices.pipe(toSink(open, { parallel: lanesOf(options), signal: options.signal }));
    });
}

/** What `now()` meant to the run that `--resume` would finish. */
export async function resumedNowOf(given: ToFolderOptions, shard: string | undefined): Promise<number | undefined> {
  const options = checkOptions(TO_FOLDER, given);
  if (!options.resume) return undefined;
  const store = await openFolder(options, options.signal);
  try {
    return nowOf(
      (await unfinishedHeader(shareOf(store, shard === undefined ? undefined : parseShard(shard))))?.selection,
    );
  } finally {
    store.close?.();
  }
}

export function nowOf(history: History | undefined): number | undefined {
  return history && (history.resolved?.nowMs ?? nowOf(history.before));
}

function shardOf(history: History | undefined): Shard | undefined {
  return history && (history.shard === undefined ? shardOf(history.before) : parseShard(history.shard));
}

function shareOf(store: Store, shard: Shard | undefined): Store {
  return shard ? store.at(shareFolder(shard)) : store;
}

function checkFormat(options: Options): FormatName {
  const format = (options.format ?? 'CSV') as FormatName;
  if (options.partitionBy && format !== 'PARQUET')
    throw usage('--partition-by is for -c parquet', 'TsFiles are cut by time with -pi.');
  if (options.since !== undefined && (format === 'TSFILE' || format === 'PARQUET'))
    throw usage(`--since does not work with ${format}`, 'Use -c gzip, and convert the backup when you need it.');
  const dialect = dialectOf(options);
  if (dialect && format !== 'CSV')
    throw usage(`--delimiter, --quote, --escape, --line-end and --time-format are for CSV, not ${format}`);
  if (dialect) checkCsvDialect(dialect);
  return format;
}

function dialectOf({ delimiter, quote, escape, lineEnd, timeFormat }: Options): CsvDialect | undefined {
  if (timeFormat !== undefined && timeFormat.toLowerCase() !== 'iso')
    throw usage(`--time-format ${timeFormat} cannot be written`, 'Give iso, or leave it out for numbers.');
  const dialect: CsvDialect = {
    delimiter: /^(?:\\t|tab)$/i.test(delimiter ?? '') ? '\t' : delimiter,
    quote,
    escape,
    lineEnd,
    timeFormat: timeFormat === undefined ? undefined : 'iso',
  };
  return Object.values(dialect).some((value) => value !== undefined) ? dialect : undefined;
}

async function openSink(
  whole: Store,
  format: FormatName,
  options: Options,
  origin: Origin,
  context: SinkContext,
): Promise<Sink> {
  const { groups = 0, partitionSeconds = 0, partitionBy, numbered = true, resume, overwrite } = options;
  if (options.charset !== undefined && !/^utf-?8$/i.test(options.charset))
    origin.notices.push('-cs has no effect on what is written, which is always UTF-8');
  if (format !== 'TSFILE' && groups + partitionSeconds > 0)
    origin.notices.push('-vn and -pi have no effect without -c tsfile');
  const shard = shardOf(origin.selection);
  if (shard) await checkShareParent(whole, shard.count);
  const folder = shareOf(whole, shard);
  const since =
    options.since === undefined ? undefined : await openFolder({ ...options, folder: options.since }, context.signal);
  since?.close?.();
  const hidesNames = whole.unencrypted !== undefined;
  if (hidesNames && numbered !== true)
    throw usage('-sy false or file would show names in an encrypted backup', 'Leave out -sy.');
  let layout: Layout | undefined = partitionBy && dailyLayout(origin.precision);
  if (format === 'TSFILE') layout = tsFileLayout(groups, partitionSeconds, origin.precision, hidesNames);
  const settings: BackupSettings = {
    format,
    csv: dialectOf(options),
    naming: numbered === true ? 'number' : numbered === false ? 'last' : 'path',
    layout,
    since: since && shareOf(since, shard).location,
    partBytes: options.partBytes ?? DEFAULT_PART_BYTES,
    variant: [groups, partitionSeconds, partitionBy, options.encryptTo?.toSorted()],
    resume,
    overwrite,
    share: shard && shareFolder(shard),
  };
  const plan = await planBackup(folder, origin, settings);
  if (options.dryRun) {
    await judgeFolder(folder, plan.header.job, settings, await collect(folder.list()));
    return dryRunSink(context, () => whole.close?.());
  }
  const sink = await openBackupSink(plan, context);
  return {
    write: (slice) => sink.write(slice),
    finish: () => sink.finish(),
    close: () => sink.close().finally(() => whole.close?.()),
  };
}
