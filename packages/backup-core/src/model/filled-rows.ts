import { rowsWhere, takeRows } from './column-rows.js';
import type { Column } from './column.js';
import { columnOfCells } from './spread-column.js';

/** For a reader that stores a column's values end to end as it meets them: notes which rows they are of. */
export class FilledRows {
  private count: number = 0;
  /** Undefined while no row has been passed over. */
  private places: number[] | undefined;

  /** Where the value of this row goes. Rows ascend. */
  slotOf(row: number): number {
    if (row !== this.count) (this.places ??= Array.from({ length: this.count }, (_, at) => at)).push(row);
    return this.count++;
  }

  /** The column of `rows` rows that has the values in `slots`, and is null elsewhere. */
  spread(slots: Column, rows: number, isWide: boolean): Column {
    const { count } = this;
    if (count === rows) return slots;
    const places = this.places ? Int32Array.from(this.places) : firstRows(count);
    // A copy, so that the room for all the rows is let go.
    const filled = takeRows(slots, firstRows(count));
    return columnOfCells({ rows, places, filled }, isWide);
  }
}

function firstRows(count: number): Int32Array {
  return rowsWhere(count, () => true);
}
