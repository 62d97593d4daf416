import { identity } from 'rxjs';
import { countsItsFiles } from '../../iotdb/pipe/file-counts.js';
import type { Server } from '../../iotdb/server.js';
import { hasCode, messageOf } from '../../util/errors.js';
import { only } from '../options/check.js';
import { LISTENING } from '../options/groups.js';
import { FROM_SERVER } from '../options/options.js';
import { backupJob } from '../repository/backup.js';
import type { RoundContext } from './round-context.js';

/** Longer than the wait for an older release's pipe. */
const SLOW_READING_SECONDS = 120;

/** Takes a backup of the source for each round: a snapshot where that can be had, and otherwise its rows. */
export class SourceBackups {
  private kind: 'snapshot' | 'rows' | 'rows until slow';
  private hasTakenSnapshot: boolean = false;
  /** Since the last snapshot. */
  private refusals: number = 0;
  /** An older server may send a list of deletions late. The next rounds make up for that, so it matters only at the end. */
  private trustsDeletions: boolean;

  private constructor(
    private readonly context: RoundContext,
    source: Server,
    private readonly repo: string,
    private readonly nowMs: number,
    endsSnapshotsSoon: boolean,
  ) {
    const { snapshot } = context.source;
    const { version } = source.properties;
    this.trustsDeletions = !source.supports('sendsFreshDeletions');
    if (snapshot === false) this.kind = this.readRows('snapshots are turned off');
    else if (snapshot || endsSnapshotsSoon) this.kind = 'snapshot';
    else if (!source.supports('sendsSnapshots')) this.kind = this.readRows(`IoTDB ${version} sends no snapshots`);
    else {
      this.readRows(
        `a snapshot of IoTDB ${version} with tables or replicas can take 100 seconds, however little has changed`,
      );
      this.kind = 'rows until slow';
    }
  }

  static async open(context: RoundContext, source: Server, repo: string, nowMs: number): Promise<SourceBackups> {
    const endsSnapshotsSoon =
      source.supports('endsSnapshotsAtOnce') || (source.supports('sendsSnapshots') && (await countsItsFiles(source)));
    return new SourceBackups(context, source, repo, nowMs, endsSnapshotsSoon);
  }

  /** Whether the last backup may have points that the source has deleted. */
  get mayMissDeletions(): boolean {
    return this.trustsDeletions && this.kind === 'snapshot';
  }

  /** From now on no backup misses a deletion, though it may have to read more. */
  distrustDeletions(): void {
    this.trustsDeletions = false;
  }

  /** Gives the backup's id. What was chosen may be dropped at any time after the first. */
  async take(isFirst: boolean): Promise<string> {
    try {
      return await this.takeAs(this.kind === 'snapshot', isFirst);
    } catch (error) {
      if (this.kind !== 'snapshot' || !this.givesUpSnapshots(error)) throw error;
      // A fault that has nothing to do with snapshots shows here again.
      const id = await this.takeAs(false, isFirst);
      this.kind = this.readRows(`no snapshot could be taken (${messageOf(error)})`);
      return id;
    }
  }

  /** A server that has sent one is given the time to restart, and a second try after a refusal. */
  private givesUpSnapshots(error: unknown): boolean {
    if (this.context.source.snapshot) return false;
    if (hasCode(error, 'CONNECTION')) return !this.hasTakenSnapshot;
    if (hasCode(error, 'REFUSED')) return !this.hasTakenSnapshot || ++this.refusals > 1;
    return hasCode(error, 'ACCESS') || hasCode(error, 'USAGE');
  }

  private async takeAs(snapshot: boolean, isFirst: boolean): Promise<string> {
    const { context, repo, nowMs, trustsDeletions } = this;
    const { source } = context;
    const options = {
      ...only({ ...FROM_SERVER, ...(snapshot && LISTENING) }, source),
      allowUnmatched: isFirst ? source.allowUnmatched : true,
      maxRate: source.maxRate,
      signal: context.signal,
      snapshot,
      repo,
    };
    const { backup, seconds } = await context.run(backupJob(options, { nowMs, trustsDeletions, stage: identity }));
    this.hasTakenSnapshot ||= snapshot;
    this.refusals = 0;
    if (this.kind === 'rows until slow' && seconds > SLOW_READING_SECONDS) this.kind = 'snapshot';
    return backup as string;
  }

  private readRows(cause: string): 'rows' {
    this.context.warn('READS_ALL', `each round reads all that is chosen from the source, since ${cause}`);
    return 'rows';
  }
}
