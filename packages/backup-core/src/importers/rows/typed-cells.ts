import { COLON, DOT, MINUS, ZERO } from '../../formats/text/ascii.js';
import { POWERS_OF_TEN } from '../../formats/text/decimal-scanner.js';
import { writeDigits, writeInt64 } from '../../formats/text/integers.js';
import type { ByteWriter } from '../../util/bytes.js';
import {
  BARE_CELL,
  type CellRun,
  FIRST_DECIMAL_CELL,
  INT32_CELL,
  INT64_CELL,
  MOST_DECIMAL_PLACES,
  TEXT_CELL,
} from './cell-run.js';

// The values of Avro and Parquet that no type of IoTDB holds. A decimal counts as its digits: its column decides.

const MOST_WRITTEN_PLACES = 400;
/** No two decimals below this, in units of their last digit, share a double. */
const SHORT_BELOW = 1e15;
/** How many zeros may be cut from the end of a long decimal, such as Spark's with 18 places. */
const CUT_PLACES = 12;
const DAY_SECONDS = 86_400;
const WORD = 2 ** 32;
const HEX_DIGITS = Buffer.from('0123456789abcdef');

/** To the 64-bit integer in slot `at`, with `scale` of its digits after the point. */
export function setDecimal(run: CellRun, cell: number, words: Int32Array, at: number, scale: number): void {
  if (setShortDecimal(run, cell, words[2 * at + 1] * WORD + (words[2 * at] >>> 0), scale, scale)) return;
  const start = run.text.length;
  writeInt64(run.text, words, at);
  setDigits(run, cell, start, scale);
}

/** Likewise to big-endian bytes in two's complement. */
export function setStoredDecimal(
  run: CellRun,
  cell: number,
  bytes: Buffer,
  start: number,
  end: number,
  scale: number,
): void {
  const sign = start < end && bytes[start] > 127 ? -1 : 0;
  let unscaled = sign;
  for (let at = start; at < end; at++) unscaled = unscaled * 256 + bytes[at];
  if (setShortDecimal(run, cell, unscaled, scale, scale)) return;

  const divisor = POWERS_OF_TEN[CUT_PLACES];
  let quotient = sign;
  let rest = -sign * (divisor - 1);
  for (let at = start; at < end; at++) {
    rest = rest * 256 + bytes[at];
    const digit = Math.floor(rest / divisor);
    quotient = quotient * 256 + digit;
    rest -= digit * divisor;
  }
  let zeros = CUT_PLACES;
  while (!Number.isInteger(rest / POWERS_OF_TEN[zeros])) zeros--;
  const significant = quotient * POWERS_OF_TEN[CUT_PLACES - zeros] + rest / POWERS_OF_TEN[zeros];
  if (setShortDecimal(run, cell, significant, scale - zeros, scale)) return;

  const first = run.text.length;
  run.text.ascii(String(BigInt.asIntN(8 * (end - start), BigInt(`0x0${bytes.toString('hex', start, end)}`))));
  setDigits(run, cell, first, scale);
}

/** `digits` has `places` after the point, and is written with `scale`. False if a double would not stand for it. */
function setShortDecimal(run: CellRun, cell: number, digits: number, places: number, scale: number): boolean {
  const isShort = Math.abs(digits) < SHORT_BELOW && places >= 0 && places < POWERS_OF_TEN.length;
  if (!isShort || scale > MOST_DECIMAL_PLACES) return false;
  if (scale === 0) {
    run.kinds[cell] = INT64_CELL;
    run.words[2 * cell] = digits;
    run.words[2 * cell + 1] = Math.floor(digits / WORD);
  } else {
    run.kinds[cell] = FIRST_DECIMAL_CELL + scale - 1;
    // Both are exact, so the result is rounded once.
    run.doubles[cell] = digits / POWERS_OF_TEN[places];
  }
  return true;
}

/** To the integer that the run's text ends with, from `start` on. */
function setDigits({ kinds, words, text }: CellRun, cell: number, start: number, scale: number): void {
  placePoint(text, start, scale);
  kinds[cell] = BARE_CELL;
  words[2 * cell] = start;
  words[2 * cell + 1] = text.length;
}

function placePoint(text: ByteWriter, start: number, scale: number): void {
  if (scale === 0) return;
  if (scale < 0 || scale >= MOST_WRITTEN_PLACES) {
    text.ascii(`e${-scale}`);
    return;
  }
  const first = text.bytes[start] === MINUS ? start + 1 : start;
  const added = 1 + Math.max(0, scale + 1 - (text.length - first));
  const bytes = text.reserve(added);
  let from = text.length - 1;
  text.length += added;
  const point = text.length - 1 - scale;
  for (let at = text.length - 1; at > point; at--) bytes[at] = from >= first ? bytes[from--] : ZERO;
  bytes[point] = DOT;
  if (from < first) bytes[first] = ZERO;
}

export function setUuid(
  { kinds, words, text }: CellRun,
  cell: number,
  bytes: Buffer,
  start: number,
  end: number,
): void {
  kinds[cell] = TEXT_CELL;
  words[2 * cell] = text.length;
  for (let at = 0; at < end - start; at++) {
    if (at === 4 || at === 6 || at === 8 || at === 10) text.byte(MINUS);
    text.byte(HEX_DIGITS[bytes[start + at] >> 4]);
    text.byte(HEX_DIGITS[bytes[start + at] & 15]);
  }
  words[2 * cell + 1] = text.length;
}

/** Spells an integer cell as a time of day. It counts from midnight, in parts of a second that take so many places. */
export function spellClock({ kinds, words, text }: CellRun, cell: number, places: number): void {
  const ticks = words[2 * cell + 1] * WORD + (words[2 * cell] >>> 0);
  const seconds = Math.floor(ticks / POWERS_OF_TEN[places]);
  if ((kinds[cell] !== INT32_CELL && kinds[cell] !== INT64_CELL) || seconds < 0 || seconds > DAY_SECONDS) return;
  kinds[cell] = BARE_CELL;
  words[2 * cell] = text.length;
  writeDigits(text, seconds / 3600, 2);
  text.byte(COLON);
  writeDigits(text, (seconds / 60) % 60, 2);
  text.byte(COLON);
  writeDigits(text, seconds % 60, 2);
  text.byte(DOT);
  writeDigits(text, ticks - seconds * POWERS_OF_TEN[places], places);
  words[2 * cell + 1] = text.length;
}
