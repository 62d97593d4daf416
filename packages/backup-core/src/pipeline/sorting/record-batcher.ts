import type { Batch } from '../../model/batch.js';
import { type Column, fixedColumn, nullColumnsOf, sameCell, widthOf } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { describeLine, describePlace, describeValue } from '../../model/describe.js';
import type { Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import { REPEATED_TIMES_HINT, type RepeatedTimes } from '../../model/sort-rows.js';
import { isWide, MOST_SPARSE_CELLS } from '../../model/sparse-cells.js';
import { columnOfCells } from '../../model/spread-column.js';
import { ByteWriter } from '../../util/bytes.js';
import { type BackupError, damaged } from '../../util/errors.js';
import { CELLS, compareKeys, FILE, LENGTH, LINE, NO_FILE, SIGN_BIT, wordsFor } from './records.js';
import type { Cursor } from './runs.js';

const FULL_WORDS = 1 << 19;
/** Each column of a batch has a cost of its own, which a wide entity spreads over more rows. */
const FULL_WIDE_WORDS = 1 << 20;
const MOST_DENSE_CELLS = 1 << 18;
const FIRST_CELLS = 8;

/** For the message about two rows that contradict each other. */
export interface Wording {
  readonly precision?: Precision;
  readonly hint?: string;
}

/** Makes batches of one entity's sorted records, with one row for each key. */
export class RecordBatcher {
  rows: number = 0;
  private words: number = 0;
  private times: Int32Array = new Int32Array(2 * FIRST_CELLS);
  private readonly columns: (CellList | undefined)[] = [];
  /** The record that began the last row. */
  private lastWords: Int32Array = this.times;
  private lastAt: number = 0;
  private readonly mostRows: number;
  private readonly fullWords: number;

  constructor(
    private readonly entity: Entity,
    private readonly repeated: RepeatedTimes,
    /** By the numbers that records have for them. */
    private readonly files: readonly string[],
    private readonly wording: Wording,
  ) {
    this.mostRows = (isWide(entity) ? MOST_SPARSE_CELLS : MOST_DENSE_CELLS) / (entity.columns.length + 1);
    this.fullWords = isWide(entity) ? FULL_WIDE_WORDS : FULL_WORDS;
  }

  /** Takes the record at a cursor, unless that would begin a row and the batch is full. */
  add(cursor: Cursor): boolean {
    const { words, at } = cursor;
    const cells = at + words[at + CELLS];
    if (this.rows === 0 || compareKeys(words, at, this.lastWords, this.lastAt) !== 0) {
      if (this.rows >= this.mostRows || this.words >= this.fullWords) return false;
      if (2 * this.rows === this.times.length) this.times = doubled(this.times);
      this.times[2 * this.rows] = words[cells - 1] ^ SIGN_BIT;
      this.times[2 * this.rows + 1] = words[cells - 2];
      this.rows++;
      this.lastWords = words;
      this.lastAt = at;
    }
    const row = this.rows - 1;
    const end = at + words[at + LENGTH];
    this.words += end - cells;
    for (let cell = cells; cell < end;) {
      const number = words[cell];
      const list = (this.columns[number] ??= new CellList(this.entity.columns[number].type));
      const isRepeat = list.lastRow === row;
      if (isRepeat && this.repeated === 'last') list.removeLast();
      cell = list.add(cursor, cell + 1, row);
      if (isRepeat && this.repeated !== 'last') {
        if (this.repeated === 'refuse' && !list.endsWithEqualPair()) throw this.contradiction(number, cursor);
        list.removeLast();
      } else {
        list.file = words[at + FILE];
        list.line = words[at + LINE];
      }
    }
    return true;
  }

  take(): Batch {
    const { entity, rows, columns, times } = this;
    const nullOf = nullColumnsOf(rows);
    const made = entity.columns.map(({ type }, number) => {
      const list = columns[number];
      const column = list?.count ? list.column(rows, isWide(entity)) : nullOf(type);
      if (list?.isWorthKeeping) list.clear();
      else if (list) columns[number] = undefined;
      return column;
    });
    [this.rows, this.words, this.times] = [0, 0, new Int32Array(2 * FIRST_CELLS)];
    return { entity, times: new BigInt64Array(times.buffer, 0, rows), columns: made };
  }

  private contradiction(number: number, { words, at }: Cursor): BackupError {
    const list = this.columns[number] as CellList;
    const [earlier, later] = [2, 1].map((back) => describeValue(list.filled(), list.count - back));
    list.removeLast();
    const own = words[at + FILE] === NO_FILE ? '' : `${describeLine(this.files[words[at + FILE]], words[at + LINE])}: `;
    const other = list.file === NO_FILE ? 'an earlier row' : describeLine(this.files[list.file], list.line);
    const { precision, hint = REPEATED_TIMES_HINT } = this.wording;
    const batch = this.take();
    const place = describePlace(batch, batch.times.length - 1, number, precision);
    return damaged(`${own}${place} is ${later}, but ${other} has the same time and ${earlier}`, hint);
  }
}

/** The values of one column, end to end. */
class CellList {
  count: number = 0;
  lastRow: number = -1;
  /** Where its last value was read. */
  file: number = NO_FILE;
  line: number = 0;
  private places: Int32Array = new Int32Array(FIRST_CELLS);
  /** The words of each value, or where each text begins and the last one ends. */
  private words: Int32Array = new Int32Array(2 * FIRST_CELLS);
  private readonly width: number;
  private readonly texts: ByteWriter | undefined;

  constructor(private readonly type: DataType) {
    this.width = isBytesType(type) ? 0 : wordsFor(widthOf(type));
    this.texts = isBytesType(type) ? new ByteWriter(8 * FIRST_CELLS) : undefined;
  }

  /** Takes the value that begins at a word, and gives the word after it. */
  add({ words, bytes }: Cursor, at: number, row: number): number {
    const { width, texts } = this;
    const count = this.count++;
    if (count === this.places.length) [this.places, this.words] = [doubled(this.places), doubled(this.words)];
    this.places[count] = this.lastRow = row;
    if (texts) {
      texts.copy(bytes, 4 * (at + 1), 4 * (at + 1) + words[at]);
      this.words[count + 1] = texts.length;
      return at + 1 + wordsFor(words[at]);
    }
    this.words[width * count] = words[at];
    if (width === 2) this.words[2 * count + 1] = words[at + 1];
    return at + width;
  }

  /** Whether the next batch should use its arrays again. Texts leave with their column. */
  get isWorthKeeping(): boolean {
    return !this.texts && 4 * this.count >= this.places.length;
  }

  clear(): void {
    [this.count, this.lastRow] = [0, -1];
  }

  /** For a row that has two values, or is about to get another. */
  removeLast(): void {
    this.count--;
    if (this.texts) this.texts.length = this.words[this.count];
  }

  endsWithEqualPair(): boolean {
    const { words, width, count, texts } = this;
    if (texts) {
      const [start, middle, end] = [words[count - 2], words[count - 1], words[count]];
      return texts.bytes.compare(texts.bytes, start, middle, middle, end) === 0;
    }
    const last = width * (count - 1);
    if (words[last] === words[last - width] && words[last + width - 1] === words[last - 1]) return true;
    // Two NaNs may differ in their bits.
    const filled = this.filled();
    return sameCell(filled, count - 2, filled, count - 1);
  }

  column(rows: number, isWideEntity: boolean): Column {
    if (this.count === rows) return this.filled();
    return columnOfCells({ rows, places: this.places.slice(0, this.count), filled: this.filled() }, isWideEntity);
  }

  filled(): Column {
    const { type, count, words, width } = this;
    if (isBytesType(type))
      return {
        type,
        offsets: new Uint32Array(words.buffer, 0, count + 1),
        bytes: (this.texts as ByteWriter).written(),
      };
    const column = fixedColumn(type, count);
    const slots = column.type === 'BOOLEAN' ? column.values : new Int32Array(column.values.buffer);
    slots.set(words.subarray(0, width * count));
    return column;
  }
}

function doubled(words: Int32Array): Int32Array {
  const larger = new Int32Array(2 * words.length);
  larger.set(words);
  return larger;
}
