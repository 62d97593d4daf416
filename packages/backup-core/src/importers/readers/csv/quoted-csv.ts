import { TextJoiner } from '../../rows/long-text.js';
import { checkColumnCount, splitCells } from '../../rows/row-limits.js';
import { type CutRecord, endOfLine, wholeLines } from '../../rows/text-input.js';

export interface CsvRecord {
  /** Without their quotes and escapes. */
  readonly cells: readonly string[];
  /** True at each cell that stood in quotes. */
  readonly quoted: readonly (boolean | undefined)[];
  /** Why the record breaks the rules of its dialect. */
  readonly fault?: string;
}

export interface CsvMarks {
  readonly delimiter: string;
  readonly quote: string;
  readonly escape: string;
}

/** Cuts RFC 4180 records. It also takes any line end, spaces around quotes, and a quote inside a bare cell. */
export function quotedCsv(marks: CsvMarks): CutRecord<CsvRecord> {
  const { delimiter, quote } = marks;
  const skipSpaces = (text: string, at: number): number => {
    while (text[at] === ' ' && delimiter !== ' ') at++;
    return at;
  };
  return wholeLines((text, start, isLast) => {
    let line = endOfLine(text, start);
    const first = text.slice(start, line[0]);
    if (!first.includes(quote)) return { end: line[1], record: { cells: splitCells(first, delimiter), quoted: [] } };

    const [firstEnd, cells, quoted] = [line[1], [] as string[], [] as boolean[]];
    // A broken record costs one line: the lines that a stray quote swallowed are read again.
    const broken = (fault: string): ReturnType<CutRecord<CsvRecord>> => ({
      end: firstEnd,
      record: { cells, quoted, fault },
    });
    for (let at = start; ; at += delimiter.length) {
      const opening = skipSpaces(text, at);
      if (text[opening] === quote) {
        const cell = readQuoted(text, opening + 1, marks);
        if (!cell) return isLast ? broken('a quote is never closed') : undefined;
        if (cell.end > line[0]) line = endOfLine(text, cell.end);
        quoted[cells.length] = true;
        cells.push(cell.value);
        at = skipSpaces(text, cell.end);
        if (at < line[0] && !text.startsWith(delimiter, at)) return broken('text follows a closing quote');
      } else {
        const from = at;
        while (at < line[0] && !text.startsWith(delimiter, at)) at++;
        cells.push(text.slice(from, at));
      }
      checkColumnCount(cells.length);
      if (at >= line[0]) return { end: line[1], record: { cells, quoted } };
    }
  });
}

function readQuoted(
  text: string,
  start: number,
  { quote, escape }: CsvMarks,
): { value: string; end: number } | undefined {
  let value: TextJoiner | undefined;
  for (let from = start, at = start; at < text.length; at++) {
    if (text[at] === escape && (text[at + 1] === quote || text[at + 1] === escape)) {
      value ??= new TextJoiner();
      value.add(text.slice(from, at));
      from = ++at;
    } else if (text[at] === quote) {
      const last = text.slice(from, at);
      return { value: value ? value.take(last) : last, end: at + 1 };
    }
  }
  return undefined;
}
