import { type CsvMark, marksOf, parseDelimiter } from '../formats/csv/csv-dialect.js';
import type { Backup } from '../repository/read/backup.js';
import { usage } from '../util/errors.js';
import type { Checked } from './options/check.js';
import { FROM_FOLDER, type FromFolderOptions } from './options/options.js';

type Options = Checked<FromFolderOptions>;

const OF_LOOSE_FILES = [
  'device',
  'timeColumn',
  'sheet',
  'seriesColumn',
  'valueColumn',
  'nullWords',
  'header',
  'types',
  'dialect',
] as const;

/**
 * A backup says how it is written, so this refuses options that say otherwise, and those that only loose files can use.
 * With `sharesMarks`, the delimiter, quote and escape describe what the job writes.
 */
export function checkBackupOptions(backup: Backup, options: Options, sharesMarks: boolean): void {
  const { header, store } = backup;
  if (options.format !== undefined && options.format !== header.format) {
    throw usage(
      `${store.location} is a ${header.format} backup, not ${options.format}`,
      'Leave out -c, or --from-format in convert: the format is found out.',
    );
  }
  const { timeFormat = 'iso' } = options;
  if (timeFormat.toLowerCase() !== 'iso') {
    throw usage(
      `--time-format ${timeFormat} is for loose files, and ${store.location} is a backup`,
      'Give iso, or leave it out.',
    );
  }
  const misplaced =
    OF_LOOSE_FILES.find((key) => options[key] !== undefined) ?? (sharesMarks ? undefined : otherMark(backup, options));
  if (misplaced)
    throw usage(
      `${FROM_FOLDER[misplaced].flags[0]} is for loose files, and ${store.location} is a backup`,
      misplaced === 'device' ? 'Use --rename to move things.' : 'Leave it out.',
    );
  if (options.precision !== undefined && options.precision !== header.settings.precision)
    throw usage(
      `--precision is for loose files, and ${store.location} is a backup that counts ${header.settings.precision}`,
      "Leave it out. An import converts times to the target's unit.",
    );
}

/** The backup's own marks pass, since one config file may serve the export and the import. */
function otherMark({ header }: Backup, { delimiter, quote, escape }: Options): CsvMark | undefined {
  const own = marksOf(header.settings.csv ?? {});
  const given = { delimiter: parseDelimiter(delimiter), quote, escape };
  return (['delimiter', 'quote', 'escape'] as const).find((key) => given[key] !== undefined && given[key] !== own[key]);
}
