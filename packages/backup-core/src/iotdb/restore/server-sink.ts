import { entityKey } from '../../model/entity.js';
import type { Checkpoint, ErrorOutput, Outcome, Sink, SinkContext } from '../../pipeline/sink.js';
import type { Slice } from '../../pipeline/source.js';
import { warnOfEach } from '../../util/warnings.js';
import { FileBuildingLoader } from './building/file-building-loader.js';
import { type Leftovers, type Loader, StoredValues } from './load.js';
import type { RestorePlan } from './plan.js';
import { Removal } from './replace/removal.js';
import { RowWriter, stopAtRefusal, type Written } from './row-writer.js';
import { type Restore, SliceWriter } from './slice-writer.js';
import { SparseLoader } from './sparse-loader.js';
import { TabletLoader } from './tablet-loader.js';
import {
  ALL_ROWS,
  keptBreaking,
  MOST_LAST_REPAIRS,
  type RowSpan,
  type RowSpans,
  UnflushedRows,
} from './unflushed-rows.js';
import { UnorderedRows } from './unordered-rows.js';

const NO_LOADER: Loader = { store: () => Promise.resolve() };

/** Restores slices, and finishes only once the server has them on disk. A dry run makes every check and writes nothing. */
export class ServerSink implements Sink {
  private readonly restore: Restore;
  private readonly removal: Removal | undefined;
  /** The last write of each name that more than one slice may have. */
  private readonly lastWrites: Map<string, Promise<unknown>> = new Map();
  private readonly unorderedSlices: Slice[] = [];
  private existingPoints: number = 0;
  private keptPoints: number = 0;
  private isFlushing: boolean = false;

  constructor(
    private readonly plan: RestorePlan,
    context: SinkContext,
    private readonly checkpoint: Checkpoint | undefined,
    errorOutput: ErrorOutput | undefined,
    leftovers?: Leftovers,
  ) {
    const stored = new StoredValues(plan.server);
    const loader = plan.isDryRun
      ? NO_LOADER
      : new SparseLoader(new FileBuildingLoader(plan, new TabletLoader(plan, stored)));
    this.restore = {
      ...context,
      plan,
      rows: new RowWriter(plan, stored, loader, leftovers),
      reader: stored.reader,
      unflushed: new UnflushedRows(plan, loader),
      unordered: new UnorderedRows(plan),
      isResumed: checkpoint?.isResumed ?? false,
      errorOutput,
      stored: (written) => this.afterBundle(written),
    };
    this.removal = plan.replacement && new Removal(plan, plan.replacement, this.restore.unflushed);
  }

  write(slice: Slice): Promise<void> {
    const { restore } = this;
    this.removal?.add(slice);
    if (!slice.ordered) this.unorderedSlices.push(slice);
    const shared = slice.entities.filter(({ kind }) => !slice.ordered || kind !== 'device').map(({ name }) => name);
    const before = shared.flatMap((name) => this.lastWrites.get(name) ?? []);
    const done = Promise.all(before).then(() => new SliceWriter(restore, slice).write());
    for (const name of shared) this.lastWrites.set(name, done);
    return done;
  }

  async finish(): Promise<Outcome> {
    const { catalog, schema, isDryRun, rule } = this.plan;
    const { unordered, errorOutput, tally } = this.restore;
    if (isDryRun)
      await unordered.checkHeld(rule, errorOutput ? ({ rows, cause }) => errorOutput.rows(rows, cause) : stopAtRefusal);
    else await this.flushAll();
    const removedPoints = await this.removeStalePoints();
    for (const { entity, points } of unordered.totals) tally.entityDone(entity, points);
    warnOfEach(this.restore.warn, 'TARGET_DIFFERS', schema.notices());
    if (!isDryRun) await catalog.afterData();
    await this.checkpoint?.finish();
    await errorOutput?.finish();
    this.removal?.checkNoneStuck();
    return {
      existingPoints: this.existingPoints,
      keptPoints: this.keptPoints,
      ...(this.removal && { removedPoints }),
      ...(isDryRun && { dryRun: true }),
    };
  }

  async close(): Promise<void> {
    this.plan.server.close();
    await Promise.all([this.checkpoint?.close(), this.restore.errorOutput?.close()]);
  }

  private async afterBundle({ existingPoints, keptPoints }: Written): Promise<void> {
    const { unflushed } = this.restore;
    this.existingPoints += existingPoints;
    this.keptPoints += keptPoints;
    if (this.plan.isDryRun || this.isFlushing || !unflushed.isDue) return;
    this.isFlushing = true;
    await unflushed.flush();
    // Rows in no order can be written again only when no later ones are on their way.
    if (this.unorderedSlices.length === 0) await this.writeAgain(unflushed.takeSuspect());
    this.isFlushing = false;
  }

  private async removeStalePoints(): Promise<number> {
    if (!this.removal) return 0;
    // Nothing tells which of the server's points a row that cannot be read was to stand for.
    if (this.restore.errorOutput?.hasRows) {
      this.restore.warn('NOT_REMOVED', 'no point is removed, since rows were set aside');
      return 0;
    }
    return this.removal.run(async (spans) => {
      await this.writeAgain(spans);
      await this.flushAll();
    });
  }

  private async flushAll(): Promise<void> {
    const { server, flusher } = this.plan;
    const { unflushed } = this.restore;
    for (let round = 0; !unflushed.isEmpty; round++) {
      if (round > MOST_LAST_REPAIRS) throw keptBreaking(server);
      await unflushed.flush();
      await this.writeAgain(unflushed.takeSuspect());
    }
    if (flusher.isAllowed) return;
    this.restore.warn(
      'UNPROTECTED',
      `${server.settings.user} may not flush, so the job waited for the server's log instead, which other writers ` +
        `can hold up; ${server.supports('systemPrivilege') ? 'grant SYSTEM' : 'use root'} to be sure that the rows outlast a crash`,
    );
  }

  private async writeAgain(suspect: RowSpans): Promise<void> {
    for (const [slice, spans] of suspect)
      if (slice.ordered) await new SliceWriter(this.restore, slice).writeAgain(spans);
    // A later slice may have replaced values of one that is written again, so it follows once more.
    const touched = new Set<string>();
    for (const slice of suspect.size > 0 ? this.unorderedSlices : []) {
      const spans = new Map<number, RowSpan>();
      for (const [index, entity] of slice.entities.entries()) {
        if (suspect.get(slice)?.has(index)) touched.add(entityKey(entity));
        if (touched.has(entityKey(entity))) spans.set(index, ALL_ROWS);
      }
      if (spans.size > 0) await new SliceWriter(this.restore, slice).writeAgain(spans);
    }
  }
}
