import { randomUUID } from 'node:crypto';
import { inTheClear } from '../../stores/encryption.js';
import { guardedStore } from '../../stores/guarded-store.js';
import type { Store } from '../../stores/store.js';
import { type BackupError, usage } from '../../util/errors.js';
import { LOCK_PREFIX } from '../folder/names.js';
import {
  type Beat,
  beatName,
  describe,
  type Holder,
  isAtWork,
  isUnchanged,
  LAPSE_MS,
  lockName,
  lockNumbersIn,
  type LockOptions,
  ownTokens,
  readLockHolder,
  sight,
  type Sighting,
} from './lock-holder.js';
import { ownProcess } from './processes.js';

export type { LockOptions };

/** As parts of the time in which a lock lapses. The beat starts fast, so that a short job is seen to live too. */
const FIRST_BEAT = 1 / 30;
const SLOWEST_BEAT = 1 / 6;
const TRUSTED = 2 / 3;

/** By two clocks, since the steady one stands still while the machine sleeps, and the other can be set back. */
interface Moment {
  readonly steadyMs: number;
  readonly wallMs: number;
}

/** One writer to a folder. Locks are numbered, so that of two who find a dead holder's only one can take the next. */
export class Lock {
  private readonly token: string = randomUUID();
  /** Nobody can have taken the lock for dead until it has lapsed from this moment. */
  private confirmed: Moment = now();
  private beats: number = 0;
  private beating: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isLost: boolean = false;
  private isReleased: boolean = false;

  private constructor(
    private readonly store: Store,
    private readonly number: number,
    private readonly lapseMs: number,
  ) {}

  /** `names` is the folder's listing. Waits for a holder of which only the beat can tell whether it lives. */
  static async refuseIfHeld(folder: Store, names: readonly string[], options: LockOptions = {}): Promise<void> {
    await deadLock(inTheClear(folder), newestOf(names), options);
  }

  static async take(folder: Store, names: readonly string[], options: LockOptions = {}): Promise<Lock> {
    const store = inTheClear(folder);
    const newest = newestOf(names);
    const dead = await deadLock(store, newest, options);
    const lock = new Lock(store, newest + 1, options.lapseMs ?? LAPSE_MS);
    try {
      await lock.create();
      // Since the folder was listed, the silent holder may have woken, or another job come with a number of its own.
      const files = await lockFilesIn(store);
      const known = [...lockNumbersIn(names), lock.number];
      if (lockNumbersIn(files).some((number) => !known.includes(number))) throw busy(store, '');
      if (dead?.holder && !isUnchanged(dead, await sight(store, newest))) throw busy(store, '');
      for (const name of files) if (name !== lockName(lock.number)) await store.delete(name);
    } catch (error) {
      await lock.release().catch(() => undefined);
      throw error;
    }
    lock.beatAfter(FIRST_BEAT);
    return lock;
  }

  /** The folder as the holder should write to it: one that was frozen makes sure of its lock before it goes on. */
  guard(folder: Store): Store {
    return guardedStore(folder, async () => {
      // The beat that is under way may be from before the freeze.
      if (!this.isTrusted()) await this.beating?.catch(() => undefined);
      if (this.isLost || !this.isTrusted()) await this.beat();
    });
  }

  /** Fails if another writer has taken this one for dead. */
  async check(): Promise<void> {
    // In this order, since a successor makes its own lock before it deletes this one.
    const hasSuccessor = (await this.store.size(lockName(this.number + 1))) !== undefined;
    if (hasSuccessor || !(await this.isOwn())) this.isLost = true;
    if (this.isLost) throw busy(this.store, ' and has taken over');
  }

  async release(): Promise<void> {
    if (this.isReleased) return;
    this.isReleased = true;
    clearTimeout(this.timer);
    await this.beating?.catch(() => undefined);
    ownTokens.set(this.token, 'abandoned');
    if (this.beats > 0) await this.store.delete(beatName(this.number));
    if (await this.isOwn()) await this.store.delete(lockName(this.number));
    ownTokens.delete(this.token);
  }

  private async create(): Promise<void> {
    const holder: Holder = { ...ownProcess(), token: this.token, beatMs: Date.now() };
    ownTokens.set(this.token, 'held');
    if (!(await this.store.putIfAbsent(lockName(this.number), bytesOf(holder)))) throw busy(this.store, '');
  }

  private async isOwn(): Promise<boolean> {
    return (await readLockHolder(this.store, this.number))?.token === this.token;
  }

  private isTrusted(): boolean {
    const { steadyMs, wallMs } = now();
    return Math.max(steadyMs - this.confirmed.steadyMs, wallMs - this.confirmed.wallMs) < TRUSTED * this.lapseMs;
  }

  private beatAfter(part: number): void {
    if (this.isReleased || this.isLost) return;
    const next = (): void => this.beatAfter(Math.min(2 * part, SLOWEST_BEAT));
    // A beat that fails is not fatal by itself: the guard asks for another before it is too late.
    this.timer = setTimeout(() => void this.beat().then(next, next), part * this.lapseMs).unref();
  }

  private beat(): Promise<void> {
    this.beating ??= this.writeBeat().finally(() => (this.beating = undefined));
    return this.beating;
  }

  /** The holder beats and then looks for a successor, who takes its lock and then looks for a beat. One sees the other. */
  private async writeBeat(): Promise<void> {
    if (this.isLost || !this.isTrusted()) await this.check();
    const started = now();
    await this.store.put(beatName(this.number), bytesOf({ count: ++this.beats, beatMs: started.wallMs }));
    await this.check();
    this.confirmed = started;
  }
}

/** Refuses if the lock of this number is held. Undefined if the folder has no lock. */
async function deadLock(store: Store, number: number, options: LockOptions): Promise<Sighting | undefined> {
  if (number === 0) return undefined;
  const sighting = await sight(store, number);
  if (sighting.holder && (await isAtWork(store, number, sighting, options)))
    throw busy(store, ` (${describe(sighting.holder)})`);
  return sighting;
}

async function lockFilesIn(store: Store): Promise<string[]> {
  const names: string[] = [];
  for await (const name of store.list()) if (name.startsWith(LOCK_PREFIX)) names.push(name);
  return names;
}

function newestOf(names: readonly string[]): number {
  return Math.max(0, ...lockNumbersIn(names));
}

function now(): Moment {
  return { steadyMs: performance.now(), wallMs: Date.now() };
}

function bytesOf(content: Holder | Beat): Buffer {
  return Buffer.from(JSON.stringify(content));
}

function busy(store: Store, who: string): BackupError {
  return usage(`another job is writing to ${store.location}${who}`, 'Wait for it to end, or stop it.');
}
