import { COMMA, DOT, ZERO, MINUS } from '../../formats/text/ascii.js';
import { parseBoolean } from '../../formats/text/column-builder.js';
import { parseDate } from '../../formats/text/dates.js';
import { DecimalScanner, HALF_A_DIGIT, POWERS_OF_TEN } from '../../formats/text/decimal-scanner.js';
import { parseInt32, parseInt64 } from '../../formats/text/integers.js';
import { isHalfway } from '../../formats/text/parse-floats.js';
import { type Column, type FixedColumn, fixedColumn, type Value, wordsOf } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { columnOfCells } from '../../model/spread-column.js';
import { ByteWriter } from '../../util/bytes.js';
import {
  BARE_CELL,
  BLOB_CELL,
  BOOLEAN_CELL,
  type CellRun,
  DATE_CELL,
  DOUBLE_CELL,
  FIRST_INSTANT_CELL,
  FLOAT_CELL,
  INT32_CELL,
  INT64_CELL,
  isDecimal,
  isWritten,
} from '../rows/cell-run.js';
import type { Spelling } from '../rows/rows.js';
import { type ColumnRule, convertCell } from '../values/cell-conversion.js';
import { ClockShapes } from '../values/clock-shapes.js';
import { LONGEST_MISSING_WORD } from '../values/number-spellings.js';
import type { TimeReader } from '../values/time-reader.js';
import { TimeSlot } from '../values/time-words.js';

const NO_WORDS = new Int32Array(0);
const NO_FLOATS = new Float32Array(0);
const NO_DOUBLES = new Float64Array(0);
const NO_BOOLEANS = new Uint8Array(0);
/** V8 keeps an array of so few values in its heap, at a small part of the cost, until a view of it is made. */
export const FEW_VALUES = 8;
const scanner = new DecimalScanner();
const time = new TimeSlot();

function firstOf<Values extends FixedColumn['values']>(values: Values, count: number): Values {
  return (count <= FEW_VALUES ? values.slice(0, count) : values.subarray(0, count)) as Values;
}

/**
 * Gathers the values of one column, end to end. The usual cells go straight from bytes to their slot, and must give
 * what `convertCell` would. That takes all others.
 */
export class ColumnFiller {
  /** The row of its last value. */
  lastRow: number = -1;
  /** Whichever its user wants to know the last value by. */
  mark: number = -1;
  private count: number = 0;
  private capacity: number = 0;
  /** The row of each value. Undefined while no row has been passed over. */
  private places: Int32Array | undefined;
  /** For text and BLOBs, the slots hold where each value starts in `bytes`. */
  private slots: FixedColumn | undefined;
  private readonly bytes: ByteWriter | undefined;
  // The slots, under the one of these names that fits their type.
  private words: Int32Array = NO_WORDS;
  private floats: Float32Array = NO_FLOATS;
  private doubles: Float64Array = NO_DOUBLES;
  private booleans: Uint8Array = NO_BOOLEANS;
  private dates: ClockShapes | undefined;
  private datesReader: TimeReader | undefined;
  private readonly type: DataType;
  private readonly allowsComma: boolean;

  constructor(
    private readonly rule: ColumnRule,
    expectedValues: number,
  ) {
    this.type = rule.type;
    this.allowsComma = rule.marks.includes(',');
    this.bytes = isBytesType(rule.type) ? new ByteWriter(8 * expectedValues) : undefined;
    this.resize(expectedValues);
  }

  /** Takes a cell that is not null as the value of a row. False if it stands for no value. */
  add(run: CellRun, cell: number, row: number, spelling: Spelling, times: TimeReader): boolean {
    if (this.count === this.capacity) this.resize(2 * this.count + 1);
    const kind = run.kinds[cell];
    const first = run.words[2 * cell];
    const second = run.words[2 * cell + 1];
    const isStored =
      kind <= BLOB_CELL
        ? this.storeBytes(kind, run.text.bytes, first, second, spelling, times)
        : this.storeTyped(kind, run, cell, times);
    if (!isStored && !this.storeValue(convertCell(run.cellAt(cell), this.rule, spelling, times))) return false;
    if (row !== this.count || this.places) (this.places ?? this.beginPlaces())[this.count] = row;
    this.count++;
    this.lastRow = row;
    return true;
  }

  removeLast(): void {
    this.count--;
    if (this.bytes) this.bytes.length = this.words[this.count];
    this.lastRow = this.count === 0 ? -1 : (this.places?.[this.count - 1] ?? this.count - 1);
  }

  /** Undefined if it has no value. */
  finish(rows: number, isWide: boolean): Column | undefined {
    const { count, type, bytes, slots } = this;
    if (count === 0 || !slots) return undefined;
    const filled = (
      bytes
        ? { type, offsets: new Uint32Array(this.words.buffer, 0, count + 1), bytes: bytes.written() }
        : { type, values: firstOf(slots.values, count), nulls: undefined }
    ) as Column;
    if (count === rows) return filled;
    return columnOfCells({ rows, places: firstOf(this.places ?? this.beginPlaces(), count), filled }, isWide);
  }

