import type { DifferingPoints } from './difference.js';
import { later, type TimeRange } from './time-set.js';

export const MOST_RANGES = 4;

/** Points with no sound row between them. */
export interface PointRun extends TimeRange {
  readonly points: number;
  /** Where it lies among the source's rows of the device, which tells whether two runs touch. */
  readonly start: number;
  readonly end: number;
}

/** Counts points of one device, and keeps a few ranges of time that hold them all. */
export class PointTally {
  points: number = 0;
  private runs: PointRun[] = [];

  add(run: PointRun): void {
    this.points += run.points;
    const sorted = [...this.runs, run].sort((left, right) => Number(left.first - right.first));
    this.runs = [];
    for (const next of sorted) {
      const previous = this.runs.at(-1);
      if (previous && next.start <= previous.end) this.runs[this.runs.length - 1] = join(previous, next);
      else this.runs.push(next);
    }
    if (this.runs.length > MOST_RANGES) this.joinNearest();
  }

  addAll(other: PointTally): void {
    for (const run of other.runs) this.add(run);
  }

  /** Undefined if there are none. */
  describe(): DifferingPoints | undefined {
    if (this.points === 0) return undefined;
    const ranges = this.runs.map(({ first, last }) => ({ first: String(first), last: String(last) }));
    return { points: this.points, ranges };
  }

  private joinNearest(): void {
    const { runs } = this;
    const gapAfter = (index: number): bigint => runs[index + 1].first - runs[index].last;
    let nearest = 0;
    for (let index = 1; index + 1 < runs.length; index++) if (gapAfter(index) < gapAfter(nearest)) nearest = index;
    runs.splice(nearest, 2, join(runs[nearest], runs[nearest + 1]));
  }
}

function join(one: PointRun, next: PointRun): PointRun {
  return {
    points: one.points + next.points,
    first: one.first,
    last: later(one.last, next.last),
    start: Math.min(one.start, next.start),
    end: Math.max(one.end, next.end),
  };
}
