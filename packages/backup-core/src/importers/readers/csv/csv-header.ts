import { damaged } from '../../../util/errors.js';
import { fieldOfHeader, findTime, noTimeColumn } from '../../rows/layout.js';
import { type CsvMarks, type CsvRecord, quotedCsv } from './quoted-csv.js';
import type { ReadSettings } from '../../rows/rows.js';
import { type Located, recordsIn } from '../../rows/text-input.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down a header is looked for. */
const MOST_RECORDS = 100;

export interface CsvHeader extends Located<CsvRecord> {
  readonly marks: CsvMarks;
  /** How many records that are not empty stand above it. */
  readonly titles: number;
}

export function isBlank({ cells, fault }: CsvRecord): boolean {
  return !fault && cells.every((cell) => cell.trim() === '');
}

/** Finds the delimiter and the header: the last record to name a time column before the first that has a time in it. */
export function findHeader(head: string, settings: ReadSettings): CsvHeader {
  const { quote = '"', escape = quote } = settings;
  const timeColumns = [settings.timeColumn];
  if (settings.timeColumn === undefined) {
    for (const { entity } of settings.tables ?? []) if (entity.kind !== 'device') timeColumns.push(entity.timeColumn);
  }
  const timeIn = ({ cells }: CsvRecord): number => {
    const names = namesInHeader(cells).map((name) => fieldOfHeader(name).nodes[0]);
    return timeColumns.map((name) => findTime(names, name)).find((cell) => cell >= 0) ?? -1;
  };
  let widest: readonly string[] = [];
  for (const delimiter of settings.delimiter === undefined ? DELIMITERS : [settings.delimiter]) {
    const marks = { delimiter, quote, escape };
    const records = recordsIn(head, quotedCsv(marks)).filter(({ record }) => !isBlank(record));
    let [header, timeCell] = [-1, -1];
    for (const [index, { record }] of records.slice(0, MOST_RECORDS).entries()) {
      const isTable = record.cells.length > 1;
      if (isTable && header >= 0 && /\d/.test(record.cells[timeCell] ?? '')) break;
      if (isTable && timeIn(record) >= 0) [header, timeCell] = [index, timeIn(record)];
      if (record.cells.length > widest.length) widest = record.cells;
    }
    if (header >= 0) return { ...records[header], marks, titles: header };
  }
  if (head.includes('\0')) throw damaged('the text holds NUL bytes', 'If the file is UTF-16, give -cs utf-16le.');
  throw noTimeColumn(widest, settings.timeColumn);
}

/** Trimmed, without the empty cells at the end. A column without a name is called after its place. */
export function namesInHeader(cells: readonly string[]): string[] {
  const names = cells.map((cell) => cell.trim());
  while (names.at(-1) === '') names.pop();
  return names.map((name, index) => name || `column${index + 1}`);
}
