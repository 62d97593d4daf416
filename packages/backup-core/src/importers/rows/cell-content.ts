import { cellText } from '../values/cell-conversion.js';
import { type DateParts, isTimeOfDay, matchDate, monthNumber } from '../values/date-spellings.js';
import { isMissingWord, readSpelledNumber } from '../values/number-spellings.js';
import { parseNodes } from './path-nodes.js';
import type { Cell, InputField } from './rows.js';

/** What a cell looks like. A moment is a date with a time of day; a large number could count from 1970. */
export type Content = 'moment' | 'date' | 'time of day' | 'large number' | 'number' | 'word' | 'nothing';

const LEAST_LARGE = 1e8;

/** `pattern` is the user's spelling of dates. */
export function contentOf(cell: Cell | undefined, pattern?: RegExp): Content {
  if (cell === null || cell === undefined) return 'nothing';
  if (typeof cell !== 'string' && cell.type === 'INSTANT') return 'moment';
  const text = cellText(cell).trim();
  if (isMissingWord(text)) return 'nothing';
  if (text.length > 80 || !/\d/.test(text)) return 'word';
  const parts = matchDate(text, pattern)?.groups as DateParts | undefined;
  if (parts && isLikelyDate(parts)) return parts.hour === undefined ? 'date' : 'moment';
  if (isTimeOfDay(text)) return 'time of day';
  const readings = readSpelledNumber(text);
  const plain = readings['.'] ?? readings[','];
  if (plain === undefined) return 'word';
  return Math.abs(Number(plain)) >= LEAST_LARGE ? 'large number' : 'number';
}

export function isDated(content: Content): boolean {
  return content === 'moment' || content === 'date';
}

export function isNumeric(content: Content): boolean {
  return content === 'number' || content === 'large number';
}

function isLikelyDate({ month, day, first, second }: DateParts): boolean {
  const monthPart = month === undefined ? Math.min(Number(first), Number(second)) : monthNumber(month);
  return monthPart >= 1 && monthPart <= 12 && Number(day ?? second) <= 31;
}

/** Whether a column says which device each row is of, as in our own files and in the official exporter's. */
export function namesDevices({ nodes, sample }: InputField): boolean {
  return /^device$/i.test(nodes.join('.')) && parseNodes(cellText(sample ?? '')) !== undefined;
}
