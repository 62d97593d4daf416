import { type Batch, timeColumn } from '../../model/batch.js';
import { cellsByRow } from '../../model/cells-by-row.js';
import { valuesBetween } from '../../model/column-rows.js';
import {
  bytesAt,
  type BytesColumn,
  type Column,
  type Int32Column,
  type Int64Column,
  isBytesColumn,
  wordsOf,
} from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { ByteWriter } from '../../util/bytes.js';
import type { FileEncoder, FormatSettings } from '../format.js';
import { CARRIAGE_RETURN, COMMA, DOT, LINE_FEED } from '../text/ascii.js';
import { type CellWriter, plainWriter, writerFor } from '../text/cell-writer.js';
import { isCalendarDate, writeDate } from '../text/dates.js';
import { writeHex } from '../text/hex.js';
import { writeInteger } from '../text/integers.js';
import { writeQuoted } from '../text/quoted.js';
import { isoPattern } from '../text/time-pattern.js';
import { type TimeWriter, timeWriterOf } from '../text/time-writer.js';
import { utf8Test } from '../text/utf8.js';
import { type CsvSyntax, csvSyntax } from './csv-dialect.js';
import { BLOB_BYTE_PREFIX, escapeCsvText, MAY_NEED_ESCAPE, ODD_DATE_PREFIX } from './csv-escapes.js';

/** Fewer rows than DuckDB looks at to learn a file's dialect. */
const SNIFFED_ROWS = 1000;
const BYTE_ORDER_MARK = '\ufeff';

export function headerNames(entity: Entity): string[] {
  return entity.kind === 'device'
    ? ['Time', ...entity.columns.map(({ name }) => seriesPath(entity.name, name))]
    : [entity.timeColumn, ...entity.columns.map(({ name }) => name)];
}

/** A reader that sees no quote near the top concludes that there are none, and trips over text further down. */
function hidesQuotes({ times, columns }: Batch): boolean {
  if (times.length < SNIFFED_ROWS || !columns.some(isBytesColumn)) return false;
  const isText = (column: Column): boolean => column.type === 'TEXT' || column.type === 'STRING';
  return !columns.some((column) => isText(column) && valuesBetween(column, 0, SNIFFED_ROWS) > 0);
}

function withDecimalComma(write: CellWriter): CellWriter {
  return (out, row) => {
    const start = out.length;
    write(out, row);
    for (let at = start; at < out.length; at++) if (out.bytes[at] === DOT) out.bytes[at] = COMMA;
  };
}

export class CsvEncoder implements FileEncoder {
  escapes: number = 0;
  shortenedTimes: number = 0;
  private readonly syntax: CsvSyntax;
  /** Undefined if times are numbers. */
  private readonly times: TimeWriter | undefined;
  private readonly quotesTimes: boolean;

  constructor(private readonly settings: FormatSettings) {
    const { csv = {}, precision } = settings;
    this.syntax = csvSyntax(csv);
    const isIso = csv.timeFormat === 'iso';
    const pattern = isIso ? isoPattern(precision) : csv.timeFormat;
    this.times = pattern === undefined ? undefined : timeWriterOf(pattern, csv.timeZone ?? 'Z', precision);
    this.quotesTimes = !isIso && this.hasMark(Buffer.from(pattern ?? ''));
  }

