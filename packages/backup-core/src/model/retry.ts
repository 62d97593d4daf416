import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;

export interface RetryPolicy {
  /** How long one fault may last before it ends the job. */
  readonly patienceMs: number;
  /** Whether an error may pass by itself. */
  isPassing(error: unknown): boolean;
  readonly signal?: AbortSignal | undefined;
}

/** Pauses between attempts, longer each time, for a bounded time. */
export class Backoff {
  private failingSince: number | undefined;
  private pauseMs: number = FIRST_PAUSE_MS;

  constructor(private readonly policy: RetryPolicy) {}

  /** Returns when it is time to try again; throws the error if it is permanent or has lasted too long. */
  async pauseAfter(error: unknown): Promise<void> {
    const { patienceMs, signal } = this.policy;
    signal?.throwIfAborted();
    this.failingSince ??= Date.now();
    if (!this.policy.isPassing(error) || Date.now() - this.failingSince >= patienceMs) throw error;
    await pause(this.pauseMs * (0.5 + Math.random() / 2), signal);
    this.pauseMs = Math.min(this.pauseMs * 2, LONGEST_PAUSE_MS);
  }

  /** The work went forward, so the next fault is a new one. */
  progressed(): void {
    this.failingSince = undefined;
    this.pauseMs = FIRST_PAUSE_MS;
  }
}

/** Runs `attempt` until it succeeds. It must be safe to repeat. */
export async function retrying<T>(policy: RetryPolicy, attempt: () => Promise<T>): Promise<T> {
  const backoff = new Backoff(policy);
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      await backoff.pauseAfter(error);
    }
  }
}

/** Waits, or throws the signal's reason. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
