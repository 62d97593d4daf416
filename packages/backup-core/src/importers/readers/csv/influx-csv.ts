import { hasAt, HASH } from '../../../formats/text/ascii.js';
import type { DataType } from '../../../model/data-type.js';
import { formatPath } from '../../../model/path.js';
import { damaged, usage, withPlace } from '../../../util/errors.js';
import { type CellRun, NULL_CELL } from '../../rows/cell-run.js';
import { quotedNames } from '../../rows/field-names.js';
import { MEND_LINE_HINT, NAME_PLACE_HINT } from '../../rows/hints.js';
import { isIgnored, tableNamed } from '../../rows/layout.js';
import { columnNamed } from '../../rows/long-form.js';
import { parseNodes } from '../../rows/path-nodes.js';
import {
  type CellGroup,
  excerpt,
  type InputFile,
  type PlacedColumn,
  type ReadSettings,
  type RowLayout,
  type RowReader,
} from '../../rows/rows.js';
import { utf8Of } from '../../rows/text-input.js';
import { runsOfText } from '../../rows/text-runs.js';
import { noTimeColumn } from '../../rows/time-column.js';
import { type CsvCutter, CsvScanner, type RecordPlace } from './csv-cutter.js';
import { type CsvRecord, recordOf } from './csv-records.js';
import { areBlank, CsvRows } from './csv-rows.js';
import { QuotedCsv, USUAL_MARKS } from './quoted-csv.js';

