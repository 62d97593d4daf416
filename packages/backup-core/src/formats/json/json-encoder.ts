import { type Batch, timeColumn, valueBytes } from '../../model/batch.js';
import { cellsByRow, isSparseBatch } from '../../model/cells-by-row.js';
import {
  type BytesColumn,
  type Column,
  type Int32Column,
  type Int64Column,
  isBytesColumn,
  wordsOf,
} from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import { ByteWriter } from '../../util/bytes.js';
import { sumOf } from '../../util/collections.js';
import { checkBlockFits } from '../block-limits.js';
import type { FileEncoder, FormatSettings } from '../format.js';
import { Escaper } from '../interchange/escapes.js';
import { countRenamed } from '../interchange/field-names.js';
import { QUOTE } from '../text/ascii.js';
import { type CellWriter, plainWriter } from '../text/cell-writer.js';
import { isCalendarDate, writeDate } from '../text/dates.js';
import { writeInteger } from '../text/integers.js';
import { isoPattern } from '../text/time-pattern.js';
import { timeWriterOf } from '../text/time-writer.js';
import { cellPrefixes, columnKeys, JSON_NULL, ROW_END } from './json-layout.js';
import { writeBase64, writeJsonString } from './json-strings.js';

/** What a time in quotes takes beyond its 8 bytes, at most. */
const TIME_TEXT_BYTES = 24;

export class JsonEncoder extends Escaper implements FileEncoder {
  constructor(private readonly settings: FormatSettings) {
    super();
  }

  header(entity: Entity): Uint8Array {
    this.escapes += countRenamed(entity, columnKeys(entity, this.settings));
    return new Uint8Array(0);
  }

  block(batch: Batch): Uint8Array {
    checkBlockFits(batch);
    const rows = batch.times.length;
    const prefixes = cellPrefixes(batch.entity, columnKeys(batch.entity, this.settings));
    const writeTime = this.timeWriter(timeColumn(batch.times));
    const { filled, indexes, starts, ends } = cellsByRow(batch);
    const writers = filled.map((column) => this.writer(column));
    const slots = new Int32Array(writers.length);
    const omitsNulls = isSparseBatch(batch);
    const keyBytes = sumOf(prefixes, ({ length }) => length + 1);
    const out = new ByteWriter(valueBytes(batch) + rows * (TIME_TEXT_BYTES + (omitsNulls ? 0 : keyBytes)));
    const writeNulls = (from: number, to: number): void => {
      for (let index = from; index < to; index++) {
        out.copy(prefixes[index + 1]);
        out.copy(JSON_NULL);
      }
    };
    for (let row = 0; row < rows; row++) {
      // Other readers learn the keys from the first rows.
      const hasAllKeys = !omitsNulls || row === 0;
      out.copy(prefixes[0]);
      writeTime(out, row);
      let written = 0;
      for (let cell = starts[row]; cell < ends[row]; cell++) {
        const index = indexes[cell];
        if (hasAllKeys && index > written) writeNulls(written, index);
        written = index + 1;
        out.copy(prefixes[written]);
        writers[index](out, slots[index]++);
      }
      if (hasAllKeys) writeNulls(written, writers.length);
      out.copy(ROW_END);
    }
    return out.written();
  }

  private writer(column: Column): CellWriter {
    if (isBytesColumn(column)) return this.bytesWriter(column);
    if (column.type === 'DATE') return this.dateWriter(column);
    if (column.type === 'TIMESTAMP') return this.timeWriter(column);
    const writePlain = plainWriter(column);
    if (column.type !== 'FLOAT' && column.type !== 'DOUBLE') return writePlain;
    const { values } = column;
    return (out, row) => {
      if (Number.isFinite(values[row])) {
        writePlain(out, row);
        return;
      }
      this.escapes++;
      out.ascii(`"${values[row]}"`);
    };
  }

  private bytesWriter(column: BytesColumn): CellWriter {
    const { offsets, bytes } = column.type === 'BLOB' ? column : this.text(column);
    const write = column.type === 'BLOB' ? writeBase64 : writeJsonString;
    return (out, row) => write(out, bytes, offsets[row], offsets[row + 1]);
  }

  private timeWriter(column: Int64Column): CellWriter {
    const { precision } = this.settings;
    const times = timeWriterOf(`"${isoPattern(precision)}"`, 'Z', precision);
    const words = wordsOf(column.values);
    const writeNumber = plainWriter(column);
    return (out, row) => {
      if (times.write(out, words, row) !== 'outside') return;
      this.escapes++;
      writeNumber(out, row);
    };
  }

  private dateWriter({ values }: Int32Column): CellWriter {
    return (out, row) => {
      if (isCalendarDate(values[row])) {
        out.byte(QUOTE);
        writeDate(out, values[row]);
        out.byte(QUOTE);
      } else {
        this.escapes++;
        writeInteger(out, values[row]);
      }
    };
  }
}
