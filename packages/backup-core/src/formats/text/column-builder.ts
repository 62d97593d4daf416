import { type Column, type FixedColumn, fixedColumn, wordsOf } from '../../model/column.js';
import type { BytesType, FixedType } from '../../model/data-type.js';
import { ByteWriter } from '../../util/bytes.js';
import { hasAt } from './ascii.js';
import { parseDate } from './dates.js';
import { parseInt32, parseInt64 } from './integers.js';
import { parseDouble, parseFloat32 } from './parse-floats.js';

/** Stores the text from `start` up to `end` as the value of a row; false if it is not of the column's type. */
export type CellParser = (bytes: Buffer, start: number, end: number, row: number) => boolean;

/** Appends the value that some text spells; false if it spells none. */
export type BytesParser = (out: ByteWriter, bytes: Buffer, start: number, end: number) => boolean;

/** Makes a column of up to a given number of rows. Each row is set in turn; the latest may be set again. */
export interface ColumnBuilder {
  readonly parse: CellParser;
  readonly setNull: (row: number) => void;
  /** The first `rows` rows. */
  readonly finish: (rows: number) => Column;
}

const TRUE = Buffer.from('true');
const FALSE = Buffer.from('false');

function parseBoolean(bytes: Buffer, start: number, end: number, values: Uint8Array, row: number): boolean {
  const word = end - start === TRUE.length ? TRUE : FALSE;
  if (end - start !== word.length || !hasAt(bytes, start, word)) return false;
  values[row] = word === TRUE ? 1 : 0;
  return true;
}

/** Parses `true`, `false`, numbers and `yyyy-mm-dd` into a column. */
export function plainParser(column: FixedColumn): CellParser {
  switch (column.type) {
    case 'BOOLEAN': {
      const { values } = column;
      return (bytes, start, end, row) => parseBoolean(bytes, start, end, values, row);
    }
    case 'INT32': {
      const { values } = column;
      return (bytes, start, end, row) => parseInt32(bytes, start, end, values, row);
    }
    case 'DATE': {
      const { values } = column;
      return (bytes, start, end, row) => parseDate(bytes, start, end, values, row);
    }
    case 'INT64':
    case 'TIMESTAMP': {
      const words = wordsOf(column.values);
      return (bytes, start, end, row) => parseInt64(bytes, start, end, words, row);
    }
    case 'FLOAT': {
      const { values } = column;
      return (bytes, start, end, row) => parseFloat32(bytes, start, end, values, row);
    }
    case 'DOUBLE': {
      const { values } = column;
      return (bytes, start, end, row) => parseDouble(bytes, start, end, values, row);
    }
  }
}

function nullsOf(nulls: Uint8Array | undefined, rows: number): Uint8Array | undefined {
  const used = nulls?.subarray(0, rows);
  return used?.includes(1) ? used : undefined;
}

/** `parserOf` is for a format with spellings of its own. */
export function fixedBuilder(
  type: FixedType,
  capacity: number,
  parserOf: (column: FixedColumn) => CellParser = plainParser,
): ColumnBuilder {
  const column = fixedColumn(type, capacity);
  const { values } = column;
  const parse = parserOf(column);
  const zero = values instanceof BigInt64Array ? 0n : 0;
  let nulls: Uint8Array | undefined;
  return {
    parse: (bytes, start, end, row) => {
      if (nulls) nulls[row] = 0;
      return parse(bytes, start, end, row);
    },
    setNull: (row) => {
      (nulls ??= new Uint8Array(capacity))[row] = 1;
      values[row] = zero;
    },
    finish: (rows) =>
      ({ type, values: rows < capacity ? values.subarray(0, rows) : values, nulls: nullsOf(nulls, rows) }) as Column,
  };
}

export function bytesBuilder(type: BytesType, capacity: number, parse: BytesParser): ColumnBuilder {
  const offsets = new Uint32Array(capacity + 1);
  const out = new ByteWriter(capacity * 8);
  let nulls: Uint8Array | undefined;
  return {
    parse: (bytes, start, end, row) => {
      if (nulls) nulls[row] = 0;
      out.length = offsets[row];
      const parsed = parse(out, bytes, start, end);
      offsets[row + 1] = out.length;
      return parsed;
    },
    setNull: (row) => {
      (nulls ??= new Uint8Array(capacity))[row] = 1;
      offsets[row + 1] = offsets[row];
    },
    finish: (rows) => ({
      type,
      offsets: offsets.subarray(0, rows + 1),
      bytes: out.bytes.subarray(0, offsets[rows]),
      nulls: nullsOf(nulls, rows),
    }),
  };
}
