import { setTimeout } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { BackupError, messageOf, systemCodeOf, usage } from '../util/errors.js';
import type { Plan } from './messages.js';

export const QUEUE_NAME = 'iotdb-backup';
export const BEAT_MS = 500;
/** A submitter that is silent for this long has withdrawn its work. */
export const SUBMITTER_LEASE_MS = 20_000;
const CONNECT_MS = 5000;
const RUN_KEPT_SECONDS = 30 * 86_400;
const WORKERS = `${QUEUE_NAME}:workers`;
const IF_HELD = "if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end";

type JobStart = Pick<Plan, 'run' | 'nowMs'>;

/** What BullMQ does not keep: which workers live, and which jobs are still wanted. */
export class LeaseRegistry {
  private constructor(
    readonly redis: Redis,
    private readonly closing: AbortController,
    /** Without the URL's password. */
    readonly address: string,
  ) {}

  static async open(url: string): Promise<LeaseRegistry> {
    const parsed = URL.parse(url);
    if (!parsed?.host || !/^rediss?:$/.test(parsed.protocol) || !/^(?:\/\d*)?$/.test(parsed.pathname) || parsed.hash)
      throw usage('--queue is not a Redis URL', 'Write redis://host:6379, with any password percent-encoded.');
    const closing = new AbortController();
    // BullMQ cannot close its copies of this connection while the server is away, but they inherit the strategy.
    const retryStrategy = (): number | null => (closing.signal.aborted ? null : BEAT_MS);
    const settings = { lazyConnect: true, maxRetriesPerRequest: null, connectTimeout: CONNECT_MS, retryStrategy };
    const redis = new Redis(url, settings);
    // The client's own errors hold the command that failed, and so the password.
    let cause: string | undefined;
    redis.on('error', (error: unknown) => (cause ??= systemCodeOf(error) ?? messageOf(error)));
    const answer = await unlessSlowerThan(
      CONNECT_MS,
      redis.connect().then(() => redis.ping()),
    ).catch((error: unknown) => (cause ??= messageOf(error)));
    if (answer !== undefined && cause === undefined) return new LeaseRegistry(redis, closing, parsed.host);
    redis.disconnect();
    if (/NOAUTH|WRONGPASS|NOPERM/.test(cause ?? ''))
      throw new BackupError('ACCESS', `the queue at ${parsed.host} refused the login`, {
        hint: 'Write it as redis://user:password@host:6379.',
      });
    throw new BackupError('CONNECTION', `cannot reach the queue at ${parsed.host}: ${cause ?? 'no answer'}`, {
      hint: 'Check --queue, and that Redis or Valkey runs there.',
    });
  }

  /** Counts a worker as alive for so long. */
  async announce(worker: string, forMs: number): Promise<void> {
    const nowMs = await this.nowMs();
    await this.redis.zadd(WORKERS, nowMs + forMs, worker);
    await this.redis.zremrangebyscore(WORKERS, 0, nowMs);
  }

  async countWorkers(): Promise<number> {
    return this.redis.zcount(WORKERS, await this.nowMs(), '+inf');
  }

  /** False if a live submitter has the subject. A dead one's lease is waited out. */
  async lease(subject: string, token: string, signal: AbortSignal): Promise<boolean> {
    for (let before = Infinity; ;) {
      if (await this.redis.set(leaseKey(subject), token, 'PX', SUBMITTER_LEASE_MS, 'NX')) return true;
      const left = await this.redis.pttl(leaseKey(subject));
      if (left > before) return false;
      before = left < 0 ? Infinity : left;
      await setTimeout(BEAT_MS / 2, undefined, { signal });
    }
  }

  async renew(subject: string, token: string): Promise<boolean> {
    const script = `${IF_HELD} return redis.call('pexpire', KEYS[1], ${SUBMITTER_LEASE_MS})`;
    return (await this.redis.eval(script, 1, leaseKey(subject), token)) === 1;
  }

  async release(subject: string, token: string): Promise<void> {
    await this.redis.eval(`${IF_HELD} return redis.call('del', KEYS[1])`, 1, leaseKey(subject), token);
  }

  async isLeased(subject: string, token: string): Promise<boolean> {
    return (await this.redis.get(leaseKey(subject))) === token;
  }

  /** Keeps what a job must agree on with a run that resumes it. */
  async remember(subject: string, { run, nowMs }: JobStart): Promise<void> {
    await this.redis.set(startKey(subject), JSON.stringify({ run, nowMs }), 'EX', RUN_KEPT_SECONDS);
  }

  async recall(subject: string): Promise<JobStart | undefined> {
    const kept = await this.redis.get(startKey(subject));
    return kept === null ? undefined : (JSON.parse(kept) as JobStart);
  }

  async forget(subject: string): Promise<void> {
    await this.redis.del(startKey(subject));
  }

  close(): void {
    this.closing.abort();
    this.redis.disconnect();
  }

  /** By the one clock that all machines share. */
  private async nowMs(): Promise<number> {
    const [seconds, microseconds] = (await this.redis.time()).map(Number);
    return seconds * 1000 + Math.floor(microseconds / 1000);
  }
}

/** Undefined if `work` takes longer. Commands to a Redis that is away wait for ever. */
export async function unlessSlowerThan<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const settled = new AbortController();
  try {
    return await Promise.race([work, setTimeout(ms, undefined, { signal: settled.signal })]);
  } finally {
    settled.abort();
  }
}

const leaseKey = (subject: string): string => `${QUEUE_NAME}:lease:${subject}`;
const startKey = (subject: string): string => `${QUEUE_NAME}:start:${subject}`;
