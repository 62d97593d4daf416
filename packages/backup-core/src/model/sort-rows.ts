import { countBelow } from '../util/collections.js';
import { type Batch, takeBatchRows } from './batch.js';
import { cellsOf, NO_ROW, takeRows } from './column-rows.js';
import { type Column, hasValues, nullColumnsOf, nullCount, sameCell, wordsOf } from './column.js';
import { orderOfRows } from './device-rows.js';
import { compareTimes } from './row-key.js';
import { isSparse, isWide, type SparseCells } from './sparse-cells.js';
import { columnOfCells } from './spread-column.js';

/** Of two rows with one time and different values: which to keep, or that the later one is a bad row. */
export type RepeatedTimes = 'first' | 'last' | 'refuse';

export const REPEATED_TIMES_HINT =
  'If a column tells the rows apart, give it to --series-column, or import with --table db.t --types COLUMN=TAG. Otherwise --if-exists overwrite takes the later row, and --if-exists keep the earlier.';

/** It gets rows of the batch as that was given. */
type Objection = (row: number, earlierRow: number, column: number) => void;

/**
 * What to do when two rows of one key have different values in a column: keep the first value, keep the last, or leave
 * out the whole of the later row and tell this function.
 */
export type OnContradiction = 'first' | 'last' | Objection;

/** Sorts rows by tags and time, and makes one row of those that have the same key. Empty cells cost it nothing. */
export function sortAndMerge(given: Batch, onContradiction: OnContradiction): Batch {
  const { starts, origins } = orderOfRows(given, 'by tags');
  if (!origins) return given;
  const merge = new KeyMerge(given, starts, origins);
  let columns = merge.columns(onContradiction === 'last' ? 'last' : 'first');
  if (typeof onContradiction === 'function' && merge.leaveOutContradictions(onContradiction))
    columns = merge.columns('first');
  return { ...takeBatchRows({ ...given, columns: [] }, merge.firsts), columns };
}

class KeyMerge {
  /** For each merged row, the first given row that has its key. */
  readonly firsts: Int32Array;
  /** For each given row, its merged row. */
  private readonly targets: Int32Array;
  /** While a column is merged: for each merged row, the cell that has its value. */
  private readonly picks: Int32Array;
  /** The columns in which two rows of one key differ. */
  private readonly contested: Map<number, SparseCells> = new Map();

  constructor(
    private readonly given: Batch,
    starts: Int32Array,
    private readonly origins: Int32Array,
  ) {
    const words = wordsOf(given.times);
    const firsts = new Int32Array(origins.length);
    this.targets = new Int32Array(origins.length);
    let count = 0;
    for (let device = 1; device < starts.length; device++) {
      for (let at = starts[device - 1]; at < starts[device]; at++) {
        if (at === starts[device - 1] || compareTimes(words, origins[at - 1], words, origins[at]) !== 0)
          firsts[count++] = origins[at];
        this.targets[origins[at]] = count - 1;
      }
    }
    this.firsts = firsts.subarray(0, count);
    this.picks = new Int32Array(count).fill(NO_ROW);
  }

  columns(winner: 'first' | 'last'): Column[] {
    const { given, firsts, origins } = this;
    const nullOf = nullColumnsOf(firsts.length);
    return given.columns.map((column, index) => {
      if (!hasValues(column)) return nullOf(column.type);
      if (firsts.length === origins.length && nullCount(column) === 0) return takeRows(column, firsts);
      return columnOfCells(this.mergeCells(cellsOf(column), index, winner), isWide(given.entity));
    });
  }

  /** Says whether there were any. */
  leaveOutContradictions(object: Objection): boolean {
    const { origins, targets, contested } = this;
    if (contested.size === 0) return false;
    const columns = [...contested];
    // For each of those columns, the cell that the current key has so far.
    const kept = new Int32Array(columns.length);
    let key = NO_ROW;
    for (const row of origins) {
      if (targets[row] !== key) kept.fill(NO_ROW);
      key = targets[row];
      const own = columns.map(([, cells]) => cellAt(cells, row));
      const clash = columns.findIndex(
        ([, { filled }], at) =>
          own[at] !== NO_ROW && kept[at] !== NO_ROW && !sameCell(filled, kept[at], filled, own[at]),
      );
      if (clash === -1) own.forEach((cell, at) => (kept[at] = kept[at] === NO_ROW ? cell : kept[at]));
      else {
        const [index, { places }] = columns[clash];
        targets[row] = NO_ROW;
        object(row, places[kept[clash]], index);
      }
    }
    return true;
  }

  private mergeCells(cells: SparseCells, index: number, winner: 'first' | 'last'): SparseCells {
    const { targets, picks } = this;
    const { filled } = cells;
    const rows = new Int32Array(cells.places.length);
    let count = 0;
    for (let cell = 0; cell < rows.length; cell++) {
      const row = targets[cells.places[cell]];
      if (row === NO_ROW) continue;
      if (picks[row] === NO_ROW) {
        rows[count++] = row;
        picks[row] = cell;
      } else if (winner === 'last') picks[row] = cell;
      else if (!sameCell(filled, picks[row], filled, cell)) this.contested.set(index, cells);
    }
    const places = rows.subarray(0, count);
    if (isSparse(count, picks.length)) places.sort();
    else for (let row = 0, at = 0; at < count; row++) if (picks[row] !== NO_ROW) places[at++] = row;
    const taken = new Int32Array(count);
    for (let at = 0; at < count; at++) {
      taken[at] = picks[places[at]];
      picks[places[at]] = NO_ROW;
    }
    return { rows: picks.length, places, filled: takeRows(filled, taken) };
  }
}

function cellAt({ places }: SparseCells, row: number): number {
  const cell = countBelow(places, row);
  return places[cell] === row ? cell : NO_ROW;
}
