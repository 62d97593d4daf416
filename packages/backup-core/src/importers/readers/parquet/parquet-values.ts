import type { SchemaElement } from 'hyparquet';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { fromEpochDays } from '../../../formats/interchange/epoch-days.js';
import { unescapeText } from '../../../formats/interchange/escapes.js';
import { type BytesColumn, bytesOf, type Column, isBytesColumn, rowsOf, wordsOf } from '../../../model/column.js';
import { ByteWriter } from '../../../util/bytes.js';
import {
  BARE_CELL,
  BLOB_CELL,
  BOOLEAN_CELL,
  CellRun,
  DATE_CELL,
  DOUBLE_CELL,
  FLOAT_CELL,
  instantKind,
  INT32_CELL,
  INT64_CELL,
  TEXT_CELL,
} from '../../rows/cell-run.js';
import { setDecimal, setStoredDecimal, setUuid } from '../../rows/typed-cells.js';
import { cellText } from '../../values/cell-conversion.js';
import { TimeSlot } from '../../values/time-words.js';
import { checkPageBytes } from './parquet-page-input.js';

const UNITS = { MILLIS: 'ms', MICROS: 'us', NANOS: 'ns' } as const;
const CLOCK_PLACES = { MILLIS: 3, MICROS: 6, NANOS: 9 } as const;
const NO_TEXT = Buffer.alloc(0);
const JULIAN_DAY_OF_1970 = 2_440_588;
const DAY_SECONDS = 86_400;
const [NANOS_CELL, MICROS_CELL] = [instantKind('ns', false), instantKind('us', false)];

/** Values as a `CellRun` holds them. */
export interface Cells {
  readonly kinds: Uint8Array;
  readonly words: Int32Array;
  readonly text: Buffer;
}

export function holdsInstants(element: SchemaElement): boolean {
  return element.type === 'INT96' || annotationOf(element).startsWith('TIMESTAMP');
}

/** For a column of times of day: the places of a second that it counts. */
export function clockPlacesOf(element: SchemaElement): number | undefined {
  const { logical_type: logical, converted_type: converted } = element;
  if (logical?.type === 'TIME') return CLOCK_PLACES[logical.unit];
  return converted === 'TIME_MILLIS'
    ? CLOCK_PLACES.MILLIS
    : converted === 'TIME_MICROS'
      ? CLOCK_PLACES.MICROS
      : undefined;
}

function annotationOf({ logical_type: logical, converted_type: converted }: SchemaElement): string {
  return logical?.type ?? converted ?? '';
}

/** What the annotations of a column make of its stored values. `isOurs` is for a file out of one of our backups. */
export function cellsOf(values: Column, element: SchemaElement, isOurs: boolean): Cells {
  const { logical_type: logical } = element;
  const annotation = annotationOf(element);
  const scale = (logical?.type === 'DECIMAL' ? logical.scale : element.scale) ?? 0;
  if (isBytesColumn(values)) {
    const { offsets } = values;
    const bytes = bytesOf(values.bytes);
    if (element.type === 'INT96') return int96Cells(values);
    if (annotation === 'FLOAT16') return floatCells(FLOAT_CELL, halfFloatsOf(values));
    if (annotation === 'UUID')
      return cellsSetBy(values, (run, at) => setUuid(run, at, bytes, offsets[at], offsets[at + 1]));
    if (annotation === 'DECIMAL') {
      return cellsSetBy(values, (run, at) => setStoredDecimal(run, at, bytes, offsets[at], offsets[at + 1], scale));
    }
    if (!/^(?:STRING|UTF8|ENUM|JSON)$/.test(annotation)) return bytesCells(BLOB_CELL, values);
    return bytesCells(TEXT_CELL, isOurs ? unescapeText(values) : values);
  }
  if (values.type === 'FLOAT') return floatCells(FLOAT_CELL, new Float64Array(values.values));
  if (values.type === 'DOUBLE') return floatCells(DOUBLE_CELL, values.values);
  const words = values.values instanceof BigInt64Array ? wordsOf(values.values) : widened(values.values);
  if (annotation !== 'DECIMAL') return integerCells(words, element);
  return cellsSetBy(values, (run, at) => setDecimal(run, at, words, at, scale));
}

function cellsOfKind(kind: number, words: Int32Array, text: Buffer = NO_TEXT): Cells {
  return { kinds: new Uint8Array(words.length / 2).fill(kind), words, text };
}

function floatCells(kind: number, values: Float64Array): Cells {
  return cellsOfKind(kind, wordsOf(values));
}

function halfFloatsOf({ offsets, bytes }: BytesColumn): Float64Array {
  const values = new Float64Array(offsets.length - 1);
  const half = new Uint8Array(2);
  for (let at = 0; at < values.length; at++) {
    if (offsets[at + 1] - offsets[at] !== half.length) throw new Error('a FLOAT16 has a wrong length');
    half[0] = bytes[offsets[at]];
    half[1] = bytes[offsets[at] + 1];
    values[at] = parseFloat16(half) as number;
  }
  return values;
}

