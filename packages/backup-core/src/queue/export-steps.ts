import { Lock } from '../repository/lock/lock.js';
import {
  attemptFolder,
  choiceFile,
  isAttemptAt,
  isLitter,
  LOCK_PREFIX,
  MANIFEST,
  MARKER,
  parseQueuedShare,
  parseShareFolder,
  type QueuedShare,
  shareOfFolder,
  topOf,
} from '../repository/folder/names.js';
import { Backup, has, peekHeader, unfinishedHeader } from '../repository/read/backup.js';
import { chosenAttempt, nowOf, shareFoldersOf, sharesOf } from '../repository/folder/shards.js';
import { deleteNotes, refuseIfBuiltOn, refuseIfNoted } from '../repository/folder/children.js';
import { finishedLongAgo, isAbandoned, isRetry, lastWorkIn } from '../repository/folder/earlier-runs.js';
import { filesOf } from '../repository/folder/own-files.js';
import { deleteReplacedShares } from '../repository/folder/replaced-shards.js';
import { RunRecords } from '../repository/folder/run-records.js';
import { allDone, collect } from '../util/async.js';
import { damaged, hasCode, someOf, usage } from '../util/errors.js';
import type { SummaryEvent } from '../pipeline/events.js';
import { WRAPPED_KEY_FILE } from '../stores/open-store.js';
import type { Store } from '../stores/store.js';
import { only } from '../jobs/options/check.js';
import { TO_FOLDER } from '../jobs/options/options.js';
import { toFolder } from '../jobs/to-folder.js';
import { type Attempt, checkRenaming, deleteAll, slicesOf } from './attempt.js';
import type { Plan, Reply } from './messages.js';

/**
 * Each attempt writes a folder of its own, and the first to create the share's choice file becomes the share. A run is
 * whole once all its choices are there, and from that moment hides any earlier run.
 */
export async function exportStep(attempt: Attempt, whole: Store): Promise<Reply> {
  const { step } = attempt.order;
  if (step === 'plan') return { plan: await planExport(attempt, whole) };
  if (step !== 'finish') return { summary: await exportShare(attempt, whole) };
  await finishExport(attempt, whole);
  return {};
}

async function planExport(attempt: Attempt, whole: Store): Promise<Plan> {
  const { order, grant } = attempt;
  const { resume, overwrite } = order.options;
  await checkRenaming(attempt);
  const names = await collect(whole.list());
  await Lock.refuseIfHeld(whole, names, { signal: attempt.signal });
  const tops = new Set(names.map(topOf));
  const queued = [...tops].flatMap((name) => parseQueuedShare(name) ?? []);
  const latest = queued.toSorted((left, right) => right.run - left.run).at(0);
  const isWhole = latest !== undefined && sharesOf(latest).every((share) => tops.has(choiceFile(share)));
  const holdsOther = tops.has(MANIFEST) || [...tops].some(parseShareFolder);
  const plan = { ...order.plan, encryption: grant.encryption };

  if (latest && resume) {
    const attempts = [...tops].filter((name) => sharesOf(latest).some((share) => isAttemptAt(share, name)));
    const lastWorkMs = await lastWorkOf(whole, attempts, latest);
    // What a whole run replaces may be left to delete.
    const isDone = isWhole && !names.some((name) => name === MANIFEST || isManifestOfShareFolder(name));
    if (!(overwrite && (isDone || isAbandoned(lastWorkMs)))) {
      if (isDone && !isRetry(lastWorkMs)) throw finishedLongAgo(whole, lastWorkMs);
      if (order.isCountFixed && latest.count !== plan.count)
        throw usage(`${whole.location} was begun with --shards ${latest.count}`, 'Repeat that command as it was.');
      return { ...plan, run: latest.run, count: latest.count, nowMs: (await nowIn(whole, attempts)) ?? plan.nowMs };
    }
  }
  if (tops.has(MARKER))
    throw usage(`${whole.location} holds a backup that was begun without --queue`, 'Finish it so, or delete it.');
  if (!latest && !holdsOther) {
    const used = names.filter((name) => !isLitter(name));
    if (used.length > 0)
      throw usage(
        `${whole.location} is not empty, and holds no backup to replace: ${someOf(used, 3)}`,
        'Choose a new or empty folder.',
      );
  } else if (overwrite) {
    const parts = [...tops].filter(shareOfFolder);
    await refuseIfBuiltOn(whole, [whole, ...parts.map((name) => whole.at(name))]);
  } else {
    throw isWhole || holdsOther
      ? usage(`${whole.location} already holds a backup`, 'Choose another folder, or replace it with --overwrite.')
      : usage(
          `${whole.location} holds an unfinished backup`,
          'Finish it with --resume, or start again with --overwrite.',
        );
  }
  const parents = grant.since && !order.isCountFixed ? (await shareFoldersOf(grant.since)).length : 0;
  return { ...plan, run: Math.max(plan.run, (latest?.run ?? 0) + 1), count: parents || plan.count };
}

