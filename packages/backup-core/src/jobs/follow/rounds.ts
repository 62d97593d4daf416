import { BackupError, hasCode, messageOf } from '../../util/errors.js';
import { pauseUntil } from '../../util/retry.js';
import type { FollowFolder } from './follow-folder.js';
import type { Follower, RoundResult } from './follower.js';
import type { RoundContext } from './round-context.js';
import type { SourceBackups } from './source-backups.js';

const USUAL_INTERVAL_MS = 10_000;
/** Once the last round is asked for, so many may fail or find changes. */
const MOST_LAST_ROUNDS = 4;
const PAUSE_AFTER_FAILURE_MS = 1000;

/** Decides when a round begins, whether a failed one is tried again, and which is the last. */
export class Rounds {
  private readonly startedMs: number = performance.now();
  private readonly totals: { rounds: number; bytes: number; removedPoints: number } = {
    rounds: 0,
    bytes: 0,
    removedPoints: 0,
  };
  /** How long the source took over its last backup. */
  private readingMs: number = 0;

  constructor(
    private readonly context: RoundContext,
    private readonly folder: FollowFolder,
    private readonly follower: Follower,
    private readonly backups: SourceBackups,
    private readonly everyMs: number | undefined,
  ) {}

  async run(): Promise<void> {
    const { context, folder, follower, backups } = this;
    const { lastRound } = context.source;
    for (let lastRounds = 0; ;) {
      const begunMs = performance.now();
      const wasUnfinished = follower.isUnfinished;
      const isLast = lastRound?.aborted === true && !wasUnfinished;
      const isFirst = !follower.hasBegun;
      const result = await this.tryRound(begunMs, lastRound?.aborted === true && ++lastRounds > MOST_LAST_ROUNDS);
      // Only a round that finds nothing shows that the writers have stopped.
      if (isLast && result?.isEmpty) {
        if (!backups.mayMissDeletions || !(await follower.hasExtraPoints())) break;
        backups.distrustDeletions();
        lastRounds = 0;
        continue;
      }
      if (isLast && result && lastRounds > MOST_LAST_ROUNDS) throw stillWritten();
      if (!lastRound?.aborted) await folder.prune(context.signal);
      if (!result) await pauseUntil(performance.now() + PAUSE_AFTER_FAILURE_MS, [context.signal]);
      if (!result || !(isFirst || wasUnfinished)) await pauseUntil(this.nextMs(begunMs), [context.signal, lastRound]);
      context.signal.throwIfAborted();
    }
    const verdict = await follower.end();
    const { devices, tables, points } = await this.count();
    await folder.remove();
    const seconds = (performance.now() - this.startedMs) / 1000;
    context.emit({
      type: 'summary',
      devices,
      tables,
      points,
      ...this.totals,
      ...verdict,
      seconds,
      warnings: context.warnings,
    });
  }

  /** Undefined if it failed in a way that may pass. */
  private async tryRound(begunMs: number, isLastTry: boolean): Promise<RoundResult | undefined> {
    const { context, follower, totals } = this;
    let isReading = !follower.isUnfinished;
    try {
      if (isReading) {
        const id = await this.backups.take(!follower.hasBegun);
        this.readingMs = performance.now() - begunMs;
        await follower.begin(id);
        isReading = false;
      }
      const result = await follower.finishRound();
      const { addedPoints, changedPoints, removedPoints, schemaChanges } = result;
      totals.bytes += result.bytes;
      totals.removedPoints += removedPoints;
      context.emit({
        type: 'round',
        round: ++totals.rounds,
        addedPoints,
        changedPoints,
        removedPoints,
        schemaChanges,
        seconds: (performance.now() - begunMs) / 1000,
        behindSeconds: (Date.now() - result.startedMs) / 1000,
      });
      return result;
    } catch (error) {
      // A reading, or a mapping, can be refused for a schema that is halfway through a change.
      const mayPass = hasCode(error, 'CONNECTION') || (isReading && hasCode(error, 'REFUSED'));
      if (!mayPass || isLastTry || !follower.hasBegun) throw error;
      context.warn('ROUND_FAILED', `this round failed, and is tried again: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Unless told otherwise, it leaves the source alone for at least as long as it read from it. */
  private nextMs(begunMs: number): number {
    return begunMs + (this.everyMs ?? Math.max(USUAL_INTERVAL_MS, 2 * this.readingMs));
  }

  private async count(): Promise<{ devices: number; tables: number; points: number }> {
    const state = await this.follower.applied();
    const entities = [...(await state.schema()).entities.values()];
    const devices = entities.filter(({ kind }) => kind === 'device').length;
    return { devices, tables: entities.length - devices, points: state.backup.totals.points };
  }
}

function stillWritten(): BackupError {
  return new BackupError('DIFFERENT', 'the source is still being written to, so the target cannot equal it', {
    hint: 'Stop its writers and its continuous queries. The same command goes on from here.',
  });
}
