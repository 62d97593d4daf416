import { TextJoiner } from '../../rows/long-text.js';
import type { CsvRecord } from './quoted-csv.js';
import { checkColumnCount, splitCells } from '../../rows/row-limits.js';
import { type CutRecord, endOfLine, wholeLines } from '../../rows/text-input.js';

const ESCAPES: Readonly<Partial<Record<string, string>>> = {
  ',': ',',
  '\\': '\\',
  n: '\n',
  r: '\r',
  t: '\t',
  b: '\b',
  f: '\f',
};

/**
 * Cuts the CSV of the official tools and of the Java backup tool. A record is one line, split at the commas that no
 * backslash escapes. Text has a quote at each end, and the quotes inside it are left as they are.
 */
export const backslashCsv: CutRecord<CsvRecord> = wholeLines((text, start) => {
  const ends = endOfLine(text, start);
  const line = text.slice(start, ends[0]);
  const { cells, fault } = line.includes('\\')
    ? splitEscaped(line)
    : { cells: splitCells(line, ','), fault: undefined };
  const quoted: boolean[] = [];
  let isUnpaired = false;
  if (line.includes('"')) {
    cells.forEach((cell, index) => {
      if (!cell.startsWith('"')) return;
      if (cell.length > 1 && cell.endsWith('"')) [cells[index], quoted[index]] = [cell.slice(1, -1), true];
      else isUnpaired = true;
    });
  }
  return {
    end: ends[1],
    record: { cells, quoted, fault: (isUnpaired as boolean) ? 'a quote is never closed' : fault },
  };
});

function splitEscaped(line: string): { cells: string[]; fault: string | undefined } {
  const cells: string[] = [];
  let fault: string | undefined;
  const cell = new TextJoiner();
  let from = 0;
  for (let at = 0; at < line.length; at++) {
    if (line[at] === ',') {
      cells.push(cell.take(line.slice(from, at)));
      checkColumnCount(cells.length + 1);
      from = at + 1;
    } else if (line[at] === '\\') {
      const meant = ESCAPES[line.charAt(at + 1)];
      if (meant === undefined) fault = `${line.slice(at, at + 2)} is not an escape`;
      cell.add(line.slice(from, at) + (meant ?? ''));
      from = ++at + 1;
    }
  }
  cells.push(cell.take(line.slice(from)));
  return { cells, fault };
}
