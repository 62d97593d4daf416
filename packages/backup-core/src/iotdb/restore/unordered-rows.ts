import { type Batch, batchBytes, concatBatches, projectBatch } from '../../model/batch.js';
import { type ColumnSchema, type Entity, entityKey } from '../../model/entity.js';
import { rangeOf } from '../../model/row-key.js';
import { earlier, later, type TimeRange } from '../../model/time-set.js';
import { type IfExists, mergeRepeatedRows } from './conflicts.js';
import type { Load, Refuse } from './load.js';
import type { RestorePlan } from './plan.js';
import { CONFLICT_HINT } from './row-writer.js';
import type { TargetEntity } from './target-schema.js';

/** A dry run cannot ask the server for the rows that came before, and holds this much of them itself. */
const MOST_HELD_BYTES = 64 << 20;

interface Progress {
  readonly entity: Entity;
  points: number;
  written?: TimeRange;
  /** In a dry run: whether two batches had times in common, and the batches, while there is room for them. */
  overlaps?: boolean;
  held: Batch[] | undefined;
}

/** The entities whose rows come in no order, perhaps from several slices, and so may meet rows of this same run. */
export class UnorderedRows {
  private readonly entities: Map<string, Progress> = new Map();
  private heldBytes: number = 0;

  constructor(private readonly plan: RestorePlan) {}

  /** Each entity and its points. */
  get totals(): Iterable<Pick<Progress, 'entity' | 'points'>> {
    return this.entities.values();
  }

  addPoints(entity: Entity, points: number): void {
    this.progressOf(entity).points += points;
  }

  /** Undefined if no row is left. */
  async loadOf(batch: Batch, target: TargetEntity, rule: IfExists, refuse: Refuse): Promise<Load | undefined> {
    const { toWrite, refusal } = mergeRepeatedRows(batch, rule, this.plan.server.properties.precision);
    if (refusal) await refuse(refusal, CONFLICT_HINT);
    if (!toWrite) return undefined;
    const progress = this.progressOf(batch.entity);
    const { written } = progress;
    const range = rangeOf(toWrite.times);
    const meetsOwn = written !== undefined && range.first <= written.last && range.last >= written.first;
    progress.written = written
      ? { first: earlier(range.first, written.first), last: later(range.last, written.last) }
      : range;
    progress.overlaps ||= meetsOwn;
    if (this.plan.isDryRun) this.hold(progress, toWrite);
    if (rule === 'overwrite') return { batch: toWrite, target };
    if (target.mayHoldRows) return { batch: toWrite, target, rule };
    if (!meetsOwn || this.plan.isDryRun) return { batch: toWrite, target };
    return { batch: toWrite, target, rule: rule === 'fail' ? 'check' : rule };
  }

  /** At the end of a dry run, refuses rows that contradict earlier ones, as the server's copy of those would have. */
  async checkHeld(rule: IfExists, refuse: Refuse): Promise<void> {
    if (rule === 'overwrite' || rule === 'keep') return;
    for (const { entity, overlaps, held } of this.entities.values()) {
      if (!overlaps) continue;
      if (!held) {
        this.plan.schema.remark(
          'too large for a dry run to find rows that contradict each other far apart',
          entity.name,
        );
        continue;
      }
      const columns = new Map<string, ColumnSchema>();
      for (const batch of held) for (const column of batch.entity.columns) columns.set(column.name, column);
      const whole = { ...entity, columns: [...columns.values()] };
      const rows = concatBatches(held.map((batch) => projectBatch(batch, whole)));
      const { refusal } = mergeRepeatedRows(rows, rule, this.plan.server.properties.precision);
      if (refusal) await refuse(refusal, CONFLICT_HINT);
    }
  }

  private hold(progress: Progress, batch: Batch): void {
    if (!progress.held) return;
    progress.held.push(batch);
    this.heldBytes += batchBytes(batch);
    if (this.heldBytes <= MOST_HELD_BYTES) return;
    for (const dropped of progress.held) this.heldBytes -= batchBytes(dropped);
    progress.held = undefined;
  }

  private progressOf(entity: Entity): Progress {
    const progress = this.entities.get(entityKey(entity)) ?? { entity, points: 0, held: [] };
    this.entities.set(entityKey(entity), progress);
    return progress;
  }
}
