import type { BytesColumn, Column, Int32Column } from '../../model/column.js';
import { mapValues } from '../../model/spread-column.js';
import { ByteWriter } from '../../util/bytes.js';
import { damaged } from '../../util/errors.js';
import { hasAt } from '../text/ascii.js';
import { isCalendarDate } from '../text/dates.js';
import { parseHex, writeHex } from '../text/hex.js';
import { utf8Test } from '../text/utf8.js';
import { fromEpochDays, toEpochDays } from './epoch-days.js';

export const HEX_MARK = Buffer.from('non-utf8:');

/** Turns columns into what typed formats can hold, and counts the values that other readers will see changed. */
export class Escaper {
  escapes: number = 0;

  /** Text as valid UTF-8, and a DATE as days since 1970. */
  column(column: Column): Column {
    return mapValues(column, (values) => this.values(values));
  }

  private values(column: Column): Column {
    if (column.type === 'TEXT' || column.type === 'STRING') return this.text(column);
    if (column.type !== 'DATE') return column;
    return mapDates(column, (date) => {
      if (!isCalendarDate(date)) this.escapes++;
      return toEpochDays(date);
    });
  }

  /** Text that is not UTF-8, or that starts with the mark, becomes the mark and its bytes in hexadecimal. */
  text(column: BytesColumn): BytesColumn {
    const isUtf8 = utf8Test(column);
    return rewrite(
      column,
      (row) => isMarked(column, row) || !isUtf8(row),
      (out, start, end) => {
        this.escapes++;
        out.copy(HEX_MARK);
        writeHex(out, column.bytes, start, end);
      },
    );
  }
}

/** Undoes `Escaper.column`. */
export function unescapeColumn(column: Column): Column {
  return mapValues(column, unescapeValues);
}

function unescapeValues(column: Column): Column {
  if (column.type === 'TEXT' || column.type === 'STRING') return unescapeText(column);
  return column.type === 'DATE' ? mapDates(column, fromEpochDays) : column;
}

export function unescapeText(column: BytesColumn): BytesColumn {
  return rewrite(
    column,
    (row) => isMarked(column, row),
    (out, start, end) => copyUnescaped(out, column.bytes, start, end),
  );
}

/** Undoes the escape of one text, if it has one. */
export function copyUnescaped(out: ByteWriter, bytes: Uint8Array, start: number, end: number): void {
  if (!hasMark(bytes, start, end)) out.copy(bytes, start, end);
  else if (!parseHex(out, bytes, start + HEX_MARK.length, end)) {
    throw damaged('escaped text is not hexadecimal', 'The file is damaged; use another copy of it.');
  }
}

function isMarked({ offsets, bytes }: BytesColumn, row: number): boolean {
  return hasMark(bytes, offsets[row], offsets[row + 1]);
}

function hasMark(bytes: Uint8Array, start: number, end: number): boolean {
  return end - start >= HEX_MARK.length && hasAt(bytes, start, HEX_MARK);
}

/** The column itself, unless some row `changes`. */
function rewrite(
  column: BytesColumn,
  changes: (row: number) => boolean,
  write: (out: ByteWriter, start: number, end: number) => void,
): BytesColumn {
  const rows = column.offsets.length - 1;
  let first = 0;
  while (first < rows && !changes(first)) first++;
  if (first === rows) return column;
  const out = new ByteWriter();
  const offsets = new Uint32Array(rows + 1);
  for (let row = 0; row < rows; row++) {
    if (row >= first && changes(row)) write(out, column.offsets[row], column.offsets[row + 1]);
    else out.copy(column.bytes, column.offsets[row], column.offsets[row + 1]);
    offsets[row + 1] = out.length;
  }
  return { ...column, offsets, bytes: out.written() };
}

function mapDates(column: Int32Column, convert: (value: number) => number): Int32Column {
  return { ...column, values: column.values.map((value, row) => (column.nulls?.[row] ? 0 : convert(value))) };
}
