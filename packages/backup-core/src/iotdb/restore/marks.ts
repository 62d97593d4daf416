import { type Entity, entityKey } from '../../model/entity.js';
import { hasCode } from '../../util/errors.js';
import { convertTime } from '../../model/precision.js';
import { restoreKey } from '../../model/row-key.js';
import type { Checkpoint, Mark } from '../../pipeline/sink.js';
import type { Slice } from '../../pipeline/source.js';
import type { RestorePlan } from './plan.js';
import { storedTotals } from './stored-totals.js';
import { totalsAgree } from './value-totals.js';

/** Fewer points than this are compared again sooner than the server is asked about them. */
const LEAST_MARKED_POINTS = 10_000;

/** Keeps how far each entity has come, and believes an earlier run's marks only as far as the target bears them out. */
export class Marks {
  private readonly numbers: WeakMap<Slice, number> = new WeakMap();
  private slices: number = 0;
  /** Entities in no order of which a slice is written again. Their later slices must follow it once more. */
  private readonly redone: Set<string> = new Set();

  constructor(
    private readonly plan: RestorePlan,
    private readonly checkpoint: Checkpoint,
  ) {}

  /** Call for each slice, in the source's order. */
  count(slice: Slice): void {
    this.numbers.set(slice, ++this.slices);
  }

  /** For each of the slice's entities, the mark to go on from. */
  async confirmed(slice: Slice): Promise<(Mark | undefined)[]> {
    const marks: (Mark | undefined)[] = [];
    for (const entity of slice.entities) {
      const mark = this.checkpoint.get(this.keyOf(slice, entity));
      const isTrue = mark !== undefined && !this.redone.has(entityKey(entity)) && (await this.holds(entity, mark));
      if (!isTrue && !slice.ordered) this.redone.add(entityKey(entity));
      marks.push(isTrue ? mark : undefined);
    }
    return marks;
  }

  set(slice: Slice, entity: Entity, mark: Mark): void {
    if (mark.points >= LEAST_MARKED_POINTS) this.checkpoint.set(this.keyOf(slice, entity), mark);
  }

  private keyOf(slice: Slice, entity: Entity): string {
    return slice.ordered ? entityKey(entity) : `slice ${this.numbers.get(slice) ?? 0} ${entityKey(entity)}`;
  }

  private async holds(entity: Entity, { totals, after }: Mark): Promise<boolean> {
    const { server, origin, schema } = this.plan;
    if (!totals || !schema.has(entity)) return false;
    const key = after && restoreKey(after);
    const through = key && {
      ...key,
      time: convertTime(key.time, origin.precision, server.properties.precision) ?? key.time,
    };
    try {
      const range = { first: BigInt(totals.first), last: BigInt(totals.last) };
      return totalsAgree(entity, totals, await storedTotals(server, entity, range, through));
    } catch (error) {
      // The table has lost a column, say. Going through the rows again is always right.
      if (hasCode(error, 'REFUSED') || hasCode(error, 'ACCESS')) return false;
      throw error;
    }
  }
}
