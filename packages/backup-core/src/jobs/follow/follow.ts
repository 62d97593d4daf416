import { requireWindow } from '../../iotdb/restore/replace/replaced-times.js';
import { parseDuration } from '../../model/duration.js';
import type { Emit } from '../../pipeline/events.js';
import { BackupError, hasCode, messageOf, usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import { pauseUntil } from '../../util/retry.js';
import { checkCopyOptions, copyIdentityOf } from '../copy.js';
import { serverNowOf } from '../job.js';
import { type Checked, nameOf } from '../options/check.js';
import { COPY_OPTIONS, type CopyOptions } from '../options/options.js';
import { withoutResume } from '../repository/open-repository.js';
import { statusFolderOf } from '../to-server.js';
import { FollowFolder } from './follow-folder.js';
import { Follower, otherCluster, type RoundResult } from './follower.js';
import { RoundContext } from './round-context.js';
import { SourceBackups } from './source-backups.js';

const USUAL_INTERVAL_MS = 10_000;
/** Once the last round is asked for, so many may fail or find changes. */
const MOST_LAST_ROUNDS = 4;
const PAUSE_AFTER_FAILURE_MS = 1000;

/** Copies in rounds until `lastRound` is aborted, and ends well only if both servers are then equal. */
export async function follow(given: CopyOptions, emit: Emit, signal: AbortSignal): Promise<void> {
  const options = checkCopyOptions(given);
  checkFollowOptions(options);
  const everyMs = options.every === undefined ? undefined : parseDuration(options.every, '--every');
  const job = ['follow', ...copyIdentityOf(options)];
  const status = statusFolderOf(options, job);
  if (!status) throw usage('--follow needs a folder for its state', 'Give --status.');
  const context = new RoundContext(options, emit, signal);
  const folder = await FollowFolder.open(status, fingerprint(job), context);
  try {
    const target = await context.usingServer('target', (server) => Promise.resolve(server));
    const state = folder.state ?? {
      job: fingerprint(job),
      nowMs: await serverNowOf(context.source, context.warn),
      target: target.identity,
      held: [],
    };
    if (state.target !== target.identity) throw otherCluster('target', target.address, folder);
    const backups = await context.usingServer('source', (source) =>
      Promise.resolve(new SourceBackups(context, source, folder.repo, state.nowMs)),
    );
    await new Rounds(context, folder, new Follower(context, folder, state), backups, everyMs).run();
  } catch (error) {
    throw withoutResume(error);
  } finally {
    await folder.close();
  }
}

function checkFollowOptions(options: Checked<CopyOptions>): void {
  if (options.ifExists === 'replace') requireWindow(options.where);
  const unequal =
    options.ifExists === 'keep' ? '--if-exists keep' : options.errorOutput !== undefined && '--error-output';
  if (unequal)
    throw usage(`--follow makes both servers equal, and ${unequal} would leave points out`, 'Do without it.');
  if (options.onlyVisible)
    throw usage(
      'with --only-visible, --follow would take a lost privilege for a deletion',
      'Choose what the user can see with -i.',
    );
  const flagOfShards = (['queue', 'shards', 'shard'] as const).find((key) => options[key] !== undefined);
  if (flagOfShards)
    throw usage(
      `--follow does not go with ${nameOf(COPY_OPTIONS, flagOfShards)}`,
      'To share the work, follow each database with a command of its own.',
    );
}

class Rounds {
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
    const { context, folder, follower } = this;
    const { lastRound } = context.source;
    for (let lastRounds = 0; ;) {
      const begunMs = performance.now();
      const wasUnfinished = follower.isUnfinished;
      const isLast = lastRound?.aborted === true && !wasUnfinished;
      const isFirst = !follower.hasBegun;
      const result = await this.tryRound(begunMs, lastRound?.aborted === true && ++lastRounds > MOST_LAST_ROUNDS);
      // Only a round that finds nothing shows that the writers have stopped.
      if (isLast && result?.isEmpty) break;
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
