import { type Column, type FixedColumn, fixedColumn, wordsOf } from '../../model/column.js';
import type { BytesType, FixedType } from '../../model/data-type.js';
import { FilledRows } from '../../model/filled-rows.js';
import { ByteWriter } from '../../util/bytes.js';
import { LOWER_CASE } from './ascii.js';
import { parseDate } from './dates.js';
import { parseInt32, parseInt64 } from './integers.js';
import { parseDouble, parseFloat32 } from './parse-floats.js';

/** Stores the text from `start` up to `end` as the value of a row; false if it is not of the column's type. */
export type CellParser = (bytes: Buffer, start: number, end: number, row: number) => boolean;

/** Appends the value that some text spells; false if it spells none. */
export type BytesParser = (out: ByteWriter, bytes: Buffer, start: number, end: number) => boolean;

/** Makes a column of a given number of rows. They are parsed in turn, and those that are passed over are null. */
export interface ColumnBuilder {
  readonly parse: CellParser;
  readonly finish: (isWide: boolean) => Column;
}

const TRUE = Buffer.from('true');
const FALSE = Buffer.from('false');

/** Stores `true` or `false`, in any letter case. */
export function parseBoolean(bytes: Buffer, start: number, end: number, values: Uint8Array, row: number): boolean {
  const word = end - start === TRUE.length ? TRUE : FALSE;
  if (end - start !== word.length) return false;
  for (let at = 0; at < word.length; at++) if ((bytes[start + at] | LOWER_CASE) !== word[at]) return false;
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

/** `parserOf` is for a format with spellings of its own. */
export function fixedBuilder(
  type: FixedType,
  rows: number,
  parserOf: (column: FixedColumn) => CellParser = plainParser,
): ColumnBuilder {
  const column = fixedColumn(type, rows);
  const parse = parserOf(column);
  const filled = new FilledRows();
  return {
    parse: (bytes, start, end, row) => parse(bytes, start, end, filled.slotOf(row)),
    finish: (isWide) => filled.spread(column, rows, isWide),
  };
}

export function bytesBuilder(type: BytesType, rows: number, parse: BytesParser): ColumnBuilder {
  const offsets = new Uint32Array(rows + 1);
  const out = new ByteWriter();
  const filled = new FilledRows();
  return {
    parse: (bytes, start, end, row) => {
      const parsed = parse(out, bytes, start, end);
      offsets[filled.slotOf(row) + 1] = out.length;
      return parsed;
    },
    finish: (isWide) => filled.spread({ type, offsets, bytes: out.written() }, rows, isWide),
  };
}
