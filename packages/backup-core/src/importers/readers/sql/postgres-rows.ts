import { BACKSLASH, TAB } from '../../../formats/text/ascii.js';
import { parseHex } from '../../../formats/text/hex.js';
import type { DataType } from '../../../model/data-type.js';
import { BARE_CELL, BLOB_CELL, BOOLEAN_CELL, type CellRun, isWritten, NULL_CELL } from '../../rows/cell-run.js';
import { checkColumnCount } from '../../rows/row-limits.js';
import { isWord } from '../bare-words.js';
import { NO_QUOTE, writeUnescaped } from './sql-escapes.js';

/** Adds the values of one line after `COPY … FROM stdin`. False if one has a wrong escape. */
export function addCopiedValues(run: CellRun, bytes: Buffer, lineStart: number, lineEnd: number): boolean {
  const firstCell = run.cells;
  for (let start = lineStart, end = start; start <= lineEnd; start = ++end) {
    let hasEscapes = false;
    for (; end < lineEnd && bytes[end] !== TAB; end++) {
      if (bytes[end] !== BACKSLASH) continue;
      hasEscapes = true;
      if (end + 1 < lineEnd) end++;
    }
    const first = run.text.length;
    if (!hasEscapes) run.add(BARE_CELL, start, end);
    else if (isWord(bytes, start, end, '\\N')) run.add(NULL_CELL, 0, 0);
    else if (writeUnescaped(run.text, bytes, start, end, NO_QUOTE, 'postgres'))
      run.add(BARE_CELL, first, run.text.length);
    else return false;
    checkColumnCount(run.cells - firstCell);
  }
  return true;
}

/** Reads `t` and `f` in a BOOLEAN column, and `\x00ff` in a BLOB column. */
export function readPostgresWords(run: CellRun, firstCell: number, types: readonly (DataType | undefined)[]): void {
  const { kinds, words, text } = run;
  for (let at = 0; at < types.length; at++) {
    const cell = firstCell + at;
    if ((types[at] !== 'BOOLEAN' && types[at] !== 'BLOB') || !isWritten(kinds[cell])) continue;
    const start = words[2 * cell];
    const end = words[2 * cell + 1];
    const first = text.length;
    if (types[at] === 'BOOLEAN') {
      const isTrue = isWord(text.bytes, start, end, 't');
      if (!isTrue && !isWord(text.bytes, start, end, 'f')) continue;
      kinds[cell] = BOOLEAN_CELL;
      words[2 * cell] = Number(isTrue);
      words[2 * cell + 1] = 0;
    } else if (isWord(text.bytes, start, start + 2, '\\x') && parseHex(text, text.bytes, start + 2, end)) {
      kinds[cell] = BLOB_CELL;
      words[2 * cell] = first;
      words[2 * cell + 1] = text.length;
    }
  }
}
