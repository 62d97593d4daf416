import path from 'node:path';
import { identity } from 'rxjs';
import { attemptFolder, isAttemptAt, isLitter, parseQueuedShare, REFUSED_PREFIX } from '../repository/folder/names.js';
import { collect } from '../util/async.js';
import { hasCode, usage } from '../util/errors.js';
import type { SummaryEvent } from '../pipeline/events.js';
import { mapSlices, type Stage } from '../pipeline/stages.js';
import { localStore } from '../stores/local-store.js';
import { readAll, type Store } from '../stores/store.js';
import { checkedCopy } from '../jobs/checked-copy.js';
import { only } from '../jobs/options/check.js';
import { TO_SERVER } from '../jobs/options/options.js';
import { checkAgainstServer, toServer } from '../jobs/to-server.js';
import { type Attempt, checkRenaming, deleteAll, slicesOf } from './attempt.js';
import type { Reply } from './messages.js';

/** A step of an import or a copy. Two attempts at a share write the same values, so either order gives one result. */
export async function restoreStep(attempt: Attempt): Promise<Reply> {
  const { order, grant, signal, run } = attempt;
  if (order.step === 'share') return { summary: await restoreShare(attempt) };
  if (order.step === 'check') {
    const sink = { ...only(TO_SERVER, order.options), ...grant.target, signal };
    const checking = sink.dryRun ? toServer({ ...sink, errorOutput: grant.errorOutput }) : checkAgainstServer(sink);
    return { summary: await run(slicesOf(attempt).pipe(checking)) };
  }
  await checkRenaming(attempt);
  const saved = grant.errorOutput === undefined ? [] : await collect(localStore(grant.errorOutput).list());
  if (
    saved.some(
      (name) => !order.options.resume || parseQueuedShare(name.slice(REFUSED_PREFIX.length))?.run !== order.plan.run,
    )
  )
    throw usage(`--error-output ${String(grant.errorOutput)} is not empty`, 'Choose a new or empty folder.');
  return { plan: order.plan };
}

async function restoreShare(attempt: Attempt): Promise<SummaryEvent> {
  const { order, grant, share, signal, run, isRepeat } = attempt;
  const { options } = order;
  const own = attemptFolder(share, attempt.id);
  const filesIn = async (store: Store, prefix: string = ''): Promise<string[]> =>
    (await collect(store.list())).filter(
      (name) => name.startsWith(prefix) && isAttemptAt(share, name.slice(prefix.length)),
    );
  // A share that sets rows aside begins again, so that one folder has them all, once.
  const rows = grant.errorOutput === undefined ? undefined : localStore(grant.errorOutput);
  if (rows) await deleteAll(rows, await filesIn(rows, REFUSED_PREFIX));
  const checkpoints = rows || grant.status === undefined ? undefined : localStore(grant.status);
  if (checkpoints && isRepeat)
    await inheritCheckpoint(checkpoints, await filesIn(checkpoints), own).catch(unlessStorage);
  const sink = toServer(
    {
      ...only(TO_SERVER, options),
      ...grant.target,
      // The points that an earlier attempt stored cannot be told from anyone else's.
      ifExists: isRepeat && options.ifExists === 'fail' ? 'check' : options.ifExists,
      errorOutput: rows && path.join(rows.location, REFUSED_PREFIX + own),
      resume: true,
      signal,
    },
    checkpoints && { path: path.join(checkpoints.location, own), isAutomatic: true },
  );
  const slices = slicesOf(attempt).pipe(share.index === 1 ? identity : withoutAccounts());
  const target = { ...grant.target, parallel: options.parallel, signal };
  const settings = { startedMs: order.plan.nowMs, ifExists: options.ifExists, isResumed: isRepeat };
  const summary = await run(options.verify ? checkedCopy(slices, sink, target, settings) : slices.pipe(sink));
  if (checkpoints)
    await filesIn(checkpoints)
      .then((names) => deleteAll(checkpoints, names))
      .catch(unlessStorage);
  return summary;
}

/** One share restores these, or the others would warn that they exist already. */
function withoutAccounts(): Stage {
  return mapSlices(
    (origin) => ({
      ...origin,
      catalog: { ...origin.catalog, users: undefined, roles: undefined, continuousQueries: undefined },
    }),
    (slice) => slice,
  );
}

/** Copies the longest checkpoint: its marks hold whatever its worker, which may yet wake up, does next. */
async function inheritCheckpoint(store: Store, names: readonly string[], own: string): Promise<void> {
  const byAttempt = new Map<string, string[]>();
  for (const name of names) {
    const [folder, ...rest] = name.split('/');
    if (!isLitter(rest[0])) byAttempt.set(folder, [...(byAttempt.get(folder) ?? []), rest.join('/')]);
  }
  for (const [folder, files] of [...byAttempt].sort((left, right) => right[1].length - left[1].length).slice(0, 1))
    for (const file of files) await store.put(`${own}/${file}`, await readAll(store, `${folder}/${file}`));
}

/** A checkpoint only saves time, so one that cannot be read or tidied away fails nothing. */
function unlessStorage(error: unknown): void {
  if (!hasCode(error, 'STORAGE') && !hasCode(error, 'DAMAGED')) throw error;
}
