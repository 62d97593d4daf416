import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type Job, Worker } from 'bullmq';
import { lastValueFrom, type Observable, tap } from 'rxjs';
import { checkOptions } from '../jobs/options/check.js';
import { WORKER_OPTIONS, type WorkerOptions } from '../jobs/options/options.js';
import type { Emit, JobEvent, SummaryEvent } from '../pipeline/events.js';
import { BackupError, messageOf, usage } from '../util/errors.js';
import type { Attempt } from './attempt.js';
import { backupStep } from './backup-steps.js';
import { exportStep } from './export-steps.js';
import { BEAT_MS, LeaseRegistry, QUEUE_NAME, unlessSlowerThan } from './lease-registry.js';
import { checkOrder, type Order, type Reply, replyKeyOf, sealMessage, type WorkerReport } from './messages.js';
import { restoreStep } from './restore-steps.js';
import { WorkerAccess } from './worker-access.js';

const DEFAULT_LEASE_SECONDS = 15;
const STALLED_CHECK_MS = 1000;
/** How many workers one shard may outlive. */
const MOST_STALLS = 5;
const FAREWELL_MS = 3000;

interface WorkerContext {
  readonly registry: LeaseRegistry;
  readonly access: WorkerAccess;
  readonly leaseMs: number;
  readonly emit: Emit;
  readonly signal: AbortSignal;
}

export async function work(given: WorkerOptions, emit: Emit, signal: AbortSignal): Promise<void> {
  const options = checkOptions(WORKER_OPTIONS, given);
  if (options.queue === undefined) throw usage('no queue was given', 'Give --queue redis://host:6379.');
  const registry = await LeaseRegistry.open(options.queue);
  try {
    const access = await WorkerAccess.open(options, signal);
    await serve({ registry, access, leaseMs: (options.lease ?? DEFAULT_LEASE_SECONDS) * 1000, emit, signal });
  } finally {
    registry.close();
  }
}

async function serve(context: WorkerContext): Promise<void> {
  const { registry, leaseMs, emit, signal } = context;
  let current: Promise<unknown> = Promise.resolve();
  const worker = new Worker<unknown, string | null>(
    QUEUE_NAME,
    (job, token) => (current = new HeldOrder(context, job, token ?? '').take()),
    {
      connection: registry.redis,
      lockDuration: leaseMs,
      // A held order renews its own lock, since it must know for how long it is sure of it.
      skipLockRenewal: true,
      stalledInterval: STALLED_CHECK_MS,
      maxStalledCount: MOST_STALLS,
      runRetryDelay: BEAT_MS,
      skipVersionCheck: true,
    },
  );
  worker.on('error', ignore);
  const warnOfLoss = (): unknown =>
    registry.redis.once('reconnecting', () =>
      emit({ type: 'warning', code: 'WAITING', message: `the queue at ${registry.address} is away; waiting for it` }),
    );
  warnOfLoss();
  registry.redis.on('ready', warnOfLoss);
  const name = randomUUID();
  const announce = (): unknown => registry.redis.status === 'ready' && registry.announce(name, leaseMs).catch(ignore);
  const ticker = setInterval(announce, BEAT_MS);
  announce();
  if (!signal.aborted) await once(signal, 'abort');
  clearInterval(ticker);
  const closed = Promise.allSettled([worker.close(), registry.announce(name, 0)]);
  await current.catch(ignore);
  await unlessSlowerThan(FAREWELL_MS, closed);
}

/** A worker's hold on one queue job. */
class HeldOrder {
  private readonly controller: AbortController = new AbortController();
  private sureUntilMs: number;
  private isWithdrawn: boolean = false;
  private progress: WorkerReport['progress'];
  private readonly events: WorkerReport['events'][number][] = [];

  constructor(
    private readonly context: WorkerContext,
    private readonly job: Job<unknown, string | null>,
    private readonly token: string,
  ) {
    this.sureUntilMs = Date.now() + context.leaseMs;
  }

