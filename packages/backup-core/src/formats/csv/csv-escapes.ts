import { isUtf8 } from 'node:buffer';
import { APOSTROPHE, byteSet } from '../text/ascii.js';

/** Stands before each byte of a BLOB, as DuckDB spells one. It would take `0x…` for an integer. */
export const BLOB_BYTE_PREFIX: Buffer = Buffer.from('\\x');
/** Stands before the number of a DATE that is in no calendar. */
export const ODD_DATE_PREFIX: Buffer = Buffer.from('int:');
/** By first byte: the UTF-8 text for which `escapeCsvText` is worth calling. 0xEF starts the full-width signs. */
export const MAY_NEED_ESCAPE = byteSet("'=+-@\t\r\n \xef");

const FORMULA = /^(?:[\t\r]|[ \t\r\n]*[=+\-@＝＋－＠])/;
const SIGNED_NUMBER = /^[+-]\d+(?:\.\d+)?$/;
const HEX_MARK = 'hex:';
const HEX = /^hex:[\dA-F]+$/;

function isFormula(text: string): boolean {
  return FORMULA.test(text) && !SIGNED_NUMBER.test(text);
}

function isHex(text: string): boolean {
  return text.length % 2 === 0 && HEX.test(text);
}

function splitApostrophes(text: Buffer): [count: number, rest: string] {
  let count = 0;
  while (text[count] === APOSTROPHE) count++;
  return [count, text.toString('utf8', count)];
}

/**
 * What a cell holds for this text, or undefined if that is the text itself. A formula gets an apostrophe before it,
 * bytes that are not UTF-8 become `'hex:FF00`, and text that looks like either escape gets one more apostrophe.
 */
export function escapeCsvText(text: Buffer): Buffer | undefined {
  if (!isUtf8(text)) return Buffer.from(`'${HEX_MARK}${text.toString('hex').toUpperCase()}`);
  const [apostrophes, rest] = splitApostrophes(text);
  return isFormula(rest) || (apostrophes > 0 && isHex(rest)) ? Buffer.concat([Buffer.of(APOSTROPHE), text]) : undefined;
}

/** The text that a cell or a header name stands for, once its quotes are off. Only one that starts with `'` changes. */
export function unescapeCsvText(cell: Buffer): Buffer {
  if (cell[0] !== APOSTROPHE) return cell;
  const [apostrophes, rest] = splitApostrophes(cell);
  if (isHex(rest)) return apostrophes === 1 ? Buffer.from(rest.slice(HEX_MARK.length), 'hex') : cell.subarray(1);
  return isFormula(rest) ? cell.subarray(1) : cell;
}
