import { randomUUID } from 'node:crypto';
import { hostname, uptime } from 'node:os';
import { type BackupError, hasCode, systemCodeOf, usage } from '../model/errors.js';
import { readAll, type Store } from '../stores/store.js';
import { LOCK_PREFIX } from './names.js';

const BEAT_MS = 10_000;
/** A holder on another machine is taken for dead after this long without a beat. */
const STALE_MS = 60_000;
/** A process of the holder's id lives here, but ids are used again. */
const STALE_NEIGHBOUR_MS = 600_000;

interface Holder {
  readonly host: string;
  readonly pid: number;
  readonly token: string;
  readonly beatMs: number;
}

const ownTokens = new Set<string>();

function isAlive({ host, pid, token, beatMs }: Holder): boolean {
  const age = Date.now() - beatMs;
  if (host !== hostname()) return age < STALE_MS;
  if (pid === process.pid) return ownTokens.has(token);
  // It last beat before this machine started, as after a power cut.
  if (age > uptime() * 1000 + BEAT_MS) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (systemCodeOf(error) === 'ESRCH') return false;
  }
  return age < STALE_NEIGHBOUR_MS;
}

/** One writer to a folder. Locks are numbered, so that of two who find a dead holder's only one can take the next. */
export class Lock {
  private readonly timer: NodeJS.Timeout;
  private beating: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly store: Store,
    private readonly number: number,
    private readonly token: string,
  ) {
    const beat = (): Promise<void> => this.check().then(() => store.put(lockName(number), holderBytes(token)));
    // A beat that fails is not fatal by itself: the holder checks before each step that matters.
    this.timer = setInterval(() => {
      this.beating = this.beating.then(beat).catch(() => undefined);
    }, BEAT_MS).unref();
  }

  /** `names` is the folder's listing. */
  static async refuseIfHeld(folder: Store, names: readonly string[]): Promise<void> {
    const newest = newestOf(names);
    const holder = newest > 0 ? await holderOf(folder.unencrypted ?? folder, newest) : undefined;
    if (holder && isAlive(holder)) throw busy(folder, ` (process ${holder.pid} on ${holder.host})`);
  }

  static async take(folder: Store, names: readonly string[]): Promise<Lock> {
    const store = folder.unencrypted ?? folder;
    await Lock.refuseIfHeld(folder, names);
    const [number, token] = [newestOf(names) + 1, randomUUID()];
    ownTokens.add(token);
    if (!(await store.putIfAbsent(lockName(number), holderBytes(token)))) {
      ownTokens.delete(token);
      throw busy(folder, '');
    }
    const lock = new Lock(store, number, token);
    for (const name of names) if (name.startsWith(LOCK_PREFIX) && name !== lockName(number)) await store.delete(name);
    return lock;
  }

  /** Fails if another writer has taken this one for dead. */
  async check(): Promise<void> {
    const isOwn = (await holderOf(this.store, this.number))?.token === this.token;
    if (!isOwn || (await this.store.size(lockName(this.number + 1))) !== undefined)
      throw busy(this.store, ' and has taken over');
  }

  async release(): Promise<void> {
    clearInterval(this.timer);
    await this.beating;
    if (!ownTokens.delete(this.token)) return;
    if ((await holderOf(this.store, this.number))?.token === this.token) await this.store.delete(lockName(this.number));
  }
}

function lockName(number: number): string {
  return `${LOCK_PREFIX}${number}`;
}

function newestOf(names: readonly string[]): number {
  return Math.max(
    0,
    ...names.filter((name) => name.startsWith(LOCK_PREFIX)).map((name) => Number(name.slice(LOCK_PREFIX.length)) || 0),
  );
}

function holderBytes(token: string): Buffer {
  return Buffer.from(
    JSON.stringify({ host: hostname(), pid: process.pid, token, beatMs: Date.now() } satisfies Holder),
  );
}

/** Undefined if the lock is gone, or a power cut left it unreadable. */
async function holderOf(store: Store, number: number): Promise<Holder | undefined> {
  try {
    return JSON.parse((await readAll(store, lockName(number), { start: 0, end: 4096 })).toString()) as Holder;
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, 'DAMAGED')) return undefined;
    throw error;
  }
}

function busy(store: Store, who: string): BackupError {
  return usage(
    `another job is writing to ${store.location}${who}`,
    'Wait for it. A lock left by a killed job on another machine lapses after a minute.',
  );
}
