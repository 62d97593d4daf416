import { defer, type OperatorFunction } from 'rxjs';
import { shareFolder } from '../archive/names.js';
import { unfinishedHeader } from '../archive/read/backup.js';
import { findShare, shardOf } from '../archive/read/shares.js';
import type { BackupSettings } from '../archive/write/backup-sink.js';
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
import { WRAPPED_KEY_FILE } from '../stores/open-store.js';
import type { Store } from '../stores/store.js';
import { dryRunSink } from './dry-run.js';
import { type Checked, checkOptions } from './options/check.js';
import { TO_FOLDER, type ToFolderOptions } from './options/tables.js';
import { handOver, lanesOf, openFolder } from './resources.js';

const DEFAULT_PART_BYTES = 64 << 20;

type Options = Checked<ToFolderOptions>;

/** Writes a backup. A worker names the subfolder of its `attempt` at a share. */
export function toFolder(given: ToFolderOptions, attempt?: string): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_FOLDER, given);
      const format = checkFormat(options);
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> =>
        handOver(await openFolder(options, context.signal), (store) =>
          openSink(store, format, options, origin, context, attempt),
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
  attempt: string | undefined,
): Promise<Sink> {
  const { openBackupSink, planBackup } = await import('../archive/write/backup-sink.js');
  const { checkShareParent, judgeFolder } = await import('../archive/write/claim.js');
  const { groups = 0, partitionSeconds = 0, partitionBy, numbered = true, resume, overwrite } = options;
  if (options.charset !== undefined && !/^utf-?8$/i.test(options.charset))
    origin.notices.push('-cs has no effect on what is written, which is always UTF-8');
  if (format !== 'TSFILE' && groups + partitionSeconds > 0)
    origin.notices.push('-vn and -pi have no effect without -c tsfile');
  const shard = shardOf(origin.selection);
  if (shard && attempt === undefined) await checkShareParent(whole, shard.count);
  // Replacing reads the new manifest too, which the identity of the old backup may not open.
  const writable = (overwrite && options.identity?.length ? whole.readingBack?.() : undefined) ?? whole;
  const folder = attempt === undefined ? shareOf(writable, shard) : whole.at(attempt);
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
    since: await locationOfParent(options, shard, context.signal),
    partBytes: options.partBytes ?? DEFAULT_PART_BYTES,
    variant: [groups, partitionSeconds, partitionBy, options.encryptTo?.toSorted()],
    resume,
    overwrite,
    whole,
  };
  const plan = await planBackup(folder, origin, settings);
  if (options.dryRun) {
    await judgeFolder(folder, plan.header.job, settings, await collect(folder.list()));
    return dryRunSink(context, () => whole.close?.());
  }
  const sink = await openBackupSink(plan, context);
  return {
    write: (slice) => sink.write(slice),
    async finish() {
      const outcome = await sink.finish();
      // Other shares may still need the key.
      if (
        overwrite &&
        !shard &&
        options.encryptTo?.length &&
        (options.passphrase ?? options.passphraseFile) === undefined
      )
        await whole.delete(WRAPPED_KEY_FILE);
      return outcome;
    },
    close: () => sink.close().finally(() => whole.close?.()),
  };
}

async function locationOfParent(
  options: Options,
  shard: Shard | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (options.since === undefined) return undefined;
  const since = await openFolder({ ...options, folder: options.since }, signal);
  try {
    return (shard ? await findShare(since, shard) : since).location;
  } finally {
    since.close?.();
  }
}
