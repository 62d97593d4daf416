import type { Extent } from '../../model/entity.js';
import type { TimeRange } from '../../model/time-set.js';
import { sumOf } from '../../util/collections.js';

/** Points, spread over equal steps of a range of time. */
export class Histogram {
  private readonly counts: number[];
  private readonly stepsPerTick: number;

  constructor(
    private readonly whole: TimeRange,
    steps: number,
  ) {
    this.counts = new Array<number>(steps).fill(0);
    this.stepsPerTick = steps / Number(whole.last - whole.first + 1n);
  }

  /** `shape` has a hex digit for each equal part of the extent, as `shapeOf` gives. */
  add({ first, last, points }: Extent, shape: string): void {
    const weights = Array.from(shape, (digit) => parseInt(digit, 16));
    const total = sumOf(weights, (weight) => weight);
    const start = Number(first - this.whole.first) * this.stepsPerTick;
    const length = (Number(last - first + 1n) * this.stepsPerTick) / weights.length;
    weights.forEach((weight, part) => this.spread(start + part * length, length, (points * weight) / total));
  }

  /** The count of each step, such that they come to about so many points. */
  scaledTo(points: number): number[] {
    const total = sumOf(this.counts, (count) => count);
    return this.counts.map((count) => (total === 0 ? 0 : Math.round((count * points) / total)));
  }

  /** `start` and `length` are in steps. */
  private spread(start: number, length: number, points: number): void {
    const { counts } = this;
    const clamp = (step: number): number => Math.max(0, Math.min(counts.length - 1, step));
    const [first, last] = [clamp(Math.floor(start)), clamp(Math.ceil(start + length) - 1)];
    if (last <= first) {
      counts[first] += points;
      return;
    }
    for (let step = first; step <= last; step++)
      counts[step] += (points * (Math.min(step + 1, start + length) - Math.max(step, start))) / length;
  }
}
