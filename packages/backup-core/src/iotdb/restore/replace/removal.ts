import type { DeviceKey } from '../../../model/device-order.js';
import { type Entity, entityKey } from '../../../model/entity.js';
import { describeTime } from '../../../model/describe.js';
import type { Slice } from '../../../pipeline/source.js';
import { inLanes } from '../../../util/async.js';
import { addIfNew } from '../../../util/collections.js';
import { refused, usage } from '../../../util/errors.js';
import { countedPoints } from '../../compare/wording.js';
import type { RestorePlan } from '../plan.js';
import { targetKey } from '../survey.js';
import { ALL_ROWS, keptBreaking, MOST_LAST_REPAIRS, type RowSpans, type UnflushedRows } from '../unflushed-rows.js';
import { PendingDeletions } from './pending-deletions.js';
import type { Replacement } from './replacement.js';
import { StaleSearch } from './stale-search.js';
import { TableSweeps } from './table-sweeps.js';

type Work = ReadonlyMap<Slice, readonly Entity[]>;

/** What one pass over the source found. */
interface Pass {
  removedPoints: number;
  stuckPoints: number;
  firstStuck?: { readonly place: string; readonly obstacle: string | undefined };
  /** The entities that it deleted from. */
  readonly changed: Map<Slice, Entity[]>;
  /** Those of which the server lacks points, as when a run was killed before it wrote its survivors back. */
  readonly incomplete: RowSpans;
  /** The deletions that it has left for later. */
  readonly sweeps: TableSweeps;
}

/** The second half of a replacement. Once every row of the source is stored, it deletes the points that the source lacks. */
export class Removal {
  private readonly work: Map<Slice, Entity[]> = new Map();
  /** What the job has created holds nothing else. */
  private readonly existing: ReadonlySet<string>;
  private readonly seen: Set<string> = new Set();
  private first: Pass | undefined;

  constructor(
    private readonly plan: RestorePlan,
    private readonly replacement: Replacement,
    private readonly unflushed: UnflushedRows,
  ) {
    this.existing = new Set(plan.existing.map(targetKey));
  }

  add(slice: Slice): void {
    const entities = slice.entities.filter(
      (entity) => entity.kind !== 'roster' && this.existing.has(targetKey(entity)),
    );
    for (const entity of slice.ordered ? [] : entities) {
      if (!addIfNew(this.seen, entityKey(entity)))
        throw usage(`${entity.name} is in two slices`, 'To be replaced, it must have all its rows in one.');
    }
    if (entities.length > 0) this.work.set(slice, entities);
  }

  /** Returns the number of points, once their removal lasts. `writeAgain` stores what the server lacks of some rows, for good. */
  async run(writeAgain: (spans: RowSpans) => Promise<void>): Promise<number> {
    const { plan, unflushed } = this;
    if (this.work.size === 0) return 0;
    const search = await StaleSearch.open(plan.server, this.replacement, plan.lanes);
    const changed = new Map<Slice, Entity[]>();
    for (let round = 0; round <= MOST_LAST_REPAIRS; round++) {
      const faultsBefore = unflushed.faults;
      const pass = await this.pass(search, round === 0 ? this.work : changed);
      this.first ??= pass;
      if (plan.isDryRun) return pass.removedPoints;
      if (round === 0) for (const [slice, entities] of pass.changed) changed.set(slice, entities);
      await writeAgain(pass.incomplete);
      for await (const emptied of pass.sweeps.run(plan.server, plan.confirm)) await writeAgain(emptied);
      // The deletions of an earlier run may not be on disk either.
      await unflushed.flushEntities(plan.existing);
      // A server that restarted may have lost deletions, or kept them and lost the survivors.
      if (changed.size === 0 || unflushed.faults === faultsBefore) return this.first.removedPoints;
    }
    throw keptBreaking(plan.server);
  }

  /** Fails if some points had to stay. */
  checkNoneStuck(): void {
    const { removedPoints = 0, stuckPoints = 0, firstStuck } = this.first ?? {};
    if (firstStuck === undefined) return;
    const others = `${countedPoints(removedPoints)} ${this.plan.isDryRun ? 'can go' : 'went'}`;
    const { place, obstacle } = firstStuck;
    const cause = obstacle ?? 'the server would delete whole rows, with values that are not being replaced';
    throw refused(
      `${countedPoints(stuckPoints)} cannot be removed (${others}), the first in ${place}: ${cause}`,
      obstacle === undefined
        ? 'Replace all the columns of those rows, or delete the rows yourself and run the job again.'
        : 'Do not delete them yourself either. Restore the table to a new place with --rename.',
    );
  }

  private async pass(search: StaleSearch, work: Work): Promise<Pass> {
    const { server, lanes, isDryRun, confirm } = this.plan;
    const pass: Pass = {
      removedPoints: 0,
      stuckPoints: 0,
      changed: new Map(),
      incomplete: new Map(),
      sweeps: new TableSweeps(),
    };
    await inLanes(work, lanes, async ([slice, entities]) => {
      const pending = new PendingDeletions(server, confirm);
      const changed = new Set<Entity>();
      const incomplete = await search.run(slice, entities, async (entity, device, plan) => {
        const { source, joint, obstacle } = entity;
        const { deletions, removed, stuck } = plan;
        pass.removedPoints += removed?.points ?? 0;
        pass.stuckPoints += stuck?.points ?? 0;
        if (stuck) pass.firstStuck ??= { place: this.describe(source, device, stuck.first), obstacle };
        if (!removed || isDryRun) return;
        changed.add(source);
        if (pass.sweeps.takes(slice, entity, device, removed)) return;
        for (const deletion of deletions) await pending.add(joint, device, deletion);
      });
      await pending.send();
      if (changed.size > 0) pass.changed.set(slice, [...changed]);
      const indexes = [...incomplete].map((entity) => slice.entities.indexOf(entity));
      if (indexes.length > 0) pass.incomplete.set(slice, new Map(indexes.map((index) => [index, ALL_ROWS])));
    });
    return pass;
  }

  private describe({ name }: Entity, device: DeviceKey, time: bigint): string {
    const tags = device.length > 0 ? ` ${JSON.stringify(device)}` : '';
    return `${name}${tags} at ${describeTime(time, this.plan.server.properties.precision)}`;
  }
}
