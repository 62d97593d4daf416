import { identity, type Observable } from 'rxjs';
import type { QueuedShare } from '../../archive/names.js';
import { inLanes } from '../../model/async.js';
import type { Slice } from '../../model/slice.js';
import type { JobEvent, SummaryEvent } from '../../pipeline/events.js';
import { rename } from '../../pipeline/rename.js';
import { mapBatches, type Stage } from '../../pipeline/stages.js';
import { throttle } from '../../pipeline/throttle.js';
import { toSink } from '../../pipeline/to-sink.js';
import type { Store } from '../../stores/store.js';
import { dryRunSink } from '../dry-run.js';
import { only } from '../options/check.js';
import { FROM_FOLDER, FROM_SERVER } from '../options/tables.js';
import { fromFolder, fromServer } from '../sources.js';
import type { Order } from './messages.js';
import type { Grant } from './scope.js';

/** One worker's try at one order. */
export interface Attempt {
  readonly order: Order;
  readonly share: QueuedShare;
  readonly grant: Grant;
  /** Of this attempt alone, in hexadecimal. */
  readonly id: string;
  /** Whether another attempt may have done part of the work. */
  readonly isRepeat: boolean;
  readonly signal: AbortSignal;
  /** Fails if the order may have gone to another worker. */
  readonly fence: () => void;
  /** Runs a pipeline, passing its events on. */
  readonly run: (events: Observable<JobEvent>) => Promise<SummaryEvent>;
}

/** The attempt's share of the source, renamed, paced and fenced. */
export function slicesOf(attempt: Attempt): Observable<Slice> {
  const { order, share, fence } = attempt;
  const { maxRate } = order.options;
  const pace: Stage = maxRate === undefined ? identity : throttle(maxRate);
  const fenced = mapBatches((batch) => {
    fence();
    return batch;
  });
  return renamedSource(attempt, { shard: `${share.index}/${share.count}` }).pipe(pace, fenced);
}

/** No one share can see that a rule matches nothing, or that two names would land on one. */
export async function checkRenaming(attempt: Attempt): Promise<void> {
  const { order, signal, run } = attempt;
  if (!renames(order)) return;
  const nowhere = toSink((_, context) => Promise.resolve(dryRunSink(context, () => undefined)), {
    parallel: 1,
    signal,
  });
  await run(renamedSource(attempt, { content: 'schema' }).pipe(nowhere));
}

export async function deleteAll(store: Store, names: Iterable<string>): Promise<void> {
  await inLanes(names, 8, (name) => store.delete(name));
}

function renames({ options }: Order): boolean {
  return (options.rename?.length ?? 0) + (options.setTag?.length ?? 0) > 0;
}

function renamedSource({ order, grant }: Attempt, narrowing: Order['options']): Observable<Slice> {
  const options = { ...order.options, ...narrowing };
  const { nowMs } = order.plan;
  const source =
    order.kind === 'import'
      ? fromFolder(
          { ...only(FROM_FOLDER, options), folder: grant.folder },
          { nowMs, target: grant.target, isTolerant: grant.errorOutput !== undefined },
        )
      : fromServer({ ...only(FROM_SERVER, options), ...grant.server }, { nowMs });
  return renames(order) ? source.pipe(rename(options)) : source;
}
