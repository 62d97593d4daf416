import { basename, dirname } from 'node:path';
import type { Origin } from '../../pipeline/source.js';
import { nowOf, splitsTables, timesOf, withoutShard } from '../../selection/history.js';
import type { Shard } from '../../selection/shard.js';
import { deleteUnusedKey, isSecret } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { type BackupError, someOf, usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import type { Warn } from '../../util/warnings.js';
import type { Totals } from '../manifest.js';
import type { BackupJob, WriteFlags } from './backup-job.js';
import { refuseIfBuiltOn } from './children.js';
import { chooseAttempt, commitIfWhole, refuseEmptyRun } from './commit-run.js';
import { decide, finishedByAnotherJob } from './decide.js';
import { OtherNowError, refuseUnlessRetry } from './earlier-runs.js';
import { unfinishedHeader } from './folder-part.js';
import { type QueuedShard, shardFolder, shardOfFolder } from './names.js';
import type { PartPlace } from './part-place.js';
import { removeFromFailedRuns } from './remove.js';
import type { Run, ShardTimes } from './run-records.js';
import { folderOfShard, RunSurvey } from './run-survey.js';
import { describePause, TOGETHER_MS } from './shards.js';

const REPLACE = 'Choose another folder, or export all shards again with --overwrite.';

export interface ShardRequest extends WriteFlags {
  readonly shard: Shard;
}

/** For a shard that is to begin a run. */
interface Beginning {
  /** The run before, if it is of the same job, so that some of its shards may belong to the new one. */
  readonly previous: Run | undefined;
  /** Those that a loop ran just before this one. */
  readonly justBefore: readonly number[];
}

/** What `now()` must mean to a shard, if the run that it would join has fixed that. */
export async function nowOfRun(whole: Store, request: ShardRequest): Promise<number | undefined> {
  const run = await runToJoin(await RunSurvey.of(whole), request);
  if (!run) return undefined;
  // Shards that were begun with no record of their run may each have a time of their own.
  const own =
    request.resume && run.job === undefined ? await unfinishedHeader(whole.at(shardFolder(request.shard))) : undefined;
  return nowOf(own?.selection) ?? run.nowMs;
}

/** The run that a shard would join, or undefined if it would begin one. Refuses what its flags do not allow. */
async function runToJoin(survey: RunSurvey, request: ShardRequest): Promise<Run | undefined> {
  const { shard, resume, overwrite } = request;
  const { whole } = survey;
  const refuse = (what: string, hint: string): BackupError => usage(`${whole.location} ${what}`, hint);
  const run = await survey.latestRun();
  const state = survey.stateOf(run);
  if (run && (run.count !== shard.count || run.isOfWorkers)) {
    if (overwrite || survey.parts.length === 0) return undefined;
    if (run.count !== shard.count) throw refuse(`holds shards of ${run.count}, not of ${shard.count}`, REPLACE);
    if (!resume) throw refuse('holds shards that workers wrote', REPLACE);
  }
  if (!run || survey.missing(run).length === 0) {
    const action = await decide(state, request);
    if (action === 'start') return undefined;
    if (!run) throw finishedByAnotherJob(whole);
    if (action === 'keep') refuseUnlessRetry(whole, await survey.lastWorkMs(run));
    return run;
  }

  const isIdle = await survey.isAbandoned(run);
  if (overwrite) {
    if (isIdle) return undefined;
    if (resume || !survey.isFinished(run, shard.index)) return run;
    // The only shard so far has none to be out of step with, unless it needs a new now().
    return survey.holdsOnly(shard) && run.nowMs === undefined && run.number !== undefined ? run : undefined;
  }
  const wasRemoved = !survey.hasBegun(run, shard.index) && survey.records.hasTimes(run, shard.index);
  if (isIdle && (!resume || wasRemoved)) {
    throw refuse(
      `holds shards that were last written to at ${new Date(await survey.lastWorkMs(run)).toISOString()}, and this one would not be of the same run`,
      wasRemoved ? REPLACE : `Finish that run with --resume. ${REPLACE}`,
    );
  }
  if (run.replaces && !resume)
    throw refuse('already holds a backup, which is being replaced', 'Give each shard --overwrite or --resume.');
  return run;
}

/** What all the shards of a run must agree on. */
function jobOf(whole: Store, { label, identity, precision, selection }: Origin): string {
  // Shards that are converted one by one each have an id of their own, but come from one folder.
  const source = shardOfFolder(basename(label)) ? dirname(label) : identity;
  return fingerprint([
    source,
    precision,
    withoutShard(selection),
    splitsTables(selection),
    timesOf(selection),
    isSecret(whole),
  ]);
}

/** A shard's place in a run, for shards that are started one by one and know of each other only through the folder. */
export class ShardRun implements PartPlace {
  private constructor(
    private readonly survey: RunSurvey,
    private readonly request: ShardRequest,
    private readonly job: BackupJob,
    private readonly warn: Warn,
    private readonly record: Run,
    /** The subfolder to write. */
    private readonly folder: string,
    private readonly beginning?: Beginning,
  ) {}

  /** Writes nothing. */
  static async plan(whole: Store, request: ShardRequest, backupJob: BackupJob, warn: Warn): Promise<ShardRun> {
    const { origin, beganMs } = backupJob;
    const { index, count } = request.shard;
    const survey = await RunSurvey.of(whole);
    const job = jobOf(whole, origin);
    const nowMs = nowOf(origin.selection);
    const joined = await runToJoin(survey, request);
    if (joined && (joined.job ?? job) === job)
      return new ShardRun(survey, request, backupJob, warn, joined, await survey.folderOf(joined, index));
    if (joined && joined.nowMs !== undefined && nowMs !== undefined && joined.nowMs !== nowMs) {
      throw new OtherNowError('USAGE', `${whole.location} holds shards that were chosen by other times`, {
        hint: 'Give each shard the same -w, with fixed times.',
      });
    }
    if (joined && survey.shardFolders.length > 0 && !(request.overwrite && survey.hasBegun(joined, index))) {
      throw usage(
        `${whole.location} holds shards of another job or source`,
        'Give each shard the same source, selection and keys, or choose another folder.',
      );
    }
    const old = survey.parts;
    await refuseIfBuiltOn(whole, old, origin.label);
    const latest = await survey.latestRun();
    const previous = latest?.job === job && latest.count === count ? latest : undefined;
    const lower = previous ? (await lateShards(survey, previous, index)).filter((late) => late.index < index) : [];
    // A loop counts upwards, unless this folder has seen otherwise.
    const areUpwards = lower.every((late, at) => at === 0 || late.endedMs >= lower[at - 1].endedMs);
    const isLoop =
      previous &&
      !previous.isOutOfOrder &&
      (previous.replaces || areUpwards) &&
      lower.every(({ endedMs }) => beganMs - endedMs < TOGETHER_MS);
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
    return new ShardRun(survey, request, backupJob, warn, run, folderOfShard(run, index), { previous, justBefore });
  }

  /**
   * Begins the run, if this shard is to. False if another was quicker, so that the shard must be planned again.
   * Shards that were started with this one may have filled the gaps in a failed run. They are taken into the new one,
   * or they would be a run behind the others for ever.
   */
  async take(): Promise<boolean> {
    const { record: run, beginning } = this;
    const { beganMs } = this.job;
    if (!beginning) return true;
    if (!(await this.survey.records.create(run))) return false;
    const { previous, justBefore } = beginning;
    if (!previous || !run.replaces) return true;
    const survey = await RunSurvey.of(this.survey.whole);
    for (const { index, endedMs } of await lateShards(survey, previous, this.index)) {
      if (endedMs <= beganMs && !justBefore.includes(index)) continue;
      await this.choose(run, index, await survey.folderOf(previous, index), { beganMs, endedMs: beganMs });
    }
    return true;
  }

  get store(): Store {
    return this.survey.whole.at(this.folder);
  }

  get run(): number | undefined {
    return this.record.number;
  }

  /** Given both flags, the run has decided which of the two applies. */
  get flags(): WriteFlags {
    const { resume, overwrite } = this.request;
    return this.beginning ? { overwrite } : { resume, overwrite: overwrite && !resume };
  }

  private get wasFinished(): boolean {
    const startsAgain = this.beginning !== undefined || (this.request.overwrite && !this.request.resume);
    return !startsAgain && this.survey.isFinished(this.record, this.index);
  }

  private get index(): number {
    return this.request.shard.index;
  }

  async started(): Promise<void> {
    const { survey, record: run, index } = this;
    const { beganMs } = this.job;
    if (this.wasFinished) return;
    const others = [...(await survey.allTimes(run))].filter(([each]) => each !== index);
    await survey.records.saveTimes(run, index, { beganMs });
    // One that has not ended may still be at work.
    const lastEndMs = Math.max(...others.map(([, { endedMs }]) => endedMs ?? Infinity));
    const goesOn = this.request.resume && survey.hasBegun(run, index);
    if (others.length > 0 && !goesOn && beganMs - lastEndMs > TOGETHER_MS)
      this.warn('OLDER_PARTS', describePause(survey.whole.location, lastEndMs, beganMs));
  }

  /** The last shard to get here removes what the run replaces. */
  async ended(totals: Totals): Promise<void> {
    const { index } = this;
    const { origin, beganMs } = this.job;
    const { whole } = this.survey;
    let run = this.record;
    if (!this.wasFinished) {
      if (run.replaces) await refuseEmptyRun(whole, { index, count: run.count, run: run.number ?? 0 }, origin, totals);
      const times = { beganMs, endedMs: Date.now() };
      let later = await this.runBegunBeside();
      if (!later) await this.choose(run, index, this.folder, times);
      // A run that begins after this second look sees for itself that the shard has ended.
      later ??= await this.runBegunBeside();
      if (later) await this.choose(later, index, this.folder, times);
      run = later ?? run;
    }
    if (!run.replaces || run.number === undefined) return;
    const shard: QueuedShard = { index, count: run.count, run: run.number };
    if (await commitIfWhole(whole, shard, run.isOfWorkers ? undefined : run.sequence)) {
      if (this.request.overwrite) await deleteUnusedKey(whole);
      return;
    }
    await removeFromFailedRuns(whole, shard);
    const missing = (await RunSurvey.of(whole)).missing(run).map((each) => `${each}/${run.count}`);
    if (missing.length > 0)
      this.warn(
        'OLDER_PARTS',
        `what ${whole.location} held before stands until the shard ${someOf(missing)} is exported too`,
      );
  }

  /** Of shards started side by side, one may fill the gap in a failed run just before another begins the next. */
  private async runBegunBeside(): Promise<Run | undefined> {
    const survey = await RunSurvey.of(this.survey.whole);
    const latest = await survey.latestRun();
    if (!latest?.replaces || latest.sequence <= this.record.sequence || survey.hasFolder(latest, this.index))
      return undefined;
    const isAlike = latest.count === this.record.count && latest.job === jobOf(survey.whole, this.job.origin);
    return isAlike && (latest.number ?? 0) - this.job.beganMs < TOGETHER_MS ? latest : undefined;
  }

  private async choose(run: Run, index: number, folder: string, times: ShardTimes): Promise<void> {
    const { whole, records } = this.survey;
    if (run.replaces) await chooseAttempt(whole, { index, count: run.count, run: run.number ?? 0 }, folder);
    await records.saveTimes(run, index, times);
  }
}

/** The finished shards of a run that began only after the shard `own` had ended, by ascending index. */
async function lateShards(survey: RunSurvey, run: Run, own: number): Promise<{ index: number; endedMs: number }[]> {
  const allTimes = await survey.allTimes(run);
  const ownEndMs = allTimes.get(own)?.endedMs ?? Infinity;
  return [...allTimes]
    .sort(([one], [other]) => one - other)
    .flatMap(([index, { beganMs, endedMs }]) =>
      beganMs > ownEndMs && endedMs !== undefined ? [{ index, endedMs }] : [],
    );
}
