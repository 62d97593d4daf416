import { damaged } from '../../../util/errors.js';
import type { Cell, Row, RowReader } from '../../rows/rows.js';

// The official exporter puts quotes around every cell of a text column, so a text without a value becomes "null".

function isQuotedNull(cell: Cell): boolean {
  return typeof cell === 'object' && cell?.type === 'TEXT' && cell.value === 'null';
}

/** A row has a value, so a "null" that is its only candidate is text. */
function isAmbiguous({ cells }: Pick<Row, 'cells'>): boolean {
  const timeAndOne = 2;
  return cells.some(isQuotedNull) && cells.filter((cell) => cell !== null).length > timeAndOne;
}

/** Finds out whether a script says what its quoted nulls mean. */
export class QuotedNulls {
  /** By column: the first line with an ambiguous one. */
  private readonly ambiguous: Map<string, number> = new Map();
  /** Columns with a bare null, whose writer therefore tells the two apart. */
  private readonly settled: Set<string> = new Set();

  add(row: Row): void {
    const isRowAmbiguous = isAmbiguous(row);
    for (const { columns } of row.layout.groups) {
      for (const { name, cell } of columns) {
        if (row.cells[cell] === null) this.settled.add(name);
        else if (isRowAmbiguous && isQuotedNull(row.cells[cell]) && !this.ambiguous.has(name))
          this.ambiguous.set(name, row.line);
      }
    }
  }

  checkSettled(): void {
    for (const [name, line] of this.ambiguous) {
      if (this.settled.has(name)) continue;
      throw damaged(
        `line ${line}: ${name} is "null", which the official exporter writes both for no value and for that text`,
        'Give --dialect null-missing or --dialect null-text, or export again as CSV, which tells them apart.',
      );
    }
  }
}

export function withoutQuotedNulls(reader: RowReader): RowReader {
  return {
    async *runs(typeOf) {
      for await (const run of reader.runs(typeOf)) {
        for (let row = 0; row < run.rows; row++) {
          const cells = run.cellsOf(row);
          if (!isAmbiguous({ cells })) continue;
          for (const [at, cell] of cells.entries())
            if (isQuotedNull(cell)) run.setCell(run.firstCellOf(row) + at, null);
        }
        yield run;
      }
    },
  };
}
