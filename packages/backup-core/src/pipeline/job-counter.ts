import type { Entity } from '../model/entity.js';
import { splitsTables } from '../selection/history.js';
import type { WarningCode } from '../util/warnings.js';
import type { JobEvent } from './events.js';
import type { Tally } from './job-context.js';
import type { Outcome } from './sink.js';
import type { Origin } from './source.js';

/** Turns a sink's counts and a job's warnings into events. */
export class JobCounter implements Tally {
  origin: Origin | undefined;
  private readonly startedMs: number = performance.now();
  private readonly done: Record<Entity['kind'], number> = { device: 0, table: 0, roster: 0 };
  private readonly earlier: { entities: number; points: number } = { entities: 0, points: 0 };
  private points: number = 0;
  private bytes: number = 0;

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

  warn(code: WarningCode, message: string): void {
    this.emit({ type: 'warning', code, message });
  }

  progress(): void {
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
    const { points, bytes, seconds, done } = this;
    this.emit({
      type: 'summary',
      devices: done.device,
      tables: done.table,
      points,
      bytes,
      seconds,
      warnings: 0,
      ...(this.origin && done.table > 0 && splitsTables(this.origin.selection) && { splitsTables: true }),
      ...(this.origin?.backup && { source: this.origin.backup }),
      ...outcome,
    });
  }

  private get seconds(): number {
    return (performance.now() - this.startedMs) / 1000;
  }
}
