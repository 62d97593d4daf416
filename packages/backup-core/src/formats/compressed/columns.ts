import { cellsOf } from '../../model/column-rows.js';
import { type Column, fixedColumn, nullCount, rowsOf, wordsOf } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { isSparse } from '../../model/sparse-cells.js';
import { columnOfCells } from '../../model/spread-column.js';
import { readFloats, writeFloats } from './floats.js';
import { readIntegers, writeIntegers, writeKnownRuns } from './integers.js';
import { readLongs, writeLongs } from './longs.js';
import { releaseScratch, scratch } from './scratch.js';
import { type BlockReader, type BlockWriter, malformedBlock } from './streams.js';
import { readTexts, writeTexts } from './texts.js';

const BAD_FLAG = 'a flag that is neither 0 nor 1';

/** How many rows are null, which ones if only some are, and then the values of the others. */
export function writeColumn(output: BlockWriter, column: Column): void {
  releaseScratch();
  const nulls = nullCount(column);
  output.outline.varint(nulls);
  if (nulls === 0) {
    writeValues(output, column);
  } else if (nulls < rowsOf(column)) {
    const { rows, places, filled } = cellsOf(column);
    if (isSparse(places.length, rows)) writeSparseMask(output, rows, places);
    else writeFlags(output, column.nulls as Uint8Array);
    writeValues(output, filled);
  }
}

/** What the columns of one block share. */
export interface BlockShape {
  readonly rows: number;
  readonly isWide: boolean;
  readonly nullOf: (type: DataType) => Column;
}

export function readColumn(input: BlockReader, type: DataType, { rows, isWide, nullOf }: BlockShape): Column {
  releaseScratch();
  const nulls = input.outline.varint(rows);
  if (nulls === 0) return readValues(input, type, rows);
  if (nulls === rows) return nullOf(type);
  const places = readMask(input, rows, rows - nulls);
  const filled = readValues(input, type, places.length);
  return columnOfCells({ rows, places: isWide ? places.slice() : places, filled }, isWide);
}

/** Where few rows have a value, the runs of the mask are known without a look at each row. */
function writeSparseMask(output: BlockWriter, rows: number, filled: Int32Array): void {
  const [heads, lengths] = [scratch(2 * filled.length + 1), scratch(2 * filled.length + 1)];
  let runs = 0;
  const add = (head: number, length: number): void => {
    if (length === 0) return;
    if (runs > 0 && heads[runs - 1] === head) lengths[runs - 1] += length;
    else [heads[runs], lengths[runs++]] = [head, length];
  };
  let next = 0;
  for (const row of filled) {
    add(1, row - next);
    add(0, 1);
    next = row + 1;
  }
  add(1, rows - next);
  writeKnownRuns(output, heads.subarray(0, runs), lengths.subarray(0, runs));
}

/** The rows that have a value. */
function readMask(input: BlockReader, rows: number, count: number): Int32Array {
  const flags = readIntegers(input, scratch(rows));
  const places = scratch(rows);
  let found = 0;
  for (let row = 0; row < rows; row++) {
    if (flags[row] === 0) places[found++] = row;
    else if (flags[row] !== 1) throw malformedBlock(BAD_FLAG);
  }
  if (found !== count) throw malformedBlock('a null mask that does not match its count');
  return places.subarray(0, count);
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
  for (let at = 0; at < count; at++) if (flags[at] >>> 1 !== 0) throw malformedBlock(BAD_FLAG);
  return flags;
}
