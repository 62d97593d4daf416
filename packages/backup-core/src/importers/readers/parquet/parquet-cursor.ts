import { copyBytes } from '../../../util/bytes.js';
import { countBelow } from '../../../util/collections.js';
import { BLOB_CELL, CellRun, NULL_CELL } from '../../rows/cell-run.js';
import { type ColumnPages, NULL_CODE, type Page } from './parquet-pages.js';

/** What the whole pages that the columns of a row group hold may take together. */
const WHOLE_PAGES_BYTES = 48 << 20;
/** Likewise for the parts of pages that the other columns hold. */
const PARTS_BYTES = 48 << 20;
/** A cell and its two levels. */
const VALUE_BYTES = 11;

/** The memory that the columns of one row group share. */
export class PageBudget {
  left: number = WHOLE_PAGES_BYTES;
  readonly partBytes: number;

  constructor(columns: number) {
    this.partBytes = PARTS_BYTES / columns;
  }
}

/** The values of some rows of a column, for an `Assembler`. */
export interface LeveledValues {
  readonly cells: CellRun;
  readonly repetitions: number[];
  readonly definitions: number[];
}

/** Hands out the values of a column in order. A page too large to hold is decoded again for each part of it. */
export class ColumnCursor {
  private page: Page | undefined;
  private at: number = 0;
  private heldBytes: number = 0;
  /** Where the next part starts in a page that is held in parts; zero if there is none. */
  private nextPart: number = 0;

  constructor(
    private readonly pages: ColumnPages,
    private readonly budget: PageBudget,
  ) {}

  /** The values that can be had without `load`. */
  get ready(): number {
    return this.page ? this.page.count - this.at : 0;
  }

  /** Whether those may have text or bytes. */
  get hasText(): boolean {
    return this.page !== undefined && this.page.cells.text.length > 0;
  }

  /** Makes some values ready. False at the end of the column. */
  async load(): Promise<boolean> {
    const { pages, budget } = this;
    while (this.ready === 0) {
      budget.left += this.heldBytes;
      [this.page, this.heldBytes] = [undefined, 0];
      const start = this.nextPart;
      const page = start > 0 ? await pages.again() : await pages.next();
      if (!page) return false;
      [this.page, this.at, this.nextPart] = [page, start, 0];
      const bytes = sizeOf(page);
      if (bytes <= budget.partBytes) continue;
      if (bytes <= budget.left) budget.left -= this.heldBytes = bytes;
      else this.keepPart(page);
    }
    return true;
  }

  /** How many of the next `count` values, which are ready, have at most so much text. It is one at least. */
  countWithin(count: number, textBytes: number): number {
    const { cells, codes, places } = this.page as Page;
    const { kinds, words, text } = cells;
    if (text.length * (codes ? count : 1) <= textBytes) return count;
    const [start, end] = this.listedOf(count);
    for (let at = start, left = textBytes; at < end; at++) {
      const code = codes ? codes[at] : at;
      if (code !== NULL_CODE && pointsToText(kinds[code])) left -= words[2 * code + 1] - words[2 * code];
      if (left < 0) return Math.max((places ? places[at] : at) - this.at, 1);
    }
    return count;
  }

  /** Sets every `step`th cell of the run, from `firstCell` on, to the next values. Those cells must be null. */
  copyTo(run: CellRun, firstCell: number, step: number, count: number): void {
    const page = this.page as Page;
    const { text } = page.cells;
    const [start, end] = this.listedOf(count);
    copyCells(page, start, end, run, firstCell - this.at * step, step);
    this.at += count;
    if (text.length > 0 && start < end) moveText(text, run, firstCell, step, firstCell + count * step);
  }

