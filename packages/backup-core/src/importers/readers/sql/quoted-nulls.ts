import { damaged } from '../../../util/errors.js';
import { type CellRun, NULL_CELL, TEXT_CELL } from '../../rows/cell-run.js';
import { isIgnored } from '../../rows/layout.js';
import type { ReadSettings, RowLayout, RowReader } from '../../rows/rows.js';
import { isWord } from '../bare-words.js';

// The official exporter puts quotes around every cell of a text column, so a text without a value becomes "null".

function isQuotedNull({ kinds, words, text }: CellRun, cell: number): boolean {
  return kinds[cell] === TEXT_CELL && isWord(text.bytes, words[2 * cell], words[2 * cell + 1], 'null');
}

/** The number of its cells, or 0 if they are not known. */
function widthOf(run: CellRun, row: number): number {
  return run.faults.size > 0 && run.faults.has(row) ? 0 : (run.layouts[row]?.names.length ?? 0);
}

/** A row has a value, so a "null" that is its only candidate is text. */
function isAmbiguous(run: CellRun, firstCell: number, width: number): boolean {
  const timeAndOne = 2;
  let values = 0;
  let hasQuotedNull = false;
  for (let cell = firstCell; cell < firstCell + width; cell++) {
    if (run.kinds[cell] !== NULL_CELL) values++;
    hasQuotedNull ||= isQuotedNull(run, cell);
  }
  return hasQuotedNull && values > timeAndOne;
}

/** Finds out whether a script says what its quoted nulls mean. */
export class QuotedNulls {
  /** By column: the first line with an ambiguous one. */
  private readonly ambiguous: Map<string, number> = new Map();
  /** Columns with a bare null, whose writer therefore tells the two apart. */
  private readonly settled: Set<string> = new Set();
  /** The layout of the last row, and those of its cells that are among the settled. */
  private layout: RowLayout | undefined;
  private isSettled: boolean[] = [];

  add(run: CellRun): void {
    for (let row = 0; row < run.rows; row++) {
      const layout = run.layouts[row];
      if (!layout) continue;
      if (layout !== this.layout) [this.layout, this.isSettled] = [layout, []];
      const firstCell = run.firstCellOf(row);
      const width = widthOf(run, row);
      const isRowAmbiguous = isAmbiguous(run, firstCell, width);
      for (let at = 0; at < width; at++) {
        const name = layout.names[at];
        if (run.kinds[firstCell + at] === NULL_CELL && !this.isSettled[at]) {
          this.settled.add(name);
          this.isSettled[at] = true;
        } else if (isRowAmbiguous && isQuotedNull(run, firstCell + at) && !this.ambiguous.has(name))
          this.ambiguous.set(name, run.lineOf(row));
      }
    }
  }

  checkSettled(settings: ReadSettings): void {
    for (const [name, line] of this.ambiguous) {
      if (this.settled.has(name) || isIgnored([name], undefined, settings)) continue;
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
          const firstCell = run.firstCellOf(row);
          const width = widthOf(run, row);
          if (!isAmbiguous(run, firstCell, width)) continue;
          for (let cell = firstCell; cell < firstCell + width; cell++)
            if (isQuotedNull(run, cell)) run.kinds[cell] = NULL_CELL;
        }
        yield run;
      }
    },
  };
}
