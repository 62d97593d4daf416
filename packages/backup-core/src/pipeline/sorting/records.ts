import type { Batch } from '../../model/batch.js';
import { cellsOf } from '../../model/column-rows.js';
import { type BytesColumn, type Column, hasValues, isBytesColumn, widthOf, wordsOf } from '../../model/column.js';
import { BYTE_RANKS } from '../../model/device-order.js';
import { SPARSE_CELLS } from '../../model/sparse-cells.js';
import { copyBytes } from '../../util/bytes.js';

/**
 * While rows are sorted, each is a record of 32-bit words, so that its cost does not depend on how many devices or
 * empty columns there are. A record has the fields below, and then its cells: the number of a column, and its value.
 * A text is its length and its bytes.
 */

/** The record's size in words. */
export const LENGTH = 0;
/** Where its cells begin. */
export const CELLS = 1;
export const FILE = 2;
export const LINE = 3;
/** The key begins here: the number of the entity, its tags, and two words of time. Keys compare word by word. */
export const ENTITY = 4;

export const NO_FILE = -1;
/** Makes the low word of a time compare as a signed one. */
export const SIGN_BIT = 1 << 31;

/** A word of a tag has three of its bytes, and then their count, or that more follow. */
const TAG_BYTES_A_WORD = 3;
const MORE_FOLLOW = 4;
const NULL_TAG = 1 << 27;

export function compareKeys(left: Int32Array, leftAt: number, right: Int32Array, rightAt: number): number {
  const end = left[leftAt + CELLS];
  for (let word = ENTITY; word < end; word++) {
    const one = left[leftAt + word];
    const other = right[rightAt + word];
    if (one !== other) return one < other ? -1 : 1;
  }
  return 0;
}

/** Copies a record, and gives the place after the copy. */
export function copyRecord(from: Int32Array, at: number, to: Int32Array, place: number): number {
  const length = from[at + LENGTH];
  for (let word = 0; word < length; word++) to[place + word] = from[at + word];
  return place + length;
}

export function wordsFor(bytes: number): number {
  return (bytes + 3) >>> 2;
}

/** Where the rows of a batch belong. */
export interface RecordPlaces {
  readonly entity: number;
  /** The number of each of the batch's columns. */
  readonly numbers: readonly number[];
  /** Where the tags are among the batch's columns, in the order of the key. */
  readonly tags: readonly number[];
}

/** The values of a column, and their rows unless every row has one. */
interface Values {
  readonly number: number;
  readonly filled: Column;
  readonly rows: Int32Array | undefined;
}

const FIRST_WORDS = 1 << 14;

/** Records in memory, in the order in which they came. */
export class RecordBuffer {
  /** In words. */
  length: number = 0;
  longest: number = 0;
  private words: Int32Array = new Int32Array(0);
  private bytes: Uint8Array = new Uint8Array(0);
  private starts: number[] = [];
  /** For each row of the batch that is being added: its size, and then where its next cell goes. */
  private next: Int32Array = new Int32Array(0);

  /** It grows to `usualWords` by doubling, and beyond that only as far as one batch needs. */
  constructor(private readonly usualWords: number) {}

  add(batch: Batch, places: RecordPlaces, file: number): void {
    const rows = batch.times.length;
    if (this.next.length < rows) this.next = new Int32Array(rows);
    const tags = places.tags.map((index) => batch.columns[index] as BytesColumn);
    const columns = valuesOf(batch, places.numbers);
    this.measure(rows, tags, columns);
    this.writeKeys(batch, tags, places.entity, file);
    for (const values of columns) this.writeCells(values);
  }

  /** Gives up its records, in pieces of about `pieceWords`. They are in order, and those of one key as they came. */
  *takeSorted(pieceWords: number): Generator<Int32Array> {
    const { words, starts, length, longest } = this;
    [this.starts, this.length, this.longest] = [[], 0, 0];
    // This sort is stable, and quick for the stretches that are in order already.
    starts.sort((left, right) => compareKeys(words, left, words, right));
    const piece = new Int32Array(Math.min(length, pieceWords + longest));
    let filled = 0;
    for (const start of starts) {
      filled = copyRecord(words, start, piece, filled);
      if (filled < pieceWords) continue;
      yield piece.subarray(0, filled);
      filled = 0;
    }
    if (filled > 0) yield piece.subarray(0, filled);
  }

