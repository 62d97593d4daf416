import { catchError, defer, type Observable, type OperatorFunction, throwError } from 'rxjs';
import { unfinishedHeader } from '../repository/read/backup.js';
import { nowOf } from '../repository/folder/shards.js';
import { isLeftUnfinished, OtherNowError } from '../repository/folder/earlier-runs.js';
import { dailyLayout, type Layout, tsFileLayout, withNumberedFiles } from '../repository/write/layouts.js';
import { checkCsvDialect } from '../formats/csv/csv-dialect.js';
import type { CsvDialect } from '../formats/format.js';
import type { FormatName } from '../formats/registry.js';
import { usage } from '../util/errors.js';
import { parseShard } from '../selection/selection.js';
import type { Sink, SinkContext } from '../pipeline/sink.js';
import type { Origin, Slice } from '../pipeline/source.js';
import type { JobEvent } from '../pipeline/events.js';
import { toSink } from '../pipeline/to-sink.js';
import type { Store } from '../stores/store.js';
import type { Contents } from './folder-sink.js';
import { type Checked, checkOptions } from './options/check.js';
import { TO_FOLDER, type ToFolderOptions } from './options/options.js';
import { handOver, lanesOf, openFolder } from './resources.js';

type Options = Checked<ToFolderOptions>;

/** Writes a backup. A worker names the subfolder of its `attempt` at a share. */
export function toFolder(given: ToFolderOptions, attempt?: string): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_FOLDER, given);
      const format = checkFormat(options);
      const beganMs = Date.now();
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> => {
        const { openFolderSink } = await import('./folder-sink.js');
        return handOver(await openFolder(options, context.signal, context.warn), (store) => {
          const contents = contentsOf(store, format, options, origin);
          return openFolderSink(store, { options, contents, origin, context, beganMs, attempt });
        });
      };
      return slices.pipe(toSink(open, { parallel: lanesOf(options), signal: options.signal }));
    });
}

/** What `now()` meant to the run that `--resume` would finish, or that a share would join. */
export async function resumedNowOf(given: ToFolderOptions, shard: string | undefined): Promise<number | undefined> {
  const options = checkOptions(TO_FOLDER, given);
  const { resume, overwrite } = options;
  if (!resume && shard === undefined) return undefined;
  const store = await openFolder(options, options.signal);
  try {
    if (shard !== undefined) {
      const { nowOfRun } = await import('../repository/folder/shard-run.js');
      return await nowOfRun(store, { shard: parseShard(shard), resume, overwrite });
    }
    const unfinished = await unfinishedHeader(store);
    return unfinished && !(overwrite && (await isLeftUnfinished(store))) ? nowOf(unfinished.selection) : undefined;
  } finally {
    store.close?.();
  }
}

/** Starts a share's job once more if, while it listed its source, another share fixed what `now()` means. */
export function againIfNowDiffers(job: Observable<JobEvent>): Observable<JobEvent> {
  return job.pipe(catchError((error: unknown) => (error instanceof OtherNowError ? job : throwError(() => error))));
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

function contentsOf(folder: Store, format: FormatName, options: Options, origin: Origin): Contents {
  const { groups = 0, partitionSeconds = 0, partitionBy, numbered = true } = options;
  if (options.charset !== undefined && !/^utf-?8$/i.test(options.charset))
    origin.notices.push('-cs has no effect on what is written, which is always UTF-8');
  if (format !== 'TSFILE' && groups + partitionSeconds > 0)
    origin.notices.push('-vn and -pi have no effect without -c tsfile');
  const hidesNames = folder.unencrypted !== undefined;
  if (hidesNames && numbered !== true)
    throw usage('-sy false or file would show names in an encrypted backup', 'Leave out -sy.');
  let layout: Layout | undefined = partitionBy && dailyLayout(origin.precision);
  if (format === 'TSFILE') layout = tsFileLayout(groups, partitionSeconds, origin.precision, hidesNames);
  return {
    format,
    csv: dialectOf(options),
    naming: numbered === true ? 'number' : numbered === false ? 'last' : 'path',
    layout: layout && hidesNames ? withNumberedFiles(layout) : layout,
    variant: [groups, partitionSeconds, partitionBy, options.encryptTo?.toSorted()],
  };
}
