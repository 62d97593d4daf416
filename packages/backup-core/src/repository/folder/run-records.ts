import { collect } from '../../util/async.js';
import { hasCode } from '../../util/errors.js';
import { readAll, type Store } from '../../stores/store.js';
import { parseObject } from '../lines.js';
import { RUNS } from './names.js';

const LONGEST_RECORD = 4096;

/** One export of all the shares of a backup. */
export interface Run {
  /** Its place among the runs of this folder, from 1. Of two shares that begin the next at once, one gets it. */
  readonly sequence: number;
  /** When it began, in epoch milliseconds, which tells it from the runs of other folders. Old shares may have none. */
  readonly number: number | undefined;
  readonly count: number;
  /** Whether the folder held other shares already. Its own are then laid out as workers lay out theirs. */
  readonly replaces: boolean;
  /** A fingerprint of the source and the selection. Absent for shares that came with no record of their run. */
  readonly job: string | undefined;
  /** What `now()` means to all its shares. */
  readonly nowMs?: number | undefined;
  /** In the run before, a share with a lower index began only after the one that began this run had ended. */
  readonly isOutOfOrder?: boolean | undefined;
}

/** A share's part in a run. */
export interface Turn {
  readonly beganMs: number;
  readonly endedMs?: number | undefined;
}

/** What the shares in one folder know of each other. It is never encrypted, since a share may have only a public key. */
export class RunRecords {
  private constructor(
    private readonly store: Store,
    private readonly names: ReadonlySet<string>,
  ) {}

  static async open(whole: Store): Promise<RunRecords> {
    const store = whole.unencrypted ?? whole;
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

  /** False if another share has begun a run of this sequence. */
  create(run: Run): Promise<boolean> {
    return this.store.putIfAbsent(`${RUNS}/${run.sequence}`, Buffer.from(JSON.stringify(run)));
  }

  hasTurn({ sequence }: Run, index: number): boolean {
    return this.names.has(`${sequence}.${index}`);
  }

  async turn(run: Run, index: number): Promise<Turn | undefined> {
    return this.hasTurn(run, index) ? this.read<Turn>(`${run.sequence}.${index}`) : undefined;
  }

  saveTurn({ sequence }: Run, index: number, turn: Turn): Promise<void> {
    return this.store.put(`${RUNS}/${sequence}.${index}`, Buffer.from(JSON.stringify(turn)));
  }

  async deleteBefore(sequence: number): Promise<void> {
    for (const name of this.names) if (parseInt(name) < sequence) await this.store.delete(`${RUNS}/${name}`);
  }

  /** Undefined if it is damaged, or has just been deleted. */
  private async read<T extends object>(name: string): Promise<T | undefined> {
    try {
      return parseObject(await readAll(this.store, `${RUNS}/${name}`, { start: 0, end: LONGEST_RECORD }), name) as T;
    } catch (error) {
      if (hasCode(error, 'DAMAGED')) return undefined;
      throw error;
    }
  }
}
