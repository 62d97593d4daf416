import { unescape } from 'node:querystring';
import { DAY_FIELD, DEVICE_FIELD } from '../../formats/parquet/parquet-schema.js';
import { ByteWriter } from '../../util/bytes.js';
import { BackupError, damaged, messageOf } from '../../util/errors.js';
import { CellRun, NULL_CELL } from './cell-run.js';
import { layoutOf } from './layout.js';
import { NestedRows, type Tree } from './nested-rows.js';
import { type DescribedFile, ownFileOf } from './own-files.js';
import { type Cell, type InputField, type ReadSettings, type RowLayout, textCell } from './rows.js';
import { spellClock } from './typed-cells.js';

const NO_PARTITION = '__HIVE_DEFAULT_PARTITION__';
const ANY_CLOCK = '00:00:00';
export const RUN_CELLS = 1 << 15;
/** A dictionary can give every row a long text for a few bits. */
export const RUN_BYTES = 4 << 20;

export interface TypedField extends InputField {
  /** Of a time of day: the places of a second that it counts. It stays an integer, unless it is part of a row's time. */
  readonly clockPlaces?: number;
}

/** An Avro or Parquet file. */
export interface TypedFile extends DescribedFile {
  readonly name: string;
  /** One for each cell of a row; undefined if rows may differ in their fields. */
  readonly fields: readonly TypedField[] | undefined;
}

/** Makes the runs of an Avro or Parquet file: of cells that its reader sets, or the slow way, of records. */
export class TypedRows {
  /** Whether the file is out of one of our backups, and so may have escapes. */
  readonly isOurs: boolean;
  /** The layout that such a file states. */
  readonly described: RowLayout | undefined;
  /** The cells of a row: those of the file's fields, and then those that all its rows share. */
  readonly width: number;
  private readonly shared: readonly (readonly [name: string, cell: Cell])[];
  private layout: RowLayout | undefined;
  private nested: NestedRows | undefined;
  private count: number = 0;
  /** A little more than the last run had. */
  private expectedText: number = 0;

  constructor(
    private readonly file: TypedFile,
    private readonly settings: ReadSettings,
  ) {
    const { fields = [] } = file;
    const names = fields.map(({ nodes }) => nodes.join('.'));
    const own = ownFileOf(file, names, settings);
    this.isOurs = own !== undefined;
    this.layout = this.described = own?.layout;
    const partitions = [...partitionsOf(file.name)].filter(
      ([key]) => !fields.some(({ nodes }) => nodes[0] === key) && !(own && key === DAY_FIELD),
    );
    if (!own?.layout) this.shared = partitions;
    else {
      this.shared = own.device === undefined ? [] : [[DEVICE_FIELD, textCell(own.device)]];
      if (partitions.length > 0) settings.notify("the values in the folders' names were not imported");
    }
    this.width = fields.length + this.shared.length;
  }

  /** With null cells for so many rows, each `width` cells after the one before. */
  newRun(rows: number): CellRun {
    const run = new CellRun(new ByteWriter(this.expectedText));
    run.reserve(rows * this.width);
    return run;
  }

  /** Makes rows of the cells that have been set in a new run. */
  endRun(run: CellRun, rows: number): CellRun {
    const { width, shared } = this;
    run.cells = rows * width;
    this.expectedText = Math.min(run.text.length + (run.text.length >> 3), RUN_BYTES);
    for (const [at, [, value]] of shared.entries()) fillColumn(run, width - shared.length + at, width, value);
    const layout = (this.layout ??= this.layoutFrom(run));
    for (const first of [layout.timeCell, ...(layout.moreTimeCells ?? [])]) {
      const places = this.file.fields?.[first]?.clockPlaces;
      if (places !== undefined) for (let cell = first; cell < run.cells; cell += width) spellClock(run, cell, places);
    }
    for (let row = 0; row < rows; row++) run.endRow(layout, ++this.count, row * width);
    return run;
  }

  *runsOfRecords(records: Iterable<Map<string, Tree>>): Generator<CellRun> {
    const nested = (this.nested ??= new NestedRows(this.file.name, this.settings));
    let run = new CellRun();
    for (const record of records) {
      for (const [key, cell] of this.shared) if (!record.has(key)) record.set(key, cell);
      run.addRow(nested.row(record, ++this.count));
      if (run.cells < RUN_CELLS && run.size < RUN_BYTES) continue;
      yield run;
      run = new CellRun();
    }
    yield run;
  }

  private layoutFrom(run: CellRun): RowLayout {
    const fields: TypedField[] = [...(this.file.fields ?? []), ...this.shared.map(([name]) => ({ nodes: [name] }))];
    const sampled = fields.map((field, at) => ({
      ...field,
      sample: field.clockPlaces ? ANY_CLOCK : firstValue(run, at, this.width),
    }));
    return layoutOf(sampled, this.file.name, this.settings, 'exact');
  }
}

/** Hive keeps a column that it partitions by in the folders' names alone. */
function partitionsOf(file: string): Map<string, Cell> {
  const partitions = new Map<string, Cell>();
  for (const [, key, value] of file.matchAll(/([^/=]+)=([^/]*)\//g)) {
    if (!partitions.has(unescape(key))) partitions.set(unescape(key), value === NO_PARTITION ? null : unescape(value));
  }
  return partitions;
}

function fillColumn(run: CellRun, firstCell: number, step: number, value: Cell): void {
  const { kinds, words, text } = run;
  const start = text.length;
  run.setCell(firstCell, value);
  run.repeatedText += (text.length - start) * (run.cells / step - 1);
  for (let cell = firstCell + step; cell < run.cells; cell += step) {
    kinds[cell] = kinds[firstCell];
    words[2 * cell] = start;
    words[2 * cell + 1] = text.length;
  }
}

function firstValue(run: CellRun, firstCell: number, step: number): Cell {
  for (let cell = firstCell; cell < run.cells; cell += step) if (run.kinds[cell] !== NULL_CELL) return run.cellAt(cell);
  return null;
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
