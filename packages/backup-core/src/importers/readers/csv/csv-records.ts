import { ByteWriter } from '../../../util/bytes.js';
import { CellRun, TEXT_CELL } from '../../rows/cell-run.js';
import { LimitError } from '../../rows/row-limits.js';
import { runsOfText } from '../../rows/text-runs.js';
import { type CsvCutter, CsvScanner, type RecordPlace } from './csv-cutter.js';

/** A record as strings, for headers and other small things. */
export interface CsvRecord {
  readonly line: number;
  /** As it stands in the file, with its line end. */
  readonly text: string;
  /** Without their quotes and escapes. */
  readonly cells: readonly string[];
  readonly quoted: readonly boolean[];
  /** Why the record breaks the rules of its dialect. */
  readonly fault: string | undefined;
}

export function recordOf(run: CellRun, { line, firstCell, start, end }: RecordPlace, { fault }: CsvCutter): CsvRecord {
  const { words, text } = run;
  const [cells, quoted] = [[] as string[], [] as boolean[]];
  for (let cell = firstCell; cell < run.cells; cell++) {
    cells.push(text.bytes.toString('utf8', words[2 * cell], words[2 * cell + 1]));
    quoted.push(run.kinds[cell] === TEXT_CELL);
  }
  return { line, text: text.bytes.toString('utf8', start, end), cells, quoted, fault };
}

export function isBlank({ cells, fault }: CsvRecord): boolean {
  return !fault && cells.every((cell) => cell.trim() === '');
}

/** The first records of a text that is all there, without the blank ones. */
export function firstRecords(text: Buffer, cutter: CsvCutter, most: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  const run = new CellRun(new ByteWriter(text.length));
  run.text.copy(text);
  const scanner = recordGatherer(cutter, records);
  try {
    for (let at = 0; at < text.length && records.length < most;) at = scanner.next(run, text, at, true);
  } catch (error) {
    throw error instanceof LimitError ? error.atLine(scanner.line) : error;
  }
  return records;
}

/** All the records of a text but the blank ones, some at a time. */
export async function* allRecords(pieces: AsyncIterable<Buffer>, cutter: CsvCutter): AsyncGenerator<CsvRecord[]> {
  const records: CsvRecord[] = [];
  const runs = runsOfText(pieces, recordGatherer(cutter, records));
  for await (const run of runs) if (run.text.length > 0) yield records.splice(0);
}

function recordGatherer(cutter: CsvCutter, records: CsvRecord[]): CsvScanner {
  return new CsvScanner(cutter, (run, place) => {
    const record = recordOf(run, place, cutter);
    if (!isBlank(record)) records.push(record);
    run.cells = place.firstCell;
  });
}
