import type { Entity } from '../../model/entity.js';
import { parseRate, type Rate, RateLimit } from '../../util/rate.js';
import type { Tally } from '../../pipeline/sink.js';
import type { Origin } from '../../pipeline/source.js';

/**
 * Throttles and counts a job that moves files. Their statistics count overwritten points too, and an entity is whole
 * only when all files are, so the true figures are given at the end.
 */
export class Pace implements Tally {
  /** Of the server's files. */
  fileBytes: number = 0;
  private readonly unit: Rate['unit'] | undefined;
  private readonly limit: RateLimit | undefined;
  private readonly done: (readonly [Entity, number])[] = [];
  private counted: number = 0;

  constructor(
    private readonly tally: Tally,
    private readonly totals: Origin['totals'],
    maxRate: string | number | undefined,
  ) {
    const rate = maxRate === undefined ? undefined : parseRate(maxRate);
    this.unit = rate?.unit;
    this.limit = rate && new RateLimit(rate.perSecond);
  }

  async bytes(bytes: number, signal: AbortSignal): Promise<void> {
    if (this.unit === 'bytes') await this.limit?.spend(bytes, signal);
    this.fileBytes += bytes;
    this.moved(0, bytes);
  }

  async points(points: number, wereMoved: boolean, signal: AbortSignal): Promise<void> {
    if (this.unit === 'points' && wereMoved) await this.limit?.spend(points, signal);
    this.moved(points, 0);
  }

  moved(points: number, bytes: number): void {
    const share = Math.max(0, Math.min(Math.floor(points), (this.totals.points ?? 0) - this.counted));
    this.counted += share;
    this.tally.moved(share, bytes);
  }

  resumed(entity: Entity, points: number, isDone: boolean): void {
    if (isDone) this.entityDone(entity, points);
  }

  entityDone(entity: Entity, points: number): void {
    this.done.push([entity, points]);
  }

  /** `pointsOf` gives an entity's points, where those that its rows came to are not all. */
  settle(pointsOf: (entity: Entity) => number | undefined): void {
    let total = 0;
    for (const [entity, rowPoints] of this.done) {
      const points = entity.kind === 'roster' ? 0 : (pointsOf(entity) ?? rowPoints);
      this.tally.entityDone(entity, points);
      total += points;
    }
    this.tally.moved(total - this.counted, 0);
  }
}
