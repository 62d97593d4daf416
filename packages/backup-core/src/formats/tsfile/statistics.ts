import { type BytesColumn, bytesAt, type Column, type Int64Column, wordsOf } from '../../model/column.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import type { Input, Output } from './bytes.js';
import type { SeriesType } from './layout.js';

type Figure = number | bigint | Buffer;
type Field = 'min' | 'max' | 'firstValue' | 'lastValue' | 'sum';
type Storage = 'byte' | 'int' | 'long' | 'float' | 'double' | 'bytes';

/** How many points a page, chunk or series has, and the times of the first and the last. */
export interface Span {
  readonly count: number;
  readonly first: bigint;
  readonly last: bigint;
}

/** The server answers aggregates and skips pages by these, without looking at the values. */
export type Statistics = Span & Readonly<Partial<Record<Field, Figure>>>;

export const NO_POINTS: Statistics = { count: 0, first: MAX_TIME, last: MIN_TIME };

type Fields = readonly (readonly [Field, Storage])[];

function numeric(value: Storage, sum: Storage): Fields {
  return [...alike(value, 'min', 'max', 'firstValue', 'lastValue'), ['sum', sum]];
}

function alike(storage: Storage, ...fields: Field[]): Fields {
  return fields.map((field) => [field, storage]);
}

const FIELDS: Readonly<Record<SeriesType, Fields>> = {
  BOOLEAN: [...alike('byte', 'firstValue', 'lastValue'), ['sum', 'long']],
  INT32: numeric('int', 'long'),
  DATE: numeric('int', 'long'),
  INT64: numeric('long', 'double'),
  TIMESTAMP: numeric('long', 'double'),
  FLOAT: numeric('float', 'double'),
  DOUBLE: numeric('double', 'double'),
  TEXT: alike('bytes', 'firstValue', 'lastValue'),
  STRING: alike('bytes', 'firstValue', 'lastValue', 'min', 'max'),
  BLOB: [],
  VECTOR: [],
};

export function writeStatistics(output: Output, type: SeriesType, statistics: Statistics): void {
  output.varint(statistics.count);
  output.long(statistics.first);
  output.long(statistics.last);
  for (const [field, storage] of FIELDS[type]) {
    const figure = statistics[field];
    if (storage === 'bytes') {
      output.int((figure as Buffer | undefined)?.length ?? 0);
      if (figure) output.copy(figure as Buffer);
    } else if (storage === 'long') output.long((figure ?? 0n) as bigint);
    else output[storage]((figure ?? 0) as number);
  }
}

export function readStatistics(input: Input, type: SeriesType): Statistics {
  const statistics: Span & Partial<Record<Field, Figure>> = {
    count: input.varint(),
    first: input.long(),
    last: input.long(),
  };
  for (const [field, storage] of FIELDS[type]) {
    statistics[field] = storage === 'bytes' ? input.take(input.int()) : input[storage]();
  }
  return statistics;
}

export function spanOf(times: BigInt64Array): Span {
  return { count: times.length, first: times[0], last: times[times.length - 1] };
}

/** Of one or more points without nulls. */
export function statisticsOf(times: BigInt64Array, column: Column): Statistics {
  const count = times.length;
  const [firstValue, lastValue] =
    'offsets' in column
      ? [bytesAt(column, 0), bytesAt(column, count - 1)]
      : [column.values[0], column.values[count - 1]];
  const { min, max, sum } = extremesAndSum(column);
  return { count, first: times[0], last: times[count - 1], firstValue, lastValue, min, max, sum };
}

/** Whether one or more values without nulls have the first and last value, the extremes and the sum that were recorded. */
export function agreesWith(column: Exclude<Column, BytesColumn>, recorded: Statistics): boolean {
  const { values } = column;
  const isSame = (left: unknown, right: unknown): boolean => left === right || Object.is(left, right);
  if (!isSame(values[0], recorded.firstValue) || !isSame(values[values.length - 1], recorded.lastValue)) return false;
  const { min, max, sum } = extremesAndSum(column);
  // Writers differ in what a NaN does to the extremes.
  const isInteger = column.type !== 'BOOLEAN' && column.type !== 'FLOAT' && column.type !== 'DOUBLE';
  if (isInteger && (min !== recorded.min || max !== recorded.max)) return false;
  if (typeof sum === 'bigint') return sum === recorded.sum;
  if (!Number.isFinite(recorded.sum)) return true;
  // A writer may have added in another order, which rounds differently.
  const largest = Math.max(Math.abs(Number(min)), Math.abs(Number(max)));
  const rounding = values.length ** 2 * Number.EPSILON * largest;
  return Number.isFinite(largest) && Math.abs(Number(sum) - Number(recorded.sum)) <= rounding;
}

