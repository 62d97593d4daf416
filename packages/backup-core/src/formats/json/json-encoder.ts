import { type Batch, batchBytes, timeColumn } from '../../model/batch.js';
import {
  type BytesColumn,
  type Column,
  type Int32Column,
  type Int64Column,
  isBytesColumn,
} from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import { ByteWriter } from '../../util/bytes.js';
import { checkBlockFits } from '../block-limits.js';
import type { FileEncoder } from '../format.js';
import { Escaper } from '../interchange/escapes.js';
import { countRenamed } from '../interchange/field-names.js';
import { type CellWriter, plainWriter } from '../text/cell-writer.js';
import { isCalendarDate, writeDate } from '../text/dates.js';
import { writeInteger } from '../text/integers.js';
import { cellPrefixes, columnKeys, JSON_NULL, ROW_END } from './json-layout.js';
import { QUOTE, writeBase64, writeJsonString } from './json-strings.js';
import { isoTimeWriter } from './json-times.js';

/** What a time in quotes takes beyond its 8 bytes, at most. */
const TIME_TEXT_BYTES = 24;

export class JsonEncoder extends Escaper implements FileEncoder {
  constructor(private readonly precision: Precision) {
    super();
  }

  header(entity: Entity): Uint8Array {
    this.escapes += countRenamed(entity, columnKeys(entity));
    return new Uint8Array(0);
  }

  block(batch: Batch): Uint8Array {
    checkBlockFits(batch);
    const rows = batch.times.length;
    const prefixes = cellPrefixes(batch.entity);
    const writers = [this.timeWriter(timeColumn(batch.times)), ...batch.columns.map((column) => this.writer(column))];
    const nulls = [undefined, ...batch.columns.map((column) => column.nulls)];
    const rowBytes = prefixes.reduce((sum, prefix) => sum + prefix.length + 1, TIME_TEXT_BYTES);
    const out = new ByteWriter(batchBytes(batch) + rows * rowBytes);
    for (let row = 0; row < rows; row++) {
      for (let cell = 0; cell < writers.length; cell++) {
        out.copy(prefixes[cell]);
        if (nulls[cell]?.[row]) out.copy(JSON_NULL);
        else writers[cell](out, row);
      }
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
    const writeIso = isoTimeWriter(column, this.precision);
    const writeNumber = plainWriter(column);
    return (out, row) => {
      if (writeIso(out, row)) return;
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
