import type { Origin } from '../../pipeline/source.js';
import type { Shard } from '../../selection/shard.js';
import { deleteUnusedKey } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { damaged, unlessCode, usage } from '../../util/errors.js';
import { Lock } from '../lock/lock.js';
import type { RunRequest, WorkerAttempt, WorkerRun } from './backup-job.js';
import { refuseIfBuiltOn } from './children.js';
import { chooseAttempt, commitIfWhole, refuseEmptyRun } from './commit-run.js';
import { decide, finishedByAnotherJob } from './decide.js';
import { refuseUnlessRetry } from './earlier-runs.js';
import { FolderPart, unfinishedHeader } from './folder-part.js';
import { attemptFolder, isAttemptAt, LOCK_PREFIX, type QueuedShard } from './names.js';
import type { PartPlace } from './part-place.js';
import { removeAttempt } from './remove.js';
import { RunSurvey } from './run-survey.js';
import { chosenAttempt, shardFoldersOf } from './shards.js';

/** The run that workers write: a new one, or the one in the folder that they are to finish. */
export async function planWorkerRun(whole: Store, request: RunRequest): Promise<WorkerRun> {
  const { since, isCountFixed, signal } = request;
  const survey = await RunSurvey.of(whole);
  await Lock.refuseIfHeld(whole, [...survey.names], { signal });
  const run = await survey.latestRun();
  const action = await decide(survey.stateOf(run), request);
  if (action === 'start') {
    await refuseIfBuiltOn(whole, survey.parts);
    const parents = since && !isCountFixed ? (await shardFoldersOf(since)).length : 0;
    const number = Math.max(request.number, survey.highestNumber + 1, (run?.number ?? 0) + 1);
    return { number, count: parents || request.count };
  }
  if (!run) throw finishedByAnotherJob(whole);
  if (action === 'keep') refuseUnlessRetry(whole, await survey.lastWorkMs(run));
  if (isCountFixed && run.count !== request.count)
    throw usage(`${whole.location} was begun with --shards ${run.count}`, 'Repeat that command as it was.');
  return { number: run.number ?? 0, count: run.count, nowMs: run.nowMs, isBegunByHand: !run.isOfWorkers };
}

export async function commitWorkerRun(whole: Store, { number, count, isBegunByHand }: WorkerRun): Promise<void> {
  // The last of those shards has committed the run itself.
  if (isBegunByHand) return;
  if (!(await commitIfWhole(whole, { run: number, count })))
    throw damaged(`${whole.location} lacks shards that were written`, 'All workers must see one and the same folder.');
  await deleteUnusedKey(whole);
  await whole.sync();
}

/** The attempt that was chosen, or else one that can be resumed, or else a new one. */
export async function placeOfAttempt(
  whole: Store,
  own: Shard,
  attempt: WorkerAttempt,
  origin: Origin,
): Promise<PartPlace> {
  const shard: QueuedShard = { ...own, run: attempt.run };
  const folder =
    (await readableChoice(whole, shard)) ?? (await abandonedAttempt(whole, shard)) ?? attemptFolder(shard, attempt.id);
  return {
    store: whole.at(folder),
    run: shard.run,
    flags: { resume: true },
    take: () => Promise.resolve(true),
    started: () => Promise.resolve(),
    async ended(totals) {
      await refuseEmptyRun(whole, shard, origin, totals);
      attempt.confirm();
      await chooseAttempt(whole, shard, folder);
      const chosen = await chosenAttempt(whole, shard);
      // What stays is stray, and goes when the run is committed.
      for (const name of await attemptsAt(whole, shard))
        if (name !== chosen) await removeAttempt(whole, name).catch(() => undefined);
    },
    async closed() {
      // A worker that woke late may have written a file after its attempt was removed.
      const chosen = await chosenAttempt(whole, shard);
      if (chosen !== undefined && chosen !== folder) await removeAttempt(whole, folder);
    },
  };
}

/** A worker with only the public key cannot read what another wrote, and does the shard again. */
async function readableChoice(whole: Store, shard: QueuedShard): Promise<string | undefined> {
  const chosen = await chosenAttempt(whole, shard);
  if (chosen === undefined) return undefined;
  return FolderPart.read(whole.at(chosen)).then(() => chosen, unlessCode('ACCESS'));
}

async function attemptsAt(whole: Store, shard: QueuedShard): Promise<string[]> {
  return (await whole.folders()).filter((name) => isAttemptAt(shard, name));
}

/** One whose worker gave it up in good order. A lock, however old, may be that of a worker that is only slow. */
async function abandonedAttempt(whole: Store, shard: QueuedShard): Promise<string | undefined> {
  for (const name of await attemptsAt(whole, shard)) {
    const folder = whole.at(name);
    if ((await collect(folder.list())).some((file) => file.startsWith(LOCK_PREFIX))) continue;
    if (await unfinishedHeader(folder).catch(unlessCode('ACCESS'))) return name;
  }
  return undefined;
}
