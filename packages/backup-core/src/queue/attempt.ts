import type { Observable } from 'rxjs';
import type { QueuedShare } from '../repository/folder/names.js';
import { collect, inLanes } from '../util/async.js';
import { NO_TIME } from '../selection/selection.js';
import type { OpenSink } from '../pipeline/sink.js';
import type { Slice } from '../pipeline/source.js';
import type { JobEvent, SummaryEvent } from '../pipeline/events.js';
import { mapReads } from '../pipeline/stages.js';
import { toSink } from '../pipeline/to-sink.js';
import type { Store } from '../stores/store.js';
import { dryRunSink } from '../jobs/dry-run.js';
import { keepFromEmptying } from '../jobs/keep-from-emptying.js';
import { only } from '../jobs/options/check.js';
import { FROM_FOLDER, FROM_SERVER } from '../jobs/options/options.js';
import { fromFolder, fromServer, type SourceSettings } from '../jobs/sources.js';
import { stagesOf } from '../jobs/transfers.js';
import type { Order } from './messages.js';
import type { Grant } from './worker-access.js';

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
  const { share, fence } = attempt;
  const fenced = mapReads(
    () =>
      async function* (slice, request) {
        for await (const batch of slice.read(request)) {
          fence();
          yield batch;
        }
      },
  );
  return sourceOf(attempt, { shard: `${share.index}/${share.count}` }).pipe(fenced);
}

/** Refuses a renaming, or an empty replacement, once for the whole job and before any share begins. */
export async function checkRenaming(attempt: Attempt): Promise<void> {
  const { order, signal, run } = attempt;
  const { rename = [], setTag = [], overwrite } = order.options;
  const onEmpty = keepFromEmptying({ overwrite, folder: attempt.grant.folder, signal });
  if (rename.length + setTag.length === 0 && !onEmpty) return;
  const open: OpenSink = async (origin, context) => {
    // A renamed origin makes its checks when it is first asked for its entities.
    await collect(origin.entities());
    return dryRunSink(context, () => undefined);
  };
  await run(sourceOf(attempt, { where: NO_TIME }, onEmpty).pipe(toSink(open, { parallel: 1, signal })));
}

export async function deleteAll(store: Store, names: Iterable<string>): Promise<void> {
  await inLanes(names, 8, (name) => store.delete(name));
}

function sourceOf(
  { order, grant }: Attempt,
  narrowing: Order['options'],
  onEmpty?: SourceSettings['onEmpty'],
): Observable<Slice> {
  const options = { ...order.options, ...narrowing };
  const { nowMs } = order.plan;
  const source =
    order.kind === 'import'
      ? fromFolder(
          { ...only(FROM_FOLDER, options), folder: grant.folder },
          { nowMs, target: grant.target, rename: options.rename, isTolerant: grant.errorOutput !== undefined },
        )
      : fromServer({ ...only(FROM_SERVER, options), ...grant.server }, { nowMs, onEmpty });
  return source.pipe(stagesOf(options));
}
