import type { Batch } from '../../src/model/batch.js';
import { columnOf, type Value } from '../../src/model/column.js';
import type { DataType } from '../../src/model/data-type.js';

/** Rows of `root.d`, whose series are named after their types. Times count from 0 unless given. */
export function deviceBatch(cells: Partial<Record<DataType, Value[]>>, times?: bigint[]): Batch {
  const entries = Object.entries(cells) as [DataType, Value[]][];
  const columns = entries.map(([type]) => ({ name: type.toLowerCase(), type }));
  return {
    entity: { kind: 'device', name: 'root.d', aligned: false, columns },
    times: BigInt64Array.from(times ?? entries[0][1].map((_, row) => BigInt(row))),
    columns: entries.map(([type, values]) => columnOf(type, values)),
  };
}