type Figures = Pick<Statistics, 'min' | 'max' | 'sum'>;

function extremesAndSum(column: Column): Figures {
  switch (column.type) {
    case 'TEXT':
    case 'BLOB':
      return {};
    case 'STRING':
      return ofStrings(column);
    case 'INT64':
    case 'TIMESTAMP':
      return ofLongs(column);
    case 'FLOAT':
    case 'DOUBLE':
      return ofNumbers(column.values);
    default: {
      const { min, max, sum } = ofNumbers(column.values);
      return { min, max, sum: BigInt(sum) };
    }
  }
}

/** A loop that meets one kind of array is several times faster than one that meets four. */
const doubles = new Float64Array(2048);

/** NaN is the least or the greatest value only where there is no other. */
function ofNumbers(values: Uint8Array | Int32Array | Float32Array | Float64Array): {
  min: number;
  max: number;
  sum: number;
} {
  let min = Infinity;
  let max = -Infinity;
  let sum = 0;
  for (let start = 0; start < values.length; start += doubles.length) {
    const count = Math.min(doubles.length, values.length - start);
    doubles.set(count === values.length ? values : values.subarray(start, start + count));
    for (let row = 0; row < count; row++) {
      const value = doubles[row];
      if (value < min) min = value;
      if (value > max) max = value;
      sum += value;
    }
  }
  return min > max ? { min: NaN, max: NaN, sum } : { min, max, sum };
}

function ofLongs({ values }: Int64Column): Figures {
  const words = wordsOf(values);
  let min = 0;
  let max = 0;
  let sum = 0;
  for (let at = 0; at < words.length; at += 2) {
    const low = words[at] >>> 0;
    const high = words[at + 1];
    if (high < words[min + 1] || (high === words[min + 1] && low < words[min] >>> 0)) min = at;
    if (high > words[max + 1] || (high === words[max + 1] && low > words[max] >>> 0)) max = at;
    sum += high * 2 ** 32 + low;
  }
  return { min: values[min / 2], max: values[max / 2], sum };
}

function ofStrings(column: BytesColumn): Figures {
  let min = 0;
  let max = 0;
  for (let row = 1; row < column.offsets.length - 1; row++) {
    if (compareRows(column, row, min) < 0) min = row;
    else if (compareRows(column, row, max) > 0) max = row;
  }
  return { min: bytesAt(column, min), max: bytesAt(column, max) };
}

function compareRows({ offsets, bytes }: BytesColumn, leftRow: number, rightRow: number): number {
  let left = offsets[leftRow];
  let right = offsets[rightRow];
  for (; left < offsets[leftRow + 1] && right < offsets[rightRow + 1]; left++, right++) {
    if (bytes[left] !== bytes[right]) return bytes[left] - bytes[right];
  }
  return offsets[leftRow + 1] - left - (offsets[rightRow + 1] - right);
}

export function mergeStatistics(left: Statistics, right: Statistics): Statistics {
  if (left.count === 0 || right.count === 0) return left.count === 0 ? right : left;
  const earlier = left.first < right.first ? left : right;
  const later = left.last > right.last ? left : right;
  return {
    count: left.count + right.count,
    first: earlier.first,
    last: later.last,
    firstValue: earlier.firstValue,
    lastValue: later.lastValue,
    min: Number.isNaN(left.min) || isBelow(right.min, left.min) ? right.min : left.min,
    max: Number.isNaN(left.max) || isBelow(left.max, right.max) ? right.max : left.max,
    // Both are bigints or both are numbers.
    sum: left.sum === undefined ? undefined : (left.sum as number) + (right.sum as number),
  };
}

function isBelow(left: Figure | undefined, right: Figure | undefined): boolean {
  if (left === undefined || right === undefined) return false;
  return typeof left === 'object' ? left.compare(right as Buffer) < 0 : left < (right as number);
}