  header(entity: Entity, names: readonly string[] = headerNames(entity)): Uint8Array {
    const { delimiter, lineEnd } = this.syntax;
    const out = new ByteWriter();
    if (this.settings.csv?.bom) out.utf8(BYTE_ORDER_MARK);
    names.forEach((name, index) => {
      if (index > 0) out.byte(delimiter);
      const cell = this.escaped(Buffer.from(name));
      // Readers trim a bare name, drop a byte order mark, and may take an apostrophe or a semicolon for syntax.
      const bare = !/^\s|\s$|[',;|\t]/.test(cell.toString()) && !this.hasMark(cell);
      if (bare) out.copy(cell);
      else this.writeQuoted(out, cell, 0, cell.length);
    });
    out.copy(lineEnd);
    return out.written();
  }

  block(batch: Batch): Uint8Array {
    const { delimiter, quote, lineEnd } = this.syntax;
    const out = writerFor(batch);
    const writeTime = this.timeWriter(timeColumn(batch.times));
    const { filled, indexes, starts, ends } = cellsByRow(batch);
    const writers = filled.map((column) => this.cellWriter(column));
    const slots = new Int32Array(writers.length);
    const quotedRow = !this.quotesTimes && hidesQuotes(batch) ? 0 : -1;
    for (let row = 0; row < batch.times.length; row++) {
      if (row === quotedRow) out.byte(quote);
      writeTime(out, row);
      if (row === quotedRow) out.byte(quote);
      let written = 0;
      for (let cell = starts[row]; cell < ends[row]; cell++) {
        const index = indexes[cell];
        out.repeat(delimiter, index + 1 - written);
        written = index + 1;
        writers[index](out, slots[index]++);
      }
      out.repeat(delimiter, writers.length - written);
      out.copy(lineEnd);
    }
    return out.written();
  }

  private hasMark(text: Buffer): boolean {
    const { delimiter, quote, escape } = this.syntax;
    return [delimiter, quote, escape, CARRIAGE_RETURN, LINE_FEED].some((mark) => text.includes(mark));
  }

  private cellWriter(column: Column): CellWriter {
    if (isBytesColumn(column)) return column.type === 'BLOB' ? this.blobWriter(column) : this.textWriter(column);
    if (column.type === 'DATE') return this.dateWriter(column);
    if (column.type === 'TIMESTAMP') return this.timeWriter(column);
    return this.settings.csv?.decimalComma ? withDecimalComma(plainWriter(column)) : plainWriter(column);
  }

  private timeWriter(column: Int64Column): CellWriter {
    const writeNumber = plainWriter(column);
    const { times } = this;
    if (!times) return writeNumber;
    const words = wordsOf(column.values);
    const write: CellWriter = (out, row) => {
      const written = times.write(out, words, row);
      if (written === 'shortened') this.shortenedTimes++;
      if (written !== 'outside') return;
      this.escapes++;
      writeNumber(out, row);
    };
    if (!this.quotesTimes) return write;
    const cell = new ByteWriter();
    return (out, row) => {
      write(cell.clear(), row);
      this.writeQuoted(out, cell.bytes, 0, cell.length);
    };
  }

  private dateWriter({ values }: Int32Column): CellWriter {
    return (out, row) => {
      if (isCalendarDate(values[row])) {
        writeDate(out, values[row]);
        return;
      }
      this.escapes++;
      out.copy(ODD_DATE_PREFIX);
      writeInteger(out, values[row]);
    };
  }

  private blobWriter({ offsets, bytes }: BytesColumn): CellWriter {
    return (out, row) => {
      if (offsets[row] === offsets[row + 1]) this.writeQuoted(out, bytes, 0, 0);
      else writeHex(out, bytes, offsets[row], offsets[row + 1], BLOB_BYTE_PREFIX);
    };
  }

  private textWriter(column: BytesColumn): CellWriter {
    const { offsets, bytes } = column;
    const isUtf8 = utf8Test(column);
    return (out, row) => {
      const start = offsets[row];
      const end = offsets[row + 1];
      if (start === end || (!MAY_NEED_ESCAPE[bytes[start]] && isUtf8(row))) {
        this.writeQuoted(out, bytes, start, end);
        return;
      }
      const cell = this.escaped(bytesAt(column, row));
      this.writeQuoted(out, cell, 0, cell.length);
    };
  }

  private escaped(text: Buffer): Buffer {
    const escaped = escapeCsvText(text);
    if (escaped) this.escapes++;
    return escaped ?? text;
  }

  private writeQuoted(out: ByteWriter, text: Uint8Array, start: number, end: number): void {
    writeQuoted(out, text, start, end, this.syntax.quote, this.syntax.escape);
  }
}