function isManifestOfShareFolder(name: string): boolean {
  return parseShareFolder(topOf(name)) !== undefined && name === `${topOf(name)}/${MANIFEST}`;
}

/** A run's number is the time at which it was submitted. */
async function lastWorkOf(whole: Store, attempts: readonly string[], { run }: QueuedShare): Promise<number> {
  let last = 0;
  for (const name of attempts) last = Math.max(last, await lastWorkIn(whole.at(name)));
  return last || run;
}

async function nowIn(whole: Store, attempts: readonly string[]): Promise<number | undefined> {
  for (const folder of attempts.map((name) => whole.at(name))) {
    const header = (await unfinishedHeader(folder)) ?? (await peekHeader(folder, MANIFEST));
    if (header) return nowOf(header.selection);
  }
  return undefined;
}

async function exportShare(attempt: Attempt, whole: Store): Promise<SummaryEvent> {
  const { order, grant, share, signal, run, fence } = attempt;
  const sink = { ...only(TO_FOLDER, order.options), folder: whole, since: grant.since, overwrite: false, signal };
  const write = (folder: string, dryRun: boolean): Promise<SummaryEvent> =>
    run(slicesOf(attempt).pipe(toFolder({ ...sink, resume: true, dryRun }, folder)));
  if (order.options.dryRun) return write(attemptFolder(share, attempt.id), true);

  const chosen = await chosenAttempt(whole, share);
  const finished = chosen === undefined ? undefined : await Backup.read(whole.at(chosen)).catch(unlessLocked);
  if (chosen !== undefined && finished) {
    // This refuses a share of another job.
    const summary = await write(chosen, true);
    const { totals } = finished.trailer;
    return { ...summary, ...totals, bytes: totals.bytes + finished.manifestBytes, dryRun: undefined };
  }
  const folder = (await abandonedAttempt(whole, share)) ?? attemptFolder(share, attempt.id);
  try {
    const summary = await write(folder, false);
    fence();
    await (whole.unencrypted ?? whole).putIfAbsent(choiceFile(share), Buffer.from(folder));
    return summary;
  } finally {
    // What stays is stray, and harms nothing.
    await deleteLosers(whole, share).catch(() => undefined);
  }
}

/** A worker with only the public key cannot read what another wrote, and does the share again. */
function unlessLocked(error: unknown): undefined {
  if (!hasCode(error, 'ACCESS')) throw error;
}

async function attemptsAt(whole: Store, share: QueuedShare): Promise<string[]> {
  return (await whole.folders()).filter((name) => isAttemptAt(share, name));
}

/** One whose worker gave it up in good order. A lock, however old, may be that of a worker that is only slow. */
async function abandonedAttempt(whole: Store, share: QueuedShare): Promise<string | undefined> {
  for (const name of await attemptsAt(whole, share)) {
    const folder = whole.at(name);
    if ((await collect(folder.list())).some((file) => file.startsWith(LOCK_PREFIX))) continue;
    if (await unfinishedHeader(folder).catch(unlessLocked)) return name;
  }
  return undefined;
}

async function deleteLosers(whole: Store, share: QueuedShare): Promise<void> {
  const chosen = await chosenAttempt(whole, share);
  if (chosen === undefined) return;
  for (const name of await attemptsAt(whole, share)) {
    const files = name === chosen ? [] : await collect(whole.at(name).list());
    await deleteAll(
      whole,
      files.map((file) => `${name}/${file}`),
    );
  }
}

/** Deletes what the run replaces. */
async function finishExport({ share, grant, fence }: Attempt, whole: Store): Promise<void> {
  const chosen = await allDone(sharesOf(share).map((each) => chosenAttempt(whole, each)));
  if (chosen.includes(undefined))
    throw damaged(`${whole.location} lacks shares that were written`, 'All workers must see one and the same folder.');
  const single = (await has(whole, MANIFEST)) ? await filesOf(await Backup.read(whole)) : [];
  await refuseIfNoted(whole, [whole]);
  fence();
  // The manifest goes first, since it hides the shares.
  await whole.delete(MANIFEST);
  await whole.sync();
  await deleteAll(whole, single);
  await deleteNotes(whole);
  await deleteReplacedShares(whole, share);
  await (await RunRecords.open(whole)).deleteBefore(Infinity);
  if (!grant.wrapsKey) await whole.delete(WRAPPED_KEY_FILE);
  await whole.sync();
}
