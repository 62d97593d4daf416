import type { BackupDescription } from '../model/backup-description.js';
import type { Difference } from '../model/difference.js';
import type { Entity } from '../model/entity.js';
import type { Warning } from '../util/warnings.js';
import type { Outcome } from './sink.js';

/** Sent a few times a second while a job runs. Counts include what an earlier, resumed run did. */
export interface ProgressEvent {
  readonly type: 'progress';
  readonly points: number;
  readonly bytes: number;
  readonly seconds: number;
  readonly pointsPerSecond: number;
  /** From 0 to 1. This and `secondsLeft` are estimates, absent until there is something to go by. */
  readonly fraction?: number;
  readonly secondsLeft?: number;
}

/** A device or table is wholly written. */
export interface DoneEvent {
  readonly type: 'done';
  readonly kind: Entity['kind'];
  readonly name: string;
  readonly points: number;
}

export interface WarningEvent extends Warning {
  readonly type: 'warning';
  /** What the message says, if it is of a difference that a comparison found. The job then fails with DIFFERENT. */
  readonly difference?: Difference;
}

/** The last event of a job that did everything asked for. */
export interface SummaryEvent extends Outcome {
  readonly type: 'summary';
  readonly devices: number;
  readonly tables: number;
  readonly points: number;
  /** Of files written, or of values sent to a server. */
  readonly bytes: number;
  readonly seconds: number;
  readonly warnings: number;
  /** The backup that was read, if the source was one. */
  readonly source?: BackupDescription;
}

/** The first event of a job that reads a repository: which backup it took. */
export interface ChosenEvent {
  readonly type: 'chosen';
  readonly id: string;
  readonly job: string;
  /** An ISO date, as is `finished`. */
  readonly started: string;
  readonly finished: string;
  /** Since it finished. */
  readonly ageSeconds: number;
}

/** A copy that follows its source has finished a round. */
export interface RoundEvent {
  readonly type: 'round';
  /** From 1 in each run. */
  readonly round: number;
  readonly addedPoints: number;
  readonly changedPoints: number;
  readonly removedPoints: number;
  /** How many devices, tables, templates, rules and accounts were created, altered or dropped. */
  readonly schemaChanges: number;
  readonly seconds: number;
  /** The target has all that was written to the source up to so long ago. */
  readonly behindSeconds: number;
}

export type JobEvent = ChosenEvent | ProgressEvent | DoneEvent | RoundEvent | WarningEvent | SummaryEvent;

export type Emit = (event: JobEvent) => void;
