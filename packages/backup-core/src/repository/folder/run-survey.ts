import { nowOf } from '../../selection/history.js';
import { type Shard, shardsOf } from '../../selection/shard.js';
import type { Store } from '../../stores/store.js';
import { allDone, collect, inLanes } from '../../util/async.js';
import { hasCode, usage } from '../../util/errors.js';
import { Lock } from '../lock/lock.js';
import type { Header } from '../manifest.js';
import type { FolderState } from './decide.js';
import { isAbandoned, lastWorkIn } from './earlier-runs.js';
import { peekHeader, unfinishedHeader } from './folder-part.js';
import {
  attemptFolder,
  choiceFile,
  isAttemptAt,
  MANIFEST,
  MARKER,
  namesInside,
  parseQueuedShard,
  parseShardFolder,
  REPLACEMENT,
  shardFolder,
  shardOfFolder,
  topOf,
} from './names.js';
import { type Run, RunRecords, type ShardTimes } from './run-records.js';
import { chosenAttempt } from './shards.js';

/** The shard that begins a run makes its folder within this time, unless it fails. */
const STARTING_MS = 300_000;

/** The subfolder that a shard of this run writes. */
export function folderOfShard({ replaces, number = 0, count }: Run, index: number): string {
  return replaces ? attemptFolder({ index, count, run: number }, '0') : shardFolder({ index, count });
}

/** How far the shards in a folder have come, at one moment. */
export class RunSurvey {
  private readonly tops: ReadonlySet<string>;

  private constructor(
    readonly whole: Store,
    readonly records: RunRecords,
    readonly names: ReadonlySet<string>,
  ) {
    this.tops = new Set([...names].map(topOf));
  }

  static async of(whole: Store): Promise<RunSurvey> {
    for (;;) {
      // In this order, a shard whose times are seen has its folder seen too.
      const records = await RunRecords.open(whole);
      const names = new Set(await collect(whole.list()));
      // But a shard's folder must not be seen without the run that it has just begun.
      const latest = (await RunRecords.open(whole)).sequences.at(0);
      if (latest === records.sequences.at(0)) return new RunSurvey(whole, records, names);
    }
  }

  /** Those of all runs. */
  get shardFolders(): string[] {
    return [...this.tops].filter(shardOfFolder);
  }

  /** Whether no other shard is here, as on one machine's own disk. This one can then be replaced where it is. */
  holdsOnly(shard: Shard): boolean {
    return this.shardFolders.join() === shardFolder(shard) && !this.names.has(MANIFEST);
  }

  /** The folders of all the parts of backups that are here. */
  get parts(): Store[] {
    return [...(this.names.has(MANIFEST) ? [this.whole] : []), ...this.shardFolders.map((name) => this.whole.at(name))];
  }

  /** `run` is the latest. Refuses a folder in which a backup without shards is under way. */
  stateOf(run: Run | undefined): FolderState {
    const { whole, names } = this;
    if (names.has(MARKER) || this.tops.has(REPLACEMENT))
      throw usage(`${whole.location} holds a backup that was begun without shards`, 'Finish it so, or delete it.');
    const hasMissing = run !== undefined && this.missing(run).length > 0;
    const isOlder = (name: string): boolean => (parseQueuedShard(name)?.run ?? 0) < (run?.number ?? 0);
    const hasOlder = names.has(MANIFEST) || (run?.replaces === true && this.shardFolders.some(isOlder));
    return {
      location: whole.location,
      hasBackup: hasOlder || (run !== undefined && !hasMissing),
      // The backup at the top hides a run that is whole.
      hasUnfinished: hasMissing || (run?.replaces === true && names.has(MANIFEST)),
      names,
      isAbandoned: () => (run ? this.isAbandoned(run) : Promise.resolve(true)),
    };
  }

  /** The highest number of a run that replaced others, or that workers did. */
  get highestNumber(): number {
    return [...this.tops].reduce((most, name) => Math.max(most, parseQueuedShard(name)?.run ?? 0), 0);
  }

  /** The run that a shard might join. There is none in a folder without shards. */
  async latestRun(): Promise<Run | undefined> {
    for (const sequence of this.records.sequences) {
      const run = await this.records.run(sequence);
      if (run?.number === undefined || run.number < this.highestNumber) continue;
      const hasTimes = shardsOf(run).some(({ index }) => this.records.hasTimes(run, index));
      const isStarting = !hasTimes && Math.abs(Date.now() - run.number) < STARTING_MS;
      if (isStarting || shardsOf(run).some(({ index }) => this.hasBegun(run, index))) return run;
    }
    return this.highestNumber > 0 ? this.runOfWorkers() : this.runWithoutRecord();
  }

