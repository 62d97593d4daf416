import { PointTally, type PointRun } from '../../model/point-tally.js';

/**
 * The points of one device that only one side has. Those after the other side's last point are what a writer appends.
 * Which point is the last shows only at the end, so they wait in their track: a series, or a table's device.
 */
export class OneSidedPoints {
  /** The other side has a later point in their track. */
  readonly within: PointTally = new PointTally();
  /** So near the time of the reading, or after it, that a writer may have brought them late. */
  readonly recent: PointTally = new PointTally();
  private readonly waiting: Map<number, PointTally> = new Map();

  get isEmpty(): boolean {
    return this.within.points + this.recent.points + this.waiting.size === 0;
  }

  addWaiting(track: number, run: PointRun): void {
    const tally = this.waiting.get(track) ?? new PointTally();
    this.waiting.set(track, tally);
    tally.add(run);
  }

  isWaiting(track: number): boolean {
    return this.waiting.has(track);
  }

  /** The other side has a point in this track that is later than all those added so far. */
  overtake(track: number): void {
    const tally = this.waiting.get(track);
    if (!tally) return;
    this.within.addAll(tally);
    this.waiting.delete(track);
  }

  /** Once both sides have ended: those after the other side's last point. */
  trailing(): PointTally {
    const all = new PointTally();
    for (const tally of this.waiting.values()) all.addAll(tally);
    return all;
  }
}
