import type { Observable } from 'rxjs';
import type { JobEvent } from '../pipeline/events.js';
import { usage } from '../util/errors.js';
import { jobOf, splitsTablesIn, stagesOf } from './job.js';
import { checkOptions, only } from './options/check.js';
import { CONVERT_OPTIONS, type ConvertOptions, FROM_FOLDER, TO_FOLDER } from './options/options.js';
import { withChosenBackup } from './repository/from-repository.js';
import { fromFolder } from './sources.js';
import { againIfNowDiffers, resumedNowOf, toFolder } from './to-folder.js';

/** Folder to folder: flattens a chain, changes the format, or turns a snapshot or other files into an ordinary backup. */
export function convertBackup(given: ConvertOptions): Observable<JobEvent> {
  return withChosenBackup(CONVERT_OPTIONS, given, convertChosen);
}

function convertChosen(given: ConvertOptions): Observable<JobEvent> {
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
    return fromFolder(reading, { nowMs, warn, splitsTables: splitsTablesIn(options) }).pipe(
      stagesOf(options),
      toFolder(sink),
    );
  }).pipe(againIfNowDiffers);
}
