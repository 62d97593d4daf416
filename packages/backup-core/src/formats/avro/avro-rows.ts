import { type Batch, valueBytes } from '../../model/batch.js';
import { cellsByRow } from '../../model/cells-by-row.js';
import { FilledRows } from '../../model/filled-rows.js';
import { isWide } from '../../model/sparse-cells.js';
import { sumOf } from '../../util/collections.js';
import { type Column, type FixedColumn, fixedColumn, isBytesColumn, rowsOf, wordsOf } from '../../model/column.js';
import { type BytesType, isBytesType } from '../../model/data-type.js';
import type { Entity } from '../../model/entity.js';
import { ByteWriter, copyBytes } from '../../util/bytes.js';
import { type BackupError, damaged } from '../../util/errors.js';
import { ZigzagReader } from '../interchange/zigzag-reader.js';

// avsc would want an object for each row and a bigint for each long, so rows go between columns and bytes here.

/** The branches of `["null", T]`, as Avro writes 0 and 1. */
const NULL_BRANCH = 0;
const VALUE_BRANCH = 2;
/** What a varint can add to its value. */
const MOST_EXTRA_BYTES = 2;

export function malformedAvro(what: string): BackupError {
  return damaged(`an Avro block has ${what}`, 'The file is damaged; use another copy of it.');
}

/** Writes a row's value at `at`, and returns where it ends. */
type ValueWriter = (out: Uint8Array, at: number, row: number) => number;

function putLong(out: Uint8Array, at: number, valueLow: number, valueHigh: number): number {
  const sign = valueHigh >> 31;
  let high = ((valueHigh << 1) | (valueLow >>> 31)) ^ sign;
  let low = (valueLow << 1) ^ sign;
  while (high !== 0 || (low & ~127) !== 0) {
    out[at++] = low | 128;
    low = (low >>> 7) | (high << 25);
    high = (high >>> 7) | 0;
  }
  out[at] = low;
  return at + 1;
}

function putWord(out: Uint8Array, at: number, word: number): number {
  out[at] = word;
  out[at + 1] = word >> 8;
  out[at + 2] = word >> 16;
  out[at + 3] = word >> 24;
  return at + 4;
}

function valueWriter(column: Column): ValueWriter {
  if (isBytesColumn(column)) {
    const { offsets, bytes } = column;
    return (out, at, row) => {
      const length = offsets[row + 1] - offsets[row];
      const start = putLong(out, at, length, 0);
      copyBytes(bytes, offsets[row], out, start, length);
      return start + length;
    };
  }
  if (column.type === 'BOOLEAN') {
    const { values } = column;
    return (out, at, row) => {
      out[at] = values[row];
      return at + 1;
    };
  }
  const words = wordsOf(column.values);
  switch (column.type) {
    case 'INT32':
    case 'DATE':
      return (out, at, row) => putLong(out, at, words[row], words[row] >> 31);
    case 'INT64':
    case 'TIMESTAMP':
      return (out, at, row) => putLong(out, at, words[2 * row], words[2 * row + 1]);
    case 'FLOAT':
      return (out, at, row) => putWord(out, at, words[row]);
    case 'DOUBLE':
      return (out, at, row) => putWord(out, putWord(out, at, words[2 * row]), words[2 * row + 1]);
  }
}

export function writeRows(batch: Batch): Uint8Array {
  const rows = batch.times.length;
  const { filled, indexes, starts, ends } = cellsByRow(batch);
  // A null is a zero, and so is written by moving on.
  const out = Buffer.alloc(
    valueBytes(batch) + rows * filled.length + MOST_EXTRA_BYTES * sumOf(filled, rowsOf) + MOST_EXTRA_BYTES * rows,
  );
  const times = wordsOf(batch.times);
  const writers = filled.map(valueWriter);
  const slots = new Int32Array(writers.length);
  let at = 0;
  for (let row = 0; row < rows; row++) {
    at = putLong(out, at, times[2 * row], times[2 * row + 1]);
    let written = 0;
    for (let cell = starts[row]; cell < ends[row]; cell++) {
      const index = indexes[cell];
      at += index - written;
      written = index + 1;
      out[at++] = VALUE_BRANCH;
      at = writers[index](out, at, slots[index]++);
    }
    at += writers.length - written;
  }
  return out.subarray(0, at);
}

type ValueReader = (input: ZigzagReader, row: number) => void;

interface ColumnReader {
  readonly read: ValueReader;
  /** The values that were read, end to end. */
  readonly slots: () => Column;
}

function fixedReader(column: FixedColumn): ValueReader {
  if (column.type === 'BOOLEAN') {
    const { values } = column;
    return (input, row) => (values[row] = input.flag());
  }
  const words = wordsOf(column.values);
  switch (column.type) {
    case 'INT32':
    case 'DATE':
      return (input, row) => (words[row] = input.zigzagInt());
    case 'FLOAT':
      return (input, row) => (words[row] = input.word());
    case 'INT64':
    case 'TIMESTAMP':
      return (input, row) => {
        words[2 * row] = input.zigzagLong();
        words[2 * row + 1] = input.high;
      };
    case 'DOUBLE':
      return (input, row) => {
        words[2 * row] = input.word();
        words[2 * row + 1] = input.word();
      };
  }
}

function bytesReader(type: BytesType, rows: number): ColumnReader {
  const offsets = new Uint32Array(rows + 1);
  const out = new ByteWriter();
  return {
    read: (input, row) => {
      out.copy(input.bytes, input.skip(input.zigzagInt()), input.at);
      offsets[row + 1] = out.length;
    },
    slots: () => ({ type, offsets, bytes: out.written() }),
  };
}

export function readRows(bytes: Buffer, entity: Entity, rows: number): Batch {
  const input = new ZigzagReader(bytes, malformedAvro);
  const times = new BigInt64Array(rows);
  const readTime = fixedReader({ type: 'TIMESTAMP', values: times });
  const readers = entity.columns.map(({ type }): ColumnReader => {
    if (isBytesType(type)) return bytesReader(type, rows);
    const column = fixedColumn(type, rows);
    return { read: fixedReader(column), slots: () => column };
  });
  const filled = readers.map(() => new FilledRows());
  for (let row = 0; row < rows; row++) {
    readTime(input, row);
    for (let index = 0; index < readers.length; index++) {
      let { at } = input;
      for (; index < readers.length && bytes[at] === NULL_BRANCH; index++) at++;
      input.at = at;
      if (index === readers.length) break;
      if (input.byte() !== VALUE_BRANCH) throw malformedAvro('a value that is not of its type');
      readers[index].read(input, filled[index].slotOf(row));
    }
  }
  if (input.at !== bytes.length) throw malformedAvro('bytes left over');
  return {
    entity,
    times,
    columns: readers.map((reader, index) => filled[index].spread(reader.slots(), rows, isWide(entity))),
  };
}
