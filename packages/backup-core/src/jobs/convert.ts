import type { Observable } from 'rxjs';
import { capabilitiesOf, type FormatName } from '../formats/registry.js';
import type { JobEvent } from '../pipeline/events.js';
import { usage } from '../util/errors.js';
import { jobOf, splitsTablesIn, stagesOf } from './job.js';
import { type Checked, checkOptions, only } from './options/check.js';
import {
  CONVERT_OPTIONS,
  type ConvertOptions,
  FROM_FOLDER,
  type FromFolderOptions,
  TO_FOLDER,
  type ToFolderOptions,
} from './options/options.js';
import { withChosenBackup } from './repository/from-repository.js';
import { type FolderSourceSettings, fromFolder } from './sources.js';
import { againIfNowDiffers, noDialectIn, resumedNowOf, toFolder } from './to-folder.js';

/** Folder to folder: flattens a chain, changes the format, or turns a snapshot or other files into an ordinary backup. */
export function convertBackup(given: ConvertOptions): Observable<JobEvent> {
  return withChosenBackup(CONVERT_OPTIONS, given, convertChosen);
}

function convertChosen(given: ConvertOptions): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(CONVERT_OPTIONS, given);
    if (!options.to) throw usage('no folder to write was given', 'Give --to a new or empty folder.');
    const { reading, writing, settings } = endsOf(options);
    const sink = { ...only(TO_FOLDER, options), ...writing, charset: undefined, folder: options.to };
    const nowMs = await resumedNowOf(sink, options.shard);
    return fromFolder(reading, {
      ...settings,
      nowMs,
      warn,
      splitsTables: splitsTablesIn({ setTag: options.setTag }),
    }).pipe(stagesOf(options), toFolder(sink));
  }).pipe(againIfNowDiffers);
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
