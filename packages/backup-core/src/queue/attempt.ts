import { identity, map, type Observable } from 'rxjs';
import { serverNowOf, type WorkerSettings } from '../jobs/job.js';
import { type Checked, only } from '../jobs/options/check.js';
import type { CopyOptions } from '../jobs/options/options.js';
import { type AnyJobOptions, SHARDABLE_JOBS } from '../jobs/shardable.js';
import type { JobEvent, SummaryEvent } from '../pipeline/events.js';
import { wrapReads } from '../pipeline/shortcut.js';
import type { Read } from '../pipeline/source.js';
import type { Stage } from '../pipeline/stages.js';
import type { FileThrottle } from '../pipeline/whole-files.js';
import type { QueuedShard } from '../repository/folder/names.js';
import type { Order } from './messages.js';
import type { JobAccess } from './worker-access.js';

/** One worker's try at one order. */
export interface Attempt {
  readonly order: Order;
  readonly access: JobAccess;
  /** Of this attempt alone, in hexadecimal. */
  readonly id: string;
  /** Whether another attempt may have done part of the work. */
  readonly isRepeat: boolean;
  readonly signal: AbortSignal;
  /** Fails if the order may have gone to another worker. */
  readonly confirm: () => void;
  /** Runs a job, passing its events on. */
  readonly run: (events: Observable<JobEvent>) => Promise<SummaryEvent>;
}

export function shardOfOrder({ index, plan }: Order): QueuedShard {
  return { index, count: plan.count, run: plan.run };
}

/** Runs the order's shard as the same job that `--shard` would, with this worker's servers, folders and keys. */
export function runShard(
  { order, access, signal, confirm, run }: Attempt,
  own: AnyJobOptions,
  settings: Partial<WorkerSettings>,
): Promise<SummaryEvent> {
  const job = SHARDABLE_JOBS[order.kind];
  const options = { ...order.options, ...access.options, shard: `${order.index}/${order.plan.count}`, signal, ...own };
  const confirming = (read: Read): Read =>
    async function* (request) {
      for await (const batch of read(request)) {
        confirm();
        yield batch;
      }
    };
  const confirmFiles: FileThrottle = () => Promise.resolve().then(confirm);
  const stage: Stage = (slices) =>
    slices.pipe(
      map((slice) => wrapReads(slice, confirming, confirmFiles)),
      settings.stage ?? identity,
    );
  return run(job.run(only(job.options, options), { ...settings, nowMs: order.plan.nowMs, stage }));
}

/** What `now()` is to mean to all the shards of a job that begins. */
export function nowOfJob({ order, access, signal }: Attempt): Promise<number> {
  if (order.kind === 'import' || order.isNowFixed) return Promise.resolve(order.plan.nowMs);
  return serverNowOf({ ...access.options, where: order.options.where, signal } as Checked<CopyOptions>);
}
