import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { type Column, fixedColumn, nullColumn, nullCount, rowsOf, wordsOf } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { readFloats, writeFloats } from './floats.js';
import { readIntegers, writeIntegers } from './integers.js';
import { readLongs, writeLongs } from './longs.js';
import { releaseScratch, scratch } from './scratch.js';
import { type BlockReader, type BlockWriter, malformedBlock } from './streams.js';
import { readTexts, writeTexts } from './texts.js';

/** How many rows are null, which ones if only some are, and then the values of the others. */
export function writeColumn(output: BlockWriter, column: Column): void {
  releaseScratch();
  const nulls = nullCount(column);
  output.outline.varint(nulls);
  if (!column.nulls || nulls === 0) {
    writeValues(output, column);
  } else if (nulls < rowsOf(column)) {
    writeFlags(output, column.nulls);
    writeValues(output, takeRows(column, rowsWithValues(column.nulls, nulls)));
  }
}

export function readColumn(input: BlockReader, type: DataType, rows: number): Column {
  releaseScratch();
  const nulls = input.outline.varint(rows);
  if (nulls === 0) return readValues(input, type, rows);
  if (nulls === rows) return nullColumn(type, rows);
  const sources = readFlags(input, rows);
  let count = 0;
  for (let row = 0; row < rows; row++) sources[row] = sources[row] ? NO_ROW : count++;
  if (count !== rows - nulls) throw malformedBlock('a null mask that does not match its count');
  return takeRows(readValues(input, type, count), sources);
}

function rowsWithValues(flags: Uint8Array, nulls: number): Int32Array {
  const rows = scratch(flags.length - nulls);
  for (let row = 0, count = 0; row < flags.length; row++) if (flags[row] === 0) rows[count++] = row;
  return rows;
}

function writeValues(output: BlockWriter, column: Column): void {
  switch (column.type) {
    case 'BOOLEAN':
      writeFlags(output, column.values);
      break;
    case 'INT32':
    case 'DATE':
      writeIntegers(output, column.values);
      break;
    case 'INT64':
    case 'TIMESTAMP':
      writeLongs(output, wordsOf(column.values));
      break;
    case 'FLOAT':
    case 'DOUBLE':
      writeFloats(output, column.values);
      break;
    default:
      writeTexts(output, column);
  }
}

function readValues(input: BlockReader, type: DataType, count: number): Column {
  if (isBytesType(type)) return { type, ...readTexts(input, count) };
  const column = fixedColumn(type, count);
  switch (column.type) {
    case 'BOOLEAN':
      column.values.set(readFlags(input, count));
      break;
    case 'INT32':
    case 'DATE':
      readIntegers(input, column.values);
      break;
    case 'INT64':
    case 'TIMESTAMP':
      readLongs(input, wordsOf(column.values));
      break;
    case 'FLOAT':
    case 'DOUBLE':
      readFloats(input, column.values);
  }
  return column;
}

function writeFlags(output: BlockWriter, flags: Uint8Array): void {
  const integers = scratch(flags.length);
  integers.set(flags);
  writeIntegers(output, integers);
}

function readFlags(input: BlockReader, count: number): Int32Array {
  const flags = readIntegers(input, scratch(count));
  for (let at = 0; at < count; at++) if (flags[at] >>> 1 !== 0) throw malformedBlock('a flag that is neither 0 nor 1');
  return flags;
}
