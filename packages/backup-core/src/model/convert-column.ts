import { type Column, type FixedColumn, fixedColumn, isBytesColumn } from './column.js';
import { type DataType, type FixedType, isBytesType } from './data-type.js';

/** Within a family, values mean the same under each type. */
const FAMILIES: readonly (readonly DataType[])[] = [
  ['BOOLEAN', 'INT32', 'INT64', 'FLOAT', 'DOUBLE'],
  ['INT64', 'TIMESTAMP'],
  ['INT32', 'DATE'],
  ['TEXT', 'STRING', 'BLOB'],
];

export function canConvert(from: DataType, to: DataType): boolean {
  return FAMILIES.some((family) => family.includes(from) && family.includes(to));
}

/** The same values under another type of their family. `onInexact` throws for a row that the type cannot hold. */
export function convertColumn(column: Column, type: DataType, onInexact: (row: number) => never): Column {
  if (isBytesColumn(column) && isBytesType(type))
    return { type, offsets: column.offsets, bytes: column.bytes, nulls: column.nulls };
  const { values, nulls } = column as FixedColumn;
  const converted = fixedColumn(type as FixedType, values.length, nulls);
  const isLong = type === 'INT64' || type === 'TIMESTAMP';
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (isLong && typeof value === 'number' && !Number.isInteger(value)) onInexact(row);
    converted.values[row] = isLong ? BigInt(value) : Number(value);
    const stored = converted.values[row];
    // Unlike ===, these compare a bigint with a number, and do so exactly. NaN is stored only by a type that has it.
    const isChanged = stored < value || stored > value || Number.isNaN(stored) !== Number.isNaN(value);
    if (isChanged || (type === 'BOOLEAN' && stored > 1)) onInexact(row);
  }
  return converted;
}
