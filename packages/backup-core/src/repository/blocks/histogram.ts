import type { Extent } from '../../model/entity.js';
import type { TimeRange } from '../../model/time-set.js';
import { sumOf } from '../../util/collections.js';
import { EVEN, FULLEST } from './shape.js';
import { intervalOf, Steps } from './steps.js';

/** Beyond so many, a step holds enough of them to look even. */
const MOST_LONE_TIMES = 4096;

/** The points of blocks or chunks, spread over equal steps of a range of time. */
export class Histogram {
  private readonly steps: Steps;
  /** Points by time, of extents too short to tell their interval. */
  private readonly lone: Map<number, number> = new Map();
  private shortestInterval: number | undefined;

  constructor(
    private readonly whole: TimeRange,
    steps: number,
  ) {
    this.steps = new Steps(Number(whole.last - whole.first), steps);
  }

  /** `shape` is what `shapeOf` gives. */
  add({ first, last, points }: Extent, rows: number, shape: string = EVEN): void {
    const [from, to] = [Number(first - this.whole.first), Number(last - this.whole.first)];
    if (rows <= 2 || first === last) {
      this.addLone(from, points / 2);
      this.addLone(to, points / 2);
      return;
    }
    const weights = Array.from(shape, (digit) => parseInt(digit, 16));
    const total = sumOf(weights, (weight) => weight);
    const partLength = (to - from) / weights.length;
    const rowPoints = points / rows;
    weights.forEach((weight, part) => {
      const start = from + part * partLength;
      this.steps.spread(start, start + partLength, ((points - rowPoints) * weight) / total);
    });

    // The first and the last row reach half an interval out, which closes the space between two blocks.
    const interval = (partLength * total) / FULLEST / (rows - 1);
    this.steps.spread(from - interval / 2, from, rowPoints / 2);
    this.steps.spread(to, to + interval / 2, rowPoints / 2);
    this.shortestInterval = Math.min(interval, this.shortestInterval ?? Infinity);
  }

  /** The count of each step, such that they come to about so many points. A few points give fractions. */
  scaledTo(points: number): number[] {
    const lone = [...this.lone].sort(([left], [right]) => left - right);
    const clusters = lone.map(([time, count]) => ({ from: time, to: time, count }));
    const spaces = lone.slice(1).map(([time], index) => time - lone[index][0]);
    this.steps.spreadClusters(clusters, this.shortestInterval ?? intervalOf(spaces));
    this.lone.clear();

    const total = sumOf(this.steps.counts, (count) => count);
    return this.steps.counts.map((count) => (total === 0 ? 0 : rounded((count * points) / total)));
  }

  private addLone(time: number, points: number): void {
    const known = this.lone.get(time);
    if (known === undefined && this.lone.size === MOST_LONE_TIMES) this.steps.spread(time, time, points);
    else this.lone.set(time, (known ?? 0) + points);
  }
}

function rounded(count: number): number {
  return count < 100 ? Number(count.toPrecision(3)) : Math.round(count);
}
