import { byteSet, COMMA } from '../../../formats/text/ascii.js';
import { LIMITS } from '../../../util/limits.js';
import { BARE_CELL, type CellRun, NULL_CELL, TEXT_CELL } from '../../rows/cell-run.js';
import { PLAIN_NUMBER } from '../../values/number-spellings.js';
import { allIn, DATE_LENGTH, endOfNumber, isKeyword, startsWithDate } from '../bare-words.js';

// In the lists of these values, text stands between quotes with nothing escaped.

const ODD_WORD = /^(?:0x[\da-f]*|[+-]?\d{4,}-\d\d-\d\d[-+:.\dTZ]*)$/i;
const CLOCK_BYTES = byteSet('0123456789-+:.TZ');
/** Enough for a row of 4,000 texts that hold quotes. */
const MOST_STEPS = 1 << 24;

/** Whether the value at an index is text; undefined if that is not known. */
export type IsText = (index: number) => boolean | undefined;

/** A way to read the first values of a list. */
interface Reading {
  /** Where the next value starts. */
  readonly next: number;
  readonly before?: Reading;
  /** Whether other ways lead to the same place. */
  readonly isShared: boolean;
}

/** The kind of a value without quotes, or -1 if the bytes are none. */
function kindOfBare(bytes: Buffer, start: number, end: number): number {
  if (isKeyword(bytes, start, end, 'null')) return NULL_CELL;
  if (isKeyword(bytes, start, end, 'true') || isKeyword(bytes, start, end, 'false')) return BARE_CELL;
  if (startsWithDate(bytes, start, end) && allIn(CLOCK_BYTES, bytes, start + DATE_LENGTH, end)) return BARE_CELL;
  const word = bytes.toString('latin1', start, end);
  return PLAIN_NUMBER.test(word) || ODD_WORD.test(word) ? BARE_CELL : -1;
}

/** Adds the `count` values of a list in which no text holds a quote. For any other list, it adds none and gives false. */
export function addPlainValues(
  run: CellRun,
  bytes: Buffer,
  start: number,
  end: number,
  count: number,
  quote: number,
): boolean {
  const firstCell = run.cells;
  let at = start;
  for (let index = 0; index < count && at < end; index++) {
    const first = at;
    if (bytes[first] === quote) {
      for (at++; at < end && bytes[at] !== quote;) at++;
      if (at === end) break;
      run.add(TEXT_CELL, first + 1, at++);
      if (at < end && bytes[at] !== COMMA) break;
    } else {
      const numberEnd = endOfNumber(bytes, first, end);
      for (at = numberEnd; at < end && bytes[at] !== COMMA;) at++;
      const kind = at === numberEnd && at > first ? BARE_CELL : kindOfBare(bytes, first, at);
      if (kind < 0) break;
      run.add(kind, first, at);
    }
    at++;
  }
  if (at === end + 1 && run.cells - firstCell === count) return true;
  run.cells = firstCell;
  return false;
}

/** Adds the values of any list, if their count, or failing that their types, leave one way to split it. */
export function addValuesWithQuotes(
  run: CellRun,
  bytes: Buffer,
  start: number,
  end: number,
  count: number,
  quote: number,
  isText: IsText,
): 'added' | 'ambiguous' | 'unfit' {
  const list = bytes.toString('latin1', start, end);
  const mark = String.fromCharCode(quote);
  let ends = search(list, count, mark, () => undefined);
  if (ends === 'ambiguous') ends = search(list, count, mark, isText) ?? ends;
  if (ends === undefined || ends === 'ambiguous') return ends ?? 'unfit';
  let first = start;
  for (const last of ends.map((inList) => start + inList)) {
    if (bytes[first] === quote) run.add(TEXT_CELL, first + 1, last - 1);
    else run.add(kindOfBare(bytes, first, last), first, last);
    first = last + 1;
  }
  return 'added';
}

function isBare(word: string): boolean {
  return kindOfBare(Buffer.from(word, 'latin1'), 0, word.length) >= 0;
}

function endOfBare(list: string, start: number): number {
  const comma = list.indexOf(',', start);
  return comma < 0 ? list.length : comma;
}

/** Where each value ends. */
function search(list: string, count: number, quote: string, isText: IsText): number[] | 'ambiguous' | undefined {
  const textEnds: number[] = [];
  for (let at = list.indexOf(quote); at >= 0; at = list.indexOf(quote, at + 1)) {
    if (at + 1 === list.length || list[at + 1] === ',') textEnds.push(at + 1);
    if (textEnds.length * count > MOST_STEPS || textEnds.length > LIMITS.columns) return 'ambiguous';
  }
  let ways: Reading[] = [{ next: 0, isShared: false }];
  for (let index = 0; index < count; index++) ways = advance(list, ways, textEnds, quote, isText(index));
  const whole = ways.find((way) => way.next === list.length + 1);
  if (whole?.isShared) return 'ambiguous';
  const ends: number[] = [];
  for (let way = whole; way?.before; way = way.before) ends.push(way.next - 1);
  return whole && ends.reverse();
}

/** The ways to read one more value, in order of where they end. */
function advance(
  list: string,
  ways: Reading[],
  textEnds: number[],
  quote: string,
  isText: boolean | undefined,
): Reading[] {
  const further: Reading[] = [];
  const openers: Reading[] = [];
  for (const way of ways) {
    if (list[way.next] === quote) {
      if (isText !== false && openers.length < 2) openers.push(way);
      continue;
    }
    const end = endOfBare(list, way.next);
    const word = list.slice(way.next, end);
    if (isBare(word) && (!isText || word === 'null'))
      further.push({ next: end + 1, before: way, isShared: way.isShared });
  }
  for (const end of openers.length > 0 ? textEnds : []) {
    const open = openers.filter((way) => way.next + 2 <= end);
    if (open.length > 0)
      further.push({ next: end + 1, before: open[0], isShared: open.length > 1 || open[0].isShared });
  }
  return further.sort((left, right) => left.next - right.next);
}
