import { parseDelimiter } from '../formats/csv/csv-dialect.js';
import type { Entity } from '../model/entity.js';
import type { Precision } from '../model/precision.js';
import type { RepeatedTimes } from '../model/sort-rows.js';
import type { TimeSet } from '../model/time-set.js';
import { usage } from '../util/errors.js';
import { parseTableName } from './rows/layout.js';
import { parseNodes } from './rows/path-nodes.js';
import type { QuotedNull, Quoting, ReadSettings } from './rows/rows.js';
import type { DecimalMark } from './values/number-spellings.js';
import { patternOf } from './values/time-reader.js';

export interface LooseFileOptions {
  /** `-c`, in capitals. Files of other formats are left out, and it is an error if none remain. */
  readonly format?: string;
  /** `-se`: false takes only types from a structure or schema file, and only those that the target lacks. */
  readonly structure?: boolean;
  readonly charset?: string;
  readonly timeZone?: string;
  /** `iotdb`, `standard` or `mysql` for quoting, `decimal-point` or `decimal-comma` for numbers, `null-missing` or `null-text` for SQL; or one of each. */
  readonly dialect?: string;
  readonly device?: string;
  /** `database.table`. */
  readonly table?: string;
  /** For tables whose file does not name their database. */
  readonly database?: string;
  readonly timeColumn?: string;
  readonly timeFormat?: string;
  /** Of each workbook: a name, or a number from 1. */
  readonly sheet?: string;
  /** For long form: the columns that name a row's series, and those that have its values. */
  readonly seriesColumn?: string;
  readonly valueColumn?: string;
  readonly nullWords?: readonly string[];
  /** The names of a CSV file's columns, in place of its header. */
  readonly header?: string;
  /** `a=INT64,id=TAG,model=ATTRIBUTE`. */
  readonly types?: string;
  readonly delimiter?: string;
  readonly quote?: string;
  readonly escape?: string;
  /** Those three describe what the job writes, and only such files as use them too. */
  readonly sharesMarks?: boolean;
  readonly ignoreFields?: readonly string[];
  /** Told each of `ignoreFields` that names a field of a file. */
  readonly onIgnored?: (name: string) => void;
  /** Whether a device or table will be read. The rows of others in TsFiles are not looked at. */
  readonly isChosen?: (entity: Entity) => boolean;
  /** The times that the job will read. */
  readonly chosenTimes?: TimeSet | undefined;
  /** Which of two rows with one time and different values is kept. By default, the second is a bad row. */
  readonly repeatedTimes?: RepeatedTimes;
  /** Bad records will be set aside when the files are read, so they do not fail the opening. */
  readonly tolerant?: boolean;
  readonly signal: AbortSignal;
}

export interface ImportTarget {
  readonly precision: Precision;
  /** Whether the user said that the files' times are in that unit. */
  readonly isPrecisionStated?: boolean;
  /** Those of the entities that exist on the target, with its columns, types, roles and alignment. */
  describe(entities: readonly Pick<Entity, 'kind' | 'name'>[]): Promise<Entity[]>;
}

export interface DialectChoice {
  quoting?: Quoting;
  mark?: DecimalMark;
  quotedNull?: QuotedNull;
  isMySql?: boolean;
}

const DIALECTS: ReadonlyMap<string, DialectChoice> = new Map([
  ['iotdb', { quoting: 'iotdb' }],

  ['standard', { quoting: 'standard' }],

  ['mysql', { isMySql: true }],
  ['decimal-point', { mark: '.' }],
  ['decimal-comma', { mark: ',' }],
  ['null-missing', { quotedNull: 'missing' }],
  ['null-text', { quotedNull: 'text' }],
]);

export function parseDialect(text: string | undefined): DialectChoice {
  const dialect: DialectChoice = {};
  for (const word of text?.split(',') ?? []) {
    const meaning = DIALECTS.get(word.trim().toLowerCase());
    if (!meaning)
      throw usage(
        `${word} is not a dialect`,
        'Give --dialect iotdb, standard, mysql, decimal-point, decimal-comma, null-missing or null-text.',
      );
    Object.assign(dialect, meaning);
  }
  return dialect;
}

/** What the options mean for every file. */
export function settingsOf(options: LooseFileOptions): Omit<ReadSettings, 'notify'> {
  const { charset, device, database, timeColumn, quote, escape, ignoreFields, onIgnored } = options;
  const { seriesColumn, valueColumn, header } = options;
  const delimiter = parseDelimiter(options.delimiter);
  if (device !== undefined && options.table !== undefined)
    throw usage('--device and --table exclude each other', 'Give one.');
  if (valueColumn !== undefined && seriesColumn === undefined)
    throw usage('--value-column is for long form', 'Give --series-column too, for the column that names the series.');
  if (device !== undefined && !parseNodes(device)) {
    throw usage(`${device} is not the path of a device`, 'Write it like --device root.plant.pump1.');
  }
  for (const [flag, mark] of Object.entries({ delimiter, quote, escape })) {
    if (mark !== undefined && !/^[^\r\n]$/.test(mark))
      throw usage(`--${flag} is not one character`, 'Give it one, such as ;.');
  }
  const table = options.table === undefined ? undefined : parseTableName(options.table);
  if (options.table !== undefined && !table) {
    throw usage(`${options.table} does not name a database and a table`, 'Write it like --table plant.readings.');
  }
  const { quoting, quotedNull, isMySql } = parseDialect(options.dialect);
  return {
    charset,
    quoting,
    quotedNull,
    sheet: options.sheet,
    isMySql,
    delimiter,
    quote,
    escape,
    device,
    table,
    database,
    timeColumn,
    datePattern: patternOf(options.timeFormat),
    hasZone: options.timeZone !== undefined,
    seriesColumn,
    valueColumn,
    header,
    ignoreFields,
    onIgnored,
  };
}
