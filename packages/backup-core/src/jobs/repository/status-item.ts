import type { JobItem, StoredBackupItem } from './describe.js';

export interface RunItem {
  /** An ISO date, as is `ended`. */
  readonly started: string;
  readonly ended?: string;
  readonly state: StoredBackupItem['state'] | 'failed' | 'running';
  /** Of a backup. */
  readonly id?: string;
  /** Of a failure: an error's code, BUG or KILLED. */
  readonly cause?: string;
}

export interface JobStatus extends Omit<JobItem, 'type'> {
  readonly backups: number;
  readonly damagedBackups: readonly string[];
  readonly lastGood?: StoredBackupItem | undefined;
  /** Since the last good backup finished. */
  readonly ageSeconds?: number | undefined;
  readonly isOverdue: boolean;
  readonly failuresSinceSuccess: number;
  /** The latest runs, the oldest first. A run that failed before it reached its server is in the timeline of every job. */
  readonly runs: readonly RunItem[];
}

export interface StatusItem {
  readonly type: 'status';
  readonly repo: string;
  readonly isHealthy: boolean;
  /** The files whose damage keeps a backup from being restored whole. */
  readonly damagedFiles: number;
  /** What the backups that are left added, and the oldest of each job uses. */
  readonly storedBytes: number;
  readonly jobs: readonly JobStatus[];
}
