import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import { bytesOf } from '../../model/column.js';
import { BackupError, damaged, messageOf } from '../../util/errors.js';
import { fromEpochDays } from '../../formats/interchange/epoch-days.js';
import { CellRun } from './cell-run.js';
import { NestedRows, type Tree } from './nested-rows.js';
import { describedLayout, unescapedCell } from './own-files.js';
import { type Cell, type RowLayout, type ReadSettings, type Row, textCell } from './rows.js';

const NO_PARTITION = '__HIVE_DEFAULT_PARTITION__';
const RUN_CELLS = 1 << 15;
/** A dictionary can give every row a long text for a few bits. */
const RUN_BYTES = 8 << 20;

/** Turns the records of an Avro or Parquet file into rows. */
export class TypedRows {
  /** Of a file out of one of our backups. */
  readonly described: RowLayout | undefined;
  private readonly nested: NestedRows;
  private readonly partitions: readonly (readonly [string, Cell])[];
  private count: number = 0;

  constructor(file: string, description: string | undefined, settings: ReadSettings) {
    this.described = description === undefined ? undefined : describedLayout(description, settings);
    this.nested = new NestedRows(file, settings);
    // Hive keeps a column that it partitions by in the folders' names alone.
    this.partitions = Array.from(file.matchAll(/([^/=]+)=([^/]*)\//g), ([, key, value]) => [
      unescape(key),
      value === NO_PARTITION ? null : unescape(value),
    ]);
  }

  row(record: Map<string, Tree>): Row {
    const { described: layout } = this;
    const line = ++this.count;
    if (!layout) {
      for (const [key, cell] of this.partitions) if (!record.has(key)) record.set(key, cell);
      return this.nested.row(record, line);
    }
    // In Parquet, a device's path stands before the time.
    const cells = Array.from(record.values(), unescapedCell).slice(-layout.names.length);
    if (cells.length !== layout.names.length || cells.some((cell) => cell instanceof Map || Array.isArray(cell))) {
      throw damaged('the columns are not those that the file describes', 'Use another copy of it.');
    }
    return { line, layout, cells: cells as Cell[] };
  }
}

/** The rows of some records, a few at a time. */
export function* inRuns(records: Iterable<Map<string, Tree>>, typed: TypedRows): Generator<CellRun> {
  let run = new CellRun();
  for (const record of records) {
    run.addRow(typed.row(record));
    if (run.cells < RUN_CELLS && run.size < RUN_BYTES) continue;
    yield run;
    run = new CellRun();
  }
  yield run;
}

export function utf8Cell(bytes: Uint8Array): Cell {
  return isUtf8(bytes) ? textCell(bytesOf(bytes).toString()) : { type: 'TEXT', value: bytes };
}

export function dateCell(days: number): Cell {
  return { type: 'DATE', value: fromEpochDays(days) };
}

/** Left as digits, so that its column decides what holds it. Bytes are big-endian two's complement. */
export function decimalCell(unscaled: Uint8Array | bigint, scale: number): Cell {
  const value =
    typeof unscaled === 'bigint'
      ? unscaled
      : BigInt.asIntN(8 * unscaled.length, BigInt(`0x0${bytesOf(unscaled).toString('hex')}`));
  if (!(scale > 0 && scale < 400)) return scale === 0 ? String(value) : `${value}e${-scale}`;
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

export function uuidCell(bytes: Uint8Array): Cell {
  return textCell(
    bytesOf(bytes)
      .toString('hex')
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  );
}

/** The libraries throw plain errors at bytes that they cannot read. */
export async function* withTypedErrors<T>(format: string, items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    if (error instanceof BackupError || (error as Partial<Error>).name === 'AbortError') throw error;
    throw damaged(
      `the file cannot be read as ${format} (${messageOf(error).slice(0, 200).replace(/\s+/g, ' ')})`,
      'If it is not damaged, write it again with the default settings of its writer.',
    );
  }
}
