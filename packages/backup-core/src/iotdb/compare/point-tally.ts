import type { DifferingPoints } from '../../model/difference.js';
import { later, type TimeRange } from '../../model/time-set.js';

const MOST_RANGES = 4;

/** Points with no sound row between them. */
export interface PointRun extends TimeRange {
  readonly points: number;
  /** Where it lies among the source's rows of the device, which tells whether two stretches touch. */
  readonly start: number;
  readonly end: number;
}

/** Counts points of one device, and keeps a few ranges of time that hold them all. */
export class PointTally {
  points: number = 0;
  private stretches: PointRun[] = [];

  add(stretch: PointRun): void {
    this.points += stretch.points;
    const sorted = [...this.stretches, stretch].sort((left, right) => Number(left.first - right.first));
    this.stretches = [];
    for (const next of sorted) {
      const previous = this.stretches.at(-1);
      if (previous && next.start <= previous.end) this.stretches[this.stretches.length - 1] = join(previous, next);
      else this.stretches.push(next);
    }
    if (this.stretches.length > MOST_RANGES) this.joinNearest();
  }

  addAll(other: PointTally): void {
    for (const stretch of other.stretches) this.add(stretch);
  }

  /** Undefined if there are none. */
  describe(): DifferingPoints | undefined {
    if (this.points === 0) return undefined;
    const ranges = this.stretches.map(({ first, last }) => ({ first: String(first), last: String(last) }));
    return { points: this.points, ranges };
  }

  private joinNearest(): void {
    const { stretches } = this;
    const gapAfter = (index: number): bigint => stretches[index + 1].first - stretches[index].last;
    let nearest = 0;
    for (let index = 1; index + 1 < stretches.length; index++) if (gapAfter(index) < gapAfter(nearest)) nearest = index;
    stretches.splice(nearest, 2, join(stretches[nearest], stretches[nearest + 1]));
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