const START = /^(?:#(?:group|datatype|default|constant)[, ]|,result,table,)/;
const HEADER = Buffer.from(',result,table,');
const MOST_ANNOTATIONS = 100;
/** What a query adds to every row. */
const OF_QUERY = ['', 'result', 'table', '_start', '_stop'];
const TYPES: Readonly<Partial<Record<string, DataType>>> = {
  double: 'DOUBLE',
  long: 'INT64',
  boolean: 'BOOLEAN',
  string: 'TEXT',
};

export function isInfluxCsv(head: string, { seriesColumn, header }: ReadSettings): boolean {
  return START.test(head) && seriesColumn === undefined && header === undefined;
}

/** Opens InfluxDB's annotated CSV: tables one after another, each with its own annotations and header. */
export function openInfluxCsv(file: InputFile, settings: ReadSettings): RowReader {
  return {
    runs() {
      const scanner = new CsvScanner(new QuotedCsv(USUAL_MARKS), new InfluxTables(settings).take);
      return runsOfText(utf8Of(file, settings.charset), scanner);
    },
  };
}

class InfluxTables {
  private annotations: CsvRecord[] = [];
  private rows: CsvRows | undefined;
  /** By cell, for those that are imported. */
  private defaults: (readonly [cell: number, text: string])[] = [];
  /** The tags that each device's path was made of. */
  private readonly tagsOfDevices: Map<string, string> = new Map();

  private readonly spellings: Map<string, string> = new Map();

  constructor(private readonly settings: ReadSettings) {}

  readonly take = (run: CellRun, record: Readonly<RecordPlace>, cutter: CsvCutter): void => {
    const { bytes } = run.text;
    const isAnnotation = bytes[record.start] === HASH;
    if (this.rows && this.annotations.length === 0 && !isAnnotation && !hasAt(bytes, record.start, HEADER)) {
      const { rows } = run;
      this.rows.take(run, record, cutter);
      if (run.layouts[rows]) this.fillDefaults(run, record.firstCell);
      return;
    }
    if (isAnnotation) this.annotations.push(recordOf(run, record, cutter));
    else if (!areBlank(run, record.firstCell)) this.beginTable(recordOf(run, record, cutter));
    if (this.annotations.length > MOST_ANNOTATIONS)
      throw damaged(
        `line ${record.line}: a table has more than ${MOST_ANNOTATIONS} annotations`,
        'Remove the comments.',
      );
    run.cells = record.firstCell;
  };

  private fillDefaults(run: CellRun, firstCell: number): void {
    for (const [cell, text] of this.defaults)
      if (run.kinds[firstCell + cell] === NULL_CELL) run.setCell(firstCell + cell, text);
  }

  private beginTable(header: CsvRecord): void {
    const { annotations, settings } = this;
    this.annotations = [];
    const unread = annotations.find(({ text }) => /^#(?:constant|concat|timezone)\b/.test(text));
    if (unread) {
      throw damaged(
        `line ${unread.line}: the annotation ${excerpt(unread.text.trim())} is not supported`,
        'Remove it, and give the place with --device or the zone with -tz.',
      );
    }
    // In files for `influx write`, the first value follows the annotation's name in its cell.
    const valuesOf = (name: string): string[] =>
      annotations
        .find(({ cells }) => cells[0].split(' ')[0] === name)
        ?.cells.map((cell, at) => (at === 0 ? cell.slice(name.length).trim() : cell)) ?? [];
    const columns = { names: header.cells, kinds: valuesOf('#datatype'), grouped: valuesOf('#group') };
    try {
      const text = [...annotations, header].map((record) => record.text).join('');
      const layout = { ...this.layoutOf(columns), header: text };
      this.rows = new CsvRows({ layout, firstLine: header.line + 1, headerLine: header.text }, settings);
    } catch (error) {
      throw withPlace(`line ${header.line}`, error);
    }
    this.defaults = [...valuesOf('#default').entries()].filter(
      ([cell, text]) => text !== '' && cell < header.cells.length && !OF_QUERY.includes(header.cells[cell]),
    );
  }

  private layoutOf({ names, kinds, grouped }: Record<'names' | 'kinds' | 'grouped', readonly string[]>): RowLayout {
    const { settings } = this;
    const named = names.indexOf(settings.timeColumn ?? '_time');
    const isTime = (cell: number): boolean =>
      !OF_QUERY.includes(names[cell]) && /^(?:dateTime|time)/.test(kinds[cell] ?? '');
    const timeCell = named >= 0 || settings.timeColumn !== undefined ? named : [...names.keys()].findIndex(isTime);
    if (timeCell < 0 && names.includes('error'))
      throw damaged(
        'InfluxDB wrote an error here, in place of more rows',
        'Read it on the next line, and query again.',
      );
    if (timeCell < 0) throw noTimeColumn(names, settings.timeColumn);
    if (/^dateTime:(?!RFC3339|number|2006-01-02)/.test(kinds[timeCell] ?? '') && !settings.datePattern)
      throw damaged(`the times are ${excerpt(kinds[timeCell])}`, "Give --time-format that pattern in Java's letters.");
    if (kinds.length + grouped.length === 0 && !names.includes('_field')) {
      throw damaged(
        `nothing says which of ${quotedNames(names)} are tags`,
        'Query again with annotations, or list the tags in --series-column and the fields in --value-column.',
      );
    }
    const cells = [...names.keys()].filter(
      (cell) =>
        cell !== timeCell &&
        !OF_QUERY.includes(names[cell]) &&
        !/^ignored?$/.test(kinds[cell] ?? '') &&
        !isIgnored([names[cell]], undefined, settings),
    );
    const measurement = cells.filter((cell) => names[cell] === '_measurement' || kinds[cell] === 'measurement');
    const field = names.includes('_value') ? cells.filter((cell) => names[cell] === '_field') : [];
    const others = cells.filter((cell) => !measurement.includes(cell) && !field.includes(cell));
    // Beside a field and its value, all else is a tag, however the query grouped it.
    const isTag = (cell: number): boolean =>
      field.length > 0 ? names[cell] !== '_value' : grouped[cell] === 'true' || kinds[cell] === 'tag';
    const tags = others.filter(isTag).sort((left, right) => (names[left] < names[right] ? -1 : 1));
    const values = others.filter((cell) => !isTag(cell));
    const valuesNamed = (name: string | undefined): PlacedColumn[] =>
      values.map((cell) => ({ cell, name: name ?? names[cell], field: name ?? names[cell], type: TYPES[kinds[cell]] }));
    const { table, database } = settings;
    const isTable = table !== undefined || (database !== undefined && measurement.length > 0);
    const keys = isTable ? [...(table ? [] : measurement), ...field] : [...measurement, ...tags, ...field];
    const groupsOf = (texts: readonly string[]): CellGroup[] => {
      const name = field.length > 0 ? texts[texts.length - 1] : undefined;
      if (name === '') throw damaged('the row has no _field', MEND_LINE_HINT);
      const columns = valuesNamed(name).filter((column) => !isIgnored([column.name], undefined, settings));
      if (!isTable)
        return [
          { entity: this.deviceOf([...measurement, ...tags].map((cell, at) => [names[cell], texts[at]])), columns },
        ];
      const tagColumns = [...(table ? measurement : []), ...tags].map((cell): PlacedColumn => ({
        cell,
        name: names[cell],
        type: 'STRING',
        role: 'tag',
      }));
      const entity = tableNamed(table ?? { database: database ?? '', table: texts[0] });
      return [
        {
          entity,
          columns: [...tagColumns, ...columns].map((column) => ({
            ...column,
            name: columnNamed(column.name, this.spellings),
          })),
        },
      ];
    };
    const spelling = 'exact';
    return keys.length === 0
      ? { names, timeCell, groups: groupsOf([]), spelling }
      : { names, timeCell, groups: [], keyed: { cells: keys, groupsOf }, spelling };
  }

  /** The measurement and then the values of the tags, in the order of their names, below `--device` or else `root`. */
  private deviceOf(pairs: readonly (readonly [name: string, value: string])[]): CellGroup['entity'] {
    const filled = pairs.filter(([, value]) => value !== '');
    const name = formatPath([
      ...(parseNodes(this.settings.device ?? '') ?? ['root']),
      ...filled.map(([, value]) => value),
    ]);
    if (name === 'root') throw usage('nothing says where the rows belong', NAME_PLACE_HINT);
    const tags = filled.map(([tag]) => tag).join(', ');
    const earlier = this.tagsOfDevices.get(name) ?? tags;
    this.tagsOfDevices.set(name, earlier);
    if (earlier === tags) return { kind: 'device', name };
    throw usage(
      `${name} would hold the series that have ${earlier} and those that have ${tags}`,
      'Import them with --database or --table, which keep the names of tags.',
    );
  }
}
