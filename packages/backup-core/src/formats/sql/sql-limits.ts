import type { Batch } from '../../model/batch.js';
import type { Column } from '../../model/column.js';
import type { Precision } from '../../model/precision.js';
import { LOADABLE_TIMES } from '../loadable-times.js';
import { isCalendarDate } from '../text/dates.js';

const FIRST_DATE = 1000_01_01;

/** Whether any insert can hold this row. None makes a table's device without also making a row. */
export function canInsertRow({ entity, times }: Batch, row: number, precision: Precision): boolean {
  const { first, last } = LOADABLE_TIMES[precision];
  return entity.kind !== 'roster' && times[row] >= first && times[row] <= last;
}

export function canInsertDate(date: number): boolean {
  return date >= FIRST_DATE && isCalendarDate(date);
}

/** The rows of a column whose values an insert refuses: infinities, and dates outside the years 1000 to 9999. */
export function refusedRows(column: Column): number[] {
  const rows: number[] = [];
  if (column.type === 'FLOAT' || column.type === 'DOUBLE') {
    const { values } = column;
    if (!values.includes(Infinity) && !values.includes(-Infinity)) return rows;
    for (let row = 0; row < values.length; row++) if (Math.abs(values[row]) === Infinity) rows.push(row);
  } else if (column.type === 'DATE') {
    const { values, nulls } = column;
    for (let row = 0; row < values.length; row++) if (!nulls?.[row] && !canInsertDate(values[row])) rows.push(row);
  }
  return rows;
}
