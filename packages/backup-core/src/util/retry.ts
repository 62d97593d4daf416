import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from './errors.js';
import type { Warn } from './warnings.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;
/** A shorter fault is not worth a word. */
const TELL_AFTER_MS = 2000;
const TELL_EVERY_MS = 30_000;

/** Tells the user that a job is waiting, once for all the requests that one fault holds up. */
export class WaitNotice {
  private toldMs: number = -Infinity;

  constructor(private readonly warn: Warn | undefined) {}

  /** `waitedMs` is how long the fault has lasted, and `patienceMs` how long it may. */
  waiting(error: unknown, waitedMs: number, patienceMs: number): void {
    if (waitedMs < TELL_AFTER_MS || performance.now() - this.toldMs < TELL_EVERY_MS) return;
    this.toldMs = performance.now();
    this.warn?.('WAITING', `${messageOf(error)}; waiting up to ${Math.ceil(patienceMs / 1000)} s for that to pass`);
  }
}

export interface RetryPolicy {
  /** How long one fault may last before it ends the job. */
  readonly patienceMs: number;
  /** Whether an error may pass by itself. */
  isPassing(error: unknown): boolean;
  readonly signal?: AbortSignal | undefined;
  readonly notice?: WaitNotice | undefined;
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
    const waitedMs = Date.now() - this.failingSince;
    if (!this.policy.isPassing(error) || waitedMs >= patienceMs) throw error;
    this.policy.notice?.waiting(error, waitedMs, patienceMs);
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

/** Longer than this, a timer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Waits until `performance.now()` has come this far, or one of the signals is aborted. */
export async function pauseUntil(endMs: number, signals: readonly (AbortSignal | undefined)[]): Promise<void> {
  const signal = AbortSignal.any(signals.filter((each) => each !== undefined));
  while (performance.now() < endMs && !signal.aborted)
    await pause(Math.min(LONGEST_TIMER_MS, endMs - performance.now()), signal).catch(() => undefined);
}
