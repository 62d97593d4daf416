import { type Column, fixedColumn, type FixedColumn, isBytesColumn, nullColumn, rowsOf } from '../model/column.js';
import { type DataType, type FixedType, isBytesType } from '../model/data-type.js';
import { OutdatedListing } from './outdated-listing.js';

const NUMBERS: ReadonlySet<DataType> = new Set(['INT32', 'INT64', 'TIMESTAMP', 'FLOAT', 'DOUBLE']);
const TEXTS: ReadonlySet<DataType> = new Set(['TEXT', 'STRING']);
/** From here on, an integer that the server reads as a float may have been rounded. */
const ROUNDED_FROM: Partial<Record<DataType, number>> = { FLOAT: 2 ** 24, DOUBLE: 2 ** 53 };

export class TypeChanged extends OutdatedListing {
  constructor(name: string, listed: DataType, now: DataType) {
    super(
      `${name} changed from ${listed} to ${now} during the job, and its values no longer fit ${listed}`,
      `Run an export again with --resume, which takes it as ${now}. Before a copy, give the target that type too.`,
    );
  }
}

/**
 * A column that the server gave, with the type that it had when the job listed it. After a change of type the server
 * converts old values as it reads them, which is undone here where that is exact.
 */
export function asListed(column: Column, listed: DataType, nameOf: () => string): Column {
  if (column.type === listed) return column;
  if (column.nulls && !column.nulls.includes(0)) return nullColumn(listed, rowsOf(column));
  if (isBytesColumn(column)) {
    if (isBytesType(listed) && TEXTS.has(listed) && TEXTS.has(column.type)) return { ...column, type: listed };
  } else if (!isBytesType(listed) && NUMBERS.has(listed) && NUMBERS.has(column.type)) {
    const converted = convertNumbers(column, listed);
    if (converted) return converted;
  }
  throw new TypeChanged(nameOf(), listed, column.type);
}

/** Undefined unless each value is certain to be the same number. */
function convertNumbers({ type, values, nulls }: FixedColumn, listed: FixedType): Column | undefined {
  const converted = fixedColumn(listed, values.length, nulls);
  const isLong = listed === 'INT64' || listed === 'TIMESTAMP';
  const isInteger = isLong || listed === 'INT32';
  const roundedFrom = ROUNDED_FROM[type] ?? Infinity;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === 'number' && isInteger && !(Number.isInteger(value) && Math.abs(value) < roundedFrom))
      return undefined;
    converted.values[row] = isLong ? BigInt(value) : Number(value);
    const stored = converted.values[row];
    if (stored < value || stored > value) return undefined;
  }
  return converted;
}