/** Two words for each. */
function widened(values: Int32Array | Uint8Array): Int32Array {
  const words = new Int32Array(2 * values.length);
  for (let at = 0; at < values.length; at++) {
    words[2 * at] = values[at];
    words[2 * at + 1] = values[at] >> 31;
  }
  return words;
}

function integerCells(words: Int32Array, element: SchemaElement): Cells {
  const { type, logical_type: logical } = element;
  const annotation = annotationOf(element);
  if (type === 'BOOLEAN') return cellsOfKind(BOOLEAN_CELL, words);
  if (logical?.type === 'TIMESTAMP') {
    return cellsOfKind(instantKind(UNITS[logical.unit], !logical.isAdjustedToUTC), words);
  }
  if (annotation.startsWith('TIMESTAMP')) {
    return cellsOfKind(instantKind(annotation === 'TIMESTAMP_MILLIS' ? 'ms' : 'us', false), words);
  }
  if (annotation === 'DATE') {
    for (let at = 0; at < words.length; at += 2) words[at] = fromEpochDays(words[at]);
    return cellsOfKind(DATE_CELL, words);
  }
  const isUnsigned =
    logical?.type === 'INTEGER' ? !logical.isSigned && logical.bitWidth >= 32 : /^UINT_(?:32|64)/.test(annotation);
  if (!isUnsigned) return cellsOfKind(type === 'INT32' ? INT32_CELL : INT64_CELL, words);
  if (type === 'INT64') return unsignedLongCells(words);
  for (let at = 1; at < words.length; at += 2) words[at] = 0;
  return cellsOfKind(INT64_CELL, words);
}

/** Those that an INT64 cannot hold are left as digits. */
function unsignedLongCells(words: Int32Array): Cells {
  const cells = cellsOfKind(INT64_CELL, words);
  const longs = new BigUint64Array(words.buffer, words.byteOffset, cells.kinds.length);
  const text = new ByteWriter(0);
  for (let at = 0; at < longs.length; at++) if (words[2 * at + 1] < 0) setBare(cells, at, text, String(longs[at]));
  return { ...cells, text: text.written() };
}

function setBare({ kinds, words }: Cells, at: number, text: ByteWriter, value: string): void {
  kinds[at] = BARE_CELL;
  words[2 * at] = text.length;
  text.ascii(value);
  words[2 * at + 1] = text.length;
}

/** Nanoseconds of a day, and its Julian number. Years such as 9999 fit in 64 bits only as microseconds. */
function int96Cells(values: BytesColumn): Cells {
  const bytes = bytesOf(values.bytes);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const cells = cellsOfKind(NANOS_CELL, new Int32Array(2 * rowsOf(values)));
  const [time, text] = [new TimeSlot(), new ByteWriter(0)];
  const setTime = (seconds: number, thousands: number, ticks: number): boolean => {
    time.words[0] = time.words[1] = 0;
    return Number.isInteger(ticks) && time.add(seconds) && time.shift(thousands) && time.add(ticks);
  };
  for (let at = 0; at < cells.kinds.length; at++) {
    const start = values.offsets[at];
    const days = view.getInt32(start + 8, true) - JULIAN_DAY_OF_1970;
    const nanos = view.getUint32(start + 4, true) * 2 ** 32 + view.getUint32(start, true);
    if (nanos >= 2 ** 52) throw new Error('an INT96 is no time of day');
    const wholeSeconds = Math.floor(nanos / 1e9);
    const seconds = days * DAY_SECONDS + wholeSeconds;
    const fraction = nanos - wholeSeconds * 1e9;
    if (!setTime(seconds, 3, fraction)) {
      cells.kinds[at] = MICROS_CELL;
      if (!setTime(seconds, 2, fraction / 1000)) {
        const exact = BigInt(seconds) * 1_000_000_000n + BigInt(fraction);
        setBare(cells, at, text, cellText({ type: 'INSTANT', nanos: exact }));
        continue;
      }
    }
    cells.words[2 * at] = time.words[0];
    cells.words[2 * at + 1] = time.words[1];
  }
  return { ...cells, text: text.written() };
}

function bytesCells(kind: number, { offsets, bytes }: BytesColumn): Cells {
  const words = new Int32Array(2 * (offsets.length - 1));
  for (let at = 0; at < offsets.length - 1; at++) {
    words[2 * at] = offsets[at];
    words[2 * at + 1] = offsets[at + 1];
  }
  return cellsOfKind(kind, words, bytesOf(bytes));
}

function cellsSetBy(values: Column, set: (run: CellRun, at: number) => void): Cells {
  const count = rowsOf(values);
  const run = new CellRun();
  run.reserve(count);
  for (let at = 0; at < count; at++) {
    set(run, at);
    checkPageBytes(run.text.length);
  }
  return { kinds: run.kinds.subarray(0, count), words: run.words, text: run.text.written() };
}