  hasFolder(run: Run, index: number): boolean {
    return this.tops.has(folderOfShard(run, index));
  }

  hasBegun(run: Run, index: number): boolean {
    return this.hasFolder(run, index) || this.isFinished(run, index);
  }

  isFinished(run: Run, index: number): boolean {
    if (run.replaces) return this.names.has(choiceFile({ index, count: run.count, run: run.number ?? 0 }));
    const folder = folderOfShard(run, index);
    if (run.number !== undefined && this.names.has(`${folder}/${REPLACEMENT}/${MARKER}`)) return false;
    return this.names.has(`${folder}/${MANIFEST}`) && !this.names.has(`${folder}/${MARKER}`);
  }

  /** The indexes of the shards that are not finished. */
  missing(run: Run): number[] {
    return shardsOf(run)
      .map(({ index }) => index)
      .filter((index) => !this.isFinished(run, index));
  }

  /** Where a shard is, which may be the folder that it wrote for the run before. */
  async folderOf(run: Run, index: number): Promise<string> {
    const shard = { index, count: run.count, run: run.number ?? 0 };
    return (run.replaces ? await chosenAttempt(this.whole, shard) : undefined) ?? folderOfShard(run, index);
  }

  /** By index. */
  async allTimes(run: Run): Promise<Map<number, ShardTimes>> {
    const allTimes = new Map<number, ShardTimes>();
    await inLanes(shardsOf(run), 8, async ({ index }) => {
      const times = await this.records.times(run, index);
      if (times) allTimes.set(index, times);
    });
    return allTimes;
  }

  /** When a shard last began, saved its progress or ended. */
  async lastWorkMs(run: Run): Promise<number> {
    let last = run.number ?? 0;
    await inLanes(shardsOf(run), 8, async ({ index }) => {
      const times = await this.records.times(run, index);
      const ends =
        times?.endedMs === undefined
          ? await allDone(this.foldersOf(run, index).map((name) => lastWorkIn(this.whole.at(name))))
          : [times.endedMs];
      last = Math.max(last, ...ends, times?.beganMs ?? 0);
    });
    return last;
  }

  async isAbandoned(run: Run): Promise<boolean> {
    if (!isAbandoned(run.number ?? 0) || !isAbandoned(await this.lastWorkMs(run))) return false;
    const begun = this.missing(run).flatMap((index) => this.foldersOf(run, index));
    return !(await allDone(begun.map((folder) => this.isBeingWritten(folder)))).includes(true);
  }

  /** Those that exist: the one that the shard writes by itself, and the attempts of workers. */
  private foldersOf(run: Run, index: number): string[] {
    if (!run.isOfWorkers) return this.hasFolder(run, index) ? [folderOfShard(run, index)] : [];
    return this.shardFolders.filter((name) => isAttemptAt({ index, count: run.count, run: run.number ?? 0 }, name));
  }

  private async runOfWorkers(): Promise<Run> {
    const number = this.highestNumber;
    const names = [...this.tops].filter((name) => parseQueuedShard(name)?.run === number);
    let header: Header | undefined;
    for (const name of names.filter(shardOfFolder)) header ??= await headerIn(this.whole.at(name));
    const count = parseQueuedShard(names[0])?.count ?? 0;
    return {
      sequence: 0,
      number,
      count,
      replaces: true,
      job: undefined,
      nowMs: nowOf(header?.selection),
      isOfWorkers: true,
    };
  }

  private async isBeingWritten(folder: string): Promise<boolean> {
    try {
      await Lock.refuseIfHeld(this.whole.at(folder), namesInside(folder, [...this.names]));
      return false;
    } catch (error) {
      if (hasCode(error, 'USAGE')) return true;
      throw error;
    }
  }

  /** Shards may have been moved here without the record of their run, or be older than such records. */
  private async runWithoutRecord(): Promise<Run | undefined> {
    let run: Run | undefined;
    for (const name of this.shardFolders) {
      const header = await headerIn(this.whole.at(name));
      const count = parseShardFolder(name)?.count ?? 0;
      run = {
        sequence: 0,
        number: header?.run,
        count,
        replaces: false,
        job: undefined,
        nowMs: nowOf(header?.selection),
      };
      if (header) break;
    }
    return run;
  }
}

async function headerIn(folder: Store): Promise<Header | undefined> {
  try {
    return (await unfinishedHeader(folder)) ?? (await peekHeader(folder, MANIFEST));
  } catch (error) {
    if (hasCode(error, 'ACCESS') || hasCode(error, 'DAMAGED')) return undefined;
    throw error;
  }
}
