import { inTheClear } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { readOptionalJson } from '../lines.js';
import { RUNS } from './names.js';

const LONGEST_RECORD = 4096;

/** One export of all the shards of a backup. */
export interface Run {
  /** Its place among the runs of this folder, from 1. Of two shards that begin the next at once, one gets it. */
  readonly sequence: number;
  /** When it began, in epoch milliseconds, which tells it from the runs of other folders. Old shards may have none. */
  readonly number: number | undefined;
  readonly count: number;
  /** Whether the folder held other shards already. Its own are then laid out as workers lay out theirs. */
  readonly replaces: boolean;
  /** A fingerprint of the source and the selection. Absent for shards that came with no record of their run. */
  readonly job: string | undefined;
  /** What `now()` means to all its shards. */
  readonly nowMs?: number | undefined;
  /** Workers began it. They are told their run, and so leave no record of it. */
  readonly isOfWorkers?: boolean | undefined;
  /** In the run before, a shard with a lower index began only after the one that began this run had ended. */
  readonly isOutOfOrder?: boolean | undefined;
}

/** When a shard worked on a run. */
export interface ShardTimes {
  readonly beganMs: number;
  readonly endedMs?: number | undefined;
}

/** What the shards in one folder know of each other. It is never encrypted, since a shard may have only a public key. */
export class RunRecords {
  private constructor(
    private readonly store: Store,
    private readonly names: ReadonlySet<string>,
  ) {}

  static async open(whole: Store): Promise<RunRecords> {
    const store = inTheClear(whole);
    return new RunRecords(store, new Set(await collect(store.at(RUNS).list())));
  }

  /** The latest first. */
  get sequences(): number[] {
    const sequences = [...this.names].filter((name) => /^\d{1,15}$/.test(name)).map(Number);
    return sequences.sort((left, right) => right - left);
  }

  async run(sequence: number): Promise<Run | undefined> {
    const run = await this.read<Run>(String(sequence));
    return Number.isSafeInteger(run?.count) && Number.isSafeInteger(run?.number) ? run : undefined;
  }

  /** False if another shard has begun a run of this sequence. */
  create(run: Run): Promise<boolean> {
    return this.store.putIfAbsent(`${RUNS}/${run.sequence}`, Buffer.from(JSON.stringify(run)));
  }

  hasTimes({ sequence }: Run, index: number): boolean {
    return this.names.has(`${sequence}.${index}`);
  }

  async times(run: Run, index: number): Promise<ShardTimes | undefined> {
    return this.hasTimes(run, index) ? this.read<ShardTimes>(`${run.sequence}.${index}`) : undefined;
  }

  saveTimes({ sequence }: Run, index: number, times: ShardTimes): Promise<void> {
    return this.store.put(`${RUNS}/${sequence}.${index}`, Buffer.from(JSON.stringify(times)));
  }

  async deleteBefore(sequence: number): Promise<void> {
    for (const name of this.names) if (parseInt(name) < sequence) await this.store.delete(`${RUNS}/${name}`);
  }

  /** Undefined if it is damaged, or has just been deleted. */
  private read<T extends object>(name: string): Promise<T | undefined> {
    return readOptionalJson<T>(this.store, `${RUNS}/${name}`, LONGEST_RECORD);
  }
}
