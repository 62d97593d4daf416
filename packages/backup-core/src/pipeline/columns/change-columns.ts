import { type Batch, withoutEmptyRows } from '../../model/batch.js';
import { type Device, type Entity, entityKey, type Extent } from '../../model/entity.js';
import { withStep } from '../../selection/history.js';
import { refuseOrWarnOfUnmatched } from '../../selection/matches.js';
import { filterEntities } from '../filter-entities.js';
import { isLoneShard, type Origin, type ReadRequest, type Slice, warnThrough } from '../source.js';
import { mapSlicesAfter, type Stage, withEntitiesMapped } from '../stages.js';
import { CatalogChanges } from './catalog-changes.js';
import { checkChanges, type ColumnChanges, historyStepOf } from './column-changes.js';
import { changeNamesOf, ColumnPlan } from './column-plan.js';

/** The columns of each device that has lost all its series. */
const NO_SERIES: Entity['columns'] = [];

/** Drops, retypes and adds columns. The origin's entities, rosters, templates and table definitions follow. */
export function changeColumns(changes: ColumnChanges): Stage {
  checkChanges(changes);
  const changing = mapSlicesAfter((origin) => new ColumnChanger(origin, changes).learn());
  const dropping = filterEntities(({ columns }) => columns !== NO_SERIES);
  return (slices) => (changes.drop?.length ? slices.pipe(changing, dropping) : slices.pipe(changing));
}

/** The changes as they come out for one origin. */
class ColumnChanger {
  private readonly catalog: CatalogChanges;
  /** Thousands of devices mostly share one list of columns, and then share the new one. */
  private readonly devicePlans: WeakMap<Entity['columns'], ColumnPlan> = new WeakMap();
  /** By name, so that a roster goes the way of its table. */
  private readonly chosenTables: Map<string, boolean> = new Map();

  constructor(
    private readonly origin: Origin,
    private readonly changes: ColumnChanges,
  ) {
    this.catalog = new CatalogChanges(origin.catalog, changes);
  }

  /** Looks at all the shards of a job, so that each gives the same verdict and the same catalog. */
  async learn(): Promise<(slice: Slice) => Slice> {
    const { origin, changes, catalog } = this;
    const unmatched = new Set(changeNamesOf(changes));
    let [fieldsBefore, fieldsAfter] = [0, 0];
    for (const entities of [origin.entities(), origin.otherShards?.() ?? []]) {
      for await (const entity of entities) {
        if (entity.kind === 'roster') continue;
        const plan = this.planOf(entity);
        for (const name of plan?.matched ?? []) unmatched.delete(name);
        if (entity.kind === 'device') catalog.noteDevice(entity, plan);
        else if (plan) catalog.noteTable(entity.name, plan);
        fieldsBefore += countFields(entity);
        fieldsAfter += countFields(plan ?? entity);
      }
    }
    const warn = warnThrough(origin);
    const hint = 'Check the spelling of its columns: a chosen device or table must have them.';
    refuseOrWarnOfUnmatched(
      Array.from(unmatched, (name) => ({ message: `the change "${name}" matches no column`, hint })),
      changes.allowUnmatched === true || isLoneShard(origin),
      warn,
    );
    const changed: Origin = {
      ...withEntitiesMapped(origin, (entity) => this.changeEntity(entity)),
      selection: withStep(origin.selection, historyStepOf(changes)),
      catalog: catalog.finish(warn),
      totals: {
        entities: origin.totals.entities,
        get points() {
          return origin.totals.points && scaled(origin.totals.points, fieldsBefore, fieldsAfter);
        },
      },
    };
    return (slice) => this.changeSlice(slice, changed);
  }

  /** Undefined if the entity is not chosen. */
  private planOf(entity: Entity): ColumnPlan | undefined {
    const { changes, chosenTables, devicePlans } = this;
    const isKnown = entity.kind === 'roster' ? chosenTables.get(entity.name) : undefined;
    const isChosen = isKnown ?? changes.only?.(entity) ?? true;
    if (entity.kind === 'table') chosenTables.set(entity.name, isChosen);
    if (!isChosen) return undefined;
    if (entity.kind !== 'device') return new ColumnPlan(entity, changes);
    const plan = devicePlans.get(entity.columns) ?? new ColumnPlan(entity, changes);
    devicePlans.set(entity.columns, plan);
    return plan;
  }

  private changeEntity(given: Entity, plan: ColumnPlan | undefined = this.planOf(given)): Entity {
    const entity = given.kind === 'device' && this.catalog.losesTemplate(given) ? withoutTemplate(given) : given;
    if (!plan?.changesAny) return entity;
    const columns = entity.kind === 'device' && plan.columns.length === 0 ? NO_SERIES : plan.columns;
    return { ...entity, columns, ...(entity.extent && { extent: changedExtent(entity.extent, entity, plan) }) };
  }

  private changeSlice(slice: Slice, origin: Origin): Slice {
    const planned = new Map(
      slice.entities.map((given) => {
        const plan = this.planOf(given);
        return [entityKey(given), { plan, entity: this.changeEntity(given, plan) }];
      }),
    );
    // No time or tag changes, so the row at which a sink resumes means the same to the source.
    async function* read(request: ReadRequest): AsyncGenerator<Batch> {
      for await (const batch of slice.read(request)) {
        const { plan, entity = batch.entity } = planned.get(entityKey(batch.entity)) ?? {};
        if (!plan?.changesAny) {
          yield { ...batch, entity };
          continue;
        }
        const changed = { ...batch, entity, columns: plan.apply(batch, origin.precision) };
        // A device has no row without a value.
        const mayBeEmpty = entity.kind === 'device' && plan.dropped.size + plan.retyped.size > 0;
        const filled = mayBeEmpty ? withoutEmptyRows(changed) : changed;
        if (filled) yield filled;
      }
    }
    return { ...slice, origin, entities: Array.from(planned.values(), ({ entity }) => entity), read };
  }
}

function withoutTemplate(device: Device): Device {
  return { ...device, template: undefined };
}

function countFields({ columns }: Pick<Entity, 'columns'>): number {
  return columns.reduce((count, { role }) => (role ? count : count + 1), 0);
}

/** Only a guess, for progress. */
function scaled(points: number, fieldsBefore: number, fieldsAfter: number): number {
  return Math.round((points * fieldsAfter) / Math.max(1, fieldsBefore));
}

function changedExtent({ first, last, points, coarsestPrecision }: Extent, entity: Entity, plan: ColumnPlan): Extent {
  const extent = { first, last, points: scaled(points, countFields(entity), countFields(plan)) };
  const hasNewTimes = [...plan.retyped.values(), ...plan.added.map(({ type }) => type)].includes('TIMESTAMP');
  return hasNewTimes || !coarsestPrecision ? extent : { ...extent, coarsestPrecision };
}
