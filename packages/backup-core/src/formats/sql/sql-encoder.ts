import { type Batch, timeColumn } from '../../model/batch.js';
import { cellsByRow, isSparseBatch } from '../../model/cells-by-row.js';
import { type BytesColumn, type Column, type FixedColumn, isBytesColumn } from '../../model/column.js';
import type { Device, Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import { ByteWriter } from '../../util/bytes.js';
import type { FileEncoder } from '../format.js';
import { APOSTROPHE, CLOSE_BRACKET, COMMA, OPEN_BRACKET, SEMICOLON } from '../text/ascii.js';
import { type CellWriter, plainWriter, writerFor } from '../text/cell-writer.js';
import { writeDate } from '../text/dates.js';
import { utf8Test } from '../text/utf8.js';
import { canInsertDate, canInsertRow, refusedRows } from './sql-limits.js';
import {
  countEscapedNames,
  headerStatements,
  insertPieces,
  rowStatements,
  SQL_NULL,
  STATEMENT_END,
} from './sql-statements.js';
import {
  breaksCli,
  looksPercentEscaped,
  percentEscape,
  writeBinary,
  writeSqlString,
  writeUnicodeString,
} from './sql-text.js';

/** An insert ends with the row that takes its values past this size, or past twice that of its list of names. */
const INSERT_BYTES = 4096;

type Nulls = readonly (Uint8Array | undefined)[];

function writeRow(out: ByteWriter, writers: readonly CellWriter[], nulls: Nulls, row: number): void {
  for (let cell = 0; cell < writers.length; cell++) {
    out.byte(cell === 0 ? OPEN_BRACKET : COMMA);
    if (nulls[cell]?.[row]) out.copy(SQL_NULL);
    else writers[cell](out, row);
  }
  out.byte(CLOSE_BRACKET);
}

function fixedWriter(column: FixedColumn, isTree: boolean): CellWriter {
  const writePlain = plainWriter(column);
  if (column.type === 'DATE') {
    const { values } = column;
    return (out, row) => {
      if (!canInsertDate(values[row])) {
        writePlain(out, row);
        return;
      }
      out.byte(APOSTROPHE);
      writeDate(out, values[row]);
      out.byte(APOSTROPHE);
    };
  }
  if (isTree || (column.type !== 'FLOAT' && column.type !== 'DOUBLE')) return writePlain;
  const { values } = column;
  return (out, row) => (Number.isNaN(values[row]) ? out.ascii("'NaN'") : writePlain(out, row));
}

export class SqlEncoder implements FileEncoder {
  escapes: number = 0;

  constructor(private readonly precision: Precision) {}

  header(entity: Entity): Uint8Array {
    this.escapes += countEscapedNames(entity);
    const out = new ByteWriter();
    for (const statement of headerStatements(entity)) {
      out.utf8(statement);
      out.copy(STATEMENT_END);
    }
    return out.written();
  }

  block(batch: Batch): Uint8Array {
    return (isSparseBatch(batch) ? this.withoutNulls(batch) : undefined) ?? this.withAllColumns(batch);
  }

  /** An insert for each row, of the series that have a value in it. Undefined if some row would need a carrier. */
  private withoutNulls(batch: Batch): Uint8Array | undefined {
    const { filled, indexes, starts, ends } = cellsByRow(batch);
    const isRefused = (start: number, row: number): boolean =>
      start === ends[row] || !canInsertRow(batch, row, this.precision);
    if (starts.some(isRefused) || filled.some((column) => refusedRows(column).length > 0)) return undefined;
    const { opening, names, closing } = insertPieces(batch.entity as Device);
    const writeTime = plainWriter(timeColumn(batch.times));
    const writers = filled.map((column) => this.cellWriter(column, true));
    const slots = new Int32Array(writers.length);
    const out = new ByteWriter();
    for (let row = 0; row < starts.length; row++) {
      const own = indexes.subarray(starts[row], ends[row]);
      out.copy(opening);
      for (const index of own) out.copy(names[index]);
      out.copy(closing);
      out.byte(OPEN_BRACKET);
      writeTime(out, row);
      for (const index of own) {
        out.byte(COMMA);
        writers[index](out, slots[index]++);
      }
      out.byte(CLOSE_BRACKET);
      out.copy(STATEMENT_END);
    }
    return out.written();
  }

  private withAllColumns(batch: Batch): Uint8Array {
    const { insert, carrier } = rowStatements(batch.entity);
    const columns = [timeColumn(batch.times), ...batch.columns];
    const writers = columns.map((column) => this.cellWriter(column, batch.entity.kind === 'device'));
    const nulls = columns.map((column) => column.nulls);
    const { carried, insertedNulls } = this.setRefusedAside(batch, columns);
    const out = writerFor(batch);
    const exact = new ByteWriter(0);
    for (let row = 0; row < carried.length;) {
      if (carried[row]) {
        exact.length = 0;
        writeRow(exact, writers, nulls, row);
        out.copy(carrier);
        writeSqlString(out, exact.written());
        if (canInsertRow(batch, row, this.precision)) {
          out.byte(SEMICOLON);
          out.copy(insert);
          // The text in this row has been counted once.
          const { escapes } = this;
          writeRow(out, writers, insertedNulls, row);
          this.escapes = escapes;
        }
        row++;
      } else {
        out.copy(insert);
        const full = out.length + Math.max(INSERT_BYTES, 2 * insert.length);
        writeRow(out, writers, nulls, row++);
        while (row < carried.length && !carried[row] && out.length < full) {
          out.byte(COMMA);
          writeRow(out, writers, nulls, row++);
        }
      }
      out.copy(STATEMENT_END);
    }
    return out.written();
  }

  /** Marks the rows that need a carrier, and makes null for the insert beside it the values that would be refused. */
  private setRefusedAside(batch: Batch, columns: readonly Column[]): { carried: Uint8Array; insertedNulls: Nulls } {
    const carried = new Uint8Array(batch.times.length);
    for (let row = 0; row < carried.length; row++) {
      if (canInsertRow(batch, row, this.precision)) continue;
      carried[row] = 1;
      this.escapes++;
    }
    const insertedNulls = columns.map((column) => {
      const refused = refusedRows(column);
      if (refused.length === 0) return column.nulls;
      this.escapes += refused.length;
      const nulls = column.nulls ? new Uint8Array(column.nulls) : new Uint8Array(carried.length);
      for (const row of refused) carried[row] = nulls[row] = 1;
      return nulls;
    });
    return { carried, insertedNulls };
  }

  private cellWriter(column: Column, isTree: boolean): CellWriter {
    if (!isBytesColumn(column)) return fixedWriter(column, isTree);
    const { offsets, bytes } = column;
    if (column.type === 'BLOB') return (out, row) => writeBinary(out, bytes, offsets[row], offsets[row + 1]);
    return isTree ? this.treeTextWriter(column) : tableTextWriter(column);
  }

  private treeTextWriter(column: BytesColumn): CellWriter {
    const { offsets, bytes } = column;
    const isUtf8 = utf8Test(column);
    return (out, row) => {
      const start = offsets[row];
      const end = offsets[row + 1];
      if (isUtf8(row) && !breaksCli(bytes, start, end) && !looksPercentEscaped(bytes, start, end)) {
        writeSqlString(out, bytes, start, end);
        return;
      }
      this.escapes++;
      writeSqlString(out, percentEscape(bytes.subarray(start, end)));
    };
  }
}

/** The table dialect has a literal for any text. */
function tableTextWriter(column: BytesColumn): CellWriter {
  const { offsets, bytes } = column;
  const isUtf8 = utf8Test(column);
  return (out, row) => {
    const start = offsets[row];
    const end = offsets[row + 1];
    if (!isUtf8(row)) writeBinary(out, bytes, start, end);
    else if (breaksCli(bytes, start, end)) writeUnicodeString(out, bytes, start, end);
    else writeSqlString(out, bytes, start, end);
  };
}