  private measure(rows: number, tags: readonly BytesColumn[], columns: readonly Values[]): void {
    const sizes = this.next.fill(ENTITY + 3, 0, rows);
    for (const { offsets } of tags) {
      for (let row = 0; row < rows; row++)
        sizes[row] += Math.max(1, Math.ceil((offsets[row + 1] - offsets[row]) / TAG_BYTES_A_WORD));
    }
    for (const { filled, rows: own } of columns) {
      const count = own?.length ?? rows;
      if (isBytesColumn(filled)) {
        const { offsets } = filled;
        for (let at = 0; at < count; at++) sizes[own ? own[at] : at] += 2 + wordsFor(offsets[at + 1] - offsets[at]);
      } else {
        const size = 1 + wordsFor(widthOf(filled.type));
        for (let at = 0; at < count; at++) sizes[own ? own[at] : at] += size;
      }
    }
    let total = this.length;
    for (let row = 0; row < rows; row++) total += sizes[row];
    if (total > this.words.length) this.grow(total);
  }

  private grow(least: number): void {
    const { words } = this;
    this.words = new Int32Array(Math.max(least, Math.min(this.usualWords, Math.max(FIRST_WORDS, 2 * words.length))));
    this.words.set(words.subarray(0, this.length));
    this.bytes = new Uint8Array(this.words.buffer);
  }

  private writeKeys({ times, readFrom }: Batch, tags: readonly BytesColumn[], entity: number, file: number): void {
    const { words, next, starts } = this;
    const timeWords = wordsOf(times);
    let start = this.length;
    for (let row = 0; row < times.length; row++) {
      const length = next[row];
      let at = start + ENTITY + 1;
      for (const tag of tags) at = writeTag(tag, row, words, at);
      words[at++] = timeWords[2 * row + 1];
      words[at++] = timeWords[2 * row] ^ SIGN_BIT;
      words[start + LENGTH] = length;
      words[start + CELLS] = at - start;
      words[start + FILE] = file;
      words[start + LINE] = readFrom ? readFrom.lines[row] : 0;
      words[start + ENTITY] = entity;
      next[row] = at;
      starts.push(start);
      start += length;
      if (length > this.longest) this.longest = length;
    }
    this.length = start;
  }

  private writeCells({ number, filled, rows }: Values): void {
    const { words, next } = this;
    if (isBytesColumn(filled)) {
      const { offsets, bytes } = filled;
      for (let cell = 0; cell < offsets.length - 1; cell++) {
        const row = rows ? rows[cell] : cell;
        const at = next[row];
        const length = offsets[cell + 1] - offsets[cell];
        words[at] = number;
        words[at + 1] = length;
        copyBytes(bytes, offsets[cell], this.bytes, 4 * (at + 2), length);
        next[row] = at + 2 + wordsFor(length);
      }
      return;
    }
    const values = filled.type === 'BOOLEAN' ? Int32Array.from(filled.values) : wordsOf(filled.values);
    const width = wordsFor(widthOf(filled.type));
    for (let cell = 0; cell < filled.values.length; cell++) {
      const row = rows ? rows[cell] : cell;
      const at = next[row];
      words[at] = number;
      words[at + 1] = values[width * cell];
      if (width === 2) words[at + 2] = values[2 * cell + 1];
      next[row] = at + 1 + width;
    }
  }
}

function valuesOf({ columns }: Batch, numbers: readonly number[]): Values[] {
  const all: Values[] = [];
  // The null columns of a batch are mostly one object.
  let empty: Column | undefined;
  columns.forEach((column, index) => {
    if (column === empty) return;
    if (!hasValues(column)) empty = column;
    else if (!SPARSE_CELLS.has(column) && !column.nulls)
      all.push({ number: numbers[index], filled: column, rows: undefined });
    else {
      const { filled, places } = cellsOf(column);
      all.push({ number: numbers[index], filled, rows: places });
    }
  });
  return all;
}

/** Gives the place after it. */
function writeTag({ offsets, bytes, nulls }: BytesColumn, row: number, words: Int32Array, at: number): number {
  if (nulls?.[row]) {
    words[at] = NULL_TAG;
    return at + 1;
  }
  const end = offsets[row + 1];
  for (let from = offsets[row]; ; from += TAG_BYTES_A_WORD) {
    let word = 0;
    for (let byte = from; byte < from + TAG_BYTES_A_WORD; byte++)
      word = (word << 8) | (byte < end ? BYTE_RANKS[bytes[byte]] : 0);
    words[at++] = (word << 3) | Math.min(end - from, MORE_FOLLOW);
    if (end - from <= TAG_BYTES_A_WORD) return at;
  }
}
