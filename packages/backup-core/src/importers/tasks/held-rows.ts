import { type Batch, takeBatchRows } from '../../model/batch.js';
import { nullColumnsOf, wordsOf } from '../../model/column.js';
import { type Entity, tagIndexes } from '../../model/entity.js';
import { compareTimes } from '../../model/row-key.js';
import { REPEATED_TIMES_HINT, type RepeatedTimes, sortAndMerge } from '../../model/sort-rows.js';
import { isWide } from '../../model/sparse-cells.js';
import { appendTo } from '../../util/collections.js';
import { type BackupError, damaged } from '../../util/errors.js';
import type { CellRun } from '../rows/cell-run.js';
import { excerpt } from '../rows/rows.js';
import type { EntityPlan } from '../schema/entity-plans.js';
import { cellText } from '../values/cell-conversion.js';
import type { TimeSlot } from '../values/time-words.js';
import { ColumnFiller, FEW_VALUES } from './column-filler.js';
import { type DevicePool, memberColumn } from './device-pools.js';

export interface FileRun {
  readonly file: string;
  readonly run: CellRun;
}

/** A row of a file that cannot be imported. */
export interface UnreadableRow extends FileRun {
  readonly row: number;
  readonly fault: BackupError;
}

/** The rows of one entity that have been read and not yet handed on. */
export class HeldRows {
  rows: number = 0;
  /** The rows that the current row of the file has filled, and that are yet to be added. */
  begun: number = 0;
  /** Whether each row is later than the one before. */
  private ascends: boolean = true;
  private times: BigInt64Array;
  private timeWords: Int32Array;
  /** For each row: the number of its run, and its row there. */
  private origins: Int32Array;
  /** In a pool, the number of each row's device. */
  private members: Int32Array | undefined;
  private readonly fillers: (ColumnFiller | undefined)[];
  private readonly hasTags: boolean;

  constructor(
    readonly plan: EntityPlan | DevicePool,
    private readonly expectedRows: number,
  ) {
    this.times = new BigInt64Array(expectedRows);
    this.timeWords = wordsOf(this.times);
    this.origins = new Int32Array(2 * expectedRows);
    this.members = 'members' in plan ? new Int32Array(expectedRows) : undefined;
    this.fillers = new Array<ColumnFiller | undefined>(plan.rules.length).fill(undefined);
    this.hasTags = tagIndexes(plan.entity).length > 0;
  }

  fillerOf(place: number): ColumnFiller {
    // Most columns of a wide entity may have few values.
    const expected = isWide(this.plan.entity) ? Math.min(this.expectedRows, FEW_VALUES) : this.expectedRows;
    return (this.fillers[place] ??= new ColumnFiller(this.plan.rules[place], expected));
  }

  endsAt({ words }: TimeSlot): boolean {
    return this.rows > 0 && compareTimes(this.timeWords, this.rows - 1, words, 0) === 0;
  }

  /** The row for these columns' values: the last one if it has that time and lacks them, as in long form; or a new one. */
  rowFor(time: TimeSlot, fillers: readonly ColumnFiller[]): number {
    const last = this.rows - 1;
    if (!this.endsAt(time) || this.hasTags || !this.ascends) return this.rows + this.begun;
    for (const filler of fillers) if (filler.lastRow === last) return this.rows;
    return last;
  }

  /** Adds the row whose values the fillers have just taken. */
  add({ words }: TimeSlot, run: number, row: number, member: number): void {
    const at = this.rows++;
    this.begun--;
    if (at === this.times.length) this.grow();
    const { timeWords, origins } = this;
    timeWords[2 * at] = words[0];
    timeWords[2 * at + 1] = words[1];
    origins[2 * at] = run;
    origins[2 * at + 1] = row;
    if (this.members) this.members[at] = member;
    if (at > 0 && compareTimes(timeWords, at - 1, timeWords, at) >= 0) this.ascends = false;
  }

  /** A sorted batch for each file, in which no row is repeated. */
  batches(runs: readonly FileRun[], repeated: RepeatedTimes, refuse: (row: UnreadableRow) => void): Batch[] {
    const { rows, origins, plan } = this;
    const { entity } = plan;
    if (rows === 0) return [];
    const originOf = (at: number): FileRun & { row: number } => ({
      ...runs[origins[2 * at]],
      row: origins[2 * at + 1],
    });
    const nullOf = nullColumnsOf(rows);
    // Places in `origins` stand in for lines, so that each row can be found again once they are sorted.
    const places = new Int32Array(rows);
    for (let row = 0; row < rows; row++) places[row] = row;
    const columns = entity.columns.map(
      ({ type }, at) => this.fillers[at]?.finish(rows, isWide(entity)) ?? nullOf(type),
    );
    if (this.members) columns[columns.length - 1] = memberColumn(this.members.subarray(0, rows));
    const all: Batch = {
      entity,
      times: this.times.subarray(0, rows),
      columns,
      readFrom: { file: '', lines: places },
    };
    const onContradiction = (row: number, earlier: number, column: number): void =>
      refuse({ ...originOf(row), fault: repeatedTime(entity, column, originOf(earlier), originOf(row)) });
    const isSorted = this.ascends && !this.hasTags;
    return this.byFile(isSorted ? all : sortAndMerge(all, repeated === 'refuse' ? onContradiction : repeated), runs);
  }

  private byFile(sorted: Batch, runs: readonly FileRun[]): Batch[] {
    const { origins } = this;
    const places = sorted.readFrom?.lines ?? new Int32Array(0);
    const lines = new Int32Array(places.length);
    for (let row = 0; row < lines.length; row++)
      lines[row] = runs[origins[2 * places[row]]].run.lineOf(origins[2 * places[row] + 1]);
    const { file } = runs[origins[0]];
    const located = { ...sorted, readFrom: { file, lines } };
    if (file === runs[origins[2 * this.rows - 2]].file) return [located];
    const rowsOfFiles = new Map<string, number[]>();
    places.forEach((place, row) => appendTo(rowsOfFiles, runs[origins[2 * place]].file, row));
    return Array.from(rowsOfFiles, ([name, rows]) =>
      takeBatchRows({ ...sorted, readFrom: { file: name, lines } }, Int32Array.from(rows)),
    );
  }

  private grow(): void {
    const { times, origins, members } = this;
    this.times = new BigInt64Array(2 * times.length + 1);
    this.times.set(times);
    this.timeWords = wordsOf(this.times);
    this.origins = new Int32Array(2 * this.times.length);
    this.origins.set(origins);
    if (members) (this.members = new Int32Array(this.times.length)).set(members);
  }
}

type FileRow = Omit<UnreadableRow, 'fault'>;

function repeatedTime(entity: Entity, column: number, earlier: FileRow, { file, run, row }: FileRow): BackupError {
  const place = earlier.run.placeOf(earlier.row) + (earlier.file === file ? '' : ` of ${earlier.file}`);
  const time = run.cellAt(run.firstCellOf(row) + (run.layouts[row]?.timeCell ?? 0));
  return damaged(
    `${place} has the same time, ${excerpt(cellText(time ?? ''))}, and another value of ${entity.columns[column].name}`,
    REPEATED_TIMES_HINT,
  );
}
