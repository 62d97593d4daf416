import { firstPassing } from '../../../util/collections.js';
import { damaged } from '../../../util/errors.js';
import { readSpelledNumber } from '../../values/number-spellings.js';
import { numberText } from './number-cells.js';
import { SharedStrings } from './shared-strings.js';
import { cellsOfSheet, nameOfCell, type SheetCell } from './sheet-cells.js';
import type { Workbook } from './workbook.js';
import { damagedWorkbook } from './zip-file.js';

/** Hardly any text has a tab. One that has the delimiter could not say by its quotes that it is a text. */
export const SHEET_DELIMITER = '\t';
const PIECE_CHARACTERS = 64 * 1024;

/** One sheet as CSV, with a record for each row from the first that has a cell. */
export class SheetText {
  /** For each row with line breaks in its cells: the line after it, and how many such breaks lie before that line. */
  private readonly linesAfterBreaks: number[] = [];
  private readonly breakCounts: number[] = [];
  private rowsAbove: number = 0;
  private readonly remarks: Set<string> = new Set();

  constructor(
    private readonly workbook: Workbook,
    private readonly part: string,
    private readonly notify: (remark: string) => void,
  ) {}

  async *chunks(): AsyncGenerator<Buffer> {
    const strings = new SharedStrings(this.workbook.zip, this.workbook.sharedStringsPart);
    let [row, column, width, breaks, text] = [0, 1, 1, 0, ''];
    // A row ends with as many cells as the widest so far, which is at least the header.
    const rowEnd = (): string => `${SHEET_DELIMITER.repeat(width - column)}\n`;
    try {
      for await (const cells of cellsOfSheet(this.workbook.zip, this.part)) {
        await strings.readUpTo(lastSharedString(cells));
        for (const cell of cells) {
          if (row === 0) [row, this.rowsAbove] = [cell.row, cell.row - 1];
          if (cell.row > row) {
            text += rowEnd() + '\n'.repeat(cell.row - row - 1);
            [row, column] = [cell.row, 1];
          }
          const written = this.written(cell, strings);
          if (written.includes('\n')) this.noteBreaks(row, (breaks += written.split('\n').length - 1));
          text += SHEET_DELIMITER.repeat(cell.column - column) + written;
          column = cell.column;
          width = Math.max(width, column);
          if (text.length < PIECE_CHARACTERS) continue;
          yield Buffer.from(text);
          text = '';
        }
      }
      // Only their end shows whether the texts were sound.
      await strings.readUpTo(Infinity);
      yield Buffer.from(text + rowEnd());
    } finally {
      await strings.close();
    }
  }

  /** The row of the sheet that starts on a line of its CSV, which has been read that far. */
  rowOfLine(line: number): number {
    const { linesAfterBreaks: lines, breakCounts } = this;
    const before = firstPassing(0, lines.length, (at) => lines[at] > line);
    return this.rowsAbove + line - (before === 0 ? 0 : breakCounts[before - 1]);
  }

  private noteBreaks(row: number, breaks: number): void {
    // A later reading meets the same ones.
    if (breaks <= (this.breakCounts.at(-1) ?? 0)) return;
    this.linesAfterBreaks.push(row - this.rowsAbove + breaks + 1);
    this.breakCounts.push(breaks);
  }

  private written(cell: SheetCell, strings: SharedStrings): string {
    const { type, stored } = cell;
    if (cell.hasFormula) this.checkCalculated(cell);
    switch (type) {
      case 'n':
        return this.writtenNumber(cell);
      case 's':
        return this.writtenText(cell, strings.at(Number(stored)));
      case 'b':
        return String(stored === '1' || stored === 'true');
      case 'e':
        this.noteOnce(cell, 'hold errors, like #N/A or #DIV/0!, and were taken as empty');
        return '';
      default:
        return this.writtenText(cell, stored);
    }
  }

  /** A program that writes formulas and cannot calculate them leaves no result, or 0. */
  private checkCalculated(cell: SheetCell): void {
    const isLacking = cell.stored === '' ? cell.type !== 'str' : cell.stored === '0' && this.workbook.isUncalculated;
    if (!isLacking) return;
    throw damaged(
      `the formula in ${nameOfCell(cell)} has never been calculated`,
      'Open the workbook in a spreadsheet program, have it calculate, and save it.',
    );
  }

  private writtenNumber(cell: SheetCell): string {
    const { meanings, dateSystem } = this.workbook;
    const stored = cell.stored.trim();
    const text = stored && numberText(stored, meanings.at(cell.style) ?? 'number', dateSystem);
    if (text === undefined) throw damagedWorkbook(`${nameOfCell(cell)} should hold a number`);
    return text;
  }

  /** Quotes keep a text from being read as a number or a boolean. Words such as `n/a` stay bare, and may mark a gap. */
  private writtenText(cell: SheetCell, text: string): string {
    const isNumber =
      /\d/.test(text) && !/[a-df-z]/i.test(text) && Object.values(readSpelledNumber(text.trim())).some(Boolean);
    if (isNumber && !/^0\d/.test(text))
      this.noteOnce(cell, 'hold numbers as text, which makes a column TEXT unless --types gives it another type');
    return isNumber || /["\t\r\n]|^\s*(?:true|false)\s*$/i.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  private noteOnce(cell: SheetCell, remark: string): void {
    if (this.remarks.has(remark)) return;
    this.remarks.add(remark);
    this.notify(`cells such as ${nameOfCell(cell)} ${remark}`);
  }
}

function lastSharedString(cells: readonly SheetCell[]): number {
  let last = -1;
  for (const { type, stored } of cells) if (type === 's') last = Math.max(last, Number(stored));
  return last;
}
