import { basename, dirname } from 'node:path';
import { type BackupError, someOf, usage } from '../../util/errors.js';
import type { Shard } from '../../selection/selection.js';
import { fingerprint, type Origin } from '../../pipeline/source.js';
import type { Store } from '../../stores/store.js';
import { choiceFile, shareFolder, shareOfFolder } from './names.js';
import { unfinishedHeader } from '../read/backup.js';
import { nowOf, timesOf, withoutShard } from './shards.js';
import { refuseIfBuiltOn } from './children.js';
import { finishedLongAgo, isAbandoned, isRetry, OtherNowError } from './earlier-runs.js';
import { deleteFromFailedRuns, deleteReplacedShares } from './replaced-shards.js';
import type { Run, Turn } from './run-records.js';
import { folderOfShare, RunSurvey } from './run-survey.js';

/** Shares that follow each other within this time may be meant for one run, though they joined two. */
const TOGETHER_MS = 300_000;
const REPLACE = 'Choose another folder, or export all shares again with --overwrite.';

export interface ShareRequest {
  readonly shard: Shard;
  readonly resume?: boolean | undefined;
  readonly overwrite?: boolean | undefined;
}

/** For a share that is to begin a run. */
interface Beginning {
  /** The run before, if it is of the same job, so that some of its shares may belong to the new one. */
  readonly previous: Run | undefined;
  /** Those that a loop ran just before this one. */
  readonly justBefore: readonly number[];
}

/** What `now()` must mean to a share, if the run that it would join has fixed that. */
export async function nowOfRun(whole: Store, request: ShareRequest): Promise<number | undefined> {
  const run = await runToJoin(await RunSurvey.of(whole), request);
  if (!run) return undefined;
  // Shares that were begun with no record of their run may each have a time of their own.
  const own =
    request.resume && run.job === undefined ? await unfinishedHeader(whole.at(shareFolder(request.shard))) : undefined;
  return nowOf(own?.selection) ?? run.nowMs;
}

/** The run that a share would join, or undefined if it would begin one. Refuses what its flags do not allow. */
async function runToJoin(survey: RunSurvey, request: ShareRequest): Promise<Run | undefined> {
  const { shard, resume, overwrite } = request;
  const { whole } = survey;
  const refuse = (what: string, hint: string): BackupError => usage(`${whole.location} ${what}`, hint);
  survey.refuseOtherFiles(shard);
  const run = await survey.latestRun();
  if (run?.count !== shard.count) {
    if (overwrite || survey.shareFolders.length === 0) return undefined;
    throw refuse(
      run ? `holds shares of ${run.count}, not of ${shard.count}` : 'holds shares that workers wrote',
      REPLACE,
    );
  }
  if (survey.missing(run).length === 0) {
    if (overwrite) return undefined;
    if (!resume) throw refuse('already holds a backup', REPLACE);
    const finishedMs = await survey.lastWorkMs(run);
    if (!isRetry(finishedMs)) throw finishedLongAgo(whole, finishedMs);
    return run;
  }
  const isIdle = await survey.isAbandoned(run);
  if (overwrite) {
    if (isIdle) return undefined;
    if (resume || !survey.isFinished(run, shard.index)) return run;
    // The only share so far has none to be out of step with, unless it needs a new now().
    return survey.holdsOnly(shard) && run.nowMs === undefined && run.number !== undefined ? run : undefined;
  }
  const wasRemoved = !survey.hasBegun(run, shard.index) && survey.records.hasTurn(run, shard.index);
  if (isIdle && (!resume || wasRemoved)) {
    throw refuse(
      `holds shares that were last written to at ${new Date(await survey.lastWorkMs(run)).toISOString()}, and this one would not be of the same run`,
      wasRemoved ? REPLACE : `Finish that run with --resume. ${REPLACE}`,
    );
  }
  if (run.replaces && !resume)
    throw refuse('already holds a backup, which is being replaced', 'Give each share --overwrite or --resume.');
  return run;
}

/** What all the shares of a run must agree on. */
function jobOf(whole: Store, { label, identity, precision, selection }: Origin): string {
  // Shares that are converted one by one each have an id of their own, but come from one folder.
  const source = shareOfFolder(basename(label)) ? dirname(label) : identity;
  return fingerprint([source, precision, withoutShard(selection), timesOf(selection), whole.unencrypted !== undefined]);
}

/** A share's place in a run, for shares that are started one by one and know of each other only through the folder. */
export class ShareRun {
  private constructor(
    private readonly survey: RunSurvey,
    private readonly request: ShareRequest,
    private readonly origin: Origin,
    private readonly beganMs: number,
    readonly run: Run,
    /** The subfolder to write. */
    readonly folder: string,
    private readonly beginning?: Beginning,
  ) {}

