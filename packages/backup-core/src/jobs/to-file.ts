import type { Writable } from 'node:stream';
import { defer, type OperatorFunction, switchMap } from 'rxjs';
import { checkCsvDialect, parseDelimiter } from '../formats/csv/csv-dialect.js';
import type { CsvDialect } from '../formats/format.js';
import { capabilitiesOf, type FormatName, formatsThat } from '../formats/registry.js';
import { checkWrittenPattern } from '../formats/text/time-pattern.js';
import { offsetsOf } from '../model/time-zone.js';
import type { JobEvent } from '../pipeline/events.js';
import type { Outcome, Sink, SinkContext } from '../pipeline/sink.js';
import { sortingSink } from '../pipeline/sorting/sorting-sink.js';
import type { Origin, Slice } from '../pipeline/source.js';
import { toSink } from '../pipeline/to-sink.js';
import type { FileSettings } from '../plain-file/file-sink.js';
import type { Output } from '../plain-file/outputs.js';
import { MANIFEST } from '../repository/folder/names.js';
import { hasFile, isSecret } from '../stores/encryption.js';
import { isOtherThanFile } from '../stores/pipes.js';
import { placeOf } from '../stores/locations.js';
import type { Store } from '../stores/store.js';
import { usage } from '../util/errors.js';
import { dryRunSink } from './dry-run.js';
import { type Checked, checkOptions, nameOf, only } from './options/check.js';
import { S3 } from './options/groups.js';
import { TO_FILE, type ToFileOptions } from './options/options.js';
import { formatOfName } from './plain-target.js';
import { settingAside } from './refusals/setting-aside.js';
import { repeatedTimesOf } from './repeated-times.js';
import { closingStore, handOver, lanesOf, openFolder } from './resources.js';
import { withoutResumeHints } from './without-resume.js';

const DIALECT_KEYS = ['delimiter', 'quote', 'escape', 'lineEnd', 'timeFormat', 'decimalComma', 'bom'] as const;

type Options = Checked<ToFileOptions>;

/** Writes the rows of all devices and tables to one plain file, or to a stream. */
export function toFile(given: ToFileOptions): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(async () => {
      const options = checkOptions(TO_FILE, given);
      const { file } = options;
      if (!file) throw usage('no file was given', 'Give file a name such as out.csv, or a Writable.');
      const format = formatOfFile(options);
      const settings = { format, csv: await dialectOf(format, options), lanes: lanesOf(options) };
      if (typeof file !== 'string') checkStream(options);
      const openSorting = async (origin: Origin, context: SinkContext): Promise<Sink> => {
        const sink =
          typeof file === 'string'
            ? await openStored(file, origin, settings, options, context)
            : await openStreamed(file, origin, settings, options, context);
        return sortingSink(sink, origin, repeatedTimesOf(options), context.signal);
      };
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> => {
        checkSecrecy(origin, options);
        const refusals = { ...options, isResumed: false, signal: context.signal };
        return settingAside(() => openSorting(origin, context), origin, refusals);
      };
      return toSink(open, { parallel: settings.lanes, signal: options.signal });
    }).pipe(
      switchMap((sink) => slices.pipe(sink)),
      withoutResumeHints,
    );
}

export function formatOfFile({ file, format: given }: ToFileOptions): FormatName {
  const named = typeof file === 'string' ? formatOfName(file) : undefined;
  const format = (given ?? named ?? 'CSV') as FormatName;
  if (named !== undefined && format !== named)
    throw usage(
      `-c ${format} does not fit the name of a plain ${named} file`,
      'Leave out -c, or write a backup: a name that ends in / is always a folder.',
    );
  if (capabilitiesOf(format).plainExtension === undefined)
    throw usage(
      `one plain file cannot be ${format}`,
      `Give -c one of ${formatsThat((can) => can.plainExtension !== undefined)}, or write a folder.`,
    );
  return format;
}

