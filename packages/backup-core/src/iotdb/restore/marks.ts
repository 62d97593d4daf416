import { type Entity, entityKey } from '../../model/entity.js';
import { convertTime } from '../../model/precision.js';
import { restoreKey, type RowKey } from '../../model/row-key.js';
import type { Checkpoint, Mark } from '../../pipeline/sink.js';
import type { Slice } from '../../pipeline/source.js';
import { chunksOf } from '../../util/async.js';
import { unlessCode } from '../../util/errors.js';
import type { StoredValues } from './load.js';
import { findChanged, type MarkedRows } from './marked-rows.js';
import type { RestorePlan } from './plan.js';
import { storedTotals } from './stored-totals.js';
import type { Reread } from './target-schema.js';
import { totalsAgree, withoutSummedColumns } from './value-totals.js';

/** Fewer points than this are compared again sooner than the server is asked about them. */
const LEAST_MARKED_POINTS = 10_000;

/** The table has lost a column, say. Going through the rows again is always right. */
const unlessRefused = unlessCode('REFUSED', 'ACCESS');

/** Keeps how far each entity has come, and believes an earlier run's marks only as far as the target bears them out. */
export class Marks {
  private readonly numbers: WeakMap<Slice, number> = new WeakMap();
  private slices: number = 0;
  /** Entities in no order of which a slice is written again. Their later slices must follow it once more. */
  private readonly redone: Set<string> = new Set();

  constructor(
    private readonly plan: RestorePlan,
    private readonly checkpoint: Checkpoint,
    private readonly stored: StoredValues,
  ) {}

  /** Call for each slice, in the source's order. */
  count(slice: Slice): void {
    this.numbers.set(slice, ++this.slices);
  }

  /** For each of the slice's entities, the mark to go on from. `reread` gives its rows in the server's precision. */
  async confirmed(slice: Slice, reread: Reread): Promise<(Mark | undefined)[]> {
    const marks = new Map<Entity, Mark>();
    for (const entity of slice.entities) {
      const mark = this.checkpoint.get(this.keyOf(slice, entity));
      if (mark && !this.redone.has(entityKey(entity)) && (await this.hasTotals(entity, mark))) marks.set(entity, mark);
    }
    for (const entity of await this.changedSince(marks, slice, reread)) marks.delete(entity);
    for (const entity of slice.ordered ? [] : slice.entities)
      if (!marks.has(entity)) this.redone.add(entityKey(entity));
    return slice.entities.map((entity) => marks.get(entity));
  }

  set(slice: Slice, entity: Entity, mark: Mark): void {
    if (mark.points >= LEAST_MARKED_POINTS) this.checkpoint.set(this.keyOf(slice, entity), mark);
  }

  private keyOf(slice: Slice, entity: Entity): string {
    return slice.ordered ? entityKey(entity) : `slice ${this.numbers.get(slice) ?? 0} ${entityKey(entity)}`;
  }

  private async hasTotals(entity: Entity, mark: Mark): Promise<boolean> {
    const { server, schema } = this.plan;
    const { totals } = mark;
    if (!totals || !schema.has(entity)) return false;
    const range = { first: BigInt(totals.first), last: BigInt(totals.last) };
    const stored = await storedTotals(server, entity, range, this.lastRowOf(mark)).catch(unlessRefused);
    return stored !== undefined && totalsAgree(entity, totals, stored);
  }

  /** Compares the values that no sum stands for. */
  private async changedSince(marks: ReadonlyMap<Entity, Mark>, slice: Slice, reread: Reread): Promise<Entity[]> {
    // Under this rule a value that was replaced would stay anyway.
    if (this.plan.rule === 'keep') return [];
    const marked: [Entity, MarkedRows][] = [];
    for (const [entity, mark] of marks) {
      const compared = mark.totals && withoutSummedColumns(entity, mark.totals);
      if (compared) marked.push([entity, { compared, through: this.lastRowOf(mark) }]);
    }
    if (marked.length === 0) return [];
    const changed: Entity[] = [];
    // One entity at a time lets the reading stop at a mark, but rows in no order are read whole each time.
    for (const entries of slice.ordered ? chunksOf(marked, 1) : [marked]) {
      const group = new Map(entries);
      const batches = reread(slice.entities.map((entity) => (group.has(entity) ? undefined : 'skip')));
      changed.push(...((await findChanged(this.stored, group, batches).catch(unlessRefused)) ?? group.keys()));
    }
    return changed;
  }

  private lastRowOf({ after }: Mark): RowKey | undefined {
    const { server, origin } = this.plan;
    const key = after && restoreKey(after);
    return key && { ...key, time: convertTime(key.time, origin.precision, server.properties.precision) ?? key.time };
  }
}
