import { type Attributes, CellText, parseInSteps, type XmlHandler } from './xml-parts.js';
import type { WorkbookZip } from './zip-file.js';

const MOST_COLUMNS = 16_384;
/** Excel stops at 1,048,576, and LibreOffice here. */
const MOST_ROWS = 1 << 24;
const LETTER_A = 65;

/** A cell that has a value or a formula. */
export interface SheetCell {
  /** Both from 1. */
  readonly row: number;
  readonly column: number;
  /** As the file has it: `n` for a number, `s` for the number of a shared string, `e` for an error, and so on. */
  readonly type: string;
  readonly style: number;
  readonly stored: string;
  readonly hasFormula: boolean;
}

/** Such as `C7`. */
export function nameOfCell({ row, column }: Pick<SheetCell, 'row' | 'column'>): string {
  let letters = '';
  for (let left = column; left > 0; left = Math.floor((left - 1) / 26))
    letters = String.fromCharCode(LETTER_A + ((left - 1) % 26)) + letters;
  return `${letters}${row}`;
}

function columnOf(cellName: string): number {
  let column = 0;
  for (let at = 0; cellName.charCodeAt(at) >= LETTER_A; at++) column = 26 * column + (cellName.charCodeAt(at) & 31);
  return column;
}

/** A row or a cell that does not say where it is follows the last. */
class CellGatherer implements XmlHandler {
  readonly cells: SheetCell[] = [];
  private readonly content: CellText = new CellText();
  private isInData: boolean = false;
  private row: number = 0;
  private column: number = 0;
  private attributes: Attributes = {};
  private hasFormula: boolean = false;

  open(name: string, attributes: () => Attributes): void {
    if (!this.isInData) this.isInData = name === 'sheetData';
    else if (name === 'c') this.beginCell(attributes());
    else if (name === 'row') this.beginRow(attributes());
    else if (name === 'f') this.hasFormula = true;
    else this.content.open(name);
  }

  text(text: string): void {
    this.content.add(text);
  }

  close(name: string): void {
    this.content.close(name);
    if (name === 'sheetData') this.isInData = false;
    if (name !== 'c' || !this.isInData) return;
    const { row, column, attributes, hasFormula } = this;
    const stored = this.content.take();
    if (stored === '' && !hasFormula) return;
    this.cells.push({ row, column, type: attributes.t ?? 'n', style: Number(attributes.s ?? 0), stored, hasFormula });
  }

  private beginRow({ r }: Attributes): void {
    const row = r === undefined ? this.row + 1 : Number(r);
    if (!(Number.isInteger(row) && row > this.row && row <= MOST_ROWS))
      throw new Error(`row ${row} follows row ${this.row}`);
    this.row = row;
    this.column = 0;
  }

  private beginCell(attributes: Attributes): void {
    const column = attributes.r === undefined ? this.column + 1 : columnOf(attributes.r);
    if (column <= this.column || column > MOST_COLUMNS || this.row === 0)
      throw new Error(`a cell of row ${this.row} is out of place`);
    this.column = column;
    this.attributes = attributes;
    this.hasFormula = false;
  }
}

/** The cells of a sheet by rows, some at a time. */
export async function* cellsOfSheet(zip: WorkbookZip, part: string): AsyncGenerator<SheetCell[]> {
  for await (const { cells } of parseInSteps(zip, part, new CellGatherer()))
    if (cells.length > 0) yield cells.splice(0);
}