  /** Writes nothing. `beganMs` is when the share's job was started. */
  static async plan(whole: Store, request: ShareRequest, origin: Origin, beganMs: number): Promise<ShareRun> {
    const { index, count } = request.shard;
    const survey = await RunSurvey.of(whole);
    const job = jobOf(whole, origin);
    const nowMs = nowOf(origin.selection);
    const joined = await runToJoin(survey, request);
    if (joined && (joined.job ?? job) === job)
      return new ShareRun(survey, request, origin, beganMs, joined, await survey.folderOf(joined, index));
    if (joined && joined.nowMs !== undefined && nowMs !== undefined && joined.nowMs !== nowMs) {
      throw new OtherNowError('USAGE', `${whole.location} holds shares that were chosen by other times`, {
        hint: 'Give each share the same -w, with fixed times.',
      });
    }
    if (joined && survey.shareFolders.length > 0 && !(request.overwrite && survey.hasBegun(joined, index))) {
      throw usage(
        `${whole.location} holds shares of another job or source`,
        'Give each share the same source, selection and keys, or choose another folder.',
      );
    }
    const old = survey.shareFolders.map((name) => whole.at(name));
    await refuseIfBuiltOn(whole, old, origin.label);
    const latest = await survey.latestRun();
    const previous = latest?.job === job && latest.count === count ? latest : undefined;
    const lower = previous ? (await lateShares(survey, previous, index)).filter((late) => late.index < index) : [];
    // A loop counts upwards, unless this folder has seen otherwise.
    const isLoop =
      previous?.replaces && !previous.isOutOfOrder && lower.every(({ endedMs }) => beganMs - endedMs < TOGETHER_MS);
    const run: Run = {
      sequence: (survey.records.sequences.at(0) ?? 0) + 1,
      number: Math.max(Date.now(), survey.highestNumber + 1, (latest?.number ?? 0) + 1),
      count,
      replaces: old.length > 0 && !survey.holdsOnly(request.shard),
      job,
      nowMs,
      isOutOfOrder: lower.length > 0 && !isLoop,
    };
    const justBefore = isLoop ? lower.map((late) => late.index) : [];
    return new ShareRun(survey, request, origin, beganMs, run, folderOfShare(run, index), { previous, justBefore });
  }

  /**
   * Begins the run, if this share is to. False if another was quicker, so that the share must be planned again.
   * Shares that were started with this one may have filled the gaps in a failed run. They are taken into the new one,
   * or they would be a run behind the others for ever.
   */
  async begin(): Promise<boolean> {
    const { run, beganMs, beginning } = this;
    if (!beginning) return true;
    if (!(await this.survey.records.create(run))) return false;
    const { previous, justBefore } = beginning;
    if (!previous || !run.replaces) return true;
    const survey = await RunSurvey.of(this.survey.whole);
    for (const { index, endedMs } of await lateShares(survey, previous, this.index)) {
      if (endedMs <= beganMs && !justBefore.includes(index)) continue;
      await this.choose(run, index, await survey.folderOf(previous, index), { beganMs, endedMs: beganMs });
    }
    return true;
  }

  get beginsRun(): boolean {
    return this.beginning !== undefined;
  }

  private get wasFinished(): boolean {
    const startsAgain = this.beginsRun || (this.request.overwrite && !this.request.resume);
    return !startsAgain && this.survey.isFinished(this.run, this.index);
  }

  private get index(): number {
    return this.request.shard.index;
  }

  /** The share holds its folder. */
  async started(): Promise<void> {
    const { survey, run, index, beganMs } = this;
    if (this.wasFinished) return;
    await survey.records.saveTurn(run, index, { beganMs });
    if (this.request.resume && !survey.hasBegun(run, index) && isAbandoned(run.number ?? beganMs)) {
      const began = new Date(run.number ?? 0).toISOString();
      this.origin.notices.push(`this share joins a run that began at ${began}, and the backup is as old as that`);
    }
  }

  /** The share's folder is whole. The last share to get here deletes what the run replaces. True if it is whole. */
  async ended(): Promise<boolean> {
    const { index, origin, beganMs } = this;
    const { whole } = this.survey;
    let { run } = this;
    if (!this.wasFinished) {
      const turn = { beganMs, endedMs: Date.now() };
      let later = await this.runBegunBeside();
      if (!later) await this.choose(run, index, this.folder, turn);
      // A run that begins after this second look sees for itself that the share has ended.
      later ??= await this.runBegunBeside();
      if (later) await this.choose(later, index, this.folder, turn);
      run = later ?? run;
    }
    if (!run.replaces || run.number === undefined) return false;
    const survey = await RunSurvey.of(whole);
    const missing = survey.missing(run).map((each) => `${each}/${run.count}`);
    if (missing.length > 0) {
      await deleteFromFailedRuns(whole, { index, count: run.count, run: run.number });
      origin.notices.push(
        `what ${whole.location} held before stands until the share ${someOf(missing)} is exported too`,
      );
      return false;
    }
    await deleteReplacedShares(whole, { run: run.number, count: run.count });
    await survey.records.deleteBefore(run.sequence);
    return true;
  }

  /** Of shares started side by side, one may fill the gap in a failed run just before another begins the next. */
  private async runBegunBeside(): Promise<Run | undefined> {
    const survey = await RunSurvey.of(this.survey.whole);
    const latest = await survey.latestRun();
    if (!latest?.replaces || latest.sequence <= this.run.sequence || survey.hasFolder(latest, this.index))
      return undefined;
    const isAlike = latest.count === this.run.count && latest.job === jobOf(survey.whole, this.origin);
    return isAlike && (latest.number ?? 0) - this.beganMs < TOGETHER_MS ? latest : undefined;
  }

  private async choose(run: Run, index: number, folder: string, turn: Turn): Promise<void> {
    const { whole, records } = this.survey;
    const file = choiceFile({ index, count: run.count, run: run.number ?? 0 });
    if (run.replaces) await (whole.unencrypted ?? whole).putIfAbsent(file, Buffer.from(folder));
    await records.saveTurn(run, index, turn);
  }
}

/** The finished shares of a run that began only after the share `own` had ended. */
async function lateShares(survey: RunSurvey, run: Run, own: number): Promise<{ index: number; endedMs: number }[]> {
  const turns = await survey.turns(run);
  const ownEndMs = turns.get(own)?.endedMs ?? Infinity;
  return [...turns].flatMap(([index, { beganMs, endedMs }]) =>
    beganMs > ownEndMs && endedMs !== undefined ? [{ index, endedMs }] : [],
  );
}
