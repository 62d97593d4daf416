import { type Column, hasValues, sameCell, wordsOf } from '../../model/column.js';
import { describeValue } from '../../model/describe.js';
import { countEqual, valuesIfSparseAndEqual } from '../../model/equal-cells.js';
import { MOST_RANGES, PointTally } from '../../model/point-tally.js';
import type { Both } from '../../util/both.js';
import { CHANGE_KINDS, type ChangeKind, type PointChanges } from './changes.js';

/** What became of a cell. */
const MARKS = { empty: 0, same: 1, added: 2, removed: 3, changed: 4 } as const;

/** Cells that are not of a kind, between two that are. */
interface Gap {
  readonly lastBefore: number;
  readonly firstAfter: number;
  readonly pointsBefore: number;
  readonly width: number;
}

/** Counts the points of one series that were added, removed and changed. Rows come in order of time. */
export class SeriesTally {
  private readonly tallies: Partial<Record<ChangeKind, PointTally>> = {};
  private example: PointChanges['example'];
  /** How many points came before, as far as is needed to tell whether two runs of points touch. */
  private place: number = 0;

  /** Both columns have a cell for each time. */
  add(times: BigInt64Array, { from, to }: Both<Column>): void {
    if (areEqual(from, to, times.length)) {
      if (hasValues(from)) this.skip();
      return;
    }
    const marks = marksOf(from, to, times.length);
    const places = new Int32Array(times.length + 1);
    for (let row = 0; row < times.length; row++) places[row + 1] = places[row] + (marks[row] === MARKS.empty ? 0 : 1);
    for (const kind of CHANGE_KINDS) if (marks.includes(MARKS[kind])) this.addRuns(kind, times, marks, places);
    this.place += places[times.length];
    const row = this.example ? -1 : marks.indexOf(MARKS.changed);
    if (row !== -1)
      this.example = { time: String(times[row]), from: describeValue(from, row), to: describeValue(to, row) };
  }

  /** Passes points that are equal, or were not read. */
  skip(): void {
    this.place++;
  }

  /** Undefined if nothing differs. */
  describe(): PointChanges | undefined {
    const counts = Object.entries(this.tallies).map(([kind, tally]) => [kind, tally.describe()]);
    if (counts.length === 0) return undefined;
    return { ...(Object.fromEntries(counts) as PointChanges), ...(this.example && { example: this.example }) };
  }

  /** However scattered the points are, they go in as a few runs, parted at the widest gaps. */
  private addRuns(kind: ChangeKind, times: BigInt64Array, marks: Uint8Array, places: Int32Array): void {
    const tally = (this.tallies[kind] ??= new PointTally());
    const mark = MARKS[kind];
    const words = wordsOf(times);
    const widest: Gap[] = [];
    let [points, previous, leastWidth] = [0, -1, 0];
    for (let row = 0; row < marks.length; row++) {
      if (marks[row] !== mark) continue;
      const width = previous !== -1 && places[row] > places[previous] + 1 ? distance(words, previous, row) : 0;
      if (width > leastWidth) {
        widest.push({ lastBefore: previous, firstAfter: row, pointsBefore: points, width });
        widest.sort((one, other) => other.width - one.width).splice(MOST_RANGES - 1);
        if (widest.length === MOST_RANGES - 1) leastWidth = widest[widest.length - 1].width;
      }
      previous = row;
      points++;
    }
    const end: Gap = { lastBefore: previous, firstAfter: marks.length, pointsBefore: points, width: 0 };
    let [first, added] = [marks.indexOf(mark), 0];
    for (const gap of [...widest.sort((one, other) => one.firstAfter - other.firstAfter), end]) {
      tally.add({
        points: gap.pointsBefore - added,
        first: times[first],
        last: times[gap.lastBefore],
        start: this.place + places[first],
        end: this.place + places[gap.lastBefore] + 1,
      });
      [first, added] = [gap.firstAfter, gap.pointsBefore];
    }
  }
}

function areEqual(from: Column, to: Column, rows: number): boolean {
  if (from.type !== to.type) return false;
  return valuesIfSparseAndEqual(from, 0, to, 0, rows) !== undefined || countEqual(from, 0, to, 0, rows) === rows;
}

function marksOf(from: Column, to: Column, rows: number): Uint8Array {
  const marks = new Uint8Array(rows);
  const isSame = sameCellTest(from, to);
  for (let row = 0; row < rows; row++) {
    if (from.nulls?.[row]) marks[row] = to.nulls?.[row] ? MARKS.empty : MARKS.added;
    else if (to.nulls?.[row]) marks[row] = MARKS.removed;
    else marks[row] = isSame(row) ? MARKS.same : MARKS.changed;
  }
  return marks;
}

function sameCellTest(from: Column, to: Column): (row: number) => boolean {
  if (from.type !== to.type) return () => false;
  if (from.type !== 'INT64' && from.type !== 'TIMESTAMP') return (row) => sameCell(from, row, to, row);
  // Reading the values would make two bigints for each.
  const [own, other] = [wordsOf(from.values), wordsOf((to as typeof from).values)];
  return (row) => own[2 * row] === other[2 * row] && own[2 * row + 1] === other[2 * row + 1];
}

/** Roughly how far apart two times are, given as rows of `wordsOf(times)`. */
function distance(words: Int32Array, earlier: number, later: number): number {
  return (
    (words[2 * later + 1] - words[2 * earlier + 1]) * 2 ** 32 + ((words[2 * later] >>> 0) - (words[2 * earlier] >>> 0))
  );
}
