import type { Entity } from '../model/entity.js';
import type { Warn } from '../util/warnings.js';

/** Where a sink counts its work. */
export interface Tally {
  moved(points: number, bytes: number): void;
  /** Work that an earlier run did. */
  resumed(entity: Entity, points: number, isDone: boolean): void;
  entityDone(entity: Entity, points: number): void;
}

export interface JobContext {
  readonly signal: AbortSignal;
  readonly warn: Warn;
}
