import type { Store } from '../../stores/store.js';
import { pause } from '../../util/retry.js';
import type { Warn } from '../../util/warnings.js';
import { LOCK_PREFIX } from '../folder/names.js';
import { readOptionalJson } from '../lines.js';
import { type ProcessName, stateOf } from './processes.js';

/** A holder that cannot be looked at is taken for dead once it has been watched this long without a beat. */
export const LAPSE_MS = 30_000;
const LOOKS = 60;
const MOST_BYTES = 4096;

export interface LockOptions {
  /** Ends the wait for a silent holder. */
  readonly signal?: AbortSignal | undefined;
  /** Told once, if the job has to wait. */
  readonly warn?: Warn | undefined;
  /** All who share a folder must agree on it. */
  readonly lapseMs?: number;
}

/** What a lock file holds. It is written once: the beats go to a file beside it, so a lost lock never comes back. */
export interface Holder extends ProcessName {
  readonly token: string;
  /** By the holder's clock, which means nothing on another machine. */
  readonly beatMs: number;
}

export interface Beat {
  readonly count: number;
  readonly beatMs: number;
}

/** A lock and its last beat, as they were at one moment. */
export interface Sighting {
  readonly holder: Holder | undefined;
  readonly beat: Beat | undefined;
}

/** The locks that this copy of the library has taken, and whether it still uses them. */
export const ownTokens = new Map<string, 'held' | 'abandoned'>();
/** The sighting that was last watched to its lapse, so that a job which asks twice waits once. */
const lapsed = new Map<string, Sighting>();

export function lockName(number: number): string {
  return `${LOCK_PREFIX}${number}`;
}

export function beatName(number: number): string {
  return `${lockName(number)}.beat`;
}

export function lockNumbersIn(names: readonly string[]): number[] {
  const endings = names.filter((name) => name.startsWith(LOCK_PREFIX)).map((name) => name.slice(LOCK_PREFIX.length));
  return endings.filter((ending) => /^\d+$/.test(ending)).map(Number);
}

/** Undefined if the lock is gone, or a power cut left it unreadable. */
export async function readLockHolder(store: Store, number: number): Promise<Holder | undefined> {
  const holder = await readOptionalJson<Partial<Holder>>(store, lockName(number), MOST_BYTES);
  return typeof holder?.token === 'string' ? (holder as Holder) : undefined;
}

export async function sight(store: Store, number: number): Promise<Sighting> {
  return {
    holder: await readLockHolder(store, number),
    beat: await readOptionalJson<Beat>(store, beatName(number), MOST_BYTES),
  };
}

export function isUnchanged(before: Sighting | undefined, now: Sighting): boolean {
  return JSON.stringify(before) === JSON.stringify(now);
}

/** Whether the holder of a lock is at work: by the state of its process or, if that does not tell, by its beat. */
export async function isAtWork(store: Store, number: number, first: Sighting, options: LockOptions): Promise<boolean> {
  const { holder, beat } = first;
  const { signal, warn, lapseMs = LAPSE_MS } = options;
  if (holder === undefined) return false;
  if (ownTokens.has(holder.token)) return ownTokens.get(holder.token) === 'held';
  const state = stateOf(holder);
  if (state === 'ended') return false;
  if (state === 'stopped') return true;
  // A process can outlive its job: the thread was ended, or the store was away when the lock was to be released.
  const isNeighbour = state === 'running' && holder.pid !== process.pid;
  if (isNeighbour && Date.now() - (beat ?? holder).beatMs < lapseMs) return true;
  if (isUnchanged(lapsed.get(store.location), first)) return false;

  warn?.(
    'WAITING',
    `${store.location} is locked by ${describe(holder)}; ` +
      `waiting up to ${lapseMs / 1000} s to see whether that job still runs`,
  );
  // Looks are counted, and not the time, so that a store that is away for both of us does not count against the holder.
  for (let look = 0; look < LOOKS; look++) {
    await pause(lapseMs / LOOKS, signal);
    if (!isUnchanged(first, await sight(store, number))) return true;
  }
  lapsed.set(store.location, first);
  return false;
}

export function describe({ pid, host }: Holder): string {
  return `process ${pid} on ${host}`;
}
