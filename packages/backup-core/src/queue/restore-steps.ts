import path from 'node:path';
import { identity } from 'rxjs';
import type { AnyJobOptions } from '../jobs/shardable.js';
import type { SummaryEvent } from '../pipeline/events.js';
import { mapSlices, type Stage } from '../pipeline/stages.js';
import {
  attemptFolder,
  isAttemptAt,
  isBookkeeping,
  parseQueuedShard,
  REFUSED_PREFIX,
} from '../repository/folder/names.js';
import { deleteOwn } from '../repository/folder/remove.js';
import { WRAPPED_KEY_FILE } from '../stores/age/markers.js';
import { localStore } from '../stores/local-store.js';
import { readAll, type Store } from '../stores/store.js';
import { collect } from '../util/async.js';
import { appendTo } from '../util/collections.js';
import { unlessCode, usage } from '../util/errors.js';
import { type Attempt, nowOfJob, runShard, shardOfOrder } from './attempt.js';
import type { Reply } from './messages.js';

/** A step of an import or a copy. Two attempts at a shard write the same values, so either order gives one result. */
export async function restoreStep(attempt: Attempt): Promise<Reply> {
  const { order, access } = attempt;
  const { errorOutput } = access;
  if (order.step === 'shard') return { summary: await restoreShard(attempt) };
  if (order.step === 'check')
    return { summary: await runShard(attempt, { errorOutput }, { onlyChecks: !order.options.dryRun }) };

  const saved = errorOutput === undefined ? [] : await collect(localStore(errorOutput).list());
  const isOfThisRun = (name: string): boolean =>
    name.startsWith(WRAPPED_KEY_FILE) || parseQueuedShard(name.slice(REFUSED_PREFIX.length))?.run === order.plan.run;
  if (saved.some((name) => !order.options.resume || !isOfThisRun(name)))
    throw usage(`--error-output ${String(errorOutput)} is not empty`, 'Choose a new or empty folder.');
  return { plan: { ...order.plan, nowMs: await nowOfJob(attempt) } };
}

async function restoreShard(attempt: Attempt): Promise<SummaryEvent> {
  const { order, access, isRepeat } = attempt;
  const { ifExists } = order.options;
  const shard = shardOfOrder(order);
  const own = attemptFolder(shard, attempt.id);
  const filesIn = async (store: Store, prefix: string = ''): Promise<string[]> =>
    (await collect(store.list())).filter(
      (name) => name.startsWith(prefix) && isAttemptAt(shard, name.slice(prefix.length)),
    );

  // A shard that sets rows aside begins again, so that one folder has them all, once.
  const rows = access.errorOutput === undefined ? undefined : localStore(access.errorOutput);
  if (rows) await deleteOwn(rows, await filesIn(rows, REFUSED_PREFIX));
  const checkpoints = rows || access.status === undefined ? undefined : localStore(access.status);
  // A job can do without a checkpoint, so one that cannot be read or tidied away fails nothing.
  const unlessStorage = unlessCode('STORAGE', 'DAMAGED');
  if (checkpoints && isRepeat)
    await inheritCheckpoint(checkpoints, await filesIn(checkpoints), own).catch(unlessStorage);

  const options: AnyJobOptions = {
    // The points that an earlier attempt stored cannot be told from anyone else's.
    ifExists: isRepeat && ifExists === 'fail' ? 'check' : ifExists,
    errorOutput: access.errorOutput,
    resume: true,
  };
  const summary = await runShard(attempt, options, {
    isRepeat,
    confirm: attempt.confirm,
    errorFolder: REFUSED_PREFIX + own,
    status: checkpoints && { path: path.join(checkpoints.location, own), isAutomatic: true },
    stage: shard.index === 1 ? identity : withoutAccounts(),
  });
  if (checkpoints)
    await filesIn(checkpoints)
      .then((names) => deleteOwn(checkpoints, names))
      .catch(unlessStorage);
  return summary;
}

/** One shard restores these, or the others would warn that they exist already. */
function withoutAccounts(): Stage {
  return mapSlices(
    (origin) => ({
      ...origin,
      catalog: { ...origin.catalog, users: undefined, roles: undefined, continuousQueries: undefined },
    }),
    (slice) => slice,
  );
}

/** Copies the longest checkpoint: it holds whatever its worker, which may yet wake up, does next. */
async function inheritCheckpoint(store: Store, names: readonly string[], own: string): Promise<void> {
  const byAttempt = new Map<string, string[]>();
  for (const name of names) {
    const [folder, ...rest] = name.split('/');
    if (!isBookkeeping(rest[0])) appendTo(byAttempt, folder, rest.join('/'));
  }
  const longest = [...byAttempt].sort((left, right) => right[1].length - left[1].length).at(0);
  if (!longest) return;
  const [folder, files] = longest;
  for (const file of files) await store.put(`${own}/${file}`, await readAll(store, `${folder}/${file}`));
}
