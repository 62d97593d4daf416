import type { Entity } from '../model/entity.js';
import type { Outcome, Tally } from './sink.js';
import type { Origin } from './source.js';
import type { JobEvent } from './events.js';

/** Turns a sink's counts and an origin's notices into events. */
export class Meter implements Tally {
  origin: Origin | undefined;
  private readonly startedMs: number = performance.now();
  private readonly done: Record<Entity['kind'], number> = { device: 0, table: 0, roster: 0 };
  private readonly earlier: { entities: number; points: number } = { entities: 0, points: 0 };
  private points: number = 0;
  private bytes: number = 0;
  private warnings: number = 0;

  constructor(private readonly emit: (event: JobEvent) => void) {}

  moved(points: number, bytes: number): void {
    this.points += points;
    this.bytes += bytes;
  }

  resumed(entity: Entity, points: number, isDone: boolean): void {
    this.points += points;
    this.earlier.points += points;
    if (!isDone) return;
    this.earlier.entities++;
    this.done[entity.kind]++;
  }

  entityDone({ kind, name }: Entity, points: number): void {
    this.done[kind]++;
    if (kind !== 'roster') this.emit({ type: 'done', kind, name, points });
  }

  warn(): void {
    for (const notices = this.origin?.notices ?? []; this.warnings < notices.length;) {
      this.emit({ type: 'warning', message: notices[this.warnings++] });
    }
  }

  progress(): void {
    this.warn();
    if (!this.origin) return;
    const { points, bytes, seconds, earlier } = this;
    const { totals } = this.origin;
    const entities = this.done.device + this.done.table + this.done.roster;
    const [done, before, total] = totals.points
      ? [points, earlier.points, totals.points]
      : [entities, earlier.entities, totals.entities];
    const estimate = done > before && {
      fraction: Math.min(1, done / total),
      secondsLeft: (Math.max(0, total - done) * seconds) / (done - before),
    };
    this.emit({
      type: 'progress',
      points,
      bytes,
      seconds,
      pointsPerSecond: (points - earlier.points) / seconds,
      ...estimate,
    });
  }

  summarise(outcome: Outcome): void {
    this.warn();
    const { points, bytes, seconds, warnings, done } = this;
    this.emit({
      type: 'summary',
      devices: done.device,
      tables: done.table,
      points,
      bytes,
      seconds,
      warnings,
      ...outcome,
    });
  }

  private get seconds(): number {
    return (performance.now() - this.startedMs) / 1000;
  }
}
