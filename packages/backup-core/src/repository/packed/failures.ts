import type { Store } from '../../stores/store.js';
import { isTakenForDead, type SeenLease } from './leases.js';
import { type FailedRun, failureFile, FAILURES, parseFailure } from './names.js';
import { listParsed } from './records.js';

/** The oldest first. */
export async function listFailures(root: Store): Promise<FailedRun[]> {
  return (await listParsed(root, FAILURES, parseFailure)).sort((one, other) => one.endedMs - other.endedMs);
}

export async function noteFailure(root: Store, failure: FailedRun): Promise<void> {
  await root.put(failureFile(failure), Buffer.alloc(0));
}

/** The backups among these leases that were killed, and so left neither a record nor a failure. */
export function killedRuns(leases: readonly SeenLease[], ended: readonly { readonly run: string }[]): FailedRun[] {
  const known = new Set(ended.map(({ run }) => run));
  return leases
    .filter((lease) => lease.kind === 'backup' && isTakenForDead(lease) && !known.has(lease.run))
    .map(({ run, job, lastBeatMs }) => ({ endedMs: lastBeatMs, job, cause: 'KILLED', run }));
}
