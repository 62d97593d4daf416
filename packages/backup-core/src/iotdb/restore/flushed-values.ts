import type { Column, DoubleColumn, FloatColumn } from '../../model/column.js';
import { type FloatRules, flushedForm, isUnflushedForm, rounds } from '../tree/lossy-encodings.js';
import type { Load } from './load.js';
import { roundedColumns } from './rounding-trial.js';

/**
 * A series that rounds shows some values a last bit off until its server flushes. Where the target's series rounds too,
 * such a value becomes the one that the source's own flush makes of it. Gives the same load if it has none.
 */
export function withFlushedValues(load: Load, rules: FloatRules): Load {
  const { batch } = load;
  const columns: Column[] = [...batch.columns];
  for (const { index, column } of roundedColumns(load))
    if (rounds(batch.entity.columns[index])) columns[index] = onceFlushed(column, rules);
  const isChanged = columns.some((column, index) => column !== batch.columns[index]);
  return isChanged ? { ...load, batch: { ...batch, columns } } : load;
}

function onceFlushed(column: FloatColumn | DoubleColumn, rules: FloatRules): Column {
  let values: typeof column.values | undefined;
  for (let row = 0; row < column.values.length; row++) {
    const value = column.values[row];
    const flushed = flushedForm(value, column.type, rules);
    if (flushed === value || !isUnflushedForm(value, flushed, column.type)) continue;
    values ??= column.values.slice();
    values[row] = flushed;
  }
  return values ? ({ ...column, values } as Column) : column;
}
