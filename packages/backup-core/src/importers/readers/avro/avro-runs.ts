import type { CellRun } from '../../rows/cell-run.js';
import { RUN_BYTES, RUN_CELLS, type TypedRows } from '../../rows/typed-rows.js';
import type { AvroType } from './avro-types.js';
import type { AvroValues } from './avro-values.js';

/** Gathers records that all have the same fields into runs. A run may take several blocks, since those are often small. */
export class AvroRuns {
  private readonly mostRows: number;
  private run: CellRun | undefined;
  private rows: number = 0;

  constructor(
    private readonly type: AvroType,
    private readonly values: AvroValues,
    private readonly typed: TypedRows,
  ) {
    this.mostRows = Math.ceil(RUN_CELLS / typed.width);
  }

  /** Reads the records of a block, and gives the runs that they fill. */
  *add(count: number): Generator<CellRun> {
    for (let left = count; left > 0;) {
      const run = (this.run ??= this.typed.newRun(this.mostRows));
      left -= this.fill(run, left);
      if (left > 0) yield* this.finish();
    }
  }

  /** The run that is not full yet, if there is one. */
  *finish(): Generator<CellRun> {
    const { run, rows } = this;
    [this.run, this.rows] = [undefined, 0];
    if (run) yield this.typed.endRun(run, rows);
  }

  /** Gives how many of the records the run had room for. */
  private fill(run: CellRun, count: number): number {
    const { type, values, typed, rows: first } = this;
    const end = Math.min(first + count, this.mostRows);
    let row = first;
    for (; row < end && run.text.length < RUN_BYTES; row++) values.readRow(type, run, row * typed.width);
    this.rows = row;
    return row - first;
  }
}
