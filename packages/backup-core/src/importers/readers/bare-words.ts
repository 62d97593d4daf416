import { DOT, LOWER_CASE, MINUS, PLUS, ZERO } from '../../formats/text/ascii.js';

// The values that JSON and SQL write without quotes.

const LETTER_E = 0x65;
export const DATE_LENGTH = '2024-05-14'.length;

export function isDigit(byte: number): boolean {
  return (byte - ZERO) >>> 0 <= 9;
}

function endOfDigits(bytes: Uint8Array, start: number, limit: number): number {
  let at = start;
  while (at < limit && isDigit(bytes[at])) at++;
  return at;
}

/** Past the longest number at `start` that JSON allows; `start` if there is none. */
export function endOfNumber(bytes: Uint8Array, start: number, limit: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let end = endOfDigits(bytes, first, limit);
  if (end === first) return start;
  if (bytes[first] === ZERO) end = first + 1;
  if (end + 1 < limit && bytes[end] === DOT && isDigit(bytes[end + 1])) end = endOfDigits(bytes, end + 2, limit);
  if (end + 1 >= limit || (bytes[end] | LOWER_CASE) !== LETTER_E) return end;
  const exponent = bytes[end + 1] === MINUS || bytes[end + 1] === PLUS ? end + 2 : end + 1;
  const exponentEnd = endOfDigits(bytes, exponent, limit);
  return exponentEnd > exponent ? exponentEnd : end;
}

/** Whether the bytes are this word, in its case. */
export function isWord(bytes: Uint8Array, start: number, end: number, word: string): boolean {
  if (end - start !== word.length) return false;
  for (let at = 0; at < word.length; at++) if (bytes[start + at] !== word.charCodeAt(at)) return false;
  return true;
}

/** Whether they are these letters in any case. `word` is in lower case. */
export function isKeyword(bytes: Uint8Array, start: number, end: number, word: string): boolean {
  if (end - start !== word.length) return false;
  for (let at = 0; at < word.length; at++) if ((bytes[start + at] | LOWER_CASE) !== word.charCodeAt(at)) return false;
  return true;
}

function isPair(bytes: Uint8Array, at: number): boolean {
  return isDigit(bytes[at]) && isDigit(bytes[at + 1]);
}

/** Whether they begin like `2024-05-14`. */
export function startsWithDate(bytes: Uint8Array, start: number, end: number): boolean {
  if (end - start < DATE_LENGTH || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return false;
  const hasYear = isPair(bytes, start) && isPair(bytes, start + 2);
  return hasYear && isPair(bytes, start + 5) && isPair(bytes, start + 8);
}

/** `set` is made by `byteSet`. */
export function allIn(set: Uint8Array, bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (set[bytes[at]] === 0) return false;
  return true;
}
