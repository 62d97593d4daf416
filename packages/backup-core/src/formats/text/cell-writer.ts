import { type Batch, countPoints, valueBytes } from '../../model/batch.js';
import { type FixedColumn, wordsOf } from '../../model/column.js';
import { ByteWriter } from '../../util/bytes.js';
import { writeInt64, writeInteger } from './integers.js';
import { writeDouble, writeFloat32 } from './write-floats.js';

/** Writes one column's value in a row that is not null. */
export type CellWriter = (out: ByteWriter, row: number) => void;

/** Writes `true`, `false` and numbers as all text formats spell them. A DATE comes out as its number. */
export function plainWriter(column: FixedColumn): CellWriter {
  switch (column.type) {
    case 'BOOLEAN': {
      const { values } = column;
      return (out, row) => out.ascii(values[row] ? 'true' : 'false');
    }
    case 'INT32':
    case 'DATE': {
      const { values } = column;
      return (out, row) => writeInteger(out, values[row]);
    }
    case 'INT64':
    case 'TIMESTAMP': {
      const words = wordsOf(column.values);
      return (out, row) => writeInt64(out, words, row);
    }
    case 'FLOAT': {
      const { values } = column;
      return (out, row) => writeFloat32(out, values[row]);
    }
    case 'DOUBLE': {
      const { values } = column;
      return (out, row) => writeDouble(out, values[row]);
    }
  }
}

/** A buffer that usually holds a batch as text without growing. */
export function writerFor(batch: Batch): ByteWriter {
  return new ByteWriter(valueBytes(batch) + batch.times.length * (batch.columns.length + 12) + countPoints(batch));
}
