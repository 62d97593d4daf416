import type { JobContext } from '../../../pipeline/job-context.js';
import type { Store } from '../../../stores/store.js';
import { pause } from '../../../util/retry.js';
import { Lease, listLeases, type SeenLease } from '../leases.js';
import { newRunId, NO_JOB } from '../names.js';
import type { Uses } from '../uses.js';

/** Six beats of a prune. */
const SILENCE_MS = 90_000;
const LOOK_EVERY_MS = 250;

/**
 * Announces what a prune will take, once no other is at work. Each writes its lease before it looks for others, so of two
 * that begin together at least one steps back.
 */
export async function takePruneLease(root: Store, leaves: Uses, context: JobContext): Promise<Lease> {
  for (;;) {
    await waitForOthers(root, context);
    const lease = await Lease.take(root, { run: newRunId(), kind: 'prune', job: NO_JOB }, leaves);
    try {
      if ((await otherPrunes(root)).every(({ run }) => run === lease.name.run)) return lease;
    } catch (error) {
      await lease.release();
      throw error;
    }
    await lease.release();
    await pause(LOOK_EVERY_MS * Math.random(), context.signal);
  }
}

async function otherPrunes(root: Store): Promise<SeenLease[]> {
  return (await listLeases(root)).filter(({ kind }) => kind === 'prune');
}

/** Goes by how long a prune is seen to be silent, and not by its clock. */
async function waitForOthers(root: Store, { signal, warn }: JobContext): Promise<void> {
  const firstSeen = new Map<string, number>();
  for (let looks = 0; ; looks++) {
    let isBusy = false;
    for (const { run, lastBeatMs, hasEnded, files } of await otherPrunes(root)) {
      const seenMs = firstSeen.get(`${run} ${lastBeatMs}`) ?? performance.now();
      firstSeen.set(`${run} ${lastBeatMs}`, seenMs);
      if (!hasEnded && performance.now() - seenMs < SILENCE_MS) isBusy = true;
      else for (const file of files) await root.delete(file);
    }
    if (!isBusy) return;
    if (looks === 8)
      warn(
        'WAITING',
        `another prune is at work in ${root.location}; waiting until it ends, or is silent for ${SILENCE_MS / 1000} s`,
      );
    await pause(LOOK_EVERY_MS, signal);
  }
}
