import { map, type Observable } from 'rxjs';
import { capabilitiesOf, type FormatName } from '../formats/registry.js';
import type { JobEvent } from '../pipeline/events.js';
import type { Slice } from '../pipeline/source.js';
import { usage } from '../util/errors.js';
import { jobOf, splitsTablesIn, stagesOf } from './job.js';
import { type Checked, checkOptions, only } from './options/check.js';
import {
  CONVERT_OPTIONS,
  type ConvertOptions,
  FROM_FOLDER,
  type FromFolderOptions,
  TO_FOLDER,
  type ToFileOptions,
  type ToFolderOptions,
} from './options/options.js';
import { withPipedInput } from './piped-input.js';
import { plainFileOf } from './plain-target.js';
import { withChosenBackup } from './repository/from-repository.js';
import { NO_KEYS } from './repository/open-repository.js';
import { hasPrivateKey } from './resources.js';
import { type FolderSourceSettings, fromFolder, holdsBackup } from './sources.js';
import { formatOfFile, toFile } from './to-file.js';
import { againIfNowDiffers, noDialectIn, resumedNowOf, toFolder } from './to-folder.js';

/**
 * Folder to folder: flattens a chain, changes the format, or turns a snapshot or other files into an ordinary backup.
 * It also writes any of those as one plain file.
 */
export function convertBackup(given: ConvertOptions): Observable<JobEvent> {
  const check = (): unknown => checkOptions(CONVERT_OPTIONS, given);
  return withChosenBackup(CONVERT_OPTIONS, given, (chosen) => withPipedInput(chosen, check, convertChosen));
}

function convertChosen(given: ConvertOptions): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(CONVERT_OPTIONS, given);
    if (!options.to)
      throw usage('no folder to write was given', 'Give --to a new or empty folder, or a file such as out.csv.');
    checkDecryption(options);
    const file = await plainFileOf(options.to, { ...options, charset: undefined });
    const { reading, writing, settings } = file ? await endsOfFile(options, file) : endsOf(options);
    const slicesAt = (nowMs: number | undefined): Observable<Slice> =>
      fromFolder(reading, {
        ...settings,
        nowMs,
        warn,
        isTolerant: options.errorOutput !== undefined,
        splitsTables: splitsTablesIn({ setTag: options.setTag }),
      }).pipe(stagesOf(options));
    if (file) return slicesAt(undefined).pipe(toFile({ ...file, ...writing }));
    const keys = options.decrypt ? NO_KEYS : {};
    const sink = { ...only(TO_FOLDER, options), ...writing, ...keys, charset: undefined, folder: options.to };
    const isEncrypted = !options.decrypt && (hasPrivateKey(options) || Boolean(options.encryptTo?.length));
    return slicesAt(await resumedNowOf(sink, options.shard)).pipe(
      toFolder(sink),
      map((event) => (event.type === 'summary' && isEncrypted ? { ...event, encrypted: true } : event)),
    );
  }).pipe(againIfNowDiffers);
}

function checkDecryption(options: Checked<ConvertOptions>): void {
  if (!options.decrypt) return;
  if (options.encryptTo?.length) throw usage('--decrypt and --encrypt-to do not go together', 'Give one of them.');
  if (!hasPrivateKey(options))
    throw usage('--decrypt needs the key of the source', 'Give it with --identity or --passphrase-file.');
}

/** As `endsOf`. A plain file can have times in any pattern, but one that is given for loose files describes those. */
async function endsOfFile(options: Checked<ConvertOptions>, file: ToFileOptions): Promise<Ends> {
  const { timeFormat } = options;
  const ofFile = { ...options, format: formatOfFile(file) };
  const mayBePattern = timeFormat !== undefined && timeFormat.toLowerCase() !== 'iso';
  if (!mayBePattern || !(await holdsBackup(only(FROM_FOLDER, options), options.signal))) return endsOf(ofFile);
  const ends = endsOf({ ...ofFile, timeFormat: undefined });
  return { ...ends, writing: { ...ends.writing, timeFormat } };
}

interface Ends {
  readonly reading: FromFolderOptions;
  readonly writing: ToFolderOptions;
  readonly settings: FolderSourceSettings;
}

/** Says which end each option of a format describes: the new backup if that can use it, and loose files too. */
function endsOf(options: Checked<ConvertOptions>): Ends {
  const { format = 'CSV', fromFormat, delimiter, quote, escape, timeFormat, ifExists } = options;
  const isIso = timeFormat?.toLowerCase() === 'iso';
  // Times can be written only as iso, and those are read without a flag.
  const dialect = { delimiter, quote, escape, timeFormat: isIso ? timeFormat : undefined };
  const hasMarks = (delimiter ?? quote ?? escape) !== undefined;
  const { hasDialect } = capabilitiesOf(format as FormatName);
  return {
    reading: {
      ...only(FROM_FOLDER, options),
      format: fromFormat,
      lineEnd: undefined,
      timeFormat: isIso ? undefined : timeFormat,
    },
    writing: hasDialect
      ? dialect
      : { delimiter: undefined, quote: undefined, escape: undefined, timeFormat: undefined },
    settings: {
      ifExists,
      ...(hasDialect && hasMarks && { sharesMarks: true }),
      ...(!hasDialect && (hasMarks || isIso) && { refusalOfBackup: noDialectIn(format) }),
    },
  };
}