  /** A row of lists may go on from one page to the next. */
  async takeRows(rows: number): Promise<LeveledValues> {
    const taken: LeveledValues = { cells: new CellRun(), repetitions: [], definitions: [] };
    for (let left = rows; await this.load();) {
      const { count, repetitions, definitions } = this.page as Page;
      let end = this.at;
      for (; end < count; end++) {
        const repetition = repetitions?.[end] ?? 0;
        if (repetition === 0 && left-- === 0) break;
        taken.repetitions.push(repetition);
        taken.definitions.push(definitions?.[end] ?? 0);
      }
      this.append(taken.cells, end - this.at);
      if (end < count) break;
    }
    return taken;
  }

  /** The next `count` values, as a range of those that the page lists. */
  private listedOf(count: number): [start: number, end: number] {
    const { places } = this.page as Page;
    return places ? [countBelow(places, this.at), countBelow(places, this.at + count)] : [this.at, this.at + count];
  }

  private append(run: CellRun, count: number): void {
    run.reserve(count);
    this.copyTo(run, run.cells, 1, count);
    run.cells += count;
  }

  private keepPart(page: Page): void {
    const { partBytes } = this.budget;
    const start = this.at;
    const count = this.countWithin(Math.min(this.ready, Math.ceil(partBytes / VALUE_BYTES)), partBytes);
    const part = new CellRun();
    this.append(part, count);
    this.page = {
      count,
      cells: { kinds: part.kinds, words: part.words, text: part.text.written() },
      codes: undefined,
      repetitions: page.repetitions?.slice(start, start + count),
      definitions: page.definitions?.slice(start, start + count),
    };
    [this.at, this.nextPart] = [0, start + count < page.count ? start + count : 0];
    this.pages.dropDictionary();
  }
}

/** `firstCell` is where the page's first value would go. */
function copyCells(
  { cells: from, codes, places }: Page,
  start: number,
  end: number,
  { kinds, longs }: CellRun,
  firstCell: number,
  step: number,
): void {
  const { kinds: fromKinds, words } = from;
  // Once this is compiled, copying a bigint from array to array makes no object.
  const fromLongs = new BigInt64Array(words.buffer, words.byteOffset, fromKinds.length);
  for (let at = start | 0; at < end; at++) {
    const code = codes === undefined ? at : codes[at];
    if (code === NULL_CODE) continue;
    const cell = (firstCell + (places === undefined ? at : places[at]) * step) | 0;
    kinds[cell] = fromKinds[code];
    longs[cell] = fromLongs[code];
  }
}

function sizeOf({ cells, codes, places, repetitions, definitions }: Page): number {
  const arrays = [cells.kinds, cells.words, cells.text, codes, places, repetitions, definitions];
  return arrays.reduce((sum, array) => sum + (array?.byteLength ?? 0), 0);
}

/** Whether a cell's words point into the text, as those of a BLOB do too. */
function pointsToText(kind: number): boolean {
  return kind !== NULL_CELL && kind <= BLOB_CELL;
}

/** Copies what some cells point to into the text of their run: as one piece, unless that would take more bytes. */
function moveText(from: Buffer, run: CellRun, firstCell: number, step: number, endCell: number): void {
  const { kinds, words, text } = run;
  let least = from.length;
  let most = 0;
  let total = 0;
  for (let cell = firstCell; cell < endCell; cell += step) {
    if (!pointsToText(kinds[cell])) continue;
    least = Math.min(least, words[2 * cell]);
    most = Math.max(most, words[2 * cell + 1]);
    total += words[2 * cell + 1] - words[2 * cell];
  }
  if (most < least) return;
  const isOnePiece = most - least <= total;
  const shift = text.length - least;
  if (isOnePiece) {
    text.copy(from, least, most);
    run.repeatedText += total - (most - least);
  }
  const to = text.reserve(isOnePiece ? 0 : total);
  for (let cell = firstCell; cell < endCell; cell += step) {
    if (!pointsToText(kinds[cell])) continue;
    const start = words[2 * cell];
    const length = words[2 * cell + 1] - start;
    words[2 * cell] = isOnePiece ? start + shift : text.length;
    words[2 * cell + 1] = words[2 * cell] + length;
    if (isOnePiece) continue;
    copyBytes(from, start, to, text.length, length);
    text.length += length;
  }
}
