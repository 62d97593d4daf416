import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { Queue, QueueEvents } from 'bullmq';
import { newIdentity } from '../stores/age/messages.js';
import type { Identity } from '../stores/age/x25519.js';
import { BackupError, usage } from '../util/errors.js';
import type { Warning } from '../util/warnings.js';
import { BEAT_MS, type LeaseRegistry, QUEUE_NAME, SUBMITTER_LEASE_MS, unlessSlowerThan } from './lease-registry.js';
import { openMessage, type Order, type Reply, type WorkerReport } from './messages.js';

/** How many workers may put one order back, as each does when it is stopped. */
const MOST_ATTEMPTS = 10;
const WARN_OF_NO_WORKER_MS = 3000;
/** How long withdrawing waits for workers to save what they have. */
const WIND_DOWN_MS = 10_000;
const FAREWELL_MS = 2000;

export interface DispatchListener {
  report(order: Order, report: WorkerReport): void;
  warn(warning: Warning): void;
}

interface Pending {
  readonly order: Order;
  readonly settle: (reply: Reply) => void;
  readonly settled: Promise<Reply>;
}

/** Hands orders to workers, for as long as it holds the lease on their subject. */
export class Dispatcher {
  readonly token: string = randomUUID();
  private readonly identity: Identity = newIdentity();
  readonly replyKey: string = this.identity.publicKey;
  private readonly controller: AbortController = new AbortController();
  private readonly stopped: Promise<never>;
  private readonly pending: Map<string, Pending> = new Map();
  private readonly queue: Queue;
  private readonly events: QueueEvents;
  private ticker: NodeJS.Timeout | undefined;
  private renewedMs: number = Date.now();
  private staffedMs: number = Date.now();

  constructor(
    private readonly registry: LeaseRegistry,
    private readonly subject: string,
    private readonly patienceMs: number,
    private readonly listener: DispatchListener,
  ) {
    const { signal } = this.controller;
    setMaxListeners(0, signal);
    this.stopped = new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason as Error)));
    this.stopped.catch(ignore);
    const settings = { connection: registry.redis, skipVersionCheck: true };
    this.queue = new Queue(QUEUE_NAME, settings).on('error', ignore);
    // From the oldest event kept, so that none is missed while the connection is being made.
    this.events = new QueueEvents(QUEUE_NAME, { ...settings, lastEventId: '0' }).on('error', ignore);
    this.events.on('progress', ({ jobId, data }) => {
      const order = this.pending.get(jobId)?.order;
      const report = order && (this.open(data) as WorkerReport | undefined);
      if (order && report) listener.report(order, report);
    });
    this.events.on('stalled', ({ jobId }) => {
      const order = this.pending.get(jobId)?.order;
      if (order)
        listener.warn({ code: 'REPEATED', message: `a worker fell silent, so another does ${nameOf(order)} again` });
    });
    this.events.on('completed', ({ jobId, returnvalue }) => {
      const found = this.pending.get(jobId);
      if (found) found.settle(this.open(returnvalue) ?? {});
    });
    this.events.on('failed', ({ jobId }) => {
      const found = this.pending.get(jobId);
      found?.settle({
        failure: {
          code: 'CONNECTION',
          message: `every worker that took ${nameOf(found.order)} was lost`,
          hint: 'Look at their logs and memory. More --shards make smaller shards.',
        },
      });
    });
  }

  async begin(): Promise<void> {
    this.ticker = setInterval(() => this.watchQueue(), BEAT_MS);
    const leasing = this.registry.lease(this.subject, this.token, this.controller.signal);
    this.renewedMs = Date.now() + SUBMITTER_LEASE_MS;
    if (!(await this.unlessStopped(leasing)))
      throw usage('another job on this queue is writing to the same place', 'Wait for it.');
    clearInterval(this.ticker);
    this.renewedMs = this.staffedMs = Date.now();
    this.ticker = setInterval(() => void this.beat().catch(ignore), BEAT_MS);
  }

  /** The first reason given is the job's error. */
  stop(reason: unknown): void {
    this.controller.abort(reason);
  }

  unlessStopped<T>(work: Promise<T>): Promise<T> {
    return Promise.race([this.stopped, work]);
  }

  async send(order: Order): Promise<Reply> {
    this.controller.signal.throwIfAborted();
    const jobId = `${this.token}-${order.step}-${order.index}`;
    let settle: Pending['settle'] = ignore;
    const settled = new Promise<Reply>((resolve) => (settle = resolve)).finally(() => this.pending.delete(jobId));
    this.pending.set(jobId, { order, settle, settled });
    const keeping = { jobId, attempts: MOST_ATTEMPTS, removeOnComplete: true, removeOnFail: true };
    const reply = await this.unlessStopped(this.queue.add(order.kind, order, keeping).then(() => settled));
    this.controller.signal.throwIfAborted();
    if (!reply.failure) return reply;
    const { code, message, hint } = reply.failure;
    throw code ? new BackupError(code, message, { hint }) : new Error(`on a worker: ${message}`);
  }

  /** Withdraws whatever is not done. */
  async close(): Promise<void> {
    clearInterval(this.ticker);
    this.stop(undefined);
    const withdraw = async (): Promise<void> => {
      const released = this.registry.release(this.subject, this.token);
      await Promise.all([
        released,
        ...Array.from(this.pending, async ([jobId, { settled }]) => (await this.queue.remove(jobId)) || settled),
      ]);
    };
    if (this.registry.redis.status === 'ready') await unlessSlowerThan(WIND_DOWN_MS, withdraw().catch(ignore));
    await unlessSlowerThan(FAREWELL_MS, Promise.allSettled([this.events.close(), this.queue.close()]));
  }

  /** A message that cannot be opened stops the job. */
  private open(sealed: unknown): unknown {
    try {
      return openMessage(this.identity, sealed);
    } catch (error) {
      this.stop(error);
      return undefined;
    }
  }

  private watchQueue(): void {
    if (Date.now() - this.renewedMs > SUBMITTER_LEASE_MS)
      this.lose(`the queue at ${this.registry.address} stopped answering`);
  }

  private async beat(): Promise<void> {
    const { registry, listener } = this;
    this.watchQueue();
    const [isHeld, workers] = await Promise.all([registry.renew(this.subject, this.token), registry.countWorkers()]);
    if (!isHeld) this.lose(`the queue at ${registry.address} has lost the job`);
    this.renewedMs = Date.now();
    if (workers > 0) this.staffedMs = this.renewedMs;
    const idleMs = this.renewedMs - this.staffedMs;
    if (idleMs > this.patienceMs)
      this.stop(
        new BackupError('CONNECTION', `no worker takes work from the queue at ${registry.address}`, {
          hint: 'Start one with "iotdb-backup worker --queue", and add --resume here if the job had begun.',
        }),
      );
    else if (idleMs > WARN_OF_NO_WORKER_MS)
      listener.warn({
        code: 'WAITING',
        message: `no worker is on the queue at ${registry.address}; waiting up to ${this.patienceMs / 1000} s for one`,
      });
  }

  private lose(message: string): void {
    this.stop(new BackupError('CONNECTION', message, { hint: 'The same command with --resume finishes the job.' }));
  }
}

function nameOf({ step, index, plan }: Order): string {
  return step === 'plan' || step === 'finish' ? `the job's ${step}` : `shard ${index}/${plan.count}`;
}

/** Faults of the connection show as a lease that is not renewed. */
function ignore(): void {}
