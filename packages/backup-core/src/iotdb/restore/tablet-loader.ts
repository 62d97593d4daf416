import { takeBatchRows } from '../../model/batch.js';
import { rowsWhere } from '../../model/column-rows.js';
import { hasValues } from '../../model/column.js';
import { describePlace } from '../../model/describe.js';
import { allDone } from '../../util/async.js';
import { hasCode, withPlace } from '../../util/errors.js';
import { ServerError, STATUS } from '../status.js';
import { writeTableRows } from '../tables/write-table.js';
import { writeTablets } from '../tree/write-tablets.js';
import { cutToSize } from './bundles.js';
import { findUnstored, reconcile, type Refusal } from './conflicts.js';
import type { Load, Loader, Refuse, StoredValues } from './load.js';
import type { RestorePlan } from './plan.js';
import { CONFLICT_HINT } from './row-writer.js';

const SERVER_HINT = 'Other rows may be stored. With --error-output the job carries on and saves the refused ones.';
/** Each other shard sets the TTL once, as it ends, and only so many end during one write. */
const MOST_LIFTS = 20;

/** Writes rows as tablets, and finds out which are missing when the server refuses one. */
export class TabletLoader implements Loader {
  constructor(
    private readonly plan: RestorePlan,
    private readonly stored: StoredValues,
  ) {}

  async store(loads: readonly Load[], refuse: Refuse): Promise<void> {
    for (const { batch, target } of loads) {
      // A tablet leaves out a series that has no value, and so would not create it.
      if (target.pending?.isPending && !batch.columns.every(hasValues)) await target.pending.create();
    }
    const last: Load[] = [];
    for (const load of loads) {
      const pieces = cutToSize(load.batch);
      for (const batch of pieces.slice(0, -1)) await this.send([{ ...load, batch }], refuse);
      last.push({ ...load, batch: pieces[pieces.length - 1] });
    }
    const kindOf = ({ target: { entity } }: Load): string =>
      entity.kind === 'device' ? String(entity.aligned) : entity.name;
    const requests = [...new Set(last.map(kindOf))].map((kind) => last.filter((load) => kindOf(load) === kind));
    await allDone(requests.map((request) => this.send(request, refuse)));
  }

  private async send(loads: readonly Load[], refuse: Refuse, lifts: number = 0): Promise<void> {
    const { server } = this.plan;
    const { entity } = loads[0].target;
    const batches = loads.map(({ batch }) => batch);
    try {
      if (entity.kind === 'device') await writeTablets(server, batches, entity.aligned);
      else for (const batch of batches) await writeTableRows(server, batch);
    } catch (error) {
      if (!(error instanceof ServerError) || error.code !== 'REFUSED') throw withPlace(entity.name, error);
      if (loads.some(({ target }) => target.pending?.isPending)) {
        // The server may be set to create nothing by itself.
        for (const { target } of loads) await target.pending?.create(true);
        await this.send(loads, refuse);
      } else if (loads.length > 1) for (const load of loads) await this.send([load], refuse);
      else await this.answerRefusal(loads[0], error, refuse, lifts);
      return;
    }
    for (const { target } of loads) target.pending?.written();
  }

  private async answerRefusal(load: Load, error: ServerError, refuse: Refuse, lifts: number): Promise<void> {
    const { ttl } = this.plan.catalog;
    const { entity } = load.batch;
    const isTooOld = error.is(STATUS.outsideTtl);
    if (isTooOld && lifts < MOST_LIFTS && (await ttl.lift(entity))) {
      await this.sendUnhidden(load, refuse, lifts + 1);
      return;
    }
    const expiredBefore = isTooOld ? await ttl.expiredBefore(entity) : undefined;
    const rest = expiredBefore === undefined ? load : this.withoutExpired(load, expiredBefore);
    if (!rest) return;
    if (rest === load) await refuse(await this.explain(load, error), SERVER_HINT);
    else await this.send([rest], refuse, lifts);
  }

  /** The TTL hid the server's older points when these rows were compared with them. */
  private async sendUnhidden(load: Load, refuse: Refuse, lifts: number): Promise<void> {
    let batch: Load['batch'] | undefined = load.batch;
    if (load.rule) {
      const [stored] = await this.stored.of([load]);
      // The refused request has stored its fresh rows.
      const { toWrite, refusal } = reconcile(
        batch,
        stored,
        load.rule === 'fail' ? 'check' : load.rule,
        this.plan.server.properties.precision,
      );
      if (refusal) await refuse(refusal, CONFLICT_HINT);
      batch = toWrite;
    }
    if (batch) await this.send([{ ...load, batch }], refuse, lifts);
  }

  /** Such rows are past the TTL that the source itself has for them. Gives the same load if there are none. */
  private withoutExpired(load: Load, expiredBefore: bigint): Load | undefined {
    const { batch } = load;
    const fresh = rowsWhere(batch.times.length, (row) => batch.times[row] >= expiredBefore);
    if (fresh.length === batch.times.length) return load;
    this.plan.schema.remark('points that passed their own TTL during the job were left out', batch.entity.name);
    return fresh.length > 0 ? { ...load, batch: takeBatchRows(batch, fresh) } : undefined;
  }

  /** A refused request can be half stored, so the server is asked which rows it has. */
  private async explain(load: Load, error: ServerError): Promise<Refusal> {
    const { precision } = this.plan.server.properties;
    const whole = {
      rows: load.batch,
      cause: `${describePlace(load.batch, 0, undefined, precision)} and the rows after it: ${error.message}`,
    };
    try {
      const [stored] = await this.stored.of([load]);
      return findUnstored(load.batch, stored, error.message, precision) ?? whole;
    } catch (cause) {
      if (hasCode(cause, 'REFUSED')) return whole;
      throw cause;
    }
  }
}