async function dialectOf(format: FormatName, options: Options): Promise<CsvDialect | undefined> {
  if (!capabilitiesOf(format).hasDialect) {
    const unfit = DIALECT_KEYS.find((key) => options[key] !== undefined && options[key] !== false);
    if (unfit === undefined) return undefined;
    throw usage(
      `${nameOf(TO_FILE, unfit)} is for ${formatsThat((can) => can.hasDialect)}, not ${format}`,
      'Leave it out.',
    );
  }
  const { delimiter, quote, escape, lineEnd, decimalComma, bom } = options;
  const dialect = { delimiter: parseDelimiter(delimiter), quote, escape, lineEnd, decimalComma, bom };
  checkCsvDialect(dialect);
  return { ...dialect, ...(await timesOf(options)) };
}

/** A pattern may show no offset, so its default zone is the one in which an import would read it. */
async function timesOf({ timeFormat, timeZone }: Options): Promise<Pick<CsvDialect, 'timeFormat' | 'timeZone'>> {
  if (timeFormat === undefined) return {};
  if (timeZone !== undefined) offsetsOf(timeZone);
  if (timeFormat.toLowerCase() === 'iso') return { timeFormat: 'iso', timeZone };
  checkWrittenPattern(timeFormat);
  (await import('../importers/values/date-spellings.js')).spellingOfPattern(timeFormat);
  return { timeFormat, timeZone: timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone };
}

function checkStream({ encryptTo, overwrite }: Options): void {
  if (encryptTo?.length)
    throw usage('--encrypt-to does not apply to a stream', 'Write a file, or pipe it through age.');
  if (overwrite) throw usage('--overwrite does not apply to a stream', 'Leave it out.');
}

function checkSecrecy({ encrypt, label }: Origin, { decrypt, encryptTo }: Options): void {
  if (encrypt && !decrypt && !encryptTo?.length)
    throw usage(
      `${label} is encrypted, and a plain file would show its rows to anyone`,
      'Give --decrypt to accept that, or --encrypt-to a public key.',
    );
}

async function openStored(
  file: string,
  origin: Origin,
  settings: FileSettings,
  options: Options,
  context: SinkContext,
): Promise<Sink> {
  const { refuseIfThere, storedOutput } = await import('../plain-file/outputs.js');
  const { encryptTo, overwrite = false } = options;
  const store = await openFolder({ ...only(S3, options), encryptTo, folder: file }, context.signal, context.warn);
  return handOver(store, async () => {
    if (isOtherThanFile(store.location))
      throw usage(`${store.location} is no ordinary file`, 'Give another name, or - to write to standard output.');
    const { folder, name } = placeOf(store);
    await (overwrite ? refuseIfOfBackup(folder, name) : refuseIfThere(folder, name));
    const sink = await openSink(() => storedOutput(folder, name, overwrite), origin, settings, options, context);
    const finish = async (): Promise<Outcome> => ({
      ...(await sink.finish()),
      ...(isSecret(store) && { encrypted: true }),
    });
    return closingStore({ write: (slice) => sink.write(slice), finish, close: () => sink.close() }, store);
  });
}

async function openStreamed(
  stream: Writable,
  origin: Origin,
  settings: FileSettings,
  options: Options,
  context: SinkContext,
): Promise<Sink> {
  const { streamOutput } = await import('../plain-file/outputs.js');
  return openSink(() => Promise.resolve(streamOutput(stream, context.signal)), origin, settings, options, context);
}

async function openSink(
  openOutput: () => Promise<Output>,
  origin: Origin,
  settings: FileSettings,
  { dryRun }: Options,
  context: SinkContext,
): Promise<Sink> {
  const { openFileSink, planFile } = await import('../plain-file/file-sink.js');
  if (!dryRun) return openFileSink(openOutput, origin, settings, context);
  await planFile(origin, settings.format, context.warn);
  return dryRunSink(context, {});
}

async function refuseIfOfBackup(folder: Store, name: string): Promise<void> {
  if ((await hasFile(folder, name)) && (await hasFile(folder, MANIFEST)))
    throw usage(`${folder.location} holds a backup, of which ${name} may be a part`, 'Write to another folder.');
}
