import { inspect } from 'node:util';
import { refused } from '../util/errors.js';
import { type Column, columnOf, type Value } from './column.js';
import type { DataType } from './data-type.js';

const WANTED: Readonly<Record<DataType, string>> = {
  BOOLEAN: 'true or false',
  INT32: 'a whole number of 32 bits',
  DATE: 'a whole number of the form yyyymmdd',
  INT64: 'a bigint of 64 bits, or a safe integer',
  TIMESTAMP: 'a bigint of 64 bits, or a safe integer',
  FLOAT: 'a number within the range of a FLOAT',
  DOUBLE: 'a number',
  TEXT: 'a well-formed string, or bytes',
  STRING: 'a well-formed string, or bytes',
  BLOB: 'bytes, or a well-formed string',
};

/** Whether a column of this type would hold the value as it is. A FLOAT takes the nearest that it has. */
export function fitsType(type: DataType, cell: unknown): boolean {
  switch (type) {
    case 'BOOLEAN':
      return typeof cell === 'boolean';
    case 'INT32':
    case 'DATE':
      return typeof cell === 'bigint'
        ? BigInt.asIntN(32, cell) === cell
        : typeof cell === 'number' && (cell | 0) === cell;
    case 'INT64':
    case 'TIMESTAMP':
      return typeof cell === 'bigint' ? BigInt.asIntN(64, cell) === cell : Number.isSafeInteger(cell);
    case 'FLOAT':
      return typeof cell === 'number' && Number.isFinite(Math.fround(cell)) === Number.isFinite(cell);
    case 'DOUBLE':
      return typeof cell === 'number';
    default:
      return typeof cell === 'string' ? cell.isWellFormed() : cell instanceof Uint8Array;
  }
}

/** As `columnOf`, for the values of a program: refuses one that would be changed. `placeOf` names a row's cell. */
export function checkedColumn(type: DataType, cells: readonly unknown[], placeOf: (row: number) => string): Column {
  const row = cells.findIndex((cell) => cell !== null && !fitsType(type, cell));
  if (row === -1) return columnOf(type, cells as readonly Value[]);
  throw refused(
    `${placeOf(row)} is given as ${describeCell(cells[row])}, which does not fit its type ${type}`,
    `Give ${WANTED[type]}, or null.`,
  );
}

export function describeCell(cell: unknown): string {
  return inspect(cell, { depth: 0, maxArrayLength: 8, maxStringLength: 60, breakLength: Infinity });
}
