import { LIMITS } from '../../../util/limits.js';
import { PLAIN_NUMBER } from '../../values/number-spellings.js';
import { type Cell, textCell } from '../../rows/rows.js';

const BARE_WORD = /^(?:true|false|null|0x[\da-f]*|[+-]?\d{4,}-\d\d-\d\d[-+:.\dTZ]*)$/i;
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

function isBare(word: string): boolean {
  return PLAIN_NUMBER.test(word) || BARE_WORD.test(word);
}

function cellOf(written: string, quote: string): Cell {
  if (written.startsWith(quote)) return textCell(written.slice(1, -1));
  return /^null$/i.test(written) ? null : written;
}

/**
 * Splits a list of `count` values whose text stands between quotes with nothing escaped. The count, and failing that
 * the types, must leave one way to do it. Undefined if they leave none.
 */
export function splitRawValues(
  list: string,
  count: number,
  quote: string,
  isText: IsText,
): Cell[] | 'ambiguous' | undefined {
  const plain = splitWithoutInnerQuotes(list, count, quote);
  if (plain?.length === count) return plain;
  const untyped = search(list, count, quote, () => undefined);
  return untyped === 'ambiguous' ? (search(list, count, quote, isText) ?? untyped) : untyped;
}

function splitWithoutInnerQuotes(list: string, most: number, quote: string): Cell[] | undefined {
  const cells: Cell[] = [];
  for (let at = 0; at <= list.length; at++) {
    if (cells.length === most) return undefined;
    const isQuoted = list[at] === quote;
    const end = isQuoted ? list.indexOf(quote, at + 1) + 1 : endOfBare(list, at);
    const written = list.slice(at, end);
    if (isQuoted ? end === 0 || (end < list.length && list[end] !== ',') : !isBare(written)) return undefined;
    cells.push(cellOf(written, quote));
    at = end;
  }
  return cells;
}

function endOfBare(list: string, start: number): number {
  const comma = list.indexOf(',', start);
  return comma < 0 ? list.length : comma;
}

function search(list: string, count: number, quote: string, isText: IsText): Cell[] | 'ambiguous' | undefined {
  const textEnds: number[] = [];
  for (let at = list.indexOf(quote); at >= 0; at = list.indexOf(quote, at + 1)) {
    if (at + 1 === list.length || list[at + 1] === ',') textEnds.push(at + 1);
    if (textEnds.length * count > MOST_STEPS || textEnds.length > LIMITS.columns) return 'ambiguous';
  }
  let ways: Reading[] = [{ next: 0, isShared: false }];
  for (let index = 0; index < count; index++) ways = advance(list, ways, textEnds, quote, isText(index));
  const whole = ways.find((way) => way.next === list.length + 1);
  if (whole?.isShared) return 'ambiguous';
  const cells: Cell[] = [];
  for (let way = whole; way?.before; way = way.before)
    cells.push(cellOf(list.slice(way.before.next, way.next - 1), quote));
  return whole && cells.reverse();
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
