import { allDone, collect, inLanes } from '../../util/async.js';
import { hasCode, usage } from '../../util/errors.js';
import type { Shard } from '../../selection/selection.js';
import type { Store } from '../../stores/store.js';
import { Lock } from '../lock/lock.js';
import type { Header } from '../manifest.js';
import {
  attemptFolder,
  choiceFile,
  isLitter,
  MANIFEST,
  MARKER,
  namesInside,
  parseQueuedShare,
  parseShareFolder,
  REPLACEMENT,
  shareFolder,
  shareOfFolder,
  topOf,
} from './names.js';
import { peekHeader, unfinishedHeader } from '../read/backup.js';
import { chosenAttempt, nowOf, sharesOf } from './shards.js';
import { isAbandoned, lastWorkIn } from './earlier-runs.js';
import { type Run, RunRecords, type Turn } from './run-records.js';

/** The share that begins a run makes its folder within this time, unless it fails. */
const STARTING_MS = 300_000;

/** The subfolder that a share of this run writes. */
export function folderOfShare({ replaces, number = 0, count }: Run, index: number): string {
  return replaces ? attemptFolder({ index, count, run: number }, '0') : shareFolder({ index, count });
}

/** How far the shares in a folder have come, at one moment. */
export class RunSurvey {
  private readonly tops: ReadonlySet<string>;

  private constructor(
    readonly whole: Store,
    readonly records: RunRecords,
    private readonly names: ReadonlySet<string>,
  ) {
    this.tops = new Set([...names].map(topOf));
  }

  static async of(whole: Store): Promise<RunSurvey> {
    for (;;) {
      // In this order, a share whose turn is seen has its folder seen too.
      const records = await RunRecords.open(whole);
      const names = new Set(await collect(whole.list()));
      // But a share's folder must not be seen without the run that it has just begun.
      const latest = (await RunRecords.open(whole)).sequences.at(0);
      if (latest === records.sequences.at(0)) return new RunSurvey(whole, records, names);
    }
  }

  /** Those of all runs. */
  get shareFolders(): string[] {
    return [...this.tops].filter(shareOfFolder);
  }

  /** Whether no other share is here, as on one machine's own disk. This one can then be replaced where it is. */
  holdsOnly(shard: Shard): boolean {
    return this.shareFolders.join() === shareFolder(shard);
  }

  /** A first export may not mix with other files. One that replaces shares leaves them alone. */
  refuseOtherFiles({ count }: Shard): void {
    if (this.shareFolders.length > 0 && !this.names.has(MANIFEST) && !this.names.has(MARKER)) return;
    const other = [...this.names].find((name) => !isLitter(name));
    if (other === undefined) return;
    throw usage(
      `${this.whole.location} holds ${other}, which is not a share of ${count}`,
      'Choose a new or empty folder.',
    );
  }

  /** The highest number of a run that replaced others, or that workers did. */
  get highestNumber(): number {
    return [...this.tops].reduce((most, name) => Math.max(most, parseQueuedShare(name)?.run ?? 0), 0);
  }

  /** The run that a share might join. There is none in an empty folder, or if workers wrote the latest. */
  async latestRun(): Promise<Run | undefined> {
    for (const sequence of this.records.sequences) {
      const run = await this.records.run(sequence);
      if (run?.number === undefined || run.number < this.highestNumber) continue;
      const hasTurns = sharesOf(run).some(({ index }) => this.records.hasTurn(run, index));
      const isStarting = !hasTurns && Math.abs(Date.now() - run.number) < STARTING_MS;
      if (isStarting || sharesOf(run).some(({ index }) => this.hasBegun(run, index))) return run;
    }
    return this.highestNumber > 0 ? undefined : this.runWithoutRecord();
  }

  hasFolder(run: Run, index: number): boolean {
    return this.tops.has(folderOfShare(run, index));
  }

  hasBegun(run: Run, index: number): boolean {
    return this.hasFolder(run, index) || this.isFinished(run, index);
  }

  isFinished(run: Run, index: number): boolean {
    if (run.replaces) return this.names.has(choiceFile({ index, count: run.count, run: run.number ?? 0 }));
    const folder = folderOfShare(run, index);
    if (run.number !== undefined && this.names.has(`${folder}/${REPLACEMENT}/${MARKER}`)) return false;
    return this.names.has(`${folder}/${MANIFEST}`) && !this.names.has(`${folder}/${MARKER}`);
  }

  /** The indexes of the shares that are not finished. */
  missing(run: Run): number[] {
    return sharesOf(run)
      .map(({ index }) => index)
      .filter((index) => !this.isFinished(run, index));
  }

  /** Where a share is, which may be the folder that it wrote for the run before. */
  async folderOf(run: Run, index: number): Promise<string> {
    const share = { index, count: run.count, run: run.number ?? 0 };
    return (run.replaces ? await chosenAttempt(this.whole, share) : undefined) ?? folderOfShare(run, index);
  }

  /** By index. */
  async turns(run: Run): Promise<Map<number, Turn>> {
    const turns = new Map<number, Turn>();
    await inLanes(sharesOf(run), 8, async ({ index }) => {
      const turn = await this.records.turn(run, index);
      if (turn) turns.set(index, turn);
    });
    return turns;
  }

  /** When a share last began, saved its progress or ended. */
  async lastWorkMs(run: Run): Promise<number> {
    let last = run.number ?? 0;
    await inLanes(sharesOf(run), 8, async ({ index }) => {
      const turn = await this.records.turn(run, index);
      const own = turn?.endedMs ?? (await lastWorkIn(this.whole.at(folderOfShare(run, index))));
      last = Math.max(last, own, turn?.beganMs ?? 0);
    });
    return last;
  }

  async isAbandoned(run: Run): Promise<boolean> {
    if (!isAbandoned(run.number ?? 0) || !isAbandoned(await this.lastWorkMs(run))) return false;
    const folders = this.missing(run).map((index) => folderOfShare(run, index));
    const begun = folders.filter((folder) => this.tops.has(folder));
    return !(await allDone(begun.map((folder) => this.isBeingWritten(folder)))).includes(true);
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

  /** Shares may have been moved here without the record of their run, or be older than such records. */
  private async runWithoutRecord(): Promise<Run | undefined> {
    let run: Run | undefined;
    for (const name of this.shareFolders) {
      const header = await headerIn(this.whole.at(name));
      const count = parseShareFolder(name)?.count ?? 0;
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
