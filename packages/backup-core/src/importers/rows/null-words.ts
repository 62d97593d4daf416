import { DecimalScanner } from '../../formats/text/decimal-scanner.js';
import { COMMA, SPACE } from '../../formats/text/ascii.js';
import { perObject } from '../../util/remember.js';
import { exactInteger, PLAIN_NUMBER } from '../values/number-spellings.js';
import {
  type CellRun,
  DOUBLE_CELL,
  FLOAT_CELL,
  INT32_CELL,
  INT64_CELL,
  isDecimal,
  isWritten,
  NULL_CELL,
} from './cell-run.js';
import type { RowLayout, RowReader } from './rows.js';

const LOWER_CASE_OF = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte < 128 ? String.fromCharCode(byte).toLowerCase().charCodeAt(0) : byte,
);

/** The cells that say neither when a row is nor whose. */
const valueCellsOf = perObject(({ names, timeCell, moreTimeCells = [], keyed }: RowLayout): number[] => {
  const others = new Set([timeCell, ...moreTimeCells, ...(keyed?.cells ?? [])]);
  return [...names.keys()].filter((cell) => !others.has(cell));
});

/** The words that the user says mark a gap. Letters match in any case, and a number in any spelling. */
class NullWords {
  private readonly words: readonly Uint8Array[];
  private readonly numbers: readonly number[];
  private readonly floats: readonly number[];
  private readonly integers: readonly bigint[];
  private readonly scanner: DecimalScanner = new DecimalScanner();

  constructor(words: readonly string[]) {
    this.words = words.map((word) => Buffer.from(word).map((byte) => LOWER_CASE_OF[byte]));
    const numbers = words.filter((word) => PLAIN_NUMBER.test(word));
    this.numbers = numbers.map(Number);
    this.integers = numbers.flatMap((word) => exactInteger(word) ?? []);
    this.floats = this.numbers.map(Math.fround);
  }

  removeFrom(run: CellRun): void {
    for (let row = 0; row < run.rows; row++) {
      const layout = run.layouts[row];
      if (!layout || run.faults.has(row)) continue;
      const firstCell = run.firstCellOf(row);
      for (const cell of valueCellsOf(layout))
        if (this.marksGap(run, firstCell + cell)) run.kinds[firstCell + cell] = NULL_CELL;
    }
  }

  private marksGap(run: CellRun, cell: number): boolean {
    const kind = run.kinds[cell];
    const first = run.words[2 * cell];
    const second = run.words[2 * cell + 1];
    if (isWritten(kind)) return this.isWord(run.text.bytes, first, second);
    if (kind === DOUBLE_CELL || isDecimal(kind)) return this.numbers.includes(run.doubles[cell]);
    if (kind === FLOAT_CELL) return this.floats.includes(run.doubles[cell]);
    if (kind !== INT32_CELL && kind !== INT64_CELL) return false;
    // Neighbours past 2^53 share a double, so that only says whether a bigint is worth making.
    return this.numbers.includes(second * 2 ** 32 + (first >>> 0)) && this.integers.includes(run.longs[cell]);
  }

  private isWord(bytes: Buffer, start: number, end: number): boolean {
    while (start < end && bytes[start] === SPACE) start++;
    while (start < end && bytes[end - 1] === SPACE) end--;
    for (const word of this.words) {
      if (word.length !== end - start) continue;
      let same = 0;
      while (same < word.length && LOWER_CASE_OF[bytes[start + same]] === word[same]) same++;
      if (same === word.length) return true;
    }
    const { scanner, numbers } = this;
    if (numbers.length === 0) return false;
    // Before three digits, a comma may stand between thousands.
    const isNumber =
      scanner.scan(bytes, start, end) || (scanner.scan(bytes, start, end, COMMA) && scanner.places !== 3);
    return isNumber && numbers.includes(scanner.value);
  }
}

/** The same rows, with no value wherever they have one of these words. */
export function withNullWords(reader: RowReader, words: readonly string[] = []): RowReader {
  if (words.length === 0) return reader;
  const nullWords = new NullWords(words);
  return {
    ...reader,
    async *runs(typeOf) {
      for await (const run of reader.runs(typeOf)) {
        nullWords.removeFrom(run);
        yield run;
      }
    },
  };
}