  private storeBytes(
    kind: number,
    bytes: Buffer,
    start: number,
    end: number,
    spelling: Spelling,
    times: TimeReader,
  ): boolean {
    const { count } = this;
    if (this.bytes) {
      const mayBeMissing = kind === BARE_CELL && this.rule.quotesTexts && end - start <= LONGEST_MISSING_WORD;
      if (mayBeMissing || (this.type === 'BLOB' && kind !== BLOB_CELL)) return false;
      this.bytes.copy(bytes, start, end);
      this.words[count + 1] = this.bytes.length;
      return true;
    }
    if (!isWritten(kind)) return false;
    switch (this.type) {
      case 'DOUBLE':
        if (!this.scan(bytes, start, end, spelling)) return false;
        this.doubles[count] = scanner.value;
        return true;
      case 'FLOAT':
        return this.scan(bytes, start, end, spelling) && this.storeFloat();
      case 'INT64':
        return parseInt64(bytes, start, end, this.words, count);
      case 'INT32':
        return parseInt32(bytes, start, end, this.words, count);
      case 'BOOLEAN':
        return parseBoolean(bytes, start, end, this.booleans, count) || this.storeBit(bytes[start] - ZERO, end - start);
      case 'DATE':
        return !times.hasPattern && parseDate(bytes, start, end, this.words, count);
      default:
        return this.storeTimestamp(bytes, start, end, times);
    }
  }

  /** False also where the mark could be one between thousands. */
  private scan(bytes: Buffer, start: number, end: number, spelling: Spelling): boolean {
    if (spelling === 'exact') return scanner.scan(bytes, start, end, DOT);
    const { marks } = this.rule;
    if (!this.allowsComma) {
      if (scanner.scan(bytes, start, end, DOT)) return true;
      return marks.length === 0 && spelling === 'by-hand-comma' && scanner.scan(bytes, start, end, COMMA);
    }
    if (marks.length === 1) return scanner.scan(bytes, start, end, COMMA);
    if (spelling === 'by-hand-comma' && scanner.scan(bytes, start, end, COMMA)) return true;
    if (!scanner.scan(bytes, start, end, DOT) && !scanner.scan(bytes, start, end, COMMA)) return false;
    return (
      scanner.places !== 3 || scanner.wholeDigits > 3 || bytes[bytes[start] === MINUS ? start + 1 : start] === ZERO
    );
  }

  private storeFloat(): boolean {
    const { value, lastPower } = scanner;
    const float = Math.fround(value);
    this.floats[this.count] = float;
    if (float === value) return true;
    if (isHalfway(value, float)) return false;
    return this.rule.isStated || (lastPower < 0 && Math.abs(float - value) * POWERS_OF_TEN[-lastPower] <= HALF_A_DIGIT);
  }

  private storeBit(bit: number, length: number): boolean {
    this.booleans[this.count] = bit;
    return length === 1 && bit >>> 0 <= 1;
  }

  private storeTimestamp(bytes: Buffer, start: number, end: number, times: TimeReader): boolean {
    if (times.takesTicks && parseInt64(bytes, start, end, this.words, this.count)) return true;
    if (this.datesReader !== times) [this.dates, this.datesReader] = [new ClockShapes(times), times];
    return !!this.dates?.read(bytes, start, end, time) && this.storeLong(time.words[0], time.words[1]);
  }

  private storeTyped(kind: number, run: CellRun, cell: number, times: TimeReader): boolean {
    const { count } = this;
    const low = run.words[2 * cell];
    const high = run.words[2 * cell + 1];
    const isInteger = kind === INT32_CELL || kind === INT64_CELL;
    const isSmallInteger = isInteger && high === low >> 31;
    switch (this.type) {
      case 'DOUBLE':
        this.doubles[count] = isSmallInteger ? low : run.doubles[cell];
        return isSmallInteger || kind === DOUBLE_CELL || kind === FLOAT_CELL || isDecimal(kind);
      case 'FLOAT':
        this.floats[count] = run.doubles[cell];
        return kind === FLOAT_CELL || (kind === DOUBLE_CELL && this.floats[count] === run.doubles[cell]);
      case 'INT64':
        return isInteger && this.storeLong(low, high);
      case 'INT32':
      case 'DATE':
        this.words[count] = low;
        return this.type === 'DATE' ? kind === DATE_CELL : isSmallInteger;
      case 'BOOLEAN':
        return kind === BOOLEAN_CELL && this.storeBit(low, 1);
      case 'TIMESTAMP':
        if (isInteger) return times.takesTicks && this.storeLong(low, high);
        time.words[0] = low;
        time.words[1] = high;
        return (
          kind >= FIRST_INSTANT_CELL && times.quickInstant(kind, time) && this.storeLong(time.words[0], time.words[1])
        );
      default:
        return false;
    }
  }

  private storeLong(low: number, high: number): true {
    this.words[2 * this.count] = low;
    this.words[2 * this.count + 1] = high;
    return true;
  }

  private storeValue(value: Value): boolean {
    const { bytes, slots, count } = this;
    if (value === null || !slots) return false;
    if (!bytes) slots.values[count] = typeof value === 'bigint' ? value : Number(value);
    else {
      if (value instanceof Uint8Array) bytes.copy(value);
      else bytes.utf8(String(value));
      this.words[count + 1] = bytes.length;
    }
    return true;
  }

  private beginPlaces(): Int32Array {
    const places = (this.places = new Int32Array(this.capacity));
    for (let at = 0; at < this.count; at++) places[at] = at;
    return places;
  }

  private resize(capacity: number): void {
    const { type, places } = this;
    const slots = isBytesType(type) ? fixedColumn('INT32', capacity + 1) : fixedColumn(type, capacity);
    if (this.slots) (slots.values as Uint8Array).set(this.slots.values as Uint8Array);
    if (slots.type === 'BOOLEAN') this.booleans = slots.values;
    else if (slots.type === 'FLOAT') this.floats = slots.values;
    else if (slots.type === 'DOUBLE') this.doubles = slots.values;
    else this.words = wordsOf(slots.values);
    if (places) (this.places = new Int32Array(capacity)).set(places);
    [this.slots, this.capacity] = [slots, capacity];
  }
}