  /** Gives the sealed reply, or null if the order names no key to seal it to. */
  async take(): Promise<string | null> {
    const reply = await this.answer();
    const replyKey = replyKeyOf(this.job.data);
    return replyKey === undefined ? null : sealMessage(replyKey, reply);
  }

  /** The job's own failure is its reply. What is thrown sends the order to another worker, and the queue keeps it. */
  private async answer(): Promise<Reply> {
    const { emit, signal } = this.context;
    const leave = (): void => this.stop('its worker was stopped');
    signal.addEventListener('abort', leave);
    try {
      signal.throwIfAborted();
      const reply = await this.carryOut(checkOrder(this.job.data));
      if (reply.summary && !reply.summary.dryRun) emit(reply.summary);
      return reply;
    } catch (error) {
      const cause: unknown = this.controller.signal.reason ?? error;
      emit({ type: 'warning', code: 'REPEATED', message: `a shard was given up: ${messageOf(cause)}` });
      if (signal.aborted || (this.controller.signal.aborted && !this.isWithdrawn))
        throw new Error('the order was handed back', { cause: error });
      const known = cause instanceof BackupError ? cause : undefined;
      return { failure: { code: known?.code, message: messageOf(cause), hint: known?.hint } };
    } finally {
      signal.removeEventListener('abort', leave);
    }
  }

  private async carryOut(order: Order): Promise<Reply> {
    const { signal } = this.controller;
    const ticker = setInterval(() => void this.beat(order), BEAT_MS);
    try {
      await unlessSlowerThan(this.context.leaseMs, this.beat(order));
      this.confirm();
      const access = await this.context.access.grant(order, signal);
      const attempt: Attempt = {
        order,

        access,
        id: randomBytes(6).toString('hex'),
        isRepeat: order.options.resume === true || this.job.attemptsStarted > 1,
        signal,
        confirm: () => this.confirm(),
        run: (events) => this.run(events),
      };
      return await stepOf(attempt).finally(() => access.close());
    } finally {
      clearInterval(ticker);
      await unlessSlowerThan(FAREWELL_MS, this.report(order).catch(ignore));
    }
  }

  /** A job's last event is its summary. */
  private run(events: Observable<JobEvent>): Promise<SummaryEvent> {
    const noting = tap((event: JobEvent) => {
      if (event.type === 'summary' || event.type === 'chosen') return;
      if (event.type === 'progress') this.progress = event;
      else if (event.type !== 'round') this.events.push(event);
      this.context.emit(event);
    });
    return lastValueFrom(events.pipe(noting)) as Promise<SummaryEvent>;
  }

  private async beat(order: Order): Promise<void> {
    const { registry, leaseMs } = this.context;
    try {
      this.confirm();
      const askedMs = Date.now();
      const [isWanted, isHeld] = await Promise.all([
        registry.isLeased(order.subject, order.token),
        this.job.extendLock(this.token, leaseMs),
      ]);
      this.isWithdrawn = !isWanted;
      if (!isWanted) this.stop('its job was withdrawn');
      else if (!isHeld) this.stop('it went to another worker');
      else this.sureUntilMs = Math.max(this.sureUntilMs, askedMs + leaseMs);
      await this.report(order);
    } catch {
      // The lease runs out by itself if the queue stays away.
    }
  }

  private async report({ replyKey }: Order): Promise<void> {
    if (this.controller.signal.aborted || (!this.progress && this.events.length === 0)) return;
    await this.job.updateProgress(sealMessage(replyKey, { progress: this.progress, events: this.events.splice(0) }));
  }

  private confirm(): void {
    if (Date.now() > this.sureUntilMs) this.stop('its worker was silent for longer than its --lease');
    this.controller.signal.throwIfAborted();
  }

  private stop(why: string): void {
    this.controller.abort(new BackupError('INTERRUPTED', why));
  }
}

/** The client reconnects by itself, and BullMQ hands a job whose worker lost it to another. */
function ignore(): void {}

function stepOf(attempt: Attempt): Promise<Reply> {
  const { order, access } = attempt;
  if (order.kind === 'backup') return backupStep(attempt);
  return order.kind === 'export' && access.folder ? exportStep(attempt, access.folder) : restoreStep(attempt);
}
