import { BACKSLASH, byteSet, COMMA, QUOTE } from '../../../formats/text/ascii.js';
import { type CellRun, TEXT_CELL } from '../../rows/cell-run.js';
import { checkColumnCount } from '../../rows/row-limits.js';
import { addBareCell, CsvCutter, isLineEnd } from './csv-cutter.js';

const STOPS = byteSet(',\\\r\n');
const ESCAPES: ReadonlyMap<number, number> = new Map(
  [',,', '\\\\', 'n\n', 'r\r', 't\t', 'b\b', 'f\f'].map((pair) => [pair.charCodeAt(0), pair.charCodeAt(1)]),
);

/**
 * Cuts the CSV of the official tools and of the Java backup tool. A record is one line, split at the commas that no
 * backslash escapes. Text has a quote at each end, and the quotes inside it are left as they are.
 */
export class BackslashCsv extends CsvCutter {
  cut(run: CellRun, bytes: Buffer, start: number): number {
    const firstCell = run.cells;
    const size = bytes.length;
    for (let at = start; ; at++) {
      const from = at;
      while (at < size && STOPS[bytes[at]] === 0) at++;
      if (at < size && bytes[at] === BACKSLASH) {
        const unescapedStart = run.text.length;
        at = this.unescape(run, bytes, from);
        this.addCell(run, unescapedStart, run.text.length);
      } else this.addCell(run, from, at);
      checkColumnCount(run.cells - firstCell);
      if (at === size || bytes[at] !== COMMA) return at;
    }
  }

  /** Adds a cell to the run's text, and gives its end. */
  private unescape({ text }: CellRun, bytes: Buffer, start: number): number {
    let at = start;
    for (; at < bytes.length && bytes[at] !== COMMA && !isLineEnd(bytes[at]); at++) {
      const meant = bytes[at] === BACKSLASH ? ESCAPES.get(bytes[at + 1]) : bytes[at];
      if (meant === undefined)
        this.fault ??= `${/^.{1,2}/u.exec(bytes.toString('utf8', at, at + 5))?.[0] ?? ''} is not an escape`;
      else if (bytes[at] === BACKSLASH) at++;
      text.byte(meant ?? BACKSLASH);
    }
    return at;
  }

  private addCell(run: CellRun, start: number, end: number): void {
    const { bytes } = run.text;
    const opensQuote = start < end && bytes[start] === QUOTE;
    if (opensQuote && end - start > 1 && bytes[end - 1] === QUOTE) {
      run.add(TEXT_CELL, start + 1, end - 1);
      this.hasQuotes = true;
      return;
    }
    if (opensQuote) this.fault = 'a quote is never closed';
    addBareCell(run, start, end);
  }
}
